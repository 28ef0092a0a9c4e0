"""Captions, credits and notes of figures and tables, in an unwrapped text."""

from collections.abc import Iterator

import regex

from diarize.languages import in_any_language
from diarize.spans import SetAside
from diarize.text.paragraphs import Line

_LABELS = in_any_language(lambda one: one.layout.captions)
_CREDITS = in_any_language(lambda one: one.layout.credits)
# "Figure 2 shows" opens a sentence; a caption has a mark or a capital after its number.
_CAPTION = regex.compile(
    rf"(?=\p{{Lu}})(?i:{_LABELS})\.? ?(?:[A-Z]?\.?\d{{1,3}}(?:[.-]\d{{1,3}})*+[a-z]?|[IVX]{{1,5}})"
    r"(?:[.:]?$| ?[:|] ?\S|(?:\.| ?[-–—]) ?[\p{Lu}\d(\"“]| \p{Lu}\p{Ll})"
)
_CREDIT = regex.compile(rf"(?!\p{{Ll}})(?i:{_CREDITS}) ?: \S|Note\. \S")
_NOTE_LABELS = in_any_language(lambda one: one.layout.table_notes)
# "Note: ...", "* p < .05", "*Estimated" or "† Estimated".
_TABLE_NOTE = regex.compile(
    rf"(?!\p{{Ll}})(?i:{_NOTE_LABELS})(?: ?[:.]| -) ?\S|\*+ ?[pP] ?[<≤=]|\*\p{{Lu}}[^*]*$|[†‡]"
)
LONGEST_CAPTION = 1000  # characters
_LONGEST_CREDIT = 300
_LONGEST_TABLE_NOTE = 600


def opens_caption(text: str) -> bool:
    """Whether a paragraph starts with a label such as "Figure 2:"."""
    return bool(_CAPTION.match(text))


def has_table_note_label(text: str) -> bool:
    """Whether a paragraph is a table's note, supposing that it directly follows a table."""
    return len(text) <= _LONGEST_TABLE_NOTE and bool(_TABLE_NOTE.match(text))


def find_captions(paragraphs: list[Line]) -> Iterator[SetAside]:
    """The paragraphs that are a caption, or a credit such as "Source: ..."."""
    for start, end, _, text in paragraphs:
        is_credit = len(text) <= _LONGEST_CREDIT and _CREDIT.match(text)
        if is_credit or (len(text) <= LONGEST_CAPTION and opens_caption(text)):
            yield SetAside(start, end, "caption")
