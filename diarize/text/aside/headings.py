"""Paragraphs that are not sentences: headings, the title page, lists of fragments."""

import re
from collections.abc import Iterator

from diarize.languages import in_any_language
from diarize.spans import SetAside
from diarize.text.aside.verse import find_poems
from diarize.text.paragraphs import Line, is_title_case
from diarize.text.words import count_words

LIST_MARK = re.compile(r"(?:[-*•·▪◦]|\(?(?:\d{1,2}|[a-z])[.)]) ")
_CLOSED = re.compile(r"[.!?;,。][\"')\]*_」』]*(?: ?\[[\d, -]+\]| ?\([^()]*\)|\d{1,3})*$|-\"?$")
_NUMBERED = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[IVX]{1,5}\.) ")
_MARKDOWN = re.compile(r"#{1,6} ")
_INNER_STOP = re.compile(r"[^\W\d]{4}[.!?] ")
_KEYWORD_LABELS = in_any_language(lambda one: one.layout.keywords)
_KEYWORDS = re.compile(rf"{_KEYWORD_LABELS} ?[:.-] ?[^.?!]{{1,300}}\.?", re.IGNORECASE)
_LONGEST_HEADING, _LONGEST_TITLE = 12, 25
_TITLE_PAGE_LINES = 3


def is_label(text: str) -> bool:
    """Whether a paragraph that ends in a colon only names what follows, as "Abstract:" does."""
    words = text.count(" ") + 1
    return words == 1 or (words <= 5 and is_title_case(text))


def _is_heading(text: str, on_top: bool) -> bool:
    """Whether a paragraph is a heading. `on_top` is whether only headings precede it."""
    words = count_words(text)
    if words > _LONGEST_TITLE or not any(map(str.isalnum, text[:300])):
        return False
    if _MARKDOWN.match(text):
        return True
    if text[0] == '"' and text[-1] == '"' and not on_top:
        return False
    titled = is_title_case(text)
    if text[-1] == ":":
        return is_label(text)
    if not _CLOSED.search(text[-80:]):
        return on_top or titled or (words <= _LONGEST_HEADING and not _INNER_STOP.search(text))
    if text[-1] in "?!;" and not _INNER_STOP.search(text):
        return titled or (words <= _LONGEST_HEADING and (on_top or bool(_NUMBERED.match(text))))
    return (titled and text.isupper()) or (
        on_top and words <= _LONGEST_HEADING and (titled or text.isupper())
    )


def find_keywords(paragraphs: list[Line]) -> Iterator[SetAside]:
    """The list of keywords under an abstract."""
    return (
        SetAside(p.start, p.end, "title page") for p in paragraphs if _KEYWORDS.fullmatch(p.text)
    )


def find_headings(paragraphs: list[Line]) -> Iterator[SetAside]:
    """The headings, the lines of the title page, and list items that are not sentences."""
    found: list[Line] = []
    on_top = 0
    verse = {index for poem in find_poems([p.text for p in paragraphs]) for index in poem}
    for index, paragraph in enumerate(paragraphs):
        if (
            index not in verse
            and len(paragraph.text) < 300
            and _is_heading(paragraph.text, index == on_top)
        ):
            found.append(paragraph)
            on_top += index == on_top
    # If every paragraph looks like a heading, none is one.
    if len(found) == len(paragraphs):
        return
    # Three in a row without numbers are a list saved without its bullets.
    plain = {line.start for line in found[on_top:] if not _NUMBERED.match(line.text)}
    in_list = {
        start
        for a, b, c in zip(paragraphs, paragraphs[1:], paragraphs[2:], strict=False)
        if a.start in plain and plain.issuperset(three := (a.start, b.start, c.start))
        for start in three
    }
    for index, line in enumerate(found):
        kind = "title page" if index < on_top >= _TITLE_PAGE_LINES else "heading"
        is_item = LIST_MARK.match(line.text) and not _NUMBERED.match(line.text)
        yield SetAside(line.start, line.end, "table" if is_item or line.start in in_list else kind)
