"""The text of a file, with what the file's markup says about it."""

from collections.abc import Iterable
from typing import Self

from diarize.spans import SetAside

MAX_CHARACTERS = 10_000_000
MAX_LINES = 1_000_000


class SourceText(str):
    """What `read` returns: a `str` with three more attributes.

    Pass it on unchanged. A slice or an edited copy is a plain `str` without them.

    Attributes:
        marked: The spans that the file declares not to be running prose, such as headings,
            tables and paragraphs in a quotation style, in order.
        page_starts: The character offset at which each page starts. Empty except for a PDF.
        notes: What the file holds and the string does not, such as white letters or a page that
            is a picture. Every result repeats them.

    Examples:
        >>> text = diarize.read("docs/files.md")
        >>> start, end, kind = text.marked[0]
        >>> kind, text[start:end]
        ('heading', 'Files')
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
