"""Joining a PDF's lines into paragraphs: breaks, headings, captions and hyphens at line ends."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from diarize.languages import all_entries
from diarize.text.aside.displays import LONGEST_CAPTION, opens_caption
from diarize.text.formats.pdf.lines import PdfLine
from diarize.text.paragraphs import ADDRESS

_SENTENCE_END = re.compile(r"[.!?;:…。！？\u037e][\"'”’»)\]]*$")
_WIDER_GAP = 1.12
_LARGE_TYPE = 1.12
_LONGEST_HEADING = 200  # characters


class PdfParagraph(NamedTuple):
    lines: list[PdfLine]
    kind: str | None
    indent: float | None


def _ends_sentence(line: PdfLine) -> bool:
    return bool(_SENTENCE_END.search(line.text[-6:]))


def _inside_sentence(before: PdfLine, after: PdfLine) -> bool:
    # The lower case of a web address shows nothing.
    return not _ends_sentence(before) and after.text[:1].islower() and not ADDRESS.match(after.text)


def _drop(before: PdfLine, after: PdfLine) -> float | None:
    """The distance between baselines in ems; None from one column or page to the next."""
    if before.page != after.page or after.y >= before.y:
        return None
    return (before.y - after.y) / max(before.size, after.size)


def _next_word_fitted(before: PdfLine, after: PdfLine) -> bool:
    """Whether the next word would have fitted. An indented block may be as narrow on the right."""
    right_space = before.right_space - max(0, min(before.indent, after.indent))
    return right_space > after.first_word_width + 0.6 * before.size


def _is_centred(line: PdfLine) -> bool:
    return line.indent > 4 * line.size and abs(line.indent - line.right_space) < line.size


class _ParagraphBreaks:
    """Decides where paragraphs start, from the document's usual spacing and alignment."""

    def __init__(self, lines: list[PdfLine]) -> None:
        self.lines = lines
        pairs = list(pairwise(lines))
        wraps = [pair for pair in pairs if _inside_sentence(*pair)]
        ends = [before for before, after in pairs if _next_word_fitted(before, after)]
        drops = [drop for pair in wraps or pairs if (drop := _drop(*pair))]
        self._usual_drop = median(drops) if drops else 1.2
        # Some programs draw the space at which a line wraps, if it fits, and none at the end.
        self._wraps_end_in_space = sum(before.ends_in_space for before, _ in wraps) > 0.7 * len(
            wraps
        ) and sum(line.ends_in_space for line in ends) < 0.2 * len(ends)
        flush = sum(abs(before.right_space) < 1 for before, _ in wraps)
        self._is_justified = len(wraps) > 5 and flush > 0.8 * len(wraps)

    def _has_gap(self, index: int) -> bool:
        drop = _drop(self.lines[index - 1], self.lines[index])
        nearby = pairwise(self.lines[max(0, index - 3) : index + 3])
        wraps = [_drop(*pair) for pair in nearby if _inside_sentence(*pair)]
        usual = min(filter(None, wraps), default=self._usual_drop)
        before = _drop(self.lines[index - 2], self.lines[index - 1]) if index > 1 else None
        if before and _inside_sentence(*self.lines[index - 2 : index]):
            usual = before
        return drop is not None and drop > _WIDER_GAP * usual

    def _is_indented_opening(self, index: int) -> bool:
        line, following = self.lines[index], self.lines[index + 1 : index + 2]
        return any(
            after.indent < line.indent - line.size / 2
            and not (_ends_sentence(line) or _next_word_fitted(line, after))
            for after in following
        )

    def opens_paragraph(self, index: int, first: int) -> bool:
        """Whether line `index` starts a paragraph. The current one started at line `first`."""
        before, after = self.lines[index - 1], self.lines[index]
        em = before.size
        if before.kind != after.kind or after.opens_item or after.kind in ("contents", "code"):
            return True
        if before.page == after.page and abs(before.y - after.y) < em / 2:
            return after.kind == "table"
        restyled = before.bold != after.bold or abs(before.size - after.size) > 0.08 * em
        if opens_caption(after.text) or opens_caption(self.lines[first].text):
            # A figure floats to wherever it fits, even into the middle of a sentence.
            drop = _drop(before, after)
            is_apart = opens_caption(after.text) if drop is None else drop > 1.3 * self._usual_drop
            if is_apart or (restyled and index - first > 1) or before.size < 0.92 * after.size:
                return True
        if _inside_sentence(before, after):
            looks_new = restyled or after.indent > before.indent + em / 2
            return (
                looks_new
                and _next_word_fitted(before, after)
                and before.right_space > before.width / 2
            )
        if _next_word_fitted(before, after) and (
            _ends_sentence(before) or before.right_space > before.width / 3
        ):
            return True
        if not _ends_sentence(before):
            is_heading = before.bold > after.bold or before.size > _LARGE_TYPE * after.size
            is_first = index - 1 == first
            is_moved = not is_first and abs(after.indent - before.indent) > em / 2
            is_moved |= before.indent > em / 2 and self._is_indented_opening(index)
            return is_heading or is_moved or self._has_gap(index)
        if self._has_gap(index) or self._is_indented_opening(index):
            return True
        if self._wraps_end_in_space and not before.ends_in_space and before.right_space > em / 3:
            return True
        if self._is_justified and before.right_space > em / 2 and before.indent < em:
            return True
        # A first line may be indented, or hang out to the left; later lines are aligned.
        if index - 1 == first and not before.opens_item:
            return False
        return abs(after.indent - before.indent) > em / 2


