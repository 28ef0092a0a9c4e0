"""Score a folder of answers. An answer that is missing or unusable counts with the worst score."""

import argparse
from collections import defaultdict
from functools import partial

from diarize.cli.runner import ERROR
from diarize.cli.terminal import print_json, say, warn
from diarize.datasets.loading import NAMES, load
from diarize.datasets.pan import answer_path, read_answer
from diarize.datasets.threads import FORUM_NAMES
from diarize.errors import InputError
from diarize.evaluation.bench import Entrant, run_bench
from diarize.evaluation.comparison import Comparison
from diarize.evaluation.contests import contest


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        help=f"a PAN folder with truths; one of {', '.join(NAMES)}; or one of "
        f"{', '.join(FORUM_NAMES)}, where -test after the name gives the held-out part",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("answers", metavar="ANSWERS", help="a folder as `diarize pan` writes it")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each task")


def run(args: argparse.Namespace) -> int:
    problems, by_task, failed = load(args.data), defaultdict(list), False
    if not any(answer_path(args.answers, problem).exists() for problem in problems):
        first = answer_path("", problems[0])
        raise InputError(f"{args.answers} is no folder that holds answers such as {first}")
    for problem in problems:
        by_task[problem.task].append(problem)
    entrant = Entrant(partial(read_answer, args.answers), timed=False)
    for task, own in by_task.items():
        table = run_bench({args.answers: entrant}, own, contest(task), options={"task": task})
        for outcome in table.rows[0].outcomes:
            if outcome.failure:
                failed = True
                warn(f"diarize: error: {outcome.failure}")
        if args.json:
            print_json(table.to_dict())
        else:
            _show(task, table)
    return ERROR if failed else 0


def _show(task: str, table: Comparison) -> None:
    row = table.rows[0]
    say((f"{task}: {len(table.cases)} documents, {row.failures} without a usable answer", "bold"))
    for measure in table.measures:
        say(f"  {measure.title:<12} {row.estimates[measure.key]}")
