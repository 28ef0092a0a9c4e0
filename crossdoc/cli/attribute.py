"""Tell which of some people wrote a document. Exits with 2 if a file could not be read."""

import argparse
from dataclasses import replace
from pathlib import PurePath

from crossdoc.cli.shared import add_model_options
from diarize.cli.toolkit import (
    Output,
    Wildcards,
    add_force,
    add_options,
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
    share,
)
from diarize.files import write_whole
from diarize.report import wording
from diarize.report.pages import PageKind
from diarize.writers import ATTRIBUTION_METHODS, N_WORDS, Attribution, attribute


def add_people_arguments(parser: argparse.ArgumentParser, html_help: str) -> None:
    """What `attribute` and `rolling` both take."""
    add = parser.add_argument
    add("file", metavar="FILE", action=Wildcards, help="the document in question")
    add("known", metavar="KNOWN_DIR", help="a folder with a subfolder of texts for each person")
    add("--json", action="store_true", help="print the result as one line of JSON")
    add("--html", metavar="OUT", help=html_help)
    add(
        "--method",
        choices=ATTRIBUTION_METHODS,
        default="default",
        metavar="NAME",
        help=", ".join(ATTRIBUTION_METHODS),
    )
    add(
        "--n-words",
        type=positive_integer,
        default=N_WORDS,
        metavar="N",
        help=f"how many of the commonest words delta compares (default: {N_WORDS})",
    )
    add_force(parser)
    add_model_options(parser, method=False)
    add_options(parser, "language", "quotations", "template")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_people_arguments(parser, "write a report to this file")
    parser.add_argument(
        "--prior",
        type=share,
        help="the chance beforehand that one of them wrote it (default: 0.75, less for one or two)",
    )


def run(args: argparse.Namespace) -> int:
    outputs = [] if args.html is None else [Output.page(args.html, PageKind.ATTRIBUTION)]
    folder = find_people(args.known, args.file, outputs)
    check_outputs(outputs, [args.file, *folder.paths, *option_files(args)], force=args.force)
    text, people = read(args.file), read_people(folder)
    result = attribute(
        text, people.texts, prior=args.prior, n_words=args.n_words, **chosen_options(args)
    )
    result = replace(result, notes=people.notes_with(result.notes))
    if args.html is not None:
        write_whole(args.html, result.to_html(PurePath(args.file).name))
    if args.json:
        print_json({"file": args.file, **result.to_dict()})
    else:
        _show(result)
    people.raise_for_unread()
    return 0


def _show(result: Attribution) -> None:
    say((wording.attribution_headline(result), "bold"))
    for name, chance in wording.attribution_rows(result):
        say((f"{chance:>10}  ", "bold"), name)
    if prior := wording.attribution_prior(result):
        say(prior)
    for piece in result.evidence:
        say("    ", piece.description)
    say_notes(result.notes)
    say(wording.LIKENESS_CAUTION)
