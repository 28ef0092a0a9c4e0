"""Group documents by author. Exits with 2 if a file could not be read, else with 0."""

import argparse
from functools import partial

from crossdoc.api import cluster
from crossdoc.cli.shared import Cells, Files, add_collection_arguments, answer
from crossdoc.report import wording
from crossdoc.results import Clustering
from diarize.cli.toolkit import positive_integer, say, share

COLUMNS = ("file", "author", "group", "group_probability", "judged", "copy_with", "error")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_collection_arguments(parser, "a row for each document")
    number = partial(parser.add_argument, type=positive_integer, metavar="N")
    number("--authors", help="the number of authors, if you know it")
    number("--min-authors", default=1, help="the fewest authors to consider")
    number("--max-authors", help="the most (default: as many as documents)")
    parser.add_argument(
        "--false-alarm-rate",
        type=share,
        default=0.05,
        metavar="RATE",
        help="the share of collections by strangers that may show a group (default: 0.05)",
    )


def run(args: argparse.Namespace) -> int:
    bounds = {"min_authors": args.min_authors, "max_authors": args.max_authors}
    group = partial(
        cluster, n_authors=args.authors, false_alarm_rate=args.false_alarm_rate, **bounds
    )
    return answer(args, group, _show, COLUMNS, _rows)


def _show(result: Clustering) -> None:
    for number, group in enumerate(result.groups, 1):
        say((f"Group {number} ({wording.strength(result, group.probability)})", "bold yellow"))
        for text in group.texts:
            say("    ", result.names[text])


def _rows(result: Clustering, files: Files) -> Cells:
    rows: list[dict[str, object]] = [
        {"file": name, "author": label, "judged": "yes", "notes": notes}
        for name, label, notes in zip(files.names, result.labels, files.notes, strict=True)
    ]
    for number, group in enumerate(result.groups, 1):
        for text in group.texts:
            rows[text] |= {"group": number, "group_probability": round(group.probability, 4)}
    for text in result.unjudged:
        rows[text]["judged"] = "no"
    for copy in result.copies:
        rows[copy.first].setdefault("copy_with", files.names[copy.second])
        rows[copy.second].setdefault("copy_with", files.names[copy.first])
    return [*rows, *({"file": name, "judged": "no", "error": why} for name, why in files.unread)]
