"""Check documents for passages in another style than the rest, and rank them.

Exits with 2 if a file could not be checked, else with 1 if one is suspicious or unlike
its student's earlier work, else with 0.
"""

import argparse
import os
import re
from collections.abc import Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

import diarize
from diarize.batch.checking import Job, check_all
from diarize.batch.inputs import InputFile, collect
from diarize.batch.names import short_names
from diarize.batch.outputs import Output, check_outputs
from diarize.batch.ranking import RankedRows
from diarize.batch.reports import Reports, front_page
from diarize.batch.rows import COLUMNS, EARLIER_COLUMNS, Row
from diarize.batch.spreadsheet import write_csv
from diarize.batch.students import match_students
from diarize.batch.summary import listed, summary, unmatched_summary
from diarize.cli.batches import add_batch_arguments, open_batch, try_scheduler
from diarize.cli.listing import say_evidence, say_notes
from diarize.cli.options import add_force, add_options, chosen_options, option_files, share
from diarize.cli.terminal import print_json, progress, say
from diarize.cli.wildcards import Wildcards
from diarize.errors import InputError
from diarize.files import write_whole
from diarize.report import wording
from diarize.report.pages import INDEX_TITLE, render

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
    add("paths", nargs="+", metavar="PATH", action=Wildcards, help="documents, folders or zips")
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
    add(
        "--calibration",
        metavar="FILE",
        action=Wildcards,
        help="compare with your own documents: see calibrate",
    )
    add(
        "--known",
        metavar="PATH",
        action=Wildcards,
        help="the students' earlier work, by folder or file name",
    )
    add(
        "--student-pattern",
        type=_pattern,
        metavar="REGEX",
        help='finds the student in the name instead, as "^([^_]+)_" does in ann_essay.docx',
    )
    add_force(parser, ", and delete the reports on other documents in the --html folder")
    add_options(parser)
    add_batch_arguments(parser)


def run(args: argparse.Namespace) -> int:
    try_scheduler(args)
    headers = COLUMNS, COLUMNS + EARLIER_COLUMNS
    tables = [] if args.csv is None else [Output.table(args.csv, *headers)]
    outputs = [*tables, *([front_page(args.html)] if args.html else [])]
    files, known = collect(args.paths, outputs=outputs), _earlier_work(args, outputs)
    titles = short_names([file.name for file in files])
    jobs, unmatched = list(map(Job, files, titles)), []
    if known:
        students, unused = match_students(files, known, args.student_pattern)
        jobs = list(map(Job, files, titles, students))
        alone = [job.title for job in jobs if job.student and not job.student.earlier]
        unmatched = unmatched_summary(alone, [file.name for file in unused])
    reports = Reports(args.html, files, titles) if args.html else None
    inputs = [*{file.path for file in (*files, *known)}, *option_files(args)]
    check_outputs([*tables, *(reports.outputs() if reports else [])], inputs, force=args.force)
    if reports:
        reports.claim_folder(inputs, force=args.force)
    options = {**chosen_options(args), "false_alarm_rate": args.false_alarm_rate}
    if args.calibration is not None:
        options["calibration"] = diarize.Calibration.load(args.calibration)

    with open_batch(args, len(jobs), outputs, may_keep=True) as batch:
        found = check_all(jobs, options, batch.workers, batch.journal, reports)
        rows = RankedRows(progress(found, "Checking", len(jobs)))
        sentences = [*summary(rows.tally, args.false_alarm_rate), *unmatched]
        if args.encoder is not None:
            sentences.append("The documents were checked with the neural encoder.")
        if args.csv is not None:
            cells = (row.cells() | row.earlier_cells() for row in rows)
            write_csv(args.csv, headers[bool(known)], cells)
        if reports and reports.has_index:
            _write_index(reports.front_page, rows, sentences)
    with closing(rows):
        return _conclude(args, rows, sentences, reports.front_page if reports else None)


def _write_index(path: Path, rows: RankedRows, sentences: list[str]) -> None:
    if len(rows) > _ROWS_IN_INDEX:
        sentences = [*sentences, f"The first {_ROWS_IN_INDEX:,} are listed; --csv lists all."]
    first = list(islice(rows, _ROWS_IN_INDEX))
    write_whole(path, render("index.html", title=INDEX_TITLE, rows=first, summary=sentences))


def _conclude(
    args: argparse.Namespace, rows: RankedRows, sentences: list[str], page: Path | None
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
    if page:
        say(f"Reports: {page}", stderr=args.json)
    if failures := sum(size for (verdict, _), size in rows.tally.items() if verdict == "error"):
        raise InputError(f"{failures:,} of {len(rows):,} files could not be checked")
    return int(bool(first.flagged_by))


def _earlier_work(args: argparse.Namespace, outputs: Sequence[Output]) -> list[InputFile]:
    if args.known is None:
        if args.student_pattern:
            raise InputError("--student-pattern needs --known, the students' earlier work")
        return []
    if not os.path.exists(args.known):
        raise InputError(f"--known {args.known} does not exist")
    return collect([args.known], outputs=outputs)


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
