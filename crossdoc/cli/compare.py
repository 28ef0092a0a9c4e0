"""Rank methods on labelled collections, with intervals, paired tests and breakdowns."""

import argparse
from pathlib import Path

from crossdoc.cli.evaluate import add_data
from crossdoc.evaluation import compare, load
from crossdoc.methods import METHODS
from diarize.batch.outputs import check_writable
from diarize.cli.terminal import print_json, progress_bar
from diarize.evaluation.comparison import FILES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    add, names = parser.add_argument, ["default", *METHODS]
    add(
        "--methods",
        nargs="+",
        default=names,
        metavar="METHOD",
        help=f"{', '.join(names)} (default: all these), or a folder of answers",
    )
    add("--models", metavar="DIR", help="holds a model that lacks each pool, as training writes it")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add("--format", choices=("markdown", "csv", "latex", "json"), default="markdown")
    add("-o", "--output", metavar="DIR", help=f"write {', '.join(FILES)}")


def run(args: argparse.Namespace) -> int:
    problems, methods = load(args.data), list(dict.fromkeys(args.methods))
    check_writable([Path(args.output, name) for name in FILES] if args.output else [])
    with progress_bar("Comparing", len(methods) * len(problems)) as step:
        table = compare(methods, problems, models=args.models, seed=args.seed, progress=step)
    if args.output:
        table.save(args.output)
    if args.format == "json":
        print_json(table.to_dict())
    else:
        print(getattr(table, f"to_{args.format}")(), end="")
    if args.format == "markdown":
        print(f"\n{table.breakdowns_markdown()}", end="")
    return 0
