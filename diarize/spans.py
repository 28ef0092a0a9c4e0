"""Spans of a text, as half-open offsets into the string that the caller passed."""

from typing import NamedTuple


class Span(NamedTuple):
    """The characters `text[start:end]`.

    Attributes:
        start: The offset of the first character, counted in Unicode code points from 0.
        end: The offset after the last character.

    Examples:
        >>> start, end = diarize.Span(4, 9)
        >>> "The river rose."[start:end]
        'river'
    """

    start: int
    end: int


class SetAside(NamedTuple):
    """A span that is not judged, because it is openly someone else's or is not prose.

    Attributes:
        start: The offset of the first character, counted in Unicode code points from 0.
        end: The offset after the last character.
        kind: "quotation", "citation", "caption", "footnote", "references", "heading",
            "title page", "contents", "table", "code", "formula", "page header", "line number",
            "declaration", "acknowledgements", "glossary", "template" or "ignored".

    Examples:
        >>> text = "The river rose in the night (Vos, 2001)."
        >>> (aside,) = diarize.find_intrusions(text, language="en").set_aside
        >>> aside.kind, text[aside.start : aside.end]
        ('citation', '(Vos, 2001)')
    """

    start: int
    end: int
    kind: str


class Turn(NamedTuple):
    """A span that one author wrote, as the true answer to a problem gives it.

    Attributes:
        start: The offset of the first character.
        end: The offset after the last character.
        author: The author's number, from 0.
    """

    start: int
    end: int
    author: int
