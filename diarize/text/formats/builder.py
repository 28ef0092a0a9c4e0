"""Collects the paragraphs of a file, and makes one string of them with its marks and pages."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from diarize.spans import SetAside
from diarize.text.formats.limits import check_characters
from diarize.text.source import SourceText

NOTE_MARK = re.compile(r"[\d\s,*†‡§\[\]()–-]+|[ivx]{1,5}")
_TAKES_EXPONENT = re.compile(r"(?<![\w'’.])(?:10|[a-zA-Z]|[kcm]m|ft)$")
_BLANKS = re.compile(r"[ \t\r\n\f]+")
_BETWEEN_PARAGRAPHS = "\n\n"
_QUOTATION_INDENT = 14  # points
_MOST_INDENTED_SHARE = 0.4
_LONGEST_HEADING = 400  # characters


class _Run(NamedTuple):
    text: str
    kind: str | None
    page: int


class _Paragraph(NamedTuple):
    runs: list[_Run]
    length: int
    indent: float | None


class TextBuilder:
    """A format with pages sets `page`, counted from 1, as it goes."""

    def __init__(self) -> None:
        self.page = 0
        self._paragraphs: list[_Paragraph] = []
        self._runs: list[_Run] = []
        self._length = 0

    def write(self, text: str | None, kind: str | None = None, *, raised: bool = False) -> None:
        """Raised text that is a footnote's mark is left out."""
        if not text or (raised and self._is_note_mark(text)):
            return
        if not self._runs and kind != "code":
            text = text.lstrip()
        if text:
            check_characters(self._length + len(text))
            self._length += len(text)
            self._runs.append(_Run(text, kind, self.page))

    def write_collapsed(
        self, text: str | None, kind: str | None = None, *, raised: bool = False
    ) -> None:
        """For markup in which any run of blank space stands for one space."""
        if text:
            text = _BLANKS.sub(" ", text)
            if self._runs and self._runs[-1].text[-1] in " \n":
                text = text.removeprefix(" ")
            self.write(text, kind, raised=raised)

    def end_paragraph(self, indent: float | None = None) -> None:
        """`indent` is in points; None where it says nothing, as in a list."""
        runs, self._runs = self._runs, []
        self._length -= sum(len(run.text) for run in runs)
        while runs and runs[-1].text.isspace():
            runs.pop()
        if runs:
            runs[-1] = runs[-1]._replace(text=runs[-1].text.rstrip())
            length = sum(len(run.text) for run in runs)
            self._paragraphs.append(_Paragraph(runs, length, indent))
            self._length += length + len(_BETWEEN_PARAGRAPHS)

    @contextmanager
    def repeated(self, times: int) -> Iterator[None]:
        """The paragraphs written inside stand this many times in the text."""
        first, before = len(self._paragraphs), self._length
        yield
        if times > 1 and len(self._paragraphs) > first:
            self._length += (self._length - before) * (times - 1)
            check_characters(self._length - len(_BETWEEN_PARAGRAPHS))
            self._paragraphs += self._paragraphs[first:] * (times - 1)

    def finish(self) -> SourceText:
        self.end_paragraph()
        quotation_indent = _quotation_indent(self._paragraphs)
        pieces: list[str] = []
        marked: list[SetAside] = []
        page_starts: list[int] = []
        position, open_kind = 0, None
        for paragraph in self._paragraphs:
            if pieces:
                pieces.append(_BETWEEN_PARAGRAPHS)
                position += len(_BETWEEN_PARAGRAPHS)
            for run in paragraph.runs:
                pieces.append(run.text)
                page_starts += [position] * (run.page - len(page_starts))
                start, position = position, position + len(run.text)
                if run.text.isspace():
                    continue
                kind = _kind(run, paragraph, quotation_indent)
                if kind and kind == open_kind:
                    start = marked.pop().start
                if kind:
                    marked.append(SetAside(start, position, kind))
                open_kind = kind
        return SourceText("".join(pieces), marked, page_starts)

    def _is_note_mark(self, text: str) -> bool:
        if text.isspace() or not NOTE_MARK.fullmatch(text.strip()):
            return False
        before = "".join(run.text[-4:] for run in self._runs[-4:])
        if _TAKES_EXPONENT.search(before):
            return False
        if text[-1].isspace():
            self.write(" ")
        return True


def _kind(run: _Run, paragraph: _Paragraph, quotation_indent: float) -> str | None:
    # People leave a heading's style switched on, and reformat the prose by hand.
    if run.kind in ("heading", "title page") and paragraph.length > _LONGEST_HEADING:
        return None
    if run.kind is None and paragraph.indent is not None and paragraph.indent >= quotation_indent:
        return "quotation"
    return run.kind


def _quotation_indent(paragraphs: list[_Paragraph]) -> float:
    """The indent from which a paragraph stands out from the body as a block quotation."""
    lengths: Counter[int] = Counter()
    for paragraph in paragraphs:
        if paragraph.indent is not None and paragraph.runs[0].kind is None:
            lengths[round(paragraph.indent)] += paragraph.length
    threshold = max(lengths, key=lengths.__getitem__, default=0) + _QUOTATION_INDENT
    indented = sum(length for indent, length in lengths.items() if indent >= threshold)
    return threshold if indented <= _MOST_INDENTED_SHARE * lengths.total() else float("inf")
