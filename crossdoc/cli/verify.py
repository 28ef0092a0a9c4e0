"""Check whether a document reads like an author's known writing.

Exits with 2 if a file could not be read, else with 1 if the verdict is "different", else with 0.
"""

import argparse
import os
from pathlib import PurePath

from crossdoc.cli.shared import Files, add_model_options, read_files
from diarize.cli.toolkit import (
    Output,
    Wildcards,
    add_force,
    add_options,
    check_outputs,
    chosen_options,
    collect,
    option_files,
    print_json,
    read,
    say,
    say_notes,
    share,
)
from diarize.errors import InputError
from diarize.files import write_whole
from diarize.report import wording
from diarize.report.pages import PageKind
from diarize.writers import MAX_KNOWN, verify


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", action=Wildcards, help="the document in question")
    add(
        "known",
        nargs="+",
        metavar="KNOWN",
        action=Wildcards,
        help="the author's documents, folders or zips",
    )
    add(
        "--background",
        nargs="+",
        default=[],
        metavar="PATH",
        action=Wildcards,
        help="other people's texts of the same kind, against which likeness is judged",
    )
    add("--json", action="store_true", help="print the result as one line of JSON")
    add("--html", metavar="OUT", help="write a report to this file")
    add(
        "--prior",
        type=share,
        default=0.5,
        help="the chance of one author beforehand (default: 0.5)",
    )
    add(
        "--false-alarm-rate",
        type=share,
        default=0.05,
        metavar="RATE",
        help="the share of an author's own texts that may be called different, and of strangers' "
        "the same (default: 0.05)",
    )
    add_force(parser)
    add_model_options(parser, method=False)
    add_options(parser, "language", "encoder", "quotations", "template")


def run(args: argparse.Namespace) -> int:
    # The document may well lie in the author's own folder.
    itself = os.path.realpath(args.file)
    outputs = [] if args.html is None else [Output.page(args.html, PageKind.VERIFICATION)]
    found = collect(args.known, outputs=outputs)
    inputs = [file for file in found if os.path.realpath(file.path) != itself]
    if not inputs:
        raise InputError(f"there is no known writing but {args.file} itself")
    # The background may well be the whole class's folder.
    taken = {itself, *(os.path.realpath(file.path) for file in inputs)}
    found = collect(args.background, outputs=outputs)
    others = [file for file in found if os.path.realpath(file.path) not in taken]
    if found and not others:
        raise InputError("--background holds nothing but the document and the known writing")
    sources = [args.file, *{file.path for file in (*inputs, *others)}, *option_files(args)]
    check_outputs(outputs, sources, force=args.force)
    text, known = read(args.file), read_files(inputs, MAX_KNOWN)
    background = read_files(others, MAX_KNOWN) if others else Files([], [], [])
    known.unread.extend(background.unread)
    result = verify(
        text,
        known.texts,
        args.prior,
        false_alarm_rate=args.false_alarm_rate,
        names=known.names,
        background=background.texts,
        background_names=background.names,
        **chosen_options(args),
    )
    if args.html is not None:
        write_whole(args.html, result.to_html(PurePath(args.file).name))
    if args.json:
        print_json({"file": args.file, **result.to_dict(), **known.to_dict()})
    else:
        say((wording.verification_headline(result), "bold"))
        for sentence in wording.verification_figures(result):
            say(sentence)
        for piece in result.evidence:
            say("    ", piece.description)
        say_notes(result.notes)
        if result.verdict == "different":
            say(wording.CAUTION)
    known.raise_for_unread()
    return int(result.verdict == "different")
