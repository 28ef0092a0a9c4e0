"""Score known people in windows along a document. Exits with 2 if a file could not be read."""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath

from crossdoc.cli.attribute import add_people_arguments
from diarize.cli.toolkit import (
    Output,
    check_outputs,
    chosen_options,
    find_people,
    option_files,
    positive_integer,
    print_json,
    read,
    read_people,
    say,
    say_notes,
    write_csv,
)
from diarize.files import write_whole
from diarize.report import wording
from diarize.report.pages import PageKind
from diarize.report.rolling import headline, runs
from diarize.writers import Rolling, rolling

COLUMNS = ("start", "end", "person", "score", "nearest")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_people_arguments(
        parser,
        "write the report here (default: NAME-rolling.html, unless --json or --csv is given)",
    )
    parser.add_argument("--csv", metavar="OUT", help="write a row for each window and person")
    number = partial(parser.add_argument, type=positive_integer, metavar="WORDS")
    number("--window", default=5000, help="the size of a window (default: 5000)")
    number("--step", default=500, help="how far it moves each time (default: 500)")


def run(args: argparse.Namespace) -> int:
    name, html = PurePath(args.file).name, args.html
    if html is None and args.csv is None and not args.json:
        html = f"{Path(name).stem}-rolling.html"
    outputs = [] if html is None else [Output.page(html, PageKind.ROLLING)]
    outputs += [] if args.csv is None else [Output.table(args.csv, COLUMNS)]
    folder = find_people(args.known, args.file, outputs)
    check_outputs(outputs, [args.file, *folder.paths, *option_files(args)], force=args.force)
    text, people = read(args.file), read_people(folder)
    sizes = {"window": args.window, "step": args.step, "n_words": args.n_words}
    result = rolling(text, people.texts, **sizes, **chosen_options(args))
    result = replace(result, notes=people.notes_with(result.notes))
    if html is not None:
        write_whole(html, result.to_html(name))
    if args.csv is not None:
        write_csv(args.csv, COLUMNS, _rows(result))
    if args.json:
        print_json({"file": args.file, **result.to_dict(), "authors": result.authors})
    else:
        _show(result, html)
    people.raise_for_unread()
    return 0


def _rows(result: Rolling) -> list[dict[str, object]]:
    windows = zip(result.starts, result.ends, result.scores.tolist(), result.authors, strict=True)
    return [
        dict(zip(COLUMNS, (start, end, name, round(score, 4), nearest), strict=True))
        for start, end, scores, nearest in windows
        for name, score in zip(result.names, scores, strict=True)
    ]


def _show(result: Rolling, html: str | None) -> None:
    say((headline(result), "bold"))
    for own in runs(result):
        say((f"{own.start:5.1f}% to {own.end:5.1f}%  ", "bold"), own.name)
    say_notes(result.notes)
    say(wording.LIKENESS_CAUTION)
    if html is not None:
        say(f"The report is in {html}.")
