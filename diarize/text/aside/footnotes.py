"""Footnotes and endnotes, in an unwrapped text."""

import re
from collections.abc import Iterator

from diarize.languages import in_any_language
from diarize.spans import SetAside
from diarize.text.aside.citations import find_footnote_marks
from diarize.text.paragraphs import Line

_TITLES = in_any_language(lambda one: one.layout.note_titles)
NOTES_TITLE = re.compile(rf"[#*_ ]{{0,8}}{_TITLES}[:*_]{{0,3}}", re.IGNORECASE)
_NOTE = re.compile(r"\[\^\w{1,20}\]:|\[(\d{1,3})\]|(\d{1,3})([.)] | |(?=[^\W\d_]{2}))")
_LOCATORS = in_any_language(lambda one: one.citations.locators)
_BACK_REFERENCES = in_any_language(lambda one: one.citations.back_references)
_SOURCE = re.compile(
    rf"\b(?:(?i:{_BACK_REFERENCES})|{_LOCATORS}\. ?\d)|https?://"
    r"|\d{4}\)[,:] \d|\([^():]{2,40}: [^()]{2,60}\d{4}\)"
)


def cites_source(text: str) -> bool:
    """Whether the start of a note holds a page, a publisher, an address or an "ibid"."""
    return bool(_SOURCE.search(text, 0, 400))


def _first_marks(text: str) -> dict[str, int]:
    """The offset at which each note number is first referred to."""
    marks = [*find_footnote_marks(text), *re.finditer(r"\[(?<!\n\[)(\d{1,3})\]", text)]
    return {mark[1]: mark.start() for mark in sorted(marks, key=lambda mark: -mark.start())}


def find_footnotes(text: str, paragraphs: list[Line]) -> Iterator[SetAside]:
    """The numbered paragraphs that stand under a title such as "Notes", or that a mark refers to.

    "1." also starts the items of a list, so that form must cite a source, or follow one that does.
    """
    marks, title, in_notes = None, None, False
    for paragraph in paragraphs:
        note = _NOTE.match(paragraph.text)
        if note:
            marks = _first_marks(text) if marks is None else marks
            number = note[1] or note[2]
            pointed_at = marks.get(number, len(text)) < paragraph.start
            cites = cites_source(paragraph.text)
            is_item = bool(note[3] and note[3].strip())
            continues = paragraph.text[note.end() :].lstrip()[:1].islower()
            is_sentence = paragraph.ends_sentence and not continues
            in_notes = (
                (in_notes and (is_sentence or cites))
                or bool(title)
                or not number
                or (pointed_at and (cites or (is_sentence and not is_item)))
                or (cites and not is_item and not continues and len(paragraph.text) < 300)
            )
            if in_notes:
                yield SetAside((title or paragraph).start, paragraph.end, "footnote")
        else:
            in_notes = False
        title = paragraph if NOTES_TITLE.fullmatch(paragraph.text) else None
