"""A string that remembers what its file said about it."""

from collections.abc import Iterable
from typing import Self

from diarize.spans import SetAside

MAX_CHARACTERS = 10_000_000
MAX_LINES = 1_000_000


class SourceText(str):
    """What `read` returns: an ordinary string, with the file's own markup beside it.

    `marked` holds what the file declares to be no running prose, such as headings, tables and
    quote styles. `page_starts` holds the offset of each page, where the format has pages.
    `notes` say what the file holds and the string does not, such as white letters or a page that
    is a picture.
    """

    marked: tuple[SetAside, ...]
    page_starts: tuple[int, ...]
    notes: tuple[str, ...]

    def __new__(
        cls,
        text: str,
        marked: Iterable[SetAside] = (),
        page_starts: Iterable[int] = (),
        notes: Iterable[str] = (),
    ) -> Self:
        self = super().__new__(cls, text)
        self.marked = tuple(marked)
        self.page_starts = tuple(page_starts)
        self.notes = tuple(notes)
        return self
