"""Score a folder of answers. An answer that is missing or unusable counts with the worst score."""

import argparse
import os
from pathlib import Path

from crossdoc.evaluation import NAMES, compare
from diarize.cli.runner import ERROR
from diarize.cli.toolkit import print_json, say, warn
from diarize.errors import InputError


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        help=f"a PAN folder, the model-written sample, or {' or '.join(NAMES)}",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("answers", metavar="ANSWERS", help="a folder as `crossdoc pan` writes it")
    parser.add_argument("--json", action="store_true", help="print the result as one line of JSON")


def run(args: argparse.Namespace) -> int:
    if not os.path.isdir(args.answers):
        raise InputError(f"{args.answers} is no folder of answers")
    table = compare({args.answers: Path(args.answers)}, args.data)
    row = table.rows[0]
    for failure in filter(None, (outcome.failure for outcome in row.outcomes)):
        warn(f"crossdoc: error: {failure}")
    if args.json:
        print_json(table.to_dict())
    else:
        say((f"{len(table.cases)} problems, {row.failures} without a usable answer", "bold"))
        for measure in table.measures:
            say(f"  {measure.title:<12} {row.estimates[measure.key]}")
    return ERROR if row.failures else 0
