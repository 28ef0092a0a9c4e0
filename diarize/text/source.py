"""A string that remembers what its file said about it."""

from collections.abc import Iterable
from typing import Self

from diarize.spans import SetAside

MAX_CHARACTERS = 10_000_000


class SourceText(str):
    """What `read` returns: an ordinary string, with the file's own markup beside it.

    `marked` holds what the file declares to be no running prose, such as headings, tables and
    quote styles. `page_starts` holds the offset of each page, where the format has pages.
    """

    marked: tuple[SetAside, ...]
    page_starts: tuple[int, ...]

    def __new__(
        cls, text: str, marked: Iterable[SetAside] = (), page_starts: Iterable[int] = ()
    ) -> Self:
        self = super().__new__(cls, text)
        self.marked = tuple(marked)
        self.page_starts = tuple(page_starts)
        return self
