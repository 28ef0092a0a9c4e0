"""What the commands that answer for one document share."""

import argparse
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import PurePath
from typing import TypeVar

from diarize.batch.outputs import Output, check_outputs
from diarize.cli.options import add_force, add_options, chosen_options, option_files
from diarize.cli.terminal import print_json, progress_steps
from diarize.cli.wildcards import Wildcards
from diarize.files import write_whole
from diarize.report.pages import PageKind
from diarize.results import Breaches, Segmentation
from diarize.text.reading import read

_Result = TypeVar("_Result", Segmentation, Breaches)
# A shorter text is done before a bar could be read.
_LONG_CHARACTERS = 60_000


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