def _kind(lines: list[PdfLine], body_size: float, body_is_bold: bool) -> str | None:
    length = sum(len(line.text) for line in lines)
    if not lines[0].kind and length <= LONGEST_CAPTION and opens_caption(lines[0].text):
        return "caption"
    if lines[0].kind or length > _LONGEST_HEADING:
        return lines[0].kind
    if lines[-1].text.endswith("."):
        return None
    is_large = all(line.size > _LARGE_TYPE * body_size for line in lines)
    is_bold = not body_is_bold and all(line.bold for line in lines)
    return "heading" if is_large or is_bold or all(map(_is_centred, lines)) else None


def _indent(lines: list[PdfLine], first_line_indents: Counter[int]) -> float | None:
    """A paragraph's left indent in points, or None if it is no cue to a quotation."""
    first = lines[0]
    if first.opens_item or _is_centred(first):
        return None
    if len(lines) == 1:
        is_usual = any(first_line_indents[round(first.indent) + step] for step in (-1, 0, 1))
        return None if is_usual or first.indent > 8 * first.size else first.indent
    # The last line counts too, since text that wraps round a picture returns to the margin.
    rest = min(line.indent for line in lines[1:])
    return None if rest > first.indent + first.size / 2 else rest


def find_paragraphs(lines: list[PdfLine], body_size: float) -> list[PdfParagraph]:
    if not lines:
        return []
    breaks, starts = _ParagraphBreaks(lines), [0]
    for index in range(1, len(lines)):
        if breaks.opens_paragraph(index, starts[-1]):
            starts.append(index)
    groups = [lines[start:end] for start, end in pairwise([*starts, len(lines)])]
    first_line_indents = Counter(
        round(group[0].indent)
        for group in groups
        if len(group) > 1 and group[0].indent > group[1].indent + 2
    )
    bold = [line.bold for line in lines if line.kind != "code"]
    body_is_bold = 2 * sum(bold) > len(bold)
    return [
        PdfParagraph(
            group, _kind(group, body_size, body_is_bold), _indent(group, first_line_indents)
        )
        for group in groups
    ]


_WORD = re.compile(r"[^\W\d_]++(?:-[^\W\d_]++)*+")
_HEAD = re.compile(r"(?<![^\W\d_])([^\W\d_]++(?:-[^\W\d_]++)*+)[-‐]$")
_LONGEST_WORD = 80
_KEEP_THEIR_HYPHEN = set(all_entries(lambda one: one.layout.hyphenated))


def _parts(line: str, following: str) -> tuple[str, str] | None:
    head, tail = _HEAD.search(line[-_LONGEST_WORD:]), _WORD.match(following)
    return (head[1], tail[0]) if head and tail else None


class Hyphenation:
    """Tells whether a hyphen at a line's end splits a word, from the document's other words."""

    def __init__(self, lines: list[str]) -> None:
        splits = [_parts(*pair) for pair in pairwise(lines)]
        whole = [
            word
            for line, before, after in zip(lines, [None, *splits], [*splits, None], strict=False)
            for word in _WORD.findall(line.lower())[bool(before) : -1 if after else None]
        ]
        self._words = set(whole)
        found = [(head.lower(), tail.lower()) for head, tail in filter(None, splits)]
        by_chance = len(lines) * sum("-" in word for word in whole) / max(1, len(whole))
        # "roll-out" beside "rollout" proves nothing, but "effi-cient" beside "efficient" does.
        is_attested = any(
            head + tail in self._words and self._words.isdisjoint((head, tail, f"{head}-{tail}"))
            for head, tail in found
            if min(len(head), len(tail)) > 1
        )
        self._splits_words = is_attested or len(found) > 3 * by_chance + 2

    def splits_word(self, line: str, following: str) -> bool:
        parts = _parts(line, following)
        if not parts or not self._splits_words or parts[0][-1].isupper() != parts[1][0].isupper():
            return False
        head, tail = (part.lower() for part in parts)
        if f"{head}-{tail}" in self._words or head + tail in self._words:
            return f"{head}-{tail}" not in self._words
        is_compound = (
            len(head) == 1
            or head in _KEEP_THEIR_HYPHEN
            or ("-" in head + tail and head.rpartition("-")[2] in self._words)
            or (min(len(head), len(tail)) > 3 and {head, tail} <= self._words)
        )
        return not is_compound
