"""Quotations between marks, in an unwrapped text whose marks are all straight.

Whether a mark opens or closes is read from its neighbours and never from counting, so that a
stray mark harms no other pair.
"""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from diarize.languages import in_any_language
from diarize.spans import SetAside

_DOUBLE = re.compile('"')
_SINGLE = re.compile(r"'(?:(?<!\w')|(?!\w))")
_STARTS = in_any_language(lambda one: one.layout.clipped_starts)
_CLIPPED_START = re.compile(rf"(?:{_STARTS}|\d\ds?)\b")
_CLIPPED_END = re.compile(in_any_language(lambda one: one.layout.clipped_ends) + "$", re.IGNORECASE)
_STOP = re.compile(r"[.?!] |\n")
_YEAR_ALONE = re.compile(r" ?\(\d{4}[a-z]?[,)]")
_OPENS, _CLOSES, _EITHER = "opens", "closes", "either"
# In characters. Past this, two marks are more likely two typing errors than one quotation.
_LONGEST = {'"': 1500, "'": 800}
_LONGEST_DOUBTFUL = 300
# Fewer words between marks are a term or irony, and so the author's own, unless a source follows.
_LEAST_WORDS = 3


class _Opening(NamedTuple):
    """An open quotation: its first and latest opening mark, and how far on it may close."""

    start: int
    last_mark: int
    reach: int


def _role(text: str, position: int) -> str:
    """Whether the mark at `position` opens, closes, or may do either."""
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
    is_far = position - opening.last_mark > _LONGEST_DOUBTFUL
    return is_far and not {*text[position - 2 : position + 3]} & {*".,?!"}


def _double_pairs(text: str) -> Iterator[tuple[int, int]]:
    stack: list[_Opening] = []
    for mark in _DOUBLE.finditer(text):
        position = mark.start()
        role = _role(text, position)
        while stack and position - stack[-1].last_mark > stack[-1].reach:
            stack.pop()
        breaks = text.count("\n", stack[-1].last_mark, position) if stack else -1
        if role == _OPENS and breaks == 1 and text[position - 1] == "\n":
            # Each further paragraph of a quotation opens with the mark again.
            stack.append(_Opening(stack.pop().start, position, _LONGEST['"']))
        elif role == _OPENS:
            stack.append(_Opening(position, position, _LONGEST['"']))
        elif role == _EITHER and (breaks != 0 or _is_far_off(text, stack[-1], position)):
            stack.append(_Opening(position, position, _LONGEST_DOUBTFUL))
        elif stack and breaks <= 3:
            inches = text[position - 1].isdigit() and _STOP.search(
                text, stack[-1].last_mark, position
            )
            if not inches:
                yield stack.pop().start, position + 1


def _single_pairs(text: str) -> Iterator[tuple[int, int]]:
    """Pair single marks. One that may be an apostrophe closes only if no other mark does."""
    start, last_mark, doubtful = None, 0, None
    for mark in _SINGLE.finditer(text):
        position = mark.start()
        role = _role(text, position)
        opens = role != _CLOSES and text[position + 1 : position + 2] not in " ,;)"
        if opens and _CLIPPED_START.match(text, position + 1):
            continue
        if start is not None:
            near = position - last_mark <= _LONGEST["'"]
            breaks = text.count("\n", last_mark, position) if near else -1
            if opens and breaks == 1 and text[position - 1] == "\n" and not doubtful:
                last_mark = position
                continue
            if opens or breaks:
                if doubtful:
                    yield start, doubtful
                start = doubtful = None
        if opens:
            start = last_mark = position
        elif start is not None and role == _CLOSES:
            if not _CLIPPED_END.search(text, max(position - 4, 0), position):
                yield start, position + 1
                start = doubtful = None
            elif not _STOP.search(text, last_mark, position):
                doubtful = position + 1
    if start is not None and doubtful:
        yield start, doubtful


def _is_cited(text: str, end: int, citation_starts: Container[int]) -> bool:
    after_stop = text[end : end + 2] == ". " and end + 2 in citation_starts
    return after_stop or end in citation_starts or end + 1 in citation_starts


def _may_be_apostrophe(text: str, position: int) -> bool:
    return text[position] == "'" and bool(_CLIPPED_END.search(text, max(position - 4, 0), position))


def _may_open(text: str, position: int) -> bool:
    """Whether a mark may open, even with the space on its wrong side, as in `says," The`."""
    if text[position] == "'" and _CLIPPED_START.match(text, position + 1):
        return False
    if _role(text, position) != _CLOSES:
        return True
    before = text[position - 1]
    return before in ",:" or (text[position] == '"' and before.isalpha())


def _cited_pairs(
    text: str, marks: re.Pattern[str], pairs: list[tuple[int, int]], citation_starts: Container[int]
) -> Iterator[tuple[int, int]]:
    """Pair an unpaired mark before a citation with the last unpaired one in its paragraph."""
    certain = [(start, end - 1) for start, end in pairs if not _may_be_apostrophe(text, end - 1)]
    paired = {position for pair in certain for position in pair}
    closed = {end for _, end in pairs}
    start, previous = None, 0
    for mark in marks.finditer(text):
        position, end = mark.span()
        if text.find("\n", previous, position) >= 0:
            start = None
        previous = position
        if position in paired:
            continue
        possessive = _may_be_apostrophe(text, position) and _YEAR_ALONE.match(text, end)
        if _is_cited(text, end, citation_starts) and not possessive:
            if start is not None and end not in closed:
                yield start, end
            start = None
        elif _may_open(text, position):
            start = position


def find_quotations(text: str, citation_starts: Container[int]) -> Iterator[SetAside]:
    """The spans between paired marks that have three words or more, or a citation after them."""
    for marks, find_pairs in ((_DOUBLE, _double_pairs), (_SINGLE, _single_pairs)):
        pairs = list(find_pairs(text))
        for start, end in (*pairs, *_cited_pairs(text, marks, pairs, citation_starts)):
            words = len(text[start + 1 : end - 1].split(maxsplit=_LEAST_WORDS))
            if words >= _LEAST_WORDS or end in citation_starts or end + 1 in citation_starts:
                yield SetAside(start, end, "quotation")
