"""One run of `check`, from paths to ranked rows, a table and pages."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path, PurePath

from diarize.batch.contents import open_contents
from diarize.batch.grouping import FileGroup, group_files
from diarize.batch.inputs import InputFile, collect
from diarize.batch.journal import Batch
from diarize.batch.names import short_names
from diarize.batch.outputs import Output, Staging, check_outputs, write_csv
from diarize.batch.reports import Reports, front_page
from diarize.batch.students import Roster, find_students
from diarize.batch.workers import Failure, Options
from diarize.classes.documents.ranking import RankedRows
from diarize.classes.documents.rows import COLUMNS, EARLIER_COLUMNS, DocumentRow, header
from diarize.classes.documents.summary import (
    assignment_summary,
    groups_summary,
    roster_summary,
    summary,
)
from diarize.classes.examining import Examination, Job
from diarize.classes.inputs import files_in
from diarize.classes.reading import MAX_TEXTS, TooMuchText
from diarize.options import Progress
from diarize.report.pages import INDEX_TITLE, render

# Nobody reads more than this on a page. The CSV and JSON have every row.
_ROWS_IN_INDEX = 10_000
# The first two are those of release 0.1.0.
_HEADERS = COLUMNS, COLUMNS + EARLIER_COLUMNS, header(False), header(True)


def _jobs_by_file(files: Sequence[InputFile], groups: Sequence[FileGroup]) -> list[Job]:
    """Every file gets a row, and those in one of the `groups` are not compared with each other."""
    owners = {file: n for n, own in enumerate(groups) for file in own.files + own.superseded}
    titles = short_names([file.name for file in files])
    replaced = {file for own in groups for file in own.superseded}
    return [
        Job(title, (file,), owners.get(file, number), is_replaced=file in replaced)
        for number, (file, title) in enumerate(zip(files, titles, strict=True))
    ]


def _jobs_by_student(files: Sequence[InputFile], roster: Roster) -> list[Job]:
    """Each file that counts is compared with its student's earlier work."""
    owners = {file: n for n, student in enumerate(roster.students) for file in student.files}
    titles = zip(files, short_names([file.name for file in files]), strict=True)
    return [
        Job(title, (file,), owners[file], roster.students[owners[file]])
        for file, title in titles
        if file in owners
    ]


class DocumentsRun:
    """Making one finds the files, and raises `InputError` unless the outputs are safe to write.

    Args:
        paths: Documents, folders and zips.
        known: The path of the students' earlier work.
        pattern: Finds the student in a file's name.
        table: Where the CSV goes.
        pages: The folder for the pages, or the page of a single document.
        option_files: Further inputs, which no output may replace.
        seconds: How long a file may take that is read to tell whose it is.
        force: Replace files that are not ours or were edited, and delete other documents' pages.
    """

    def __init__(
        self,
        paths: Sequence[str],
        known: str | None,
        pattern: re.Pattern[str] | None,
        table: str | None,
        pages: Path | None,
        option_files: Sequence[str],
        seconds: float,
        *,
        force: bool,
    ) -> None:
        self._table = table
        tables = [] if table is None else [Output.table(table, *_HEADERS)]
        self.outputs = [*tables, front_page(pages)] if pages else tables
        files = collect(paths, outputs=self.outputs)
        earlier = files_in(known, "--known", self.outputs)
        self._groups: list[FileGroup] = []
        with open_contents(seconds) as contents:
            self._roster = find_students(files, earlier, pattern, contents) if earlier else None
            if self._roster:
                self.jobs = _jobs_by_student(files, self._roster)
            else:
                if len(files) <= MAX_TEXTS:
                    self._groups = group_files(files, pattern, contents)
                self.jobs = _jobs_by_file(files, self._groups)
        inputs = [*{file.path for file in (*files, *earlier)}, *option_files]
        self.reports = Reports(pages, files, [job.title for job in self.jobs]) if pages else None
        page_outputs = self.reports.outputs() if self.reports else []
        self._check_outputs = partial(check_outputs, [*tables, *page_outputs], inputs, force=force)
        self._check_outputs()
        if self.reports:
            self.reports.claim_folder(inputs, force=force)

    def _rows(self, examination: Examination) -> Iterator[tuple[int, DocumentRow]]:
        reports = self.reports
        for position, found in examination.essays(compare_each=True, reports=reports):
            job = self.jobs[position]
            if isinstance(found, Failure):
                if reports:
                    reports.remove(position)
                row = DocumentRow(
                    job.files[0].name, job.title, error=found.cause, student=job.student
                )
            else:
                page = PurePath(reports.pages[position]).name if reports else None
                row = DocumentRow(job.files[0].name, job.title, report=page, student=job.student)
                row = row.with_essay(found)
            yield position, row

    def _compare_wording(self, examination: Examination) -> list[str]:
        """The sentences that the summary gains by it."""
        if len(self.jobs) == 1 and not self._roster:
            return []
        try:
            examination.compare_wording(self._roster.unmatched if self._roster else (), ())
        except TooMuchText as error:
            return [f"Shared wording and the assignment's text were not looked for: {error}."]
        return [
            *assignment_summary(examination.assignment),
            *groups_summary(self._groups),
            *examination.copies_summary(),
        ]

    def run(
        self, options: Options, batch: Batch, progress: Progress
    ) -> tuple[RankedRows, list[str]]:
        """Check every file and write the outputs. Gives the rows, to be closed, and a summary."""
        examination = Examination(self.jobs, options, batch, progress)
        on_wording = self._compare_wording(examination)
        rows = RankedRows(self._rows(examination))
        sentences = [*summary(rows.tally, options["false_alarm_rate"]), *on_wording]
        if self._roster:
            alone = [job.title for job in self.jobs if not job.earlier]
            sentences += roster_summary(self._roster, alone)
        if options.get("encoder") is not None:
            sentences.append("The documents were checked with the neural encoder.")
        if self.outputs:
            self._write(rows, sentences)
        return rows, sentences

    def _write(self, rows: RankedRows, sentences: list[str]) -> None:
        """The table and the index, which replace the old ones together with the pages."""
        staging = self.reports.staging if self.reports else Staging(self.outputs[0].path)
        with staging.committing():
            if self._table is not None:
                cells = (row.cells() for row in rows)
                write_csv(self._table, header(bool(self._roster)), cells, staging)
            if self.reports and self.reports.has_index:
                staging.write(self.reports.front_page, _index(rows, sentences))
            # The table may have been opened or edited while the files were checked.
            self._check_outputs()


def _index(rows: RankedRows, sentences: list[str]) -> str:
    if len(rows) > _ROWS_IN_INDEX:
        sentences = [*sentences, f"The first {_ROWS_IN_INDEX:,} are listed; --csv lists all."]
    first = list(islice(rows, _ROWS_IN_INDEX))
    return render("index.html", title=INDEX_TITLE, rows=first, summary=sentences)
