"""Rank the pairs of documents that may share an author.

Exits with 2 if a file could not be read, else with 0.
"""

import argparse
from functools import partial
from typing import Any

from crossdoc.api import analyse_texts
from crossdoc.cli.shared import Cells, Files, add_collection_arguments, answer
from crossdoc.report import wording
from crossdoc.results import Ranking
from diarize.cli.toolkit import positive_integer, say

COLUMNS = ("first", "second", "probability", "evidence", "copy_overlap", "error")
_PRINTED, _EXPLAINED = 20, 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_collection_arguments(parser, "a row for each link")
    parser.add_argument(
        "--top",
        type=positive_integer,
        metavar="N",
        help=f"keep the N likeliest (default: {_PRINTED} on the screen, all in files and JSON)",
    )


def run(args: argparse.Namespace) -> int:
    printed = args.top or _PRINTED
    top = args.top if args.json or args.csv or args.html else printed
    rank, show = partial(_rank, top=top), partial(_show, count=printed)
    return answer(args, rank, show, COLUMNS, _rows, takes_profiler=True)


def _rank(texts: list[str], top: int | None, **options: Any) -> Ranking:
    return analyse_texts(texts, (1, len(texts)), **options).ranking(top)


def _show(result: Ranking, count: int) -> None:
    for rank, link in enumerate(result.links[:count]):
        pair = f"{result.names[link.first]} and {result.names[link.second]}"
        say((f"{wording.strength(result, link.probability):>10}  ", "bold"), pair)
        for piece in link.evidence if rank < _EXPLAINED else ():
            say(" " * 14, (f"{piece.kind}: ", "dim"), piece.description)


def _rows(result: Ranking, files: Files) -> Cells:
    for link in result.links:
        yield {
            "first": files.names[link.first],
            "second": files.names[link.second],
            "probability": round(link.probability, 6),
            "evidence": " | ".join(map(str, link.evidence)),
        }
    for copy in result.copies:
        first, second = files.names[copy.first], files.names[copy.second]
        yield {"first": first, "second": second, "copy_overlap": round(copy.overlap, 4)}
    noted = zip(files.names, files.notes, strict=True)
    yield from ({"first": name, "notes": notes} for name, notes in noted if notes)
    yield from ({"first": name, "error": cause} for name, cause in files.unread)
