"""Make labelled documents of five kinds from texts whose authors are known."""

import argparse
import os
import re
from collections import Counter
from pathlib import Path

from diarize.batch.outputs import Output, check_outputs
from diarize.cli.options import Wildcards, add_force, positive_integer
from diarize.cli.terminal import progress, say, warn
from diarize.errors import InputError

_KINDS = ("honest", "shifted", "patched", "intruded", "mixed")
_FILE_NAME = re.compile(r"problem-\d+\.(txt|meta|truth)")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments of `diarize splice`."""
    parser.add_argument(
        "corpus",
        nargs="+",
        metavar="CORPUS",
        action=Wildcards,
        help='a .jsonl file with "author" and "text" or "paragraphs" on each line, a folder of '
        "such files, or a folder with a subfolder of documents for each author",
    )
    parser.add_argument(
        "-o", "--output", required=True, metavar="DIR", help="a folder for the splices alone"
    )
    add_force(parser)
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


def _is_splice(path: Path) -> bool:
    from diarize.datasets.pan import read_json

    if not _FILE_NAME.fullmatch(path.name):
        return False
    meta = read_json(path.with_suffix(".meta"), dict)
    return meta.get("kind") in _KINDS and "host" in meta


def _earlier_splices(args: argparse.Namespace) -> list[Path]:
    """The files to remove, so that two runs never mix. Raises if the folder cannot be used."""
    folder = Path(os.path.realpath(args.output))
    present = sorted(folder.glob("[!.]*")) if folder.is_dir() else []
    earlier = [path for path in present if Output(path, "splice", _is_splice).is_ours()]
    if len(earlier) < len(present) and not args.force:
        raise InputError(
            f"{args.output} is in use: splices go into a new or empty folder, or one of earlier "
            "splices; name another, or add --force to write there all the same"
        )
    outputs = [Output(path, "splice", _is_splice) for path in {*earlier, folder / "problem-1.txt"}]
    check_outputs(outputs, args.corpus, force=args.force)
    return earlier


def run(args: argparse.Namespace) -> int:
    """Make the documents and write them. Return the exit status."""
    from diarize.datasets.corpus import read_corpus
    from diarize.datasets.pan import write_problem
    from diarize.datasets.splicing import KINDS, splice

    earlier = _earlier_splices(args)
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
    # The .meta files go last, since the others are recognised by them.
    for path in sorted(earlier, key=lambda path: path.suffix == ".meta"):
        path.unlink()
    for problem in progress(problems, "Writing"):
        write_problem(Path(args.output), problem)
    if len(problems) < args.count:
        warn(f"Only {len(problems)} of {args.count} documents could be made: {cause}.")
    counts = ", ".join(f"{made[kind]} {kind}" for kind in _KINDS if kind in made)
    say(f"Wrote {len(problems)} documents to {args.output}: {counts}.")
    return 0
