"""Rank methods on labelled documents, with cross-validation, intervals and paired tests."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from diarize.batch.outputs import Output, check_outputs
from diarize.cli.evaluate import add_data, add_metrics, chosen_metrics, open_current_folder
from diarize.cli.options import add_force, add_options, positive_integer
from diarize.cli.terminal import print_json, progress_bar, say
from diarize.datasets.loading import load
from diarize.datasets.problem import Problem
from diarize.errors import InputError
from diarize.evaluation.api import compare, compare_sets
from diarize.evaluation.comparison import Comparison
from diarize.evaluation.multiset import MultiSetComparison
from diarize.evaluation.plots import (
    SUFFIXES,
    chosen_documents,
    is_picture,
    plot,
    plot_ranks,
    require_matplotlib,
    write_picture,
)
from diarize.evaluation.saving import FILES, RANK_FILES, is_saved, set_folder
from diarize.evaluation.tuning import BUDGET
from diarize.methods import NAMES

_PASSED_ON = ("folds", "budget", "seed", "annotator", "encoder")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument(
        "--also", nargs="+", default=[], metavar="DATA", help="further sets, for mean ranks"
    )
    parser.add_argument(
        "--methods",
        nargs="+",
        default=["default", *NAMES],
        metavar="[LABEL=]METHOD",
        help=f"default, {', '.join(NAMES)} (default: all these); a search with a cost and a "
        "signal, as in pelt+rbf+relational; a preset or model file, used as it is; a folder of "
        "answers; or module:name, a function, estimator or Entrant of yours",
    )
    add_metrics(parser)
    parser.add_argument("--folds", type=positive_integer, default=5, metavar="N", help="default: 5")
    parser.add_argument(
        "--budget",
        type=positive_integer,
        default=BUDGET,
        metavar="N",
        help="the most settings that a method may try in a fold (default: %(default)s)",
    )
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
    parser.add_argument(
        "--plot",
        metavar="FILE",
        help="draw borders or, for several sets, mean ranks: " + ", ".join(SUFFIXES),
    )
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
    open_current_folder(methods.values())
    return methods


def table_outputs(folder: str | Path | None, names: Sequence[str] = FILES) -> list[Output]:
    """What saving a comparison will write, if there is a folder."""
    if not folder:
        return []
    return [Output(Path(folder, name), "table", partial(is_saved, name=name)) for name in names]


def print_table(table: Comparison | MultiSetComparison, form: str) -> None:
    if form == "json":
        print_json(table.to_dict())
    else:
        print(getattr(table, f"to_{form}")(), end="")
    # CSV has no place for notes, and one may be a warning.
    for note in table.notes if form == "csv" else ():
        say(f"Note: {note}", stderr=True)


def _sets(args: argparse.Namespace) -> dict[str, list[Problem]]:
    sets = {}
    for name in (args.data, *args.also):
        if name in sets:
            raise InputError(f"the set {name} is given twice")
        sets[name] = load(name, task=args.task, split=args.split)
        if len(tasks := sorted({problem.task for problem in sets[name]})) > 1:
            choices = " or ".join(dict.fromkeys([*tasks, "breaches"]))
            raise InputError(f"{name} mixes tasks: choose --task {choices}")
    return sets


def _outputs(args: argparse.Namespace, sets: dict[str, list[Problem]]) -> list[Output]:
    outputs = table_outputs(args.output, RANK_FILES if args.also else FILES)
    if args.also and args.output:
        for number, name in enumerate(sets, 1):
            outputs += table_outputs(Path(args.output, set_folder(number, name)))
    if args.plot:
        if Path(args.plot).suffix.lower() not in SUFFIXES:
            raise InputError(f"the plot's name must end in {', '.join(SUFFIXES)}")
        if args.also and args.documents:
            raise InputError("--documents is for one set; with several, the plot shows mean ranks")
        require_matplotlib()
        chosen_documents([problem.name for problem in sets[args.data]], args.documents)
        outputs.append(Output(args.plot, "plot", is_picture))
    return outputs


def run(args: argparse.Namespace) -> int:
    methods, sets = labelled(args.methods), _sets(args)
    check_outputs(_outputs(args, sets), methods.values(), force=args.force)
    options = {name: getattr(args, name) for name in _PASSED_ON}
    steps = len(methods) * sum(map(len, sets.values()))
    # What a user's method prints must not end up inside the table.
    with redirect_stdout(sys.stderr), progress_bar("Comparing", steps) as step:
        options |= {"metrics": chosen_metrics(args), "progress": lambda *_: step()}
        table = (
            compare_sets(methods, sets, **options)
            if args.also
            else compare(methods, sets[args.data], **options)
        )
    print_table(table, args.format)
    if args.output:
        table.save(args.output)
    if args.plot:
        figure = plot(table, args.documents) if isinstance(table, Comparison) else plot_ranks(table)
        write_picture(args.plot, figure)
    return 0
