"""Walking the body and the notes of a Word document."""

import email
import email.policy
import re
from dataclasses import dataclass

from lxml.etree import _Element

from diarize.text.formats import plain, rtf
from diarize.text.formats.common.builder import Appearance, TextBuilder
from diarize.text.formats.common.fields import kind_of_bookmark, kind_of_field
from diarize.text.formats.common.package import Budget, check_package, local_name
from diarize.text.formats.common.styles import kind_of_cell
from diarize.text.formats.common.symbols import symbol, symbol_of_field, with_symbols
from diarize.text.formats.common.visibility import WHITE, hex_colour
from diarize.text.formats.html import reader as html
from diarize.text.formats.signatures import true_suffix
from diarize.text.formats.word.package import Package, R, W, value
from diarize.text.formats.word.styles import WordFormat, WordStyles
from diarize.text.source import SourceText

_UNREAD = {"del", "moveFrom", "rt", "pPr", "rPr", "sdtPr", "tblPr", "tcPr", "sectPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_GALLERIES = {
    "Table of Contents": "contents",
    "Cover Pages": "title page",
    "Bibliographies": "references",
}
_CODE = re.compile(r"[0-9A-Fa-f]{1,4}")
_MIME_START = re.compile(rb"\s*(?:MIME-Version|From|Content-Type):", re.IGNORECASE)
_LONGEST_INSTRUCTION = 100
_PART_UNREAD = "A document that is embedded in the file is missing or unreadable, and was left out."


@dataclass
class _Field:
    """An open field. Its instruction comes first, and then the result that the page shows."""

    instruction: str = ""
    has_result: bool = False
    kind: str | None = None


def _within(outer: WordFormat, kind: str | None) -> WordFormat:
    if kind == "citation":
        return outer._replace(cited=True)
    return outer._replace(kind=outer.kind or kind)


