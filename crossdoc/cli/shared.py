"""What the commands that read users' documents share."""

import argparse
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from crossdoc.api import MAX_TEXTS
from crossdoc.cli.spreading import prepare_files, profile_on
from crossdoc.methods import METHODS, check
from crossdoc.report import wording
from crossdoc.report.collection import page
from crossdoc.results import Ranking
from diarize.cli.toolkit import (
    Failure,
    InputFile,
    Output,
    Wildcards,
    Work,
    Workers,
    add_batch_arguments,
    add_force,
    add_options,
    check_outputs,
    chosen_options,
    collect,
    open_batch,
    option_files,
    print_json,
    progress,
    progress_bar,
    say,
    say_notes,
    short_names,
    try_scheduler,
    warn,
    write_csv,
)
from diarize.errors import InputError
from diarize.files import write_whole
from diarize.report.pages import PageKind
from diarize.writers import MAX_TOTAL_CHARACTERS, load_any_model, reading_notes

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

    @property
    def notes(self) -> list[str]:
        """For each text, what reading its file found."""
        return [" ".join(reading_notes(text)) for text in self.texts]

    def raise_for_unread(self) -> None:
        for message in self.messages:
            warn(f"Not read: {message}")
        if self.unread:
            total = len(self.unread) + len(self.names)
            raise InputError(f"{len(self.unread):,} of {total:,} files could not be read")


def _check_count(inputs: Sequence[InputFile], most: int) -> None:
    if len(inputs) > most:
        raise InputError(f"there are {len(inputs):,} files, and the limit is {most:,}")


def _read(file: InputFile, _: object) -> str:
    return file.read()


def read_files(inputs: Sequence[InputFile], most: int) -> Files:
    _check_count(inputs, most)
    return _gathered(inputs, Workers().results(Work.of(_read, {}), enumerate(inputs)))


def _gathered(inputs: Sequence[InputFile], results: Iterable[tuple[int, str | Failure]]) -> Files:
    found, size = {}, 0
    for position, text in progress(results, "Reading", len(inputs)):
        found[position] = text
        size += 0 if isinstance(text, Failure) else len(text)
        if size > MAX_TOTAL_CHARACTERS:
            raise InputError(f"the files are over the limit of {MAX_TOTAL_CHARACTERS:,} characters")
    files = Files([], [], [])
    for position, file in enumerate(inputs):
        if isinstance(text := found[position], Failure):
            files.unread.append((file.name, file.cause(text.cause)))
        else:
            files.names.append(file.name)
            files.texts.append(text)
    if not files.texts:
        others = f" (and {len(inputs) - 1:,} more could not be read)" * (len(inputs) > 1)
        raise InputError(files.messages[0] + others)
    return files


def add_model_options(parser: argparse.ArgumentParser, *, method: bool = True) -> None:
    parser.add_argument(
        "--preset", default="prose", help="open, for commercial use, or the path of a linking model"
    )
    if method:
        names = ("default", *METHODS)
        parser.add_argument(
            "--method", choices=names, default="default", metavar="NAME", help=", ".join(names)
        )


def add_collection_arguments(parser: argparse.ArgumentParser, table: str) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", action=Wildcards, help="documents, folders or zips"
    )
    parser.add_argument("--json", action="store_true", help="print the result as one line of JSON")
    parser.add_argument("--csv", metavar="OUT", help=f"write {table} to this file")
    parser.add_argument("--html", metavar="OUT", help="write a report to this file")
    add_force(parser)
    add_model_options(parser)
    add_options(parser, "language", "encoder", "quotations", "template")
    add_batch_arguments(parser)


def answer(
    args: argparse.Namespace,
    analyse: Callable[..., _Result],
    show: Callable[[_Result], None],
    columns: Sequence[str],
    rows: Callable[[_Result, Files], Cells],
    *,
    takes_profiler: bool = False,
) -> int:
    """Read the files, call `analyse` with the shared options, and give out the result.

    If it `takes_profiler`, as `analyse_texts` does, the workers do the counting too.
    """
    try_scheduler(args)
    header = (*columns, "notes")
    outputs = [] if args.csv is None else [Output.table(args.csv, columns, header)]
    outputs += [] if args.html is None else [Output.page(args.html, PageKind.COLLECTION)]
    inputs = collect(args.paths, outputs=outputs)
    check_outputs(outputs, [*{file.path for file in inputs}, *option_files(args)], force=args.force)
    _check_count(inputs, MAX_TEXTS)
    options = chosen_options(args)
    # These would fail only once every file had been read.
    check(args.method, len(inputs))
    load_any_model(args.preset, args.encoder)
    # The progress file holds whole texts, so it never outlasts the job.
    with open_batch(args, len(inputs), outputs, may_keep=False) as batch:
        files = _gathered(inputs, prepare_files(inputs, options, batch))
        if takes_profiler and (args.scheduler or (args.jobs or 1) > 1):
            options["profiler"] = partial(profile_on, batch.workers)
        with progress_bar("Reading") as step:
            result = analyse(
                files.texts,
                names=short_names(files.names),
                progress=lambda name, done, of: step(description=name, completed=done, total=of),
                **options,
            )
        if args.csv is not None:
            write_csv(args.csv, header, rows(result, files))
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
