"""Put the answers to one assignment through every test, and write one report.

Give it your learning platform's download as it is, or any folder.
Exits with 2 if a file could not be checked, else with 1 if a student is flagged, else with 0.
"""

import argparse
from pathlib import Path

from diarize.classes.class_report import ClassReport
from diarize.classes.inputs import files_in, read_roster, title_of
from diarize.classes.report.folder import ReportFolder, main_outputs
from diarize.classes.running import run_class
from diarize.cli.batches import add_batch_arguments, open_batch, seconds_for_a_file, try_scheduler
from diarize.cli.options import (
    Wildcards,
    add_force,
    add_options,
    add_test_arguments,
    checking_options,
    option_files,
)
from diarize.cli.terminal import print_json, progress_steps, say
from diarize.errors import InputError
from diarize.report import wording

_STYLES = {"flagged": "bold yellow", "inconclusive": "cyan", "error": "red"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", action=Wildcards, help="zips, folders or documents")
    add(
        "-o",
        "--output",
        metavar="DIR",
        type=Path,
        help="the folder for the report (default: NAME-report, after the zip or the folder)",
    )
    add("--json", action="store_true", help="also print the report as one line of JSON")
    add_test_arguments(parser, "honest students who may be flagged, by all tests together")
    add(
        "--sources",
        metavar="PATH",
        action=Wildcards,
        help="texts that students may have copied from: a document, a folder or a zip",
    )
    add_force(parser, ", and delete another class's pages in the folder")
    add_options(parser, "template", "language", "quotations", "preset")
    add_batch_arguments(parser)


def run(args: argparse.Namespace) -> int:
    try_scheduler(args)
    options, title = checking_options(args), title_of(args.paths)
    target = args.output or Path("class-report" if title == "Class" else f"{title}-report")
    outputs = main_outputs(target)
    roster = read_roster(
        args.paths, args.known, args.student_pattern, outputs, seconds_for_a_file(args)
    )
    sources = files_in(args.sources, "--sources", outputs)
    inputs = [*(file.path for file in sources), *option_files(args)]
    folder = ReportFolder(target, roster, inputs, force=args.force)
    size = len(roster.students)
    with open_batch(args, size, outputs, may_keep=True, noun="submissions") as batch:
        with progress_steps("Reading") as progress:
            report = run_class(roster, options, batch, progress, sources=sources, title=title)
        folder.write(report)
    if args.json:
        print_json(report.to_dict())
    else:
        _show(report)
    is_flagged = report.submissions[0].flagged
    for sentence in (*report.notes, wording.FLAG_CAUTION) if is_flagged else report.notes:
        say(sentence, stderr=args.json)
    say(f"Report: {folder.front_page}", stderr=args.json)
    if failures := sum(bool(own.unread) for own in report.submissions):
        in_part = any(own.unread and not own.error for own in report.submissions)
        how = "checked in full" if in_part else "checked"
        raise InputError(f"{failures:,} of {size:,} submissions could not be {how}")
    return int(is_flagged)


def _show(report: ClassReport) -> None:
    """Print the students who are flagged, inconclusive or unread. The rest are on the pages."""
    shown = [own for own in report.submissions if own.verdict in _STYLES]
    for submission in shown:
        say((f"{submission.verdict:<14}", _STYLES[submission.verdict]), submission.student)
        if problem := submission.error or submission.incomplete:
            say("    ", problem)
        for finding in submission.findings:
            if finding.flagged:
                say("    ", (f"{finding.test}: ", "dim"), finding.summary)
    if shown:
        say()
    for passage in report.assignment:
        say("Taken for the assignment's text: ", (passage, "dim"))
