"""The `diarize` command."""

from collections.abc import Sequence

from diarize.cli.runner import run_program

__all__ = ["main"]

_COMMANDS = {
    "segment": "tell who wrote which part of a document",
    "class": "put a class's essays through every test, in one report",
    "serve": "check a class or one text in a browser, on this machine",
    "check": "check files, folders and zips for passages in another style",
    "breaches": "find where the style of a document changes",
    "calibrate": "set the false-alarm rate on your own one-author documents",
    "pan": "answer a folder of PAN problems in their format",
    "evaluate": "score a folder of answers against the truth",
    "compare": "rank methods on a labelled data set",
    "splice": "make labelled documents from texts by known authors",
    "train": "fit a model to labelled documents",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line and give its exit code."""
    description = "Tell who wrote which part of a text, with no samples of the authors."
    return run_program("diarize", description, _COMMANDS, argv)
