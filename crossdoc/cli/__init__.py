"""The `crossdoc` command."""

from collections.abc import Sequence

from diarize.cli.runner import run_program

__all__ = ["main"]

_COMMANDS = {
    "cluster": "group documents by author",
    "links": "rank the pairs of documents that may share an author",
    "verify": "check a document against an author's known writing",
    "attribute": "tell which of some people wrote a document",
    "rolling": "score known people in windows along a document",
    "pan": "answer a folder of PAN clustering problems in their format",
    "evaluate": "score a folder of answers against the truth",
    "compare": "rank methods on labelled collections",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line and give its exit code."""
    return run_program("crossdoc", "Tell which documents share an author.", _COMMANDS, argv)
