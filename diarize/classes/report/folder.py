"""The folder of one class's report."""

from collections.abc import Sequence
from pathlib import Path

from diarize.batch.outputs import Output, write_csv
from diarize.batch.reports import Destination, Reports, class_page
from diarize.batch.students import Roster
from diarize.classes.report import tables
from diarize.classes.report.case_file import CaseFiles
from diarize.classes.report.pages import ClassPages
from diarize.classes.results import ClassReportLike
from diarize.files import PathLike
from diarize.report.pages import CLASS_CSV, CLASS_JSON, CLASS_XLSX


def main_outputs(folder: Path) -> list[Output]:
    """The files whose names do not depend on the students."""
    return [
        class_page(folder),
        Output.table(folder / CLASS_CSV, tables.COLUMNS),
        Output(folder / CLASS_JSON, "table", tables.is_our_json, is_staged=True),
        Output(folder / CLASS_XLSX, "table", tables.is_our_xlsx, is_staged=True),
    ]


class ReportFolder:
    """The report on a `roster`. Making one raises `InputError` as making a `Destination` does."""

    def __init__(
        self, folder: PathLike, roster: Roster, inputs: Sequence[str] = (), *, force: bool
    ) -> None:
        self._folder = Path(folder)
        self._students = sorted(roster.students, key=lambda student: student.name)
        files = [file for own in self._students for file in (*own.files, *own.superseded)]
        earlier = [file for own in roster.students for file in own.earlier]
        earlier += [file for own in roster.unmatched for file in own.files]
        paths = [*{file.path for file in (*files, *earlier)}, *inputs]
        names = [student.name for student in self._students]
        self._reports = Reports(self._folder, files, names, is_class=True)
        outputs = [*self._reports.outputs(), *main_outputs(self._folder)[1:]]
        self._destination = Destination(outputs, self._reports, paths, force)
        self.front_page = self._reports.front_page

    def write(self, report: ClassReportLike) -> None:
        """Replace the whole report, or nothing of it."""
        pages, case_files = ClassPages(report), CaseFiles(report)
        positions = {own.student: position for position, own in enumerate(report.submissions)}
        with self._destination.writing() as staging:
            for number, own in enumerate(self._students):
                position = positions[own.name]
                case_file = case_files.page(report.submissions[position])
                self._reports.write(number, own.files[0], pages.student(position), case_file)
            staging.write(self.front_page, pages.index())
            write_csv(self._folder / CLASS_CSV, tables.COLUMNS, tables.rows(report), staging)
            staging.write(self._folder / CLASS_JSON, tables.to_json(report))
            staging.write(self._folder / CLASS_XLSX, tables.to_xlsx(report))
