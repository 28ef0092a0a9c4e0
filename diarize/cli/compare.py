"""Rank methods on labelled documents, with cross-validation, intervals and paired tests."""

import argparse
import os
import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from diarize.batch.outputs import Output, check_outputs
from diarize.cli.evaluate import add_data
from diarize.cli.options import add_force, add_options, positive_integer
from diarize.cli.terminal import print_json, progress_bar, say
from diarize.datasets.loading import load
from diarize.errors import InputError
from diarize.evaluation.comparing import compare
from diarize.evaluation.comparison import FILES, Comparison, is_saved
from diarize.evaluation.pictures import SUFFIXES, is_picture, write_picture
from diarize.evaluation.plotting import chosen_documents, plot
from diarize.methods import NAMES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument(
        "--methods",
        nargs="+",
        default=["default", *NAMES],
        metavar="[LABEL=]METHOD",
        help=f"default, {', '.join(NAMES)} (default: all these); a search with a cost and a "
        "signal, as in pelt+rbf+relational; a preset or model file, used as it is; a folder of "
        "answers; or module:name, a function or an Entrant of yours",
    )
    parser.add_argument(
        "--task",
        choices=("intrusions", "diarization", "breaches"),
        help="take only the problems of this task, from a folder that mixes several",
    )
    parser.add_argument("--folds", type=positive_integer, default=5, metavar="N", help="default: 5")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    parser.add_argument("--annotator", metavar="NAME", help="stanza, or a folder of its models")
    add_options(parser, "encoder")
    parser.add_argument(
        "--format",
        choices=("markdown", "csv", "latex", "json"),
        default="markdown",
        help="to print",
    )
    parser.add_argument("-o", "--output", metavar="DIR", help=f"write {', '.join(FILES)}")
    parser.add_argument("--plot", metavar="FILE", help=f"draw borders: {', '.join(SUFFIXES)}")
    parser.add_argument("--documents", nargs="+", metavar="NAME", help="to draw (default: four)")
    add_force(parser)


def labelled(entries: list[str]) -> dict[str, str]:
    """The methods of `--methods` by label, with the current folder open to module:name."""
    methods: dict[str, str] = {}
    for entry in entries:
        label, _, method = entry.partition("=")
        if not method or os.path.exists(entry):
            label = method = entry
        if label in methods:
            if methods[label] == method:
                raise InputError(f"{entry} is given twice in --methods: leave one out")
            raise InputError(
                f"the label {label} is given to both {methods[label]} and {method}: "
                f"give one another label, as in {label}2={method}"
            )
        methods[label] = method
    if any(":" in method for method in methods.values()):
        sys.path.append(os.getcwd())
    return methods


def table_outputs(folder: str | None) -> list[Output]:
    """What `Comparison.save` will write, if there is a folder."""
    if not folder:
        return []
    return [Output(Path(folder, name), "table", partial(is_saved, name)) for name in FILES]


def print_table(table: Comparison, form: str) -> None:
    if form == "json":
        print_json(table.to_dict())
    else:
        print(getattr(table, f"to_{form}")(), end="")
    # A spreadsheet has no place for them, and one may be a warning.
    for note in table.notes if form == "csv" else ():
        say(f"Note: {note}", stderr=True)


def run(args: argparse.Namespace) -> int:
    methods = labelled(args.methods)
    problems = [problem for problem in load(args.data) if args.task in (None, problem.task)]
    if not problems:
        raise InputError(f"{args.data} has no problems of the task {args.task}")
    if len(tasks := sorted({problem.task for problem in problems})) > 1:
        raise InputError(f"{args.data} mixes tasks: choose --task {' or '.join(tasks)}")
    outputs = table_outputs(args.output)
    if args.plot:
        if Path(args.plot).suffix.lower() not in SUFFIXES:
            raise InputError(f"the plot's name must end in {', '.join(SUFFIXES)}")
        chosen_documents([problem.name for problem in problems], args.documents)
        outputs.append(Output(args.plot, "plot", is_picture))
    check_outputs(outputs, methods.values(), force=args.force)
    # What a user's method prints must not end up inside the table.
    with (
        redirect_stdout(sys.stderr),
        progress_bar("Comparing", len(methods) * len(problems)) as step,
    ):
        table = compare(
            methods,
            problems,
            folds=args.folds,
            seed=args.seed,
            annotator=args.annotator,
            encoder=args.encoder,
            progress=lambda *_: step(),
        )
    print_table(table, args.format)
    if args.output:
        table.save(args.output)
    if args.plot:
        write_picture(args.plot, plot(table, args.documents))
    return 0
