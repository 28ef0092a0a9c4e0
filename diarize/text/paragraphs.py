"""Which line breaks end a paragraph, and which only wrap a line."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from diarize.text.normalise import Normalised

ADDRESS = re.compile(r"(?:https?://|www\.)\S+")
_SENTENCE_END = re.compile(r"[.!?;:。][\"')\]」』]*$")
_LONG_WORD = re.compile(r"[^\W\d_][\w'-]{3,}")
_SPACES = re.compile(r"  +")
# A line may be wrapped after any hyphen, so a space there cannot be told from none.
_SPACE_AFTER_HYPHEN = re.compile(r"-(?<=\S-) ")
_WRAP_WIDTHS = range(20, 201)
# Lines set in a proportional font, or balanced by a formatter, fall this far short of the width.
_FULL_LINE = 0.7
# Fewer capitalised words in a row may be a name and its titles.
_LEAST_TITLE_WORDS = 6


class Line(NamedTuple):
    """A line's span and text without the blank space around it, and its indent in spaces."""

    start: int
    end: int
    indent: int
    text: str

    @property
    def width(self) -> int:
        return self.indent + len(self.text)

    @property
    def ends_sentence(self) -> bool:
        return bool(_SENTENCE_END.search(self.text[-6:]))


def split_lines(text: str) -> list[Line]:
    """The lines that are not blank, without the space around them."""
    lines, start = [], 0
    for raw in text.split("\n"):
        if inner := raw.strip(" "):
            indent = raw.index(inner[0])
            lines.append(Line(start + indent, start + indent + len(inner), indent, inner))
        start += len(raw) + 1
    return lines


def is_title_case(text: str) -> bool:
    capitals = [word[0].isupper() for word in _LONG_WORD.findall(text)]
    return len(capitals) >= 2 and sum(capitals) >= 0.75 * len(capitals)


class _LineBreak(NamedTuple):
    """Two consecutive lines, and the number of newlines between them."""

    before: Line
    after: Line
    newlines: int

    @property
    def inside_sentence(self) -> bool:
        if self.before.ends_sentence or not self.after.text[0].islower():
            return False
        return not (self.after.text[0] in "hw" and self._opens_address())

    def _opens_address(self) -> bool:
        """Whether the next line is a listed web address, whose lower case continues nothing."""
        before = self.before.text
        is_apart = self.newlines > 1 or before.count(" ") < 3 or ADDRESS.search(before)
        return bool(is_apart and ADDRESS.match(self.after.text))

    @property
    def width_with_next_word(self) -> int:
        return self.before.width + 1 + len(self.after.text.partition(" ")[0])


class _Wrapping(NamedTuple):
    """How a text is hard-wrapped: at which width, and how its paragraphs are marked."""

    width: int
    newlines: int
    marks_paragraphs: bool
    has_blank_lines: bool
    first_line_indent: int | None

    def _adjoins_heading(self, line_break: _LineBreak) -> bool:
        if line_break.width_with_next_word < self.width - 2 and is_title_case(
            line_break.before.text
        ):
            return True
        after = line_break.after.text
        if not (line_break.before.ends_sentence and after[0].isupper()):
            return False
        is_open = after[-1].isalpha() or (after[-1] == "?" and is_title_case(after))
        return is_open and len(after) < self.width / 2

    def wraps(self, line_break: _LineBreak) -> bool:
        if line_break.newlines > self.newlines or line_break.before.width > 1.5 * self.width:
            return False
        if not self.has_blank_lines and self._adjoins_heading(line_break):
            return False
        if line_break.after.indent == self.first_line_indent:
            return False
        if (
            line_break.before.ends_sentence
            and line_break.after.indent > line_break.before.indent + 1
        ):
            return False
        if line_break.before.ends_sentence and not self.marks_paragraphs:
            return line_break.width_with_next_word > self.width
        return line_break.width_with_next_word > _FULL_LINE * self.width


def _first_line_indent(inside: list[_LineBreak]) -> int | None:
    indents = Counter(b.before.indent for b in inside if b.before.indent > b.after.indent + 1)
    continued = Counter(line_break.after.indent for line_break in inside)
    return next((indent for indent, n in indents.most_common(1) if n > continued[indent]), None)


