"""Results as lines in a terminal."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from pathlib import PurePath

from diarize.cli.terminal import say
from diarize.report.excerpts import Excerpt, Placer
from diarize.text.places import places

_LINE_END = re.compile(r"\r\n?|\n")


def _lines(text: str, offsets: list[int]) -> list[str]:
    starts = [match.end() for match in _LINE_END.finditer(text)]
    return [f"line {bisect_right(starts, offset) + 1}" for offset in offsets]


def placer_for(path: str) -> Placer:
    """Only in plain text are the lines of the text those of the file."""
    return _lines if PurePath(path).suffix.lower() in ("", ".txt") else places


def say_evidence(excerpt: Excerpt, indent: int) -> None:
    for evidence in excerpt.evidence:
        say(" " * indent, (f"{evidence.kind}: ", "dim"), evidence.description)


def say_notes(notes: Iterable[str], indent: int = 0) -> None:
    for note in notes:
        say(" " * indent, (f"Note: {note}", "dim"))
