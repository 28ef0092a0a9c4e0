"""Tell who wrote which part of a document."""

import argparse
from functools import partial

import diarize
from diarize.cli.listing import placer_for, say_notes
from diarize.cli.options import positive_integer
from diarize.cli.single import add_document_arguments, answer
from diarize.cli.terminal import say
from diarize.report import excerpts, wording
from diarize.report.pages import PageKind
from diarize.results import Segmentation

_COLOURS = ("blue", "yellow", "green", "magenta", "cyan", "red")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_document_arguments(parser)
    group = parser.add_argument_group("how many authors")
    number = partial(group.add_argument, type=positive_integer, metavar="N")
    number("--authors", help="their number, if you know it")
    number("--min-authors", default=1, help="the fewest to consider (default: 1)")
    number("--max-authors", help="the most to consider (default: 20)")


def run(args: argparse.Namespace) -> int:
    bounds = {"min_authors": args.min_authors, "max_authors": args.max_authors}
    analyse = partial(diarize.segment, n_authors=args.authors, **bounds)
    return answer(args, analyse, _show, PageKind.SEGMENTATION)


def _show(result: Segmentation, path: str) -> None:
    say((wording.segmentation_headline(result), "bold"))
    parts = excerpts.segments(result, placer_for(path))
    width = max(len(part.place) for part in parts)
    for segment, part in zip(result.segments, parts, strict=True):
        colour = _COLOURS[segment.author % len(_COLOURS)]
        say(
            (wording.author_label(result, segment.author), f"bold {colour}"),
            f"  {part.place:<{width}}  confidence {wording.percent(part.probability):<8}  ",
            (part.opening, colour),
        )
    say_notes(result.notes)
    if result.n_authors > 1:
        say(wording.CAUTION)
