"""The folder of one class's report."""

from collections.abc import Sequence
from pathlib import Path

from diarize.batch.outputs import Output, check_outputs
from diarize.batch.reports import Reports, class_page
from diarize.batch.spreadsheet import write_csv
from diarize.batch.students import Roster
from diarize.classes.report import tables
from diarize.classes.report.pages import ClassPages
from diarize.classes.results import ClassReport
from diarize.files import PathLike, write_whole
from diarize.report.pages import CLASS_CSV, CLASS_JSON, CLASS_XLSX


def main_outputs(folder: Path) -> list[Output]:
    """The files whose names do not depend on the students."""
    return [
        class_page(folder),
        Output.table(folder / CLASS_CSV, tables.COLUMNS),
        Output(folder / CLASS_JSON, "table", tables.is_our_json),
        Output(folder / CLASS_XLSX, "table", tables.is_our_xlsx),
    ]


class ReportFolder:
    """Making one raises `InputError` unless the report can be written and nothing is lost by it.

    No output may replace a file of the `roster` or one of the `inputs`. `force` allows replacing
    files that are not ours, and deleting the pages of another class.
    """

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
        check_outputs(
            [*self._reports.outputs(), *main_outputs(self._folder)[1:]], paths, force=force
        )
        self._reports.claim_folder(paths, force=force)
        self.front_page = self._reports.front_page

    def write(self, report: ClassReport) -> None:
        pages = ClassPages(report)
        positions = {own.student: position for position, own in enumerate(report.submissions)}
        for number, student in enumerate(self._students):
            self._reports.write(number, student.files[0], pages.student(positions[student.name]))
        write_whole(self.front_page, pages.index())
        write_csv(self._folder / CLASS_CSV, tables.COLUMNS, tables.rows(report))
        write_whole(self._folder / CLASS_JSON, tables.to_json(report))
        write_whole(self._folder / CLASS_XLSX, tables.to_xlsx(report))