def _find_wrapping(breaks: list[_LineBreak]) -> _Wrapping | None:
    """The wrapping shown by the breaks inside sentences, or None if the text has none."""
    inside = [
        line_break
        for line_break in breaks
        if line_break.inside_sentence and " " in line_break.before.text
    ]
    if len(inside) < max(2, 0.15 * len(breaks)):
        return None
    typical = sorted(line_break.before.width for line_break in inside)[len(inside) // 2]
    width = max(
        line_break.before.width for line_break in inside if line_break.before.width <= 1.3 * typical
    )
    too_long = sum(
        line_break.before.width for line_break in breaks if line_break.before.width > 1.5 * width
    )
    if (
        width not in _WRAP_WIDTHS
        or too_long > sum(line_break.before.width for line_break in breaks) / 2
    ):
        return None
    newlines = Counter(line_break.newlines for line_break in inside).most_common(1)[0][0]
    # Where blank lines or indents mark the paragraphs, a short line does not end one.
    ends = [line_break for line_break in breaks if line_break.before.ends_sentence]
    marked = sum(b.newlines > newlines or b.after.indent > b.before.indent + 1 for b in ends)
    short = sum(
        b.newlines <= newlines and b.width_with_next_word <= _FULL_LINE * width for b in ends
    )
    blank_lines = sum(line_break.newlines > newlines for line_break in ends)
    is_one_paragraph = not short and len(breaks) < 10
    return _Wrapping(
        width,
        newlines,
        marked > short or is_one_paragraph,
        blank_lines > short,
        _first_line_indent(inside),
    )


def _breaks(text: str, lines: list[Line]) -> list[_LineBreak]:
    return [_LineBreak(a, b, text.count("\n", a.end, b.start)) for a, b in pairwise(lines)]


def _follows_title(line_break: _LineBreak, wrapping: _Wrapping | None) -> bool:
    """Whether the first line of a text stands alone, whatever the second begins with."""
    if wrapping:
        initials = [word[0] for word in _LONG_WORD.findall(line_break.before.text)]
        if len(initials) >= _LEAST_TITLE_WORDS and all(map(str.isupper, initials)):
            return not (line_break.inside_sentence or line_break.before.ends_sentence)
        return (
            line_break.newlines > wrapping.newlines
            or line_break.width_with_next_word < wrapping.width - 5
        )
    return len(line_break.after.text) > 2 * len(line_break.before.text) or is_title_case(
        line_break.before.text
    )


def _layout_edits(
    text: str,
    lines: list[Line],
    breaks: list[_LineBreak],
    wrapping: _Wrapping | None,
    keep_lines: bool,
) -> Iterator[tuple[int, int, str]]:
    yield 0, lines[0].start if lines else len(text), ""
    for line_break in breaks:
        runs_on = line_break.inside_sentence and not keep_lines
        wrapped = runs_on or (wrapping and wrapping.wraps(line_break))
        if line_break is breaks[0] and _follows_title(line_break, wrapping):
            wrapped = False
        yield line_break.before.end, line_break.after.start, " " if wrapped else "\n"
    yield lines[-1].end if lines else len(text), len(text), ""


def read_layout(copy: Normalised, keep_lines: bool = False) -> tuple[Normalised, bool]:
    """Rewrite to one paragraph a line and single spaces, so that layout cannot affect a score.

    Also returns whether the ends of paragraphs had to be guessed from the lengths of lines.
    With `keep_lines`, lines are joined only in wrapped paragraphs that blank lines set apart.
    """
    lines = split_lines(copy.text)
    breaks = _breaks(copy.text, lines)
    wrapping = _find_wrapping(breaks)
    if keep_lines and wrapping and not (wrapping.has_blank_lines and wrapping.newlines == 1):
        wrapping = None
    copy = copy.replaced(_layout_edits(copy.text, lines, breaks, wrapping, keep_lines))
    copy = copy.replaced((*match.span(), " ") for match in _SPACES.finditer(copy.text))
    copy = copy.replaced(
        (match.start() + 1, match.end(), "") for match in _SPACE_AFTER_HYPHEN.finditer(copy.text)
    )
    return copy, wrapping is not None and not wrapping.marks_paragraphs


def unwrap(copy: Normalised) -> Normalised:
    """`copy` with one paragraph a line and single spaces."""
    return read_layout(copy)[0]
