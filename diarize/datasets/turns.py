"""Turns that cover a text: checking them, and going between turns and borders."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from diarize.errors import InputError
from diarize.spans import Turn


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
