"""Answer every problem of a PAN 2016 or PAN 2017 clustering folder, in its format."""

import argparse
from pathlib import Path

from crossdoc.cli.shared import add_model_options
from crossdoc.evaluation import solve
from diarize.batch.outputs import check_outputs
from diarize.cli.options import add_options, chosen_options
from diarize.cli.terminal import progress, say
from diarize.training.linking_pan import read_problems, write_answer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-i", "--input", required=True, metavar="IN", help="holds info.json")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="for the answers")
    add_model_options(parser)
    add_options(parser, "language", "encoder")


def run(args: argparse.Namespace) -> int:
    problems = read_problems(args.input, with_truth=False)
    answers = [Path(p.name, name) for p in problems for name in ("clustering.json", "ranking.json")]
    truths = [Path(args.input, "truth", answer) for answer in answers]
    check_outputs([args.output / answer for answer in answers], [t for t in truths if t.exists()])
    for problem in progress(problems, "Answering"):
        answer = solve(problem, **chosen_options(args))
        write_answer(Path(args.output, problem.name), problem.documents, *answer)
    say(f"Answered {len(problems)} problems in {args.output}")
    return 0
