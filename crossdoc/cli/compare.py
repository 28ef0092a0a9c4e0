"""Rank methods on labelled collections, with intervals, paired tests and breakdowns."""

import argparse
import sys
from contextlib import redirect_stdout

from crossdoc.cli.evaluate import add_data
from crossdoc.evaluation import compare, load
from crossdoc.methods import METHODS
from diarize.cli.compare import labelled, print_table, table_outputs
from diarize.cli.toolkit import add_force, check_outputs, progress_bar
from diarize.evaluation.saving import FILES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    add, names = parser.add_argument, ["default", *METHODS]
    add(
        "--methods",
        nargs="+",
        # It needs an extra, and minutes.
        default=[name for name in names if name != "bagnall"],
        metavar="[LABEL=]METHOD",
        help=f"{', '.join(names)} (default: all but bagnall), a folder of answers, or module:name",
    )
    add("--models", metavar="DIR", help="holds a linking model for each pool, as POOL.model")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add("--format", choices=("markdown", "csv", "latex", "json"), default="markdown")
    add("-o", "--output", metavar="DIR", help=f"write {', '.join(FILES)}")
    add_force(parser)


def run(args: argparse.Namespace) -> int:
    problems, methods = load(args.data), labelled(args.methods)
    check_outputs(table_outputs(args.output), methods.values(), force=args.force)
    # What a user's method prints must not end up inside the table.
    with (
        redirect_stdout(sys.stderr),
        progress_bar("Comparing", len(methods) * len(problems)) as step,
    ):
        table = compare(
            methods, problems, models=args.models, seed=args.seed, progress=lambda *_: step()
        )
    if args.output:
        table.save(args.output)
    print_table(table, args.format)
    if args.format == "markdown":
        print(f"\n{table.breakdowns_markdown()}", end="")
    return 0
