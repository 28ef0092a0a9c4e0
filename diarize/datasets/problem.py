"""A labelled document, and its truth: as turns, as borders, or as changes between lines."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from diarize.errors import InputError
from diarize.spans import Turn

Task = Literal["intrusions", "diarization", "breaches", "changes", "any-change"]
# PAN 2022 to 2026 ask about each pair of neighbouring lines, and PAN 2018 about the whole text.
FORUM_TASKS = ("changes", "any-change")


@dataclass(frozen=True)
class Problem:
    """A labelled document.

    Attributes:
        name: Unique in its set.
        text: The whole text. All offsets count its characters.
        task: "intrusions" (Task A), "diarization" (Tasks B and C), "breaches", "changes" (between
            which neighbouring lines the author changes) or "any-change" (whether it does at all).
        truth: Turns that cover the text, in order. A method is given None. Where the task asks
            only for borders, the start of every turn but the first is one.
        language: An ISO 639 code. Detected when left out.
        n_authors: The number of authors that a method is told (Task B); None in Task C.
        group: Problems that share text or authors have one group, and stay in one fold.
        kind: Of a splice: "honest", "shifted", "intruded", "patched" or "mixed".
        corpus: Where the text comes from.
        host: Of a splice: the author whose document the others were put into.
        seams: Of a splice: the offsets at which the source document changes, whether or not the
            author does.

    Examples:
        >>> from diarize.evaluation import Problem, Turn
        >>> truth = (Turn(0, 9, 0), Turn(9, 21, 1))
        >>> Problem("first", "By Bell. And by Cole.", "breaches", truth).truth[1].start
        9
    """

    name: str
    text: str
    task: Task
    truth: tuple[Turn, ...] | None = None
    language: str | None = None
    n_authors: int | None = None
    group: str = ""
    kind: str = ""
    corpus: str = ""
    host: str = ""
    seams: tuple[int, ...] = ()


def check_tiling(turns: Sequence[Turn], length: int) -> None:
    """Raise `InputError` unless the turns, in order, cover `length` characters once each."""
    reached = 0
    for turn in turns:
        if turn.start < 0 or turn.end > length:
            raise InputError(
                f"the span at {turn.start} reaches outside the text's {length} characters"
            )
        if turn.end <= turn.start:
            raise InputError(f"the span at {turn.start} is empty or runs backwards")
        if turn.start < reached:
            raise InputError(f"spans overlap at character {turn.start}")
        if turn.start > reached:
            raise InputError(f"characters {reached} to {turn.start - 1} have no author")
        reached = turn.end
    if reached < length:
        raise InputError(f"characters {reached} to {length - 1} have no author")


def author_sizes(turns: Iterable[Turn]) -> Counter[int]:
    """How many characters each author wrote."""
    sizes: Counter[int] = Counter()
    for turn in turns:
        sizes[turn.author] += turn.end - turn.start
    return sizes


def main_author(turns: Iterable[Turn]) -> int:
    """Who wrote the most; on a tie, the lowest number."""
    sizes = author_sizes(turns)
    return max(sorted(sizes), key=sizes.__getitem__)


def borders_of(turns: Sequence[Turn]) -> list[int]:
    """The start of every turn but the first."""
    return [int(turn.start) for turn in turns[1:]]


def join_same_author(turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """Neighbouring turns by one author become one."""
    joined = list(turns[:1])
    for turn in turns[1:]:
        if turn.author == joined[-1].author:
            turn = turn._replace(start=joined.pop().start)
        joined.append(turn)
    return tuple(joined)


def turns_between(borders: Iterable[int], length: int) -> tuple[Turn, ...]:
    """Cut a text at the borders, and give every turn a number of its own."""
    cuts = sorted(set(borders))
    for cut in cuts:
        if not 0 < cut < length:
            raise InputError(f"the border {cut} is not inside the text's {length} characters")
    pieces = pairwise([0, *cuts, length])
    return tuple(Turn(start, end, number) for number, (start, end) in enumerate(pieces))


def lines_of(text: str) -> list[str]:
    """A text's lines as PAN splits them: at line feeds only, ignoring a final one."""
    return text.removesuffix("\n").split("\n")


def _later_starts(text: str) -> list[int]:
    return [match.end() for match in re.finditer("\n", text.removesuffix("\n"))]


def turns_from(changes: Sequence[int] | NDArray, text: str) -> tuple[Turn, ...]:
    """Turns, from a 1 or 0 for each pair of neighbouring lines."""
    starts = _later_starts(text)
    if len(changes) != len(starts):
        raise InputError(
            f'"changes" has {len(changes)} entries, but the text has {len(starts) + 1} lines '
            f"and so needs {len(starts)}"
        )
    borders = [start for start, changed in zip(starts, changes, strict=True) if changed]
    return turns_between(borders, len(text))


def changes_of(turns: Sequence[Turn], text: str) -> list[int]:
    """1 or 0 for each pair of neighbouring lines. A border inside a line goes to the nearest."""
    starts = np.array(_later_starts(text))
    changes = np.zeros(len(starts), dtype=int)
    if len(starts):
        changes[np.searchsorted((starts[1:] + starts[:-1]) / 2, borders_of(turns))] = 1
    return changes.tolist()
