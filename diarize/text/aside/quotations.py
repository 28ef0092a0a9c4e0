"""Quotations between marks, in an unwrapped text whose marks are all straight.

Whether a mark opens or closes is read from its neighbours and never from counting, so that a
stray mark harms no other pair.
"""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from diarize.spans import SetAside

_DOUBLE = re.compile('"')
_SINGLE = re.compile(r"'(?:(?<!\w')|(?!\w))")
_CLIPPED_START = re.compile(r"(?:[stnkmr]|em|tis|twas|till?|cause|ie|ns|\d\ds?|ναι|ταν|χε[ι]?)\b")
_CLIPPED_END = re.compile(
    r"(?:[sxz]|in|\b(?:o|an|[σμνθτκπ]|απ|γι|κατ|μετ|παρ|επ|υπ|αφ|εφ|καθ|αντ|δι|εξ|όλ|ούτ|μέσ))$",
    re.IGNORECASE,
)
_STOP = re.compile(r"[.?!] |\n")
_OPENS, _CLOSES, _EITHER = "opens", "closes", "either"
# In characters. Past this, two marks are likelier two slips than one quotation.
_LONGEST = {'"': 1500, "'": 800}
_LONGEST_DOUBTFUL = 300
# Fewer words between marks are a term or irony, and so the author's own, unless a source follows.
_LEAST_WORDS = 3


class _Opening(NamedTuple):
    start: int
    renewed: int
    reach: int


def _role(text: str, position: int) -> str:
    before = text[position - 1] if position else "\n"
    after = text[position + 1 : position + 2] or "\n"
    if before == "\n":
        return _OPENS
    if after == "\n":
        return _CLOSES
    if before in " ([":
        return _EITHER if after in " ,;)" or text[position + 1 : position + 3] == ". " else _OPENS
    if after.isalpha():
        return _EITHER if before.isalnum() or before in "-.?!," else _OPENS
    return _CLOSES


def _is_far_off(text: str, opening: _Opening, position: int) -> bool:
    """Whether a mark that could go either way is too far on to close, with no stop before it."""
    is_far = position - opening.renewed > _LONGEST_DOUBTFUL
    return is_far and not {*text[position - 2 : position + 3]} & {*".,?!"}


def _double_pairs(text: str) -> Iterator[tuple[int, int]]:
    stack: list[_Opening] = []
    for mark in _DOUBLE.finditer(text):
        position = mark.start()
        role = _role(text, position)
        while stack and position - stack[-1].renewed > stack[-1].reach:
            stack.pop()
        breaks = text.count("\n", stack[-1].renewed, position) if stack else -1
        if role == _OPENS and breaks == 1 and text[position - 1] == "\n":
            # Each further paragraph of a quotation opens with the mark again.
            stack.append(_Opening(stack.pop().start, position, _LONGEST['"']))
        elif role == _OPENS:
            stack.append(_Opening(position, position, _LONGEST['"']))
        elif role == _EITHER and (breaks != 0 or _is_far_off(text, stack[-1], position)):
            stack.append(_Opening(position, position, _LONGEST_DOUBTFUL))
        elif stack and breaks <= 3:
            inches = text[position - 1].isdigit() and _STOP.search(
                text, stack[-1].renewed, position
            )
            if not inches:
                yield stack.pop().start, position + 1


def _single_pairs(text: str) -> Iterator[tuple[int, int]]:
    """A mark that may be an apostrophe, as in "students'", closes only if no better one does."""
    start, renewed, doubtful = None, 0, None
    for mark in _SINGLE.finditer(text):
        position = mark.start()
        role = _role(text, position)
        opens = role != _CLOSES and text[position + 1 : position + 2] not in " ,;)"
        if opens and _CLIPPED_START.match(text, position + 1):
            continue
        if start is not None:
            near = position - renewed <= _LONGEST["'"]
            breaks = text.count("\n", renewed, position) if near else -1
            if opens and breaks == 1 and text[position - 1] == "\n" and not doubtful:
                renewed = position
                continue
            if opens or breaks:
                if doubtful:
                    yield start, doubtful
                start = doubtful = None
        if opens:
            start = renewed = position
        elif start is not None and role == _CLOSES:
            if not _CLIPPED_END.search(text, max(position - 4, 0), position):
                yield start, position + 1
                start = doubtful = None
            elif not _STOP.search(text, renewed, position):
                doubtful = position + 1
    if start is not None and doubtful:
        yield start, doubtful


def find_quotations(text: str, citation_starts: Container[int]) -> Iterator[SetAside]:
    for start, end in (*_double_pairs(text), *_single_pairs(text)):
        cited = end in citation_starts or end + 1 in citation_starts
        if cited or len(text[start + 1 : end - 1].split(maxsplit=_LEAST_WORDS)) >= _LEAST_WORDS:
            yield SetAside(start, end, "quotation")
