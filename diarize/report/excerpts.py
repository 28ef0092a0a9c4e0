"""The parts of a result as a reader looks them up: by place and opening words."""

import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from diarize.records import AuthorKind, Evidence, Passage
from diarize.report.protocols import (
    BreachesLike,
    CheckLike,
    SegmentationLike,
)
from diarize.spans import SetAside, Span
from diarize.text.aside.overlap import outside
from diarize.text.places import places

Placer = Callable[[str, list[int]], list[str]]

_OPENING_WIDTH = 60
_VISIBLE = re.compile(r"\S")


@dataclass(frozen=True)
class Excerpt:
    """A passage, segment or change, as a reader looks it up. A quotation may cut it in `pieces`.

    Without the text, `place` is in characters, `opening` is empty and `words` is None.
    """

    pieces: tuple[Span, ...]
    probability: float
    evidence: tuple[Evidence, ...]
    place: str
    opening: str
    words: int | None
    author_kind: AuthorKind = "unknown"


_Part = tuple[Sequence[Span], float, tuple[Evidence, ...]]


def from_to(first: str, last: str) -> str:
    """Two places as one, such as "paragraphs 2-4"."""
    unit, _, number = first.partition(" ")
    return first if first == last else f"{unit}s {number}-{last.partition(' ')[2]}"


def _opening(text: str, start: int, end: int) -> str:
    """The first words of a span. For an empty one, which marks a change, the words after it."""
    words = text[start : end if end > start else start + 4 * _OPENING_WIDTH]
    words = words.lstrip()[: 4 * _OPENING_WIDTH]
    lines = textwrap.wrap(" ".join(words.split()), _OPENING_WIDTH)
    return "".join(lines[:1]) + " ..." * (len(lines) > 1)


def _ends(text: str, start: int, end: int) -> tuple[int, int]:
    """The first and the last character that is not blank."""
    match = _VISIBLE.search(text, start)
    first = match.start() if match else start
    return first, max(first, start + len(text[start:end].rstrip()) - 1)


def _own_words(text: str, pieces: Sequence[Span], set_aside: Sequence[SetAside]) -> int:
    """As evidence counts them: outside what is set aside, and with a letter or a digit."""
    kept = outside((SetAside(start, end, "") for start, end in pieces), list(set_aside))
    words = " ".join(text[start:end] for start, end, _ in kept).split()
    return sum(any(map(str.isalnum, word)) for word in words)


def _excerpts(
    text: str | None, parts: Sequence[_Part], placer: Placer, set_aside: Sequence[SetAside] = ()
) -> list[Excerpt]:
    ranges = [(pieces[0].start, pieces[-1].end) for pieces, _, _ in parts]
    if text is None:
        labels = [f"character {offset}" for ends in ranges for offset in ends]
    else:
        labels = placer(text, [offset for ends in ranges for offset in _ends(text, *ends)])
    excerpts = []
    for index, (pieces, probability, evidence) in enumerate(parts):
        place = from_to(*labels[2 * index : 2 * index + 2])
        opening, words = "", None
        if text is not None:
            opening = _opening(text, *ranges[index])
            words = _own_words(text, pieces, set_aside)
        excerpts.append(Excerpt(tuple(pieces), probability, evidence, place, opening, words))
    return excerpts


def _continues(check: CheckLike, before: Passage, piece: Passage) -> bool:
    """Whether two pieces are of one passage: with equal evidence, or cut by what is set aside."""
    if before.evidence or piece.evidence:
        return before.evidence == piece.evidence
    is_cut = any(before.end < own.end and own.start < piece.start for own in check.set_aside)
    return is_cut and before.probability == piece.probability


def flagged(check: CheckLike, placer: Placer = places) -> list[Excerpt]:
    """The passages behind a "suspicious", with the pieces of one passage joined."""
    groups: list[list[Passage]] = []
    for passage in check.passages:
        if groups and _continues(check, groups[-1][-1], passage):
            groups[-1].append(passage)
        else:
            groups.append([passage])
    parts: list[_Part] = []
    for group in groups:
        size = sum(piece.end - piece.start for piece in group)
        mean = sum(piece.probability * (piece.end - piece.start) for piece in group) / size
        parts.append(([Span(piece.start, piece.end) for piece in group], mean, group[0].evidence))
    found = zip(_excerpts(check.text, parts, placer, check.set_aside), groups, strict=True)
    return [replace(excerpt, author_kind=group[0].author_kind) for excerpt, group in found]


def of_spans(text: str, spans: Sequence[Span]) -> list[Excerpt]:
    """Excerpts for spans that have no probability or evidence of their own."""
    return _excerpts(text, [([span], 1.0, ()) for span in spans], places)


def segments(result: SegmentationLike, placer: Placer = places) -> list[Excerpt]:
    parts = [([Span(part.start, part.end)], part.confidence, ()) for part in result.segments]
    return _excerpts(result.text, parts, placer)


def changes(result: BreachesLike, placer: Placer = places) -> list[Excerpt]:
    parts = [([Span(b.offset, b.offset)], b.probability, b.evidence) for b in result.breaches]
    return _excerpts(result.text, parts, placer)
