"""What the commands that read users' documents share."""

import argparse
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from crossdoc.api import MAX_TEXTS
from crossdoc.methods import METHODS
from crossdoc.report import wording
from crossdoc.report.collection import page
from crossdoc.results import Ranking
from diarize.batch.inputs import InputFile, collect
from diarize.batch.outputs import check_outputs, short_names
from diarize.batch.spreadsheet import write_csv
from diarize.cli.listing import say_notes
from diarize.cli.options import add_options, chosen_options, option_files
from diarize.cli.terminal import print_json, progress, progress_bar, say, warn
from diarize.errors import InputError
from diarize.files import write_whole
from diarize.linking.inputs import MAX_TOTAL_CHARACTERS

_Result = TypeVar("_Result", bound=Ranking)
Cells = Iterable[Mapping[str, object]]


@dataclass(frozen=True)
class Files:
    """The names and texts of the files that could be read, and why each other could not."""

    names: list[str]
    texts: list[str]
    unread: list[tuple[str, str]]

    def to_dict(self) -> dict[str, object]:
        return {"files": self.names, "unread": [{"file": n, "error": e} for n, e in self.unread]}

    @property
    def messages(self) -> list[str]:
        return [f"{name}: {cause}" for name, cause in self.unread]

    def raise_for_unread(self) -> None:
        for message in self.messages:
            warn(f"Not read: {message}")
        if self.unread:
            total = len(self.unread) + len(self.names)
            raise InputError(f"{len(self.unread):,} of {total:,} files could not be read")


def read_files(inputs: Sequence[InputFile], most: int) -> Files:
    if len(inputs) > most:
        raise InputError(f"there are {len(inputs):,} files, and the limit is {most:,}")
    files, size = Files([], [], []), 0
    for file in progress(inputs, "Opening"):
        try:
            files.texts.append(file.read())
        except InputError as error:
            files.unread.append((file.name, file.cause(error)))
            continue
        files.names.append(file.name)
        if (size := size + len(files.texts[-1])) > MAX_TOTAL_CHARACTERS:
            raise InputError(f"the files are over the limit of {MAX_TOTAL_CHARACTERS:,} characters")
    if not files.texts:
        others = f" (and {len(inputs) - 1:,} more could not be read)" * (len(inputs) > 1)
        raise InputError(files.messages[0] + others)
    return files


def add_model_options(parser: argparse.ArgumentParser, *, method: bool = True) -> None:
    parser.add_argument("--preset", default="prose", help="the path of another linking model")
    if method:
        names = ("default", *METHODS)
        parser.add_argument(
            "--method", choices=names, default="default", metavar="NAME", help=", ".join(names)
        )


def add_collection_arguments(parser: argparse.ArgumentParser, table: str) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="documents, folders or zips")
    parser.add_argument("--json", action="store_true", help="print the result as one line of JSON")
    parser.add_argument("--csv", metavar="OUT", help=f"write {table} to this file")
    parser.add_argument("--html", metavar="OUT", help="write a report to this file")
    add_model_options(parser)
    add_options(parser, "language", "quotations", "template")


def answer(
    args: argparse.Namespace,
    analyse: Callable[..., _Result],
    show: Callable[[_Result], None],
    columns: Sequence[str],
    rows: Callable[[_Result, Files], Cells],
) -> int:
    """Read the files, call `analyse` with the shared options, and give out the result."""
    outputs = [path for path in (args.csv, args.html) if path is not None]
    inputs = collect(args.paths, outputs=outputs)
    check_outputs(outputs, [*{file.path for file in inputs}, *option_files(args)])
    options, files = chosen_options(args), read_files(inputs, MAX_TEXTS)
    with progress_bar("Reading") as step:
        result = analyse(
            files.texts,
            names=short_names(files.names),
            progress=lambda name, done, total: step(description=name, completed=done, total=total),
            **options,
        )
    if args.csv is not None:
        write_csv(args.csv, columns, rows(result, files))
    if args.html is not None:
        write_whole(args.html, page(result, "All documents", files.messages))
    if args.json:
        print_json({**result.to_dict(), **files.to_dict()})
    else:
        say((wording.headline(result), "bold"))
        show(result)
        for copy in result.copies:
            pair = f"{result.names[copy.first]} and {result.names[copy.second]}"
            say(("Copy: ", "yellow"), f"{pair} share {copy.overlap:.0%} of the shorter's wording")
        say_notes(result.notes)
        say(wording.CAUTION)
    files.raise_for_unread()
    return 0
