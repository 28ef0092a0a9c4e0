"""Collects the paragraphs of a file, and makes one string of them with its marks and pages."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from diarize.spans import SetAside
from diarize.text.formats.common.paragraph_kinds import Block, find_prose, find_quotations
from diarize.text.formats.common.visibility import Invisible, Omission, describe
from diarize.text.formats.limits import check_characters, check_lines
from diarize.text.places import places
from diarize.text.source import SourceText

NOTE_MARK = re.compile(r"[\d\s,*†‡§\[\]()–-]+|[ivx]{1,5}")
_TAKES_EXPONENT = re.compile(r"(?<![\w'’.])(?:10|[a-zA-Z]|[kcm]m|ft)$")
_BLANKS = re.compile(r"[ \t\r\n\f]+")
_BETWEEN_PARAGRAPHS = "\n\n"


class Look(NamedTuple):
    """How a file shows a stretch of text. `cited` is for the result of a citation field."""

    kind: str | None = None
    raised: bool = False
    cited: bool = False
    invisible: Invisible | None = None


class _Run(NamedTuple):
    text: str
    look: Look
    page: int


class _Paragraph(NamedTuple):
    runs: list[_Run]
    block: Block


_PLAIN = Look()


class TextBuilder:
    """A format with pages sets `page`, counted from 1, as it goes. `notes` go with the text."""

    def __init__(self) -> None:
        self.page = 0
        self.notes: list[str] = []
        self._paragraphs: list[_Paragraph] = []
        self._runs: list[_Run] = []
        self._length = 0
        self._invisible: Counter[tuple[Invisible, int]] = Counter()
        self._has_gap = False
        self._ends_cited = False
        self._cell = 0

    def write(self, text: str | None, look: Look = _PLAIN) -> None:
        """What cannot be seen is left out, and so is raised text that is a footnote's mark."""
        if not text:
            return
        if look.invisible:
            self._leave_out(text, look.invisible)
            return
        if look.raised and not look.cited and self._is_note_mark(text):
            self.mark_note()
            self.write(" " * text[-1].isspace(), Look(look.kind))
            return
        if not self._runs and look.kind != "code":
            text = text.lstrip()
        elif self._has_gap and self._runs:
            if self._runs[-1].text[-1].isspace():
                text = text.lstrip(" ")
            elif text[0] not in " .,;:?!)”’»":
                text = " " + text
        if text:
            check_characters(self._length + len(text))
            self._length += len(text)
            self._runs.append(_Run(text, look, self.page))
            self._has_gap = False
            self._ends_cited = look.cited or (self._ends_cited and not text.strip(" ."))

    def write_collapsed(self, text: str | None, look: Look = _PLAIN) -> None:
        """For markup in which any run of blank space stands for one space."""
        if text:
            text = _BLANKS.sub(" ", text)
            if self._runs and self._runs[-1].text[-1] in " \n":
                text = text.removeprefix(" ")
            self.write(text, look)

    def mark_note(self) -> None:
        """A footnote is called here."""
        self._ends_cited = True

    def end_paragraph(self, indent: float | None = None, *, is_item: bool = False) -> None:
        """`indent` is in points; None where it says nothing, as with a hanging first line."""
        runs, self._runs = self._runs, []
        self._length -= sum(len(run.text) for run in runs)
        while runs and runs[-1].text.isspace():
            runs.pop()
        if runs:
            runs[-1] = runs[-1]._replace(text=runs[-1].text.rstrip())
            text = "".join(run.text for run in runs)
            kinds = {run.look.kind for run in runs if not run.text.isspace()}
            kind = kinds.pop() if len(kinds) == 1 else None
            indent = None if is_item else indent
            block = Block(text, kind, indent, is_item, self._ends_cited, self._cell)
            self._paragraphs.append(_Paragraph(runs, block))
            self._length += len(text) + len(_BETWEEN_PARAGRAPHS)
            check_lines(2 * len(self._paragraphs) - 2)
        self._ends_cited = False

    def end_cell(self) -> None:
        self.end_paragraph()
        self._cell += 1

    @contextmanager
    def repeated(self, times: int) -> Iterator[None]:
        """The paragraphs written inside stand this many times in the text."""
        first, before = len(self._paragraphs), self._length
        yield
        if times > 1 and len(self._paragraphs) > first:
            self._length += (self._length - before) * (times - 1)
            check_characters(self._length - len(_BETWEEN_PARAGRAPHS))
            check_lines(2 * (first + (len(self._paragraphs) - first) * times) - 2)
            self._paragraphs += self._paragraphs[first:] * (times - 1)

    def finish(self) -> SourceText:
        self.end_paragraph()
        blocks = [paragraph.block for paragraph in self._paragraphs]
        prose = find_prose(blocks)
        quoted = find_quotations(
            [block._replace(kind=None) if i in prose else block for i, block in enumerate(blocks)]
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
                kind = None if index in prose else run.look.kind
                kind = kind or ("quotation" if index in quoted else None)
                # A quotation may be judged on request, and its citation never is.
                if run.look.cited and kind in (None, "quotation"):
                    kind = "citation"
                if kind and kind == open_kind:
                    start = marked.pop().start
                if kind:
                    marked.append(SetAside(start, position, kind))
                open_kind = kind
            position += len(_BETWEEN_PARAGRAPHS)
        text = _BETWEEN_PARAGRAPHS.join(block.text for block in blocks)
        notes = [*describe(self._omissions(text, starts or [0])), *dict.fromkeys(self.notes)]
        return SourceText(text, marked, page_starts, notes)

    def _leave_out(self, text: str, cause: Invisible) -> None:
        if size := sum(map(len, text.split())):
            self._invisible[cause, len(self._paragraphs)] += size
        # White letters keep their room on the page, and so look like a space.
        self._has_gap |= cause is Invisible.BLENDED or (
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
