"""Check documents for passages in another style than the rest, and rank them.

Exits with 2 if a file could not be checked, else with 1 if one is suspicious or unlike
its student's earlier work, else with 0.
"""

import argparse
import os
import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

import diarize
from diarize.batch.checking import Job, check_all, plan
from diarize.batch.inputs import InputFile, collect
from diarize.batch.outputs import INDEX_PAGE, check_outputs
from diarize.batch.ranking import RankedRows
from diarize.batch.rows import COLUMNS, EARLIER_COLUMNS, Row
from diarize.batch.spreadsheet import write_csv
from diarize.batch.students import match_students
from diarize.batch.summary import listed, summary, unmatched_summary
from diarize.cli.batches import add_batch_arguments, open_batch, try_scheduler
from diarize.cli.listing import say_evidence, say_notes
from diarize.cli.options import add_options, chosen_options, option_files, share
from diarize.cli.terminal import print_json, progress, say
from diarize.errors import InputError
from diarize.files import write_whole
from diarize.report import wording
from diarize.report.pages import is_report, render

_FLAGGED = "bold yellow"
_STYLES = {"suspicious": _FLAGGED, "different": _FLAGGED, "inconclusive": "cyan", "error": "red"}
# Nobody reads more than this on a screen or a page. The CSV and JSON have every row.
_ROWS_PRINTED, _ROWS_IN_INDEX = 1_000, 10_000
_INDENT = 4


def _pattern(value: str) -> re.Pattern[str]:
    try:
        return re.compile(value)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"is no regular expression: {error}") from error


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="documents, folders or zips")
    add("--json", action="store_true", help="print one line of JSON for each file")
    add("--csv", metavar="OUT", help="write the ranked list to this file, for a spreadsheet")
    add(
        "--html",
        metavar="DIR",
        type=Path,
        help="write a report for each file, and index.html; for one file, NAME.html will do",
    )
    add(
        "--false-alarm-rate",
        type=share,
        default=0.05,
        metavar="RATE",
        help="the share of honest documents that may be called suspicious (default: %(default)s)",
    )
    add("--calibration", metavar="FILE", help="compare with your own documents: see calibrate")
    add("--known", metavar="PATH", help="the students' earlier work, by folder or file name")
    add(
        "--student-pattern",
        type=_pattern,
        metavar="REGEX",
        help="finds the student in a file's name instead, as '^([^_]+)_' does in ann_essay.docx",
    )
    add_options(parser)
    add_batch_arguments(parser)


def run(args: argparse.Namespace) -> int:
    try_scheduler(args)
    tables = [] if args.csv is None else [args.csv]
    jobs, front_page = _plan(collect(args.paths, outputs=tables), args.html)
    known, unmatched = _earlier_work(args, tables), []
    if known:
        students, unused = match_students([job.file for job in jobs], known, args.student_pattern)
        jobs = [replace(job, student=own) for job, own in zip(jobs, students, strict=True)]
        alone = [job.title for job in jobs if job.student and not job.student.earlier]
        unmatched = unmatched_summary(alone, [file.name for file in unused])
    _guard_outputs(args, jobs, front_page, tables, known)
    options = {**chosen_options(args), "false_alarm_rate": args.false_alarm_rate}
    if args.calibration is not None:
        options["calibration"] = diarize.Calibration.load(args.calibration)

    with open_batch(args, len(jobs), [*tables, *filter(None, [front_page])]) as batch:
        found = check_all(jobs, options, batch.workers, batch.journal)
        rows = RankedRows(progress(found, "Checking", len(jobs)))
        sentences = [*summary(rows.tally, args.false_alarm_rate), *unmatched]
        if args.encoder is not None:
            sentences.append("The documents were checked with the neural encoder.")
        if args.csv is not None:
            columns = COLUMNS + EARLIER_COLUMNS * bool(known)
            write_csv(args.csv, columns, (row.cells() | row.earlier_cells() for row in rows))
        if front_page and jobs[0].has_index:
            _write_index(front_page, rows, sentences)
    with closing(rows):
        return _conclude(args, rows, sentences, front_page)


