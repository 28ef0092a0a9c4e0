"""Tell who wrote which part of a document."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import diarize
from diarize.batch.outputs import Output, check_outputs
from diarize.cli.known import find_people, read_people
from diarize.cli.one_document import add_document_arguments, answer, placer_for, say_evidence
from diarize.cli.options import positive_integer
from diarize.cli.terminal import say, say_notes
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
    parser.add_argument(
        "--known",
        metavar="KNOWN_DIR",
        help="name the authors: a subfolder of texts for each person",
    )


def run(args: argparse.Namespace) -> int:
    bounds = {"min_authors": args.min_authors, "max_authors": args.max_authors}
    analyse: Callable[..., Segmentation] = partial(
        diarize.segment, n_authors=args.authors, **bounds
    )
    if args.known is None:
        return answer(args, analyse, _show, PageKind.SEGMENTATION)
    outputs = [] if args.html is None else [Output.page(args.html, PageKind.SEGMENTATION)]
    folder = find_people(args.known, args.file, outputs)
    check_outputs(outputs, folder.paths, force=args.force)
    people = read_people(folder)

    def with_names(text: str, **options: Any) -> Segmentation:
        result = analyse(text, known=people.texts, **options)
        return replace(result, notes=people.notes_with(result.notes))

    answer(args, with_names, _show, PageKind.SEGMENTATION)
    people.raise_for_unread()
    return 0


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
    for author, evidence in enumerate(result.author_evidence):
        say(f"How {wording.author_label(result, author)} differs:")
        say_evidence(evidence, indent=4)
    for author, kind in enumerate(result.author_kinds):
        if kind != "unknown":
            label = wording.author_label(result, author)
            say(f"{label} {wording.author_kind(kind)}, beside the rest of this text.")
    if "language model" in result.author_kinds:
        say(wording.MODEL_CAUTION)
    say_notes(result.notes)
    if result.n_authors > 1:
        say(wording.CAUTION)
