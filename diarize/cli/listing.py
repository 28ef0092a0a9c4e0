"""Results as lines in a terminal."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from diarize.cli.terminal import say
from diarize.report.excerpts import Placer
from diarize.report.wording import SMALL_THINGS
from diarize.results import Evidence
from diarize.text.places import places

_LINE_END = re.compile(r"\r\n?|\n")


def _lines(text: str, offsets: list[int]) -> list[str]:
    starts = [match.end() for match in _LINE_END.finditer(text)]
    return [f"line {bisect_right(starts, offset) + 1}" for offset in offsets]


def placer_for(path: str) -> Placer:
    """Only in plain text are the lines of the text those of the file."""
    return _lines if PurePath(path).suffix.lower() in ("", ".txt") else places


def say_evidence(pieces: Sequence[Evidence], indent: int) -> None:
    for evidence in pieces:
        say(" " * indent, (f"{evidence.kind}: ", "dim"), evidence.description)
    if all(evidence.kind == "topic" for evidence in pieces):
        say(" " * indent, SMALL_THINGS)


def say_notes(notes: Iterable[str], indent: int = 0) -> None:
    for note in notes:
        say(" " * indent, (f"Note: {note}", "dim"))