def _plan(files: Sequence[InputFile], html: Path | None) -> tuple[list[Job], Path | None]:
    """The jobs, and the page to open first."""
    if html is None or html.suffix.lower() not in (".html", ".htm") or html.is_dir():
        return plan(files, html), html and html / INDEX_PAGE
    if len(files) > 1:
        raise InputError(
            f"--html {html} names one page, but each of the {len(files):,} files gets its own; "
            f"name a folder, such as --html {html.with_suffix('')}"
        )
    return [replace(job, page=str(html), has_index=False) for job in plan(files, None)], html


def _write_index(path: Path, rows: RankedRows, sentences: list[str]) -> None:
    if len(rows) > _ROWS_IN_INDEX:
        sentences = [*sentences, f"The first {_ROWS_IN_INDEX:,} are listed; --csv lists all."]
    first = list(islice(rows, _ROWS_IN_INDEX))
    write_whole(path, render("index.html", title="All documents", rows=first, summary=sentences))


def _conclude(
    args: argparse.Namespace, rows: RankedRows, sentences: list[str], front_page: Path | None
) -> int:
    first = next(iter(rows))
    for row in rows if args.json else ():
        print_json(row.to_dict())
    if first.error and len(rows) == 1:
        raise InputError(f"{first.name}: {first.error}")
    if not args.json:
        shown = len(rows) if args.csv is None else _ROWS_PRINTED
        for row in islice(rows, shown):
            _show(row, with_evidence=len(rows) == 1)
        if len(rows) > shown:
            say(f"The other {len(rows) - shown:,} are in {args.csv}.")
        say()
    for sentence in [*sentences, *[wording.CAUTION] * bool(first.flagged_by)]:
        say(sentence, stderr=args.json)
    if front_page:
        say(f"Reports: {front_page}", stderr=args.json)
    if failures := sum(size for (verdict, _), size in rows.tally.items() if verdict == "error"):
        raise InputError(f"{failures:,} of {len(rows):,} files could not be checked")
    return int(bool(first.flagged_by))


def _earlier_work(args: argparse.Namespace, tables: list[str]) -> list[InputFile]:
    if args.known is None:
        if args.student_pattern:
            raise InputError("--student-pattern needs --known, the students' earlier work")
        return []
    if not os.path.exists(args.known):
        raise InputError(f"--known {args.known} does not exist")
    return collect([args.known], outputs=tables)


def _guard_outputs(
    args: argparse.Namespace,
    jobs: Sequence[Job],
    front_page: Path | None,
    tables: list[str],
    known: list[InputFile],
) -> None:
    pages = [job.page for job in jobs if job.page and job.has_index]
    pages += [str(front_page)] if front_page else []
    inputs = {file.path for file in (*(job.file for job in jobs), *known)}
    check_outputs([*tables, *pages], [*inputs, *option_files(args)])
    # The user may have named only the folder, not these files.
    for page in pages:
        if os.path.isfile(page) and not is_report(page):
            raise InputError(f"{page} exists and is no report of diarize; choose another --html")


def _show(row: Row, *, with_evidence: bool) -> None:
    decisive = row.comparison if row.label == "different" else row.check
    p_value = wording.p_value(decisive) if decisive else ""
    label = f"{row.label:<14}", _STYLES.get(row.label, "")
    say(label, f"{'p = ' + p_value if p_value else '':<11} ", row.name)
    if row.error:
        say(" " * _INDENT, row.error)
    if row.check and row.label != row.verdict:
        _show_test("Within the document: ", row.verdict, wording.p_value(row.check))
    for excerpt in row.flagged:
        words = wording.count(excerpt.words or 0, "word")
        say(" " * _INDENT, f"{excerpt.place}, {words}: ", (excerpt.opening, "yellow"))
        if with_evidence:
            say_evidence(excerpt, 2 * _INDENT)
    if row.check:
        say_notes(row.check.notes, _INDENT)
    if row.earlier_verdict:
        p_value = wording.p_value(row.comparison) if row.comparison else ""
        # The files are named, since a wrong match would accuse the student.
        files = f" ({listed(row.earlier_files, 3)})" if row.earlier_files else ""
        _show_test(f"Against earlier work{files}: ", row.earlier_verdict, p_value)
        say_notes(row.earlier_notes, _INDENT)


def _show_test(test: str, verdict: str, p_value: str) -> None:
    say(" " * _INDENT, test, (verdict, _STYLES.get(verdict, "")), p_value and f", p = {p_value}")
