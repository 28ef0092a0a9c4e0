"""Make labelled documents of five kinds from texts whose authors are known."""

import argparse
import os
from collections import Counter
from pathlib import Path

from diarize.cli.options import positive_integer
from diarize.cli.terminal import progress, say, warn
from diarize.errors import InputError

_KINDS = ("honest", "shifted", "patched", "intruded", "mixed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpus",
        nargs="+",
        metavar="CORPUS",
        help='a .jsonl file with "author" and "text" or "paragraphs" on each line, a folder of '
        "such files, or a folder with a subfolder of documents for each author",
    )
    parser.add_argument(
        "-o", "--output", required=True, metavar="DIR", help="a new or empty folder"
    )
    parser.add_argument("--count", type=positive_integer, default=1000, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    parser.add_argument("--kinds", nargs="+", choices=_KINDS, default=_KINDS, help="default: all")
    parser.add_argument(
        "--folds",
        type=positive_integer,
        default=3,
        help="groups of authors that no document mixes (default: %(default)s)",
    )
    parser.add_argument(
        "--standard",
        action="store_true",
        help="whole paragraphs and the sizes of the published figures, not a wide variety",
    )


def run(args: argparse.Namespace) -> int:
    from diarize.evaluation.pan import write_problem
    from diarize.training.corpus import read_corpus
    from diarize.training.splicing import KINDS, splice

    if os.path.exists(args.output) and (not os.path.isdir(args.output) or os.listdir(args.output)):
        raise InputError(f"{args.output} is in use: splices go into a new or empty folder")
    problems = splice(
        read_corpus(args.corpus),
        args.count,
        seed=args.seed,
        varied=not args.standard,
        folds=args.folds,
        kinds={kind: KINDS[kind] for kind in args.kinds},
    )
    made = Counter(problem.kind for problem in problems)
    lacking = ", ".join(kind for kind in args.kinds if kind not in made)
    cause = "shifted and patched need authors with two documents, and all need long enough ones"
    if not problems:
        raise InputError(f"this corpus cannot make any {lacking} document: {cause}")
    for problem in progress(problems, "Writing"):
        write_problem(Path(args.output), problem)
    if len(problems) < args.count:
        warn(f"Only {len(problems)} of {args.count} documents could be made: {cause}.")
    counts = ", ".join(f"{made[kind]} {kind}" for kind in _KINDS if kind in made)
    say(f"Wrote {len(problems)} documents to {args.output}: {counts}.")
    return 0