class _WordReader:
    def __init__(self, data: bytes, text: TextBuilder, budget: Budget) -> None:
        check_package(data, budget)
        self._package, self._text, self._budget = Package(data), text, budget
        self._styles = WordStyles(self._package.children("styles"))
        self._notes: dict[tuple[str, str], None] = {}
        self._fields: list[_Field] = []
        self._citation_bookmark: str | None = None
        self._text_boxes: list[_Element] = []

    def read(self) -> None:
        document = self._package.document
        page = document.find(W + "background")
        background = WHITE if page is None else hex_colour(page.get(W + "color"))
        (body,) = document.findall(W + "body")
        self._children(body, WordFormat(background=background))
        self._text.end_paragraph()
        self._fields.clear()
        notes = {
            (local_name(note), note.get(W + "id")): note
            for note in self._package.children("footnotes") + self._package.children("endnotes")
        }
        for key in list(self._notes):
            if key in notes:
                self._children(notes[key], WordFormat("footnote", background=background))

    def _children(self, parent: _Element, outer: WordFormat) -> None:
        for element in parent:
            self._element(element, outer)

    def _element(self, element: _Element, outer: WordFormat) -> None:
        match name := local_name(element):
            case "t":
                self._write(with_symbols(element.text, outer.font), outer)
            case "r":
                self._run(element, outer)
            case "p":
                self._paragraph(element, outer)
            case "tbl":
                self._children(element, self._styles.table(element.find(W + "tblPr"), outer))
            case "tc":
                own = _within(outer, kind_of_cell(element, W + "tbl", (W + "tc",)))
                self._children(element, own.overridden(element.find(W + "tcPr")))
                self._text.end_cell()
            case "tr" if element.find(f"{W}trPr/{W}del") is not None:
                pass
            case "sdt":
                self._content_control(element, outer)
            case "oMath":
                self._children(element, _within(outer, "formula"))
            case "txbxContent":
                self._text_boxes.append(element)
            case "footnoteReference" | "endnoteReference":
                self._notes[name.removesuffix("Reference"), element.get(W + "id")] = None
                self._text.mark_note()
            case "fldChar" | "instrText":
                self._field(element, outer)
            case "fldSimple":
                self._simple_field(element, outer)
            case "bookmarkStart" if kind_of_bookmark(element.get(W + "name")) == "citation":
                self._citation_bookmark = element.get(W + "id")
            case "bookmarkEnd" if element.get(W + "id") == self._citation_bookmark:
                self._citation_bookmark = None
            case "sym" if _CODE.fullmatch(code := element.get(W + "char", "")):
                self._write(symbol(int(code, 16), element.get(W + "font", "")), outer)
            case "AlternateContent":
                self._alternatives(element, outer)
            case "altChunk":
                self._embedded(element.get(R + "id", ""))
            case _ if name in _CHARACTERS:
                self._write(_CHARACTERS[name], outer)
            case _ if name not in _UNREAD:
                self._children(element, outer)

    def _write(self, text: str | None, own: WordFormat) -> None:
        # The result of a field inside another's instruction is not shown.
        if len(self._fields) > 1 and not self._fields[-2].has_result:
            return
        if self._fields:
            own = _within(own, self._fields[-1].kind)
        cited = own.cited or self._citation_bookmark is not None
        self._text.write(text, Appearance(own.kind, own.raised, cited, own.invisible))

    def _paragraph(self, paragraph: _Element, outer: WordFormat) -> None:
        properties = paragraph.find(W + "pPr")
        own = self._styles.paragraph(properties, outer)
        self._children(paragraph, own)
        # A citation whose end mark is missing ends with its paragraph.
        self._citation_bookmark = None
        while self._fields and self._fields[-1].kind == "citation":
            self._fields.pop()
        if properties is not None and _joins_next(properties):
            return
        self._text.end_paragraph(None if own.hanging else own.left, is_item=own.listed)
        boxes, self._text_boxes = self._text_boxes, []
        for box in boxes:
            self._children(box, outer._replace(background=None))

    def _run(self, run: _Element, outer: WordFormat) -> None:
        own = self._styles.run(run.find(W + "rPr"), outer)
        has_own_mark = any(child.get(W + "customMarkFollows") in ("1", "true") for child in run)
        for child in run:
            if not (has_own_mark and local_name(child) in ("t", "sym")):
                self._element(child, own)

    def _content_control(self, control: _Element, outer: WordFormat) -> None:
        settings = control.find(W + "sdtPr")
        names = [] if settings is None else list(map(local_name, settings))
        if "showingPlcHdr" in names:
            return
        gallery = value(control.find(f"{W}sdtPr/{W}docPartObj"), "docPartGallery")
        kinds = map(kind_of_field, [*names, value(settings, "tag")])
        kind = next(filter(None, kinds), _GALLERIES.get(gallery or ""))
        self._children(control, _within(outer, kind))

    def _field(self, element: _Element, own: WordFormat) -> None:
        step = element.get(W + "fldCharType")
        if step == "begin":
            self._fields.append(_Field(kind=self._fields[-1].kind if self._fields else None))
        elif self._fields and step == "end":
            field = self._fields.pop()
            if not field.has_result:
                self._write(symbol_of_field(field.instruction), own)
        elif self._fields and step == "separate":
            field = self._fields[-1]
            field.has_result = len(self._fields) == 1 or self._fields[-2].has_result
            field.kind = field.kind or kind_of_field(field.instruction)
        elif self._fields:
            field = self._fields[-1]
            field.instruction = (field.instruction + (element.text or ""))[:_LONGEST_INSTRUCTION]

    def _simple_field(self, field: _Element, outer: WordFormat) -> None:
        instruction = field.get(W + "instr", "")
        if sign := symbol_of_field(instruction):
            self._write(sign, outer)
        else:
            self._children(field, _within(outer, kind_of_field(instruction)))

    def _alternatives(self, element: _Element, outer: WordFormat) -> None:
        """Read the first alternative that has text. A newer one, such as an emoji's, may not."""
        for alternative in element:
            if next(alternative.iter("{*}t", W + "sym"), None) is not None:
                self._children(alternative, outer)
                return

    def _embedded(self, identifier: str) -> None:
        """Read an `altChunk`: a whole file that Word merges into the document on opening it."""
        self._text.end_paragraph()
        name, data = self._package.part(identifier) or ("", b"")
        self._budget.spend(data, is_markup=not data.startswith(b"PK"))
        if _MIME_START.match(data):
            message = email.message_from_bytes(data.lstrip(), policy=email.policy.default)
            page = next((p for p in message.walk() if p.get_content_subtype() == "html"), message)
            content = page.get_payload(decode=True)
            data = content if isinstance(content, bytes) else b""
            html.write(html.decode(data, page["Content-Type"]), self._text)
        elif (suffix := true_suffix(data)) == ".docx":
            _WordReader(data, self._text, self._budget).read()
        elif suffix == ".rtf":
            rtf.write(data, self._text)
        elif data and name.endswith(".txt"):
            for line in plain.decode(data).splitlines():
                self._text.write(line)
                self._text.end_paragraph(0)
        elif suffix == ".html" or (data and not suffix and not name.endswith(".xml")):
            html.write(html.decode(data), self._text)
        else:
            self._text.notes.append(_PART_UNREAD)
        self._text.end_paragraph()


def _joins_next(properties: _Element) -> bool:
    """Whether a paragraph is a drop capital, or a tracked change deleted its closing mark."""
    frame = properties.find(W + "framePr")
    return (frame is not None and frame.get(W + "dropCap", "none") != "none") or any(
        properties.find(f"{W}rPr/{W}{change}") is not None for change in ("del", "moveFrom")
    )


def parse(data: bytes) -> SourceText:
    text = TextBuilder()
    _WordReader(data, text, Budget()).read()
    return text.finish()
