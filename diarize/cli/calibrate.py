"""Learn how much the style varies in documents that you know to have one author each.

Give the file that this writes to check --calibration. It holds none of their text.
"""

import argparse
from collections.abc import Generator, Sequence
from contextlib import closing

import diarize
from diarize.batch.inputs import InputFile, collect
from diarize.batch.outputs import Output, check_outputs
from diarize.cli.options import Wildcards, add_force, add_options, chosen_options, option_files
from diarize.cli.terminal import progress, say, say_notes, warn
from diarize.errors import InputError
from diarize.report.wording import count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", action=Wildcards, help="folders, zips or documents")
    add("-o", "--output", required=True, metavar="FILE", help="where to write the calibration")
    add("--description", metavar="TEXT", help="what the documents are, as reports should say it")
    add_force(parser)
    add_options(parser, "language", "preset", "annotator", "encoder", "quotations", "template")


def run(args: argparse.Namespace) -> int:
    options = chosen_options(args)
    if args.description is not None:
        options["description"] = args.description
    outputs = [Output(args.output, "calibration", diarize.Calibration.load)]
    files = collect(args.paths, outputs=outputs)
    check_outputs(outputs, [*{file.path for file in files}, *option_files(args)], force=args.force)
    # Closed at once, so that an error takes the progress bar down.
    with closing(_texts(files)) as texts:
        calibration = diarize.calibrate(texts, **options)
    calibration.save(args.output)
    say(f"Wrote {args.output}, from {count(calibration.documents, 'document')}.")
    say_notes(calibration.notes)
    return 0


def _texts(files: Sequence[InputFile]) -> Generator[str, None, None]:
    for file in progress(files, "Calibrating"):
        try:
            text = file.read()
            if not any(map(str.isalpha, text)):
                raise InputError(f"{file.name}: the text has no words")
        except InputError as error:
            if len(files) == 1:
                raise
            warn(f"Left out {error}")
        else:
            yield text
