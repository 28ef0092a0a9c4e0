"""The steps from a PDF's bytes to its text."""

import io
import logging
import re
from collections import deque
from collections.abc import Iterator

from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdfpage import PDFPage

from diarize.errors import InputError
from diarize.text.formats.common.builder import Appearance, TextBuilder
from diarize.text.formats.common.visibility import Omission, describe
from diarize.text.formats.pdf.displays import drop_section_numbers, mark_listings, mark_tables
from diarize.text.formats.pdf.footnotes import mark_footnotes
from diarize.text.formats.pdf.glyphs import UNKNOWN
from diarize.text.formats.pdf.limits import BoundedParser, check_pages
from diarize.text.formats.pdf.lines import Page, PdfLine, body_size, join_drop_capitals, read_pages
from diarize.text.formats.pdf.margins import drop_running_headers, measure_margins
from diarize.text.formats.pdf.painting import paint_pages
from diarize.text.formats.pdf.paragraphs import Hyphenation, PdfParagraph, find_paragraphs
from diarize.text.formats.pdf.visibility import visible_page
from diarize.text.formats.signatures import ENCRYPTED
from diarize.text.places import listed
from diarize.text.source import SourceText

# Without a handler, Python would print pdfminer's warnings on stderr.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())

_OPEN_END = re.compile(r"\S[-‐–—/]$|\xad$")
_FEWEST_CHARACTERS_A_PAGE = 100
_LARGE_PICTURE = 0.2  # of the page
_MOST_BESIDE_PICTURE = 400  # characters


def _load(data: bytes) -> list[Page]:
    if b"%%EOF" not in data.rstrip(b"\0")[-4096:]:
        # pdfminer would read what there is, and silently lose the rest.
        raise EOFError("the PDF is cut short")
    try:
        pages = list(PDFPage.create_pages(PDFDocument(BoundedParser(io.BytesIO(data)))))
    except PDFEncryptionError as error:
        raise InputError(ENCRYPTED) from error
    if not pages:
        raise ValueError("the PDF has no pages")
    check_pages(pages)
    return read_pages(map(visible_page, paint_pages(pages)))


def _characters(page: Page) -> int:
    return sum(len(line.text) for line in page.lines)


def _check_readable(pages: list[Page]) -> None:
    text = "".join(line.text for page in pages for line in page.lines)
    is_sparse = max(map(_characters, pages)) < _FEWEST_CHARACTERS_A_PAGE
    if is_sparse and 2 * sum(page.picture_share > 0 for page in pages) > len(pages):
        raise InputError(
            "the PDF is scanned, with no text to read; ask for the original or run OCR"
        )
    if text.count(UNKNOWN) > 0.1 * len(text):
        raise InputError(
            "the PDF's fonts do not say which letters they draw; ask for the original or run OCR"
        )


def _is_picture(page: Page) -> bool:
    characters = _characters(page)
    if page.picture_share > _LARGE_PICTURE:
        return characters < _MOST_BESIDE_PICTURE
    return page.picture_share > 0 and not characters


def _notes(pages: list[Page]) -> Iterator[str]:
    named = [(f"page {number}", page) for number, page in enumerate(pages, 1)]
    if pictures := [name for name, page in named if _is_picture(page)]:
        yield (
            f"There is a picture and little or no text on {listed(pictures, most=100)}. Any text "
            "in a picture was not read; ask for the original, or run OCR."
        )
    yield from describe(
        Omission(cause, size, name)
        for name, page in named
        for cause, size in page.invisible.items()
    )


class _ParagraphWriter:
    def __init__(self, lines: list[PdfLine]) -> None:
        self.text = TextBuilder()
        self._hyphenation = Hyphenation([line.text for line in lines])
        self._draws_spaces = 2 * sum(line.ends_in_space for line in lines) > len(lines)
        pieces = [piece for line in lines if line.kind != "code" for piece in line.pieces]
        monospaced = sum(len(piece.text) for piece in pieces if piece.monospaced)
        self._monospaced_is_code = 4 * monospaced < sum(len(piece.text) for piece in pieces)

    def write(self, paragraph: PdfParagraph) -> None:
        is_listing = all(piece.monospaced for line in paragraph.lines for piece in line.pieces)
        # Prose pasted in a typewriter font is not code, and must be judged.
        is_prose = is_listing and paragraph.lines[-1].text.endswith(".")
        marks_code = self._monospaced_is_code and not is_prose
        for line, following in zip(paragraph.lines, [*paragraph.lines[1:], None], strict=True):
            self.text.page = line.page
            pieces = list(line.pieces)
            if following and self._hyphenation.splits_word(line.text, following.text):
                pieces[-1] = pieces[-1]._replace(text=pieces[-1].text[:-1])
            for piece in pieces:
                kind = paragraph.kind or ("code" if piece.monospaced and marks_code else None)
                self.text.write(piece.text.replace("\xad", ""), Appearance(kind, piece.raised))
            if following and self._wraps_at_space(line, following):
                self.text.write(" ")
        self.text.end_paragraph(paragraph.indent, is_item=paragraph.lines[0].opens_item)
        self.text.end_cell()

    def _wraps_at_space(self, line: PdfLine, following: PdfLine) -> bool:
        if self._draws_spaces and line.ends_in_space:
            return True
        if self._draws_spaces and line.text.endswith(" -") and line.right_space > line.size / 3:
            return False
        opens_with_dash = following.text.startswith("—") and following.text[1:2].isalpha()
        return not opens_with_dash and not _OPEN_END.search(line.text[-2:])


def parse(data: bytes) -> SourceText:
    pages = _load(data)
    _check_readable(pages)
    join_drop_capitals(pages)
    mark_listings(pages)
    size = body_size(pages)
    if not size:
        return SourceText("", notes=_notes(pages))
    mark_footnotes(pages, size)
    drop_running_headers(pages, size)
    drop_section_numbers(pages, size)
    mark_tables(pages, size)
    measure_margins(pages)
    lines = [line for page in pages for line in page.lines]
    body = [line for line in lines if line.kind != "footnote"]
    note_lines = [line for line in lines if line.kind == "footnote"]
    notes = deque(find_paragraphs(note_lines, size))
    writer = _ParagraphWriter(body + note_lines)
    writer.text.notes += _notes(pages)
    for paragraph in find_paragraphs(body, size):
        # A page's notes come after the paragraph that runs over to the next page.
        while notes and notes[0].lines[-1].page < paragraph.lines[0].page:
            writer.write(notes.popleft())
        writer.write(paragraph)
    for note in notes:
        writer.write(note)
    return writer.text.finish()
