"""Which line breaks end a paragraph, and which only wrap a line."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from diarize.text.normalise import Normalised

ADDRESS = re.compile(r"(?:https?://|www\.)\S+")
_LINE = re.compile(r"^( *+)([^\n]*[^ \n])", re.MULTILINE)
_SENTENCE_END = re.compile(r"[.!?;:。][\"')\]」』]*$")
_LONG_WORD = re.compile(r"[^\W\d_][\w'-]{3,}")
_SPACES = re.compile(r"  +")
# A line may be wrapped after any hyphen, so a space there cannot be told from none.
_SPACE_AFTER_HYPHEN = re.compile(r"-(?<=\S-) ")
_WRAP_WIDTHS = range(20, 201)
# Lines set in a proportional font, or balanced by a formatter, fall this far short of the width.
_FULL_LINE = 0.7
# Fewer capitalised words in a row may be a name and its titles.
_SURE_TITLE_WORDS = 6


class Line(NamedTuple):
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
    return [Line(*match.span(2), len(match[1]), match[2]) for match in _LINE.finditer(text)]


def is_title_case(text: str) -> bool:
    capitals = [word[0].isupper() for word in _LONG_WORD.findall(text)]
    return len(capitals) >= 2 and sum(capitals) >= 0.75 * len(capitals)


class _Break(NamedTuple):
    before: Line
    after: Line
    newlines: int

    @property
    def inside_sentence(self) -> bool:
        if self.before.ends_sentence or not self.after.text[0].islower():
            return False
        return not (self.after.text[0] in "hw" and self._opens_address())

    def _opens_address(self) -> bool:
        """An address starts in lower case, also where it is an item of a list."""
        before = self.before.text
        is_apart = self.newlines > 1 or before.count(" ") < 3 or ADDRESS.search(before)
        return bool(is_apart and ADDRESS.match(self.after.text))

    @property
    def width_with_next_word(self) -> int:
        return self.before.width + 1 + len(self.after.text.partition(" ")[0])


class _Wrapping(NamedTuple):
    width: int
    newlines: int
    marks_paragraphs: bool
    has_blank_lines: bool
    first_line_indent: int | None

    def _borders_heading(self, gap: _Break) -> bool:
        if gap.width_with_next_word < self.width - 2 and is_title_case(gap.before.text):
            return True
        after = gap.after.text
        if not (gap.before.ends_sentence and after[0].isupper()):
            return False
        is_open = after[-1].isalpha() or (after[-1] == "?" and is_title_case(after))
        return is_open and len(after) < self.width / 2

    def wraps(self, gap: _Break) -> bool:
        if gap.newlines > self.newlines or gap.before.width > 1.5 * self.width:
            return False
        if not self.has_blank_lines and self._borders_heading(gap):
            return False
        if gap.after.indent == self.first_line_indent:
            return False
        if gap.before.ends_sentence and gap.after.indent > gap.before.indent + 1:
            return False
        if gap.before.ends_sentence and not self.marks_paragraphs:
            return gap.width_with_next_word > self.width
        return gap.width_with_next_word > _FULL_LINE * self.width


def _first_line_indent(inside: list[_Break]) -> int | None:
    indents = Counter(g.before.indent for g in inside if g.before.indent > g.after.indent + 1)
    continued = Counter(gap.after.indent for gap in inside)
    return next((indent for indent, n in indents.most_common(1) if n > continued[indent]), None)


def _find_wrapping(breaks: list[_Break]) -> _Wrapping | None:
    inside = [gap for gap in breaks if gap.inside_sentence and " " in gap.before.text]
    if len(inside) < max(2, 0.15 * len(breaks)):
        return None
    typical = sorted(gap.before.width for gap in inside)[len(inside) // 2]
    width = max(gap.before.width for gap in inside if gap.before.width <= 1.3 * typical)
    too_long = sum(gap.before.width for gap in breaks if gap.before.width > 1.5 * width)
    if width not in _WRAP_WIDTHS or too_long > sum(gap.before.width for gap in breaks) / 2:
        return None
    newlines = Counter(gap.newlines for gap in inside).most_common(1)[0][0]
    # Where blank lines or indents mark the paragraphs, a shortish line says nothing.
    ends = [gap for gap in breaks if gap.before.ends_sentence]
    marked = sum(g.newlines > newlines or g.after.indent > g.before.indent + 1 for g in ends)
    short = sum(
        g.newlines <= newlines and g.width_with_next_word <= _FULL_LINE * width for g in ends
    )
    blank_lines = sum(gap.newlines > newlines for gap in ends)
    is_one_paragraph = not short and len(breaks) < 10
    return _Wrapping(
        width,
        newlines,
        marked > short or is_one_paragraph,
        blank_lines > short,
        _first_line_indent(inside),
    )


def _breaks(text: str, lines: list[Line]) -> list[_Break]:
    return [_Break(a, b, text.count("\n", a.end, b.start)) for a, b in pairwise(lines)]


def _follows_title(gap: _Break, wrapping: _Wrapping | None) -> bool:
    """Whether the first line of a text stands alone, whatever the second begins with."""
    if wrapping:
        initials = [word[0] for word in _LONG_WORD.findall(gap.before.text)]
        if len(initials) >= _SURE_TITLE_WORDS and all(map(str.isupper, initials)):
            return not (gap.inside_sentence or gap.before.ends_sentence)
        return gap.newlines > wrapping.newlines or gap.width_with_next_word < wrapping.width - 5
    return len(gap.after.text) > 2 * len(gap.before.text) or is_title_case(gap.before.text)


def _layout_edits(
    text: str, lines: list[Line], breaks: list[_Break], wrapping: _Wrapping | None
) -> Iterator[tuple[int, int, str]]:
    yield 0, lines[0].start if lines else len(text), ""
    for gap in breaks:
        wrapped = gap.inside_sentence or (wrapping and wrapping.wraps(gap))
        if gap is breaks[0] and _follows_title(gap, wrapping):
            wrapped = False
        yield gap.before.end, gap.after.start, " " if wrapped else "\n"
    yield lines[-1].end if lines else len(text), len(text), ""


def read_layout(copy: Normalised) -> tuple[Normalised, bool]:
    """One paragraph a line and one space between words, so that no blank run tells anything.

    Also says whether the ends of paragraphs had to be guessed from the lengths of lines.
    """
    lines = split_lines(copy.text)
    breaks = _breaks(copy.text, lines)
    wrapping = _find_wrapping(breaks)
    copy = copy.replaced(_layout_edits(copy.text, lines, breaks, wrapping))
    copy = copy.replaced((*match.span(), " ") for match in _SPACES.finditer(copy.text))
    copy = copy.replaced(
        (match.start() + 1, match.end(), "") for match in _SPACE_AFTER_HYPHEN.finditer(copy.text)
    )
    return copy, wrapping is not None and not wrapping.marks_paragraphs


def unwrap(copy: Normalised) -> Normalised:
    return read_layout(copy)[0]
