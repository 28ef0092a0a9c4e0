"""Check documents for passages in another style than the rest, and rank them.

Exits with 2 if a file could not be checked, else with 1 if one is suspicious or unlike
its student's earlier work, else with 0.
"""

import argparse
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import diarize
from diarize.batch.checking import Job, check_all, plan
from diarize.batch.inputs import InputFile, collect
from diarize.batch.outputs import INDEX_PAGE, check_outputs
from diarize.batch.rows import COLUMNS, EARLIER_COLUMNS, Row, earlier_summary, ranked, summary
from diarize.batch.spreadsheet import write_csv
from diarize.batch.students import match_students
from diarize.cli.listing import say_evidence, say_notes
from diarize.cli.options import add_jobs, add_options, chosen_options, option_files, share
from diarize.cli.terminal import print_json, progress, say
from diarize.errors import InputError
from diarize.files import write_whole
from diarize.report import wording
from diarize.report.pages import is_report, render
from diarize.text.language import detect_language

_STYLES = {"suspicious": "bold yellow", "consistent": "", "inconclusive": "cyan", "error": "red"}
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
    add("--html", metavar="DIR", type=Path, help="write a report for each file, and index.html")
    add(
        "--false-alarm-rate",
        type=share,
        default=0.05,
        metavar="RATE",
        help="the share of honest documents that may be called suspicious (default: %(default)s)",
    )
    add("--calibration", metavar="FILE", help="compare with your own documents: see calibrate")
    add("--known", metavar="PATH", help="the students' earlier work, in a folder for each")
    add(
        "--student-pattern",
        type=_pattern,
        metavar="REGEX",
        help="finds the student in a file's name instead, as '^([^_]+)_' does in ann_essay.docx",
    )
    add_jobs(parser)
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    tables = [] if args.csv is None else [args.csv]
    jobs = plan(collect(args.paths, outputs=tables), args.html)
    known = _earlier_work(args, tables)
    unused: list[InputFile] = []
    if known:
        students, unused = match_students([job.file for job in jobs], known, args.student_pattern)
        jobs = [replace(job, student=own) for job, own in zip(jobs, students, strict=True)]
    _guard_outputs(args, jobs, tables, known)
    options = _tried_options(args, jobs)
    rows = ranked(progress(check_all(jobs, options, args.jobs), "Checking", len(jobs)))
    sentences = summary(rows, args.false_alarm_rate)
    if known:
        sentences += earlier_summary(rows, unused, args.false_alarm_rate)

    if args.csv is not None:
        columns = COLUMNS + EARLIER_COLUMNS * bool(known)
        write_csv(args.csv, columns, (row.cells() | row.earlier_cells() for row in rows))
    if args.html:
        index = render("index.html", title="All documents", rows=rows, summary=sentences)
        write_whole(args.html / INDEX_PAGE, index)

    failures = [row for row in rows if row.error]
    if args.json:
        for row in rows:
            print_json(row.to_dict())
    if len(failures) == len(rows) == 1:
        raise InputError(f"{rows[0].name}: {rows[0].error}")
    if not args.json:
        _show(rows, with_evidence=len(rows) == 1)
    suspicious = any(row.is_flagged for row in rows)
    for sentence in [*sentences, *[wording.CAUTION] * suspicious]:
        say(sentence, stderr=args.json)
    if args.html:
        say(f"Reports: {args.html / INDEX_PAGE}", stderr=args.json)
    if failures:
        raise InputError(f"{len(failures):,} of {len(rows):,} files could not be checked")
    return int(suspicious)


def _earlier_work(args: argparse.Namespace, tables: list[str]) -> list[InputFile]:
    if args.known is None:
        if args.student_pattern:
            raise InputError("--student-pattern needs --known, the students' earlier work")
        return []
    if not os.path.exists(args.known):
        raise InputError(f"--known {args.known} does not exist")
    return collect([args.known], outputs=tables)


def _tried_options(args: argparse.Namespace, jobs: Sequence[Job]) -> dict[str, Any]:
    """A bad option, model or calibration is one error now, and not a row for each file."""
    options = {**chosen_options(args), "false_alarm_rate": args.false_alarm_rate}
    if args.calibration is not None:
        options["calibration"] = diarize.Calibration.load(args.calibration)
    # An annotator serves one language, and the user may have none for English.
    language = _first_language(jobs) if args.annotator and not args.language else args.language
    trial: dict[str, Any] = {**options, "language": language}
    diarize.find_intrusions("This sentence tries the options.", **trial)
    return options


def _first_language(jobs: Sequence[Job]) -> str | None:
    for job in jobs:
        with suppress(InputError):
            return detect_language(job.file.read())
    return None


def _guard_outputs(
    args: argparse.Namespace, jobs: Sequence[Job], tables: list[str], known: list[InputFile]
) -> None:
    pages = [job.page for job in jobs if job.page] + ([args.html / INDEX_PAGE] if args.html else [])
    inputs = {file.path for file in (*(job.file for job in jobs), *known)}
    check_outputs([*tables, *pages], [*inputs, *option_files(args)])
    # The user named the folder, not these files.
    for page in pages:
        if page.exists() and not is_report(page):
            raise InputError(f"{page} exists and is no report of diarize; choose another folder")


def _show(rows: Sequence[Row], *, with_evidence: bool) -> None:
    for row in rows:
        p_value = wording.p_value(row.check) if row.check else ""
        verdict = f"{row.verdict:<14}", _STYLES[row.verdict]
        say(verdict, f"{'p = ' + p_value if p_value else '':<11} ", row.name)
        if row.error:
            say(" " * _INDENT, row.error)
        for excerpt in row.flagged:
            words = wording.count(excerpt.words or 0, "word")
            say(" " * _INDENT, f"{excerpt.place}, {words}: ", (excerpt.opening, "yellow"))
            if with_evidence:
                say_evidence(excerpt, 2 * _INDENT)
        if row.check:
            say_notes(row.check.notes, _INDENT)
        if row.earlier_verdict:
            p_value = wording.p_value(row.comparison) if row.comparison else ""
            verdict = row.earlier_verdict, "bold yellow" * (row.earlier_verdict == "different")
            say(" " * _INDENT, "Against earlier work: ", verdict, p_value and f", p = {p_value}")
            say_notes(row.earlier_notes, _INDENT)
    say()
