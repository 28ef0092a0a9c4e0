"""Answering for one document: the arguments, the call, and places and evidence as lines."""

import argparse
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import PurePath
from typing import TypeVar

from diarize.batch.outputs import Output, check_outputs
from diarize.cli.options import Wildcards, add_force, add_options, chosen_options, option_files
from diarize.cli.terminal import print_json, progress_steps, say
from diarize.files import write_whole
from diarize.report.excerpts import Placer
from diarize.report.pages import PageKind
from diarize.report.wording import SMALL_THINGS
from diarize.results import Breaches, Evidence, Segmentation
from diarize.text.places import places
from diarize.text.reading import read

_Result = TypeVar("_Result", Segmentation, Breaches)
# A shorter text is done before a bar could be read.
_LONG_CHARACTERS = 60_000
_LINE_END = re.compile(r"\r\n?|\n")


def add_document_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        action=Wildcards,
        help="a document, such as a .docx, .pdf or .txt file",
    )
    parser.add_argument("--json", action="store_true", help="print the result as one line of JSON")
    parser.add_argument("--html", metavar="OUT", help="write a report to this file")
    add_force(parser)
    add_options(parser)


def answer(
    args: argparse.Namespace,
    analyse: Callable[..., _Result],
    show: Callable[[_Result, str], None],
    kind: PageKind,
) -> int:
    """Read the file, call `analyse` with the shared options, and give out the result."""
    if args.html is not None:
        inputs = [args.file, *option_files(args)]
        check_outputs([Output.page(args.html, kind)], inputs, force=args.force)
    options = chosen_options(args)
    text = read(args.file)
    with ExitStack() as stack:
        if len(text) > _LONG_CHARACTERS:
            options["progress"] = stack.enter_context(progress_steps("Preparing"))
        result = analyse(text, **options)
    if args.html is not None:
        write_whole(args.html, result.to_html(PurePath(args.file).name))
    if args.json:
        print_json(result.to_dict())
    else:
        show(result, args.file)
    return 0


def _lines(text: str, offsets: list[int]) -> list[str]:
    starts = [match.end() for match in _LINE_END.finditer(text)]
    return [f"line {bisect_right(starts, offset) + 1}" for offset in offsets]


def placer_for(path: str) -> Placer:
    """How to name places in this file: by line in plain text, and else by page or paragraph."""
    return _lines if PurePath(path).suffix.lower() in ("", ".txt") else places


def say_evidence(pieces: Sequence[Evidence], indent: int) -> None:
    for evidence in pieces:
        say(" " * indent, (f"{evidence.kind}: ", "dim"), evidence.description)
    if all(evidence.kind == "topic" for evidence in pieces):
        say(" " * indent, SMALL_THINGS)
