"""Check documents for passages in another style than the rest, and rank them.

Exits with 2 if a file could not be checked, else with 1 if one is suspicious, shares wording with
another or is unlike its student's earlier work, else with 0. For the answers to one assignment,
`diarize class` runs more tests.
"""

import argparse
from contextlib import closing
from itertools import islice
from pathlib import Path

from diarize.classes.documents import CheckedFile, CheckOutputs, RankedRows, main_outputs
from diarize.classes.running import find_documents, run_check
from diarize.cli.batches import add_batch_arguments, open_batch, seconds_for_a_file, try_scheduler
from diarize.cli.one_document import say_evidence
from diarize.cli.options import (
    Wildcards,
    add_force,
    add_options,
    add_test_arguments,
    checking_options,
    option_files,
)
from diarize.cli.terminal import print_json, progress_steps, say, say_notes
from diarize.errors import InputError
from diarize.report import wording

_STYLES = dict.fromkeys(("suspicious", "shared", "different"), "bold yellow")
_STYLES |= {"inconclusive": "cyan", "error": "red"}
# Nobody reads more than this on a screen. The CSV and JSON have every row.
_ROWS_PRINTED = 1_000
_INDENT = 4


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
    add_test_arguments(parser, "honest documents that may be called suspicious")
    add_force(parser, ", and delete the reports on other documents in the --html folder")
    add_options(parser)
    add_batch_arguments(parser)


def run(args: argparse.Namespace) -> int:
    try_scheduler(args)
    options, outputs = checking_options(args), main_outputs(args.csv, args.html)
    documents = find_documents(
        args.paths, args.known, args.student_pattern, outputs, seconds_for_a_file(args)
    )
    titles = [job.title for job in documents.jobs]
    inputs = [*{file.path for file in (*documents.files, *documents.earlier)}, *option_files(args)]
    out = CheckOutputs(args.csv, args.html, documents.files, titles, inputs, force=args.force)
    with open_batch(args, len(titles), outputs, may_keep=True) as batch:
        with progress_steps("Checking") as progress:
            rows, sentences = run_check(documents, options, batch, progress, out.reports)
        out.write(rows, sentences, has_earlier=bool(documents.roster))
    with closing(rows):
        return _print_results(
            args, rows, sentences, out.reports.front_page if out.reports else None
        )


def _print_results(
    args: argparse.Namespace, rows: RankedRows, sentences: list[str], page: Path | None
) -> int:
    first = next(iter(rows))
    for row in rows if args.json else ():
        print_json(row.to_json_line())
    if first.error and len(rows) == 1:
        raise InputError(f"{first.file}: {first.error}")
    if not args.json:
        shown = len(rows) if args.csv is None else _ROWS_PRINTED
        for row in islice(rows, shown):
            _show(row, with_evidence=len(rows) == 1)
        if len(rows) > shown:
            say(f"The other {len(rows) - shown:,} are in {args.csv}.")
        say()
    for sentence in (*sentences, wording.CAUTION) if first.flagged else sentences:
        say(sentence, stderr=args.json)
    if page:
        say(f"Reports: {page}", stderr=args.json)
    if failures := sum(size for verdicts, size in rows.tally.items() if verdicts.own == "error"):
        raise InputError(f"{failures:,} of {len(rows):,} files could not be checked")
    return int(first.flagged)


def _show(row: CheckedFile, *, with_evidence: bool) -> None:
    finding, p_value = row.leading, ""
    if finding and (finding.flagged or row.own_verdict != "inconclusive"):
        shown = wording.rounded(finding.p_value, finding.threshold)
        p_value = "p < 0.0001" if finding.p_value < 0.0001 else f"p = {shown}"
    say((f"{row.label:<14}", _STYLES.get(row.label, "")), f"{p_value:<11} ", row.file)
    if row.error:
        say(" " * _INDENT, row.error)
    if row.shared_summary:
        say(" " * _INDENT, (row.shared_summary, "yellow"))
    if row.check and row.label != row.own_verdict:
        _show_test("Within the document: ", row.own_verdict, wording.p_value(row.check))
    for excerpt in row.excerpts:
        words = wording.count(excerpt.words or 0, "word")
        facts = filter(None, [excerpt.place, words, wording.author_kind(excerpt.author_kind)])
        say(" " * _INDENT, f"{', '.join(facts)}: ", (excerpt.opening, "yellow"))
        if with_evidence:
            say_evidence(excerpt.evidence, 2 * _INDENT)
    if row.check:
        say_notes(row.check.notes, _INDENT)
    if row.earlier_verdict:
        p_value = wording.p_value(row.comparison) if row.comparison else ""
        # The files are named, since a wrong match would accuse the student.
        files = f" ({wording.listed(row.earlier_files, 3)})" if row.earlier_files else ""
        _show_test(f"Against earlier work{files}: ", row.earlier_verdict, p_value)
        say_notes(row.earlier_notes, _INDENT)


def _show_test(test: str, verdict: str, p_value: str) -> None:
    say(" " * _INDENT, test, (verdict, _STYLES.get(verdict, "")), p_value and f", p = {p_value}")
