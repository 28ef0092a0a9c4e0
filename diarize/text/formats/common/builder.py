"""Collecting the paragraphs of a file into one `SourceText`."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from diarize.spans import SetAside
from diarize.text.formats.common.paragraph_kinds import (
    StyledParagraph,
    find_indented_quotations,
    find_prose,
)
from diarize.text.formats.common.visibility import Invisible, Omission, describe
from diarize.text.formats.limits import check_characters, check_lines
from diarize.text.places import places
from diarize.text.source import SourceText

NOTE_MARK = re.compile(r"[\d\s,*†‡§\[\]()–-]+|[ivx]{1,5}")
_TAKES_EXPONENT = re.compile(r"(?<![\w'’.])(?:10|[a-zA-Z]|[kcm]m|ft)$")
_BLANKS = re.compile(r"[ \t\r\n\f]+")
# Such as "2.1", a tab and a sentence. A simple "2." stays, since typed notes are found by it.
_TYPED_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})+\.?\t+(?=[^\t]{40,}$)")
_BETWEEN_PARAGRAPHS = "\n\n"


class Appearance(NamedTuple):
    """How a file shows a run of text. `cited` is true for the result of a citation field."""

    kind: str | None = None
    raised: bool = False
    cited: bool = False
    invisible: Invisible | None = None


class _Run(NamedTuple):
    text: str
    appearance: Appearance
    page: int


class _WrittenParagraph(NamedTuple):
    runs: list[_Run]
    styled: StyledParagraph


_PLAIN = Appearance()


def _without_start(runs: list[_Run], length: int) -> list[_Run]:
    """The runs without their first `length` characters."""
    kept = []
    for run in runs:
        if text := run.text[max(length, 0) :]:
            kept.append(run._replace(text=text))
        length -= len(run.text)
    return kept


class TextBuilder:
    """Receives a file's text run by run, in reading order.

    Attributes:
        page: The current page, from 1. Only the reader of a format with pages sets it.
        notes: Notes for the user, which go with the text.
    """

    def __init__(self) -> None:
        self.page = 0
        self.notes: list[str] = []
        self._paragraphs: list[_WrittenParagraph] = []
        self._runs: list[_Run] = []
        self._length = 0
        self._invisible: Counter[tuple[Invisible, int]] = Counter()
        self._needs_space = False
        self._ends_cited = False
        self._cell = 0

    def write(self, text: str | None, appearance: Appearance = _PLAIN) -> None:
        """Add text to the paragraph, unless it is invisible or a footnote's raised mark."""
        if not text:
            return
        if appearance.invisible:
            self._leave_out(text, appearance.invisible)
            return
        if appearance.raised and not appearance.cited and self._is_note_mark(text):
            self.mark_note()
            self.write(" " * text[-1].isspace(), Appearance(appearance.kind))
            return
        if not self._runs and appearance.kind != "code":
            text = text.lstrip()
        elif self._needs_space and self._runs:
            if self._runs[-1].text[-1].isspace():
                text = text.lstrip(" ")
            elif text[0] not in " .,;:?!)”’»":
                text = " " + text
        if text:
            check_characters(self._length + len(text))
            self._length += len(text)
            self._runs.append(_Run(text, appearance, self.page))
            self._needs_space = False
            self._ends_cited = appearance.cited or (self._ends_cited and not text.strip(" ."))

    def write_collapsed(self, text: str | None, appearance: Appearance = _PLAIN) -> None:
        """Like `write`, for markup in which any run of blank space stands for one space."""
        if text:
            text = _BLANKS.sub(" ", text)
            if self._runs and self._runs[-1].text[-1] in " \n":
                text = text.removeprefix(" ")
            self.write(text, appearance)

    def mark_note(self) -> None:
        """Record that a footnote is referred to here."""
        self._ends_cited = True

    def end_paragraph(self, indent: float | None = None, *, is_item: bool = False) -> None:
        """End the paragraph. `indent` is in points, or None if it is no cue, as when it hangs."""
        runs, self._runs = self._runs, []
        self._length -= sum(len(run.text) for run in runs)
        while runs and runs[-1].text.isspace():
            runs.pop()
        if runs:
            runs[-1] = runs[-1]._replace(text=runs[-1].text.rstrip())
            text = "".join(run.text for run in runs)
            if number := _TYPED_NUMBER.match(text):
                runs, text = _without_start(runs, number.end()), text[number.end() :]
            kinds = {run.appearance.kind for run in runs if not run.text.isspace()}
            kind = kinds.pop() if len(kinds) == 1 else None
            indent = None if is_item else indent
            styled = StyledParagraph(text, kind, indent, is_item, self._ends_cited, self._cell)
            self._paragraphs.append(_WrittenParagraph(runs, styled))
            self._length += len(text) + len(_BETWEEN_PARAGRAPHS)
            check_lines(2 * len(self._paragraphs) - 2)
        self._ends_cited = False

    def end_cell(self) -> None:
        self.end_paragraph()
        self._cell += 1

    @contextmanager
    def repeated(self, times: int) -> Iterator[None]:
        """Repeat the paragraphs that are written inside the block, `times` times in all."""
        first, before = len(self._paragraphs), self._length
        yield
        if times > 1 and len(self._paragraphs) > first:
            self._length += (self._length - before) * (times - 1)
            check_characters(self._length - len(_BETWEEN_PARAGRAPHS))
            check_lines(2 * (first + (len(self._paragraphs) - first) * times) - 2)
            self._paragraphs += self._paragraphs[first:] * (times - 1)

    def finish(self) -> SourceText:
        """Join the paragraphs, and mark the spans that are not prose."""
        self.end_paragraph()
        styled_paragraphs = [paragraph.styled for paragraph in self._paragraphs]
        prose = find_prose(styled_paragraphs)
        quoted = find_indented_quotations(
            [
                styled._replace(kind=None) if i in prose else styled
                for i, styled in enumerate(styled_paragraphs)
            ]
        )
        marked: list[SetAside] = []
        starts: list[int] = []
        page_starts: list[int] = []
        position, open_kind = 0, None
        for index, paragraph in enumerate(self._paragraphs):
            starts.append(position)
            for run in paragraph.runs:
                page_starts += [position] * (run.page - len(page_starts))
                start, position = position, position + len(run.text)
                if run.text.isspace():
                    continue
                kind = None if index in prose else run.appearance.kind
                kind = kind or ("quotation" if index in quoted else None)
                # A quotation may be judged on request, and its citation never is.
                if run.appearance.cited and kind in (None, "quotation"):
                    kind = "citation"
                if kind and kind == open_kind:
                    start = marked.pop().start
                if kind:
                    marked.append(SetAside(start, position, kind))
                open_kind = kind
            position += len(_BETWEEN_PARAGRAPHS)
        text = _BETWEEN_PARAGRAPHS.join(styled.text for styled in styled_paragraphs)
        notes = [*describe(self._omissions(text, starts or [0])), *dict.fromkeys(self.notes)]
        return SourceText(text, marked, page_starts, notes)

    def _leave_out(self, text: str, cause: Invisible) -> None:
        if size := sum(map(len, text.split())):
            self._invisible[cause, len(self._paragraphs)] += size
        # White letters take up space on the page, and so look like a space.
        self._needs_space |= cause is Invisible.BLENDED or (
            cause is Invisible.TINY and size < len(text)
        )

    def _omissions(self, text: str, starts: list[int]) -> Iterator[Omission]:
        names = places(text, (starts[min(index, len(starts) - 1)] for _, index in self._invisible))
        for ((cause, _), size), name in zip(self._invisible.items(), names, strict=True):
            yield Omission(cause, size, name)

    def _is_note_mark(self, text: str) -> bool:
        if text.isspace() or not NOTE_MARK.fullmatch(text.strip()):
            return False
        return not _TAKES_EXPONENT.search("".join(run.text[-4:] for run in self._runs[-4:]))
