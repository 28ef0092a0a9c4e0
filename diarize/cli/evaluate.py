"""Score a folder of answers. An answer that is missing or unusable counts with the worst score."""

import argparse
import os
import sys
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any, get_args

from diarize.cli.runner import ERROR
from diarize.cli.terminal import print_json, say, warn
from diarize.datasets.loading import NAMES, load
from diarize.datasets.pan import SPLITS, answer_path, check_answer_paths, read_answer
from diarize.datasets.problem import Task
from diarize.datasets.sample import SAMPLE_NAMES
from diarize.datasets.threads import FORUM_NAMES
from diarize.errors import InputError
from diarize.evaluation.bench import Entrant, run_bench
from diarize.evaluation.comparison import Comparison
from diarize.evaluation.entrants import IMPORTABLE, imported
from diarize.evaluation.scoring import scoring_for


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        help=f"a PAN folder or zip with truths; the model-written {', '.join(SAMPLE_NAMES)}; "
        f"one of {', '.join(NAMES)}; or one of {', '.join(FORUM_NAMES)}, where -test after the "
        "name gives the held-out part",
    )
    parser.add_argument(
        "--task",
        choices=get_args(Task),
        help="take only the problems of this task; any set can serve as breaches",
    )
    parser.add_argument("--split", choices=SPLITS, help="take only the folders of this name")


def add_metrics(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--metrics",
        nargs="+",
        metavar="NAME",
        help="such as f1, f1@MARGIN, covering, pk, hausdorff, rand_index, der, or module:name for "
        "one of yours; the first ranks (default: PAN's for the task)",
    )


def open_current_folder(names: Iterable[str]) -> None:
    """Let module:name find a module in the current folder."""
    if any(":" in name for name in names):
        sys.path.append(os.getcwd())


def chosen_metrics(args: argparse.Namespace) -> list[Any] | None:
    if args.metrics is None:
        return None
    open_current_folder(args.metrics)
    return [imported(name) if IMPORTABLE.fullmatch(name) else name for name in args.metrics]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("answers", metavar="ANSWERS", help="a folder as `diarize pan` writes it")
    add_metrics(parser)
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each table")


def run(args: argparse.Namespace) -> int:
    problems = load(args.data, task=args.task, split=args.split)
    check_answer_paths(problems)
    if not any(answer_path(args.answers, problem).exists() for problem in problems):
        first = answer_path("", problems[0])
        raise InputError(f"{args.answers} is no folder that holds answers such as {first}")
    # PAN scores each level apart.
    parts, failed = defaultdict(list), False
    for problem in problems:
        parts[problem.task, problem.name.rpartition("/")[0]].append(problem)
    stored: Entrant[Any, Any] = Entrant(partial(read_answer, args.answers), timed=False)
    methods = {args.answers: stored}
    for (task, folder), own in parts.items():
        options = {"task": task, "folder": folder} if folder else {"task": task}
        table = run_bench(methods, own, scoring_for(task, chosen_metrics(args)), options=options)
        for outcome in table.rows[0].outcomes:
            if outcome.failure:
                failed = True
                warn(f"diarize: error: {outcome.failure}")
        if args.json:
            print_json(table.to_dict())
        else:
            _show(f"{task} in {folder}" if folder else task, table)
    return ERROR if failed else 0


def _show(title: str, table: Comparison) -> None:
    row = table.rows[0]
    say((f"{title}: {len(table.cases)} documents, {row.failures} without a usable answer", "bold"))
    for measure in table.measures:
        say(f"  {measure.title:<12} {row.estimates[measure.key]}")
