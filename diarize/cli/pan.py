"""Answer PAN's problems, in the format of their task: author diarization (2016), style breaches
(2017), whether the style changes (2018), or between which lines it does (2022 to 2026; of 2022,
tasks 1 and 3)."""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from diarize.batch.outputs import Output, check_outputs
from diarize.cli.options import add_force, add_jobs, add_options, chosen_options, option_files
from diarize.cli.runner import ERROR
from diarize.cli.terminal import progress, say, warn
from diarize.datasets.pan import (
    SPLITS,
    answer_path,
    check_answer_paths,
    is_answer,
    read_set,
    write_answer,
)
from diarize.datasets.problem import FORUM_TASKS, Problem
from diarize.errors import InputError
from diarize.evaluation.answers import Turns, solve


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-i",
        "--input",
        required=True,
        metavar="IN",
        help="a folder or zip of problems, or of folders such as easy/ or dataset1/",
    )
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="for the answers")
    parser.add_argument(
        "--task",
        choices=("diarization", "breaches", *FORUM_TASKS),
        help="of 2016, 2017, 2022 to 2026, and 2018 "
        "(default: what the .meta files, the truths or the folders' names tell)",
    )
    parser.add_argument("--split", choices=SPLITS, help="take only the folders of this name")
    add_force(parser)
    add_jobs(parser)
    parser.add_argument(
        "--preset",
        help="prose, open, patchwork, forum, or the path of a trained model "
        "(default: forum for changes and any-change, otherwise patchwork)",
    )
    add_options(parser, "method", "annotator", "encoder", "language")


def run(args: argparse.Namespace) -> int:
    problems = read_set(args.input, task=args.task, split=args.split, with_truth=False)
    check_answer_paths(problems)
    answers = [answer_path(args.output, problem) for problem in problems]
    # Answers that are named like truths must not land among any problems.
    truths = [answer for answer in answers if answer.suffix == ".truth"]
    if any(truth.with_suffix(".txt").exists() for truth in truths):
        raise InputError(f"{args.output} holds problems, whose truths the answers would overwrite")
    outputs = {p.name: Output(answer_path(args.output, p), "answer", is_answer) for p in problems}
    # Answers of 2022 and later may lie among the problems.
    folders = {Path(args.input, problem.name).parent for problem in problems}
    files = [path for folder in folders for path in folder.glob("*")]
    inputs = [path for path in files if not path.match("solution-*.json")]
    check_outputs([*outputs.values()], [*inputs, *option_files(args)], force=args.force)
    options, failures = chosen_options(args), defaultdict(list)
    results = _attempt_all(problems, options, args.jobs)
    for problem, result in zip(
        problems, progress(results, "Answering", len(problems)), strict=True
    ):
        if isinstance(result, str):
            failures[result].append(problem.name)
        else:
            write_answer(args.output, problem, result)
    failed = sum(map(len, failures.values()))
    if failed == len(problems) > 1 and len(failures) == 1:
        raise InputError(next(iter(failures)))
    for cause, names in failures.items():
        warn(f"diarize: error: {', '.join(names)}: {cause}")
        # Or `evaluate` would score the old answer. If all fail, an option may be to blame.
        for name in names if failed < len(problems) else ():
            if outputs[name].is_ours():
                Path(outputs[name].path).unlink()
    say(f"Answered {len(problems) - failed} of {len(problems)} problems in {args.output}")
    return ERROR if failed else 0


def _attempt_all(
    problems: list[Problem], options: dict[str, Any], jobs: int
) -> Iterator[Turns | str]:
    if jobs == 1:
        return (_attempt(problem, options) for problem in problems)
    # Slow to load.
    from joblib import Parallel, delayed

    calls = (delayed(_attempt)(problem, options) for problem in problems)
    return Parallel(jobs, return_as="generator")(calls)


def _attempt(problem: Problem, options: dict[str, Any]) -> Turns | str:
    usual = "forum" if problem.task in FORUM_TASKS else "patchwork"
    try:
        return solve(problem, **options | {"preset": options["preset"] or usual})
    except InputError as error:
        return str(error)
