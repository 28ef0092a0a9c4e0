"""Answer every problem of a PAN 2016 or PAN 2017 clustering folder, in its format."""

import argparse
import json
from pathlib import Path

from crossdoc.cli.shared import add_model_options
from crossdoc.evaluation import solve
from diarize.cli.toolkit import (
    Output,
    add_force,
    add_options,
    check_outputs,
    chosen_options,
    option_files,
    progress,
    say,
)
from diarize.datasets.pan import is_list_of, read_json
from diarize.datasets.pan_clustering import read_problems, write_answer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-i", "--input", required=True, metavar="IN", help="holds info.json")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="for the answers")
    add_force(parser)
    add_model_options(parser)
    add_options(parser, "language", "encoder")


def _is_answer(path: Path) -> bool:
    """Whether a file is exactly as `write_answer` lays one out. PAN's own truths are not."""
    content = read_json(path, list)
    if path.read_bytes() != f"{json.dumps(content, indent=1)}\n".encode():
        return False
    keys = {"document1", "document2", "score"}
    if is_list_of(content, list):
        content, keys = [member for cluster in content for member in cluster], {"document"}
    return is_list_of(content, dict) and all(item.keys() == keys for item in content)


def run(args: argparse.Namespace) -> int:
    problems = read_problems(args.input, with_truth=False)
    answers = [Path(p.name, name) for p in problems for name in ("clustering.json", "ranking.json")]
    truths = [Path(args.input, "truth", answer) for answer in answers]
    outputs = [Output(args.output / answer, "answer", _is_answer) for answer in answers]
    check_outputs(outputs, [*filter(Path.exists, truths), *option_files(args)], force=args.force)
    for problem in progress(problems, "Answering"):
        answer = solve(problem, **chosen_options(args))
        write_answer(Path(args.output, problem.name), problem.documents, *answer)
    say(f"Answered {len(problems)} problems in {args.output}")
    return 0
