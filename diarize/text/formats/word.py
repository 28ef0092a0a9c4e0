"""Word documents (.docx): their parts, their styles, and the walk through body and notes.

python-docx is not used, since it loads every linked part and so fails on a missing picture.
"""

import email
import email.policy
import io
import posixpath
import re
import zipfile
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from lxml.etree import _Element

from diarize.text.formats import html, plain, rtf
from diarize.text.formats.common.builder import Appearance, TextBuilder
from diarize.text.formats.common.package import Budget, check_package, local_name, parse_xml
from diarize.text.formats.common.styles import (
    INLINE_KINDS,
    Properties,
    inheritance_chain,
    kind_of_bookmark,
    kind_of_cell,
    kind_of_field,
    kind_of_style,
    points,
)
from diarize.text.formats.common.symbols import symbol, symbol_of_field, with_symbols
from diarize.text.formats.common.visibility import WHITE, hex_colour
from diarize.text.formats.signatures import true_suffix
from diarize.text.source import SourceText

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
# Strict Open XML has the same elements under other names.
_STRICT = {
    b"http://purl.oclc.org/ooxml/wordprocessingml/main": W[1:-1].encode(),
    b"http://purl.oclc.org/ooxml/officeDocument/relationships": R[1:-1].encode(),
}


class _Link(NamedTuple):
    kind: str
    target: str


class _Package:
    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._names = {unquote(name).lower(): name for name in self._zip.namelist()}
        main = next(link for link in self._links("").values() if link.kind == "officeDocument")
        self._related = self._links(main.target)
        self.document = self._xml(main.target)

    def children(self, kind: str) -> list[_Element]:
        """The top elements of the document's part of a kind, such as "styles"."""
        targets = [link.target for link in self._related.values() if link.kind == kind]
        return list(self._xml(targets[0])) if targets else []

    def part(self, identifier: str) -> tuple[str, bytes] | None:
        """The name and content of a part that the document refers to, if it is there."""
        link = self._related.get(identifier)
        return (link.target, self._zip.read(self._names[link.target])) if link else None

    def _xml(self, name: str) -> _Element:
        data = self._zip.read(self._names[name])
        for strict, usual in _STRICT.items():
            data = data.replace(strict, usual)
        return parse_xml(data)

    def _links(self, source: str) -> dict[str, _Link]:
        folder, name = posixpath.split(source)
        index = posixpath.join(folder, "_rels", name + ".rels")
        links = {}
        for item in self._xml(index) if index in self._names else ():
            path = posixpath.join("/", folder, unquote(item.get("Target", "")).replace("\\", "/"))
            target = posixpath.normpath(path).lstrip("/").lower()
            if target in self._names and item.get("TargetMode") != "External":
                links[item.get("Id")] = _Link(item.get("Type", "").rpartition("/")[2], target)
        return links


def _child_value(element: _Element | None, child: str) -> str | None:
    """The `w:val` of a child of `element`, if both exist."""
    found = None if element is None else element.find(W + child)
    return None if found is None else found.get(W + "val")


_TWIP = 1 / 20  # points
# `w:leftChars` counts hundredths of a character.
_HUNDREDTH_CHARACTER = 0.12
_BODY_OUTLINE_LEVEL = "9"
_HIGHLIGHTS = {"white": WHITE, "black": (0, 0, 0)}


class _WordFormat(Properties):
    def overridden(self, properties: _Element | None) -> "_WordFormat":
        result = self
        for item in () if properties is None else properties:
            result = result._with(item)
        return result

    def _with(self, item: _Element) -> "_WordFormat":
        setting = item.get(W + "val")
        match local_name(item):
            case "vanish":
                return self._replace(hidden=setting not in ("0", "false", "off"))
            case "vertAlign":
                return self._replace(raised=setting == "superscript")
            case "outlineLvl" if setting != _BODY_OUTLINE_LEVEL:
                return self._replace(kind=self.kind or "heading")
            case "numPr":
                return self._replace(listed=_child_value(item, "numId") != "0")
            case "ind":
                return self._indented(item)
            case "rFonts":
                return self._replace(font=item.get(W + "ascii", self.font))
            case "sz":
                return self._replace(size=points(setting, bare=0.5) or self.size)
            case "w":
                return self._replace(width=points((setting or "").rstrip("%"), bare=0.01) or 1)
            case "color":
                return self._replace(colour=hex_colour(setting))
            case "highlight" if setting != "none":
                return self._replace(background=_HIGHLIGHTS.get(setting))
            case "shd" if setting not in ("clear", "nil", None):
                return self._replace(background=None)
            case "shd" if setting != "nil":
                return self._replace(background=hex_colour(item.get(W + "fill")) or self.background)
        return self

    def _indented(self, item: _Element) -> "_WordFormat":
        def length(*names: str, bare: float = _TWIP) -> float | None:
            given = next(filter(None, (item.get(W + name) for name in names)), None)
            return None if given is None else points(given, bare=bare)

        left = length("leftChars", "startChars", bare=_HUNDREDTH_CHARACTER)
        left = left or length("left", "start")
        hanging, first = length("hanging"), length("firstLine")
        return self._replace(
            left=self.left if left is None else left,
            hanging=self.hanging if hanging is None and first is None else bool(hanging),
        )


class _WordStyles:
    """Gives the format of each element from that of the element around it."""

    def __init__(self, elements: list[_Element]) -> None:
        styles = [element for element in elements if element.tag == W + "style"]
        self._styles = {s.get(W + "styleId"): (s, _child_value(s, "basedOn")) for s in styles}
        defaults = (
            style.get(W + "styleId")
            for style in styles
            if style.get(W + "type") == "paragraph" and style.get(W + "default") in ("1", "true")
        )
        self._default = next(defaults, None)
        self._known: dict[tuple[str | None, _WordFormat], _WordFormat] = {}

    def paragraph(self, properties: _Element | None, outer: _WordFormat) -> _WordFormat:
        start = _WordFormat(cited=outer.cited, background=outer.background)
        own = self._styled(_child_value(properties, "pStyle") or self._default, start)
        own = own.overridden(properties)
        return own._replace(kind=outer.kind or own.kind)

    def run(self, properties: _Element | None, outer: _WordFormat) -> _WordFormat:
        own = outer
        if name := _child_value(properties, "rStyle"):
            own = self._styled(name, outer._replace(kind=None))
            own = own._replace(kind=outer.kind or (own.kind if own.kind in INLINE_KINDS else None))
        return own.overridden(properties)

    def table(self, properties: _Element | None, outer: _WordFormat) -> _WordFormat:
        # Which cells a table's style shades is left open, so that no white heading is lost.
        styles = inheritance_chain(_child_value(properties, "tblStyle"), self._styles)
        if any(style.find(f".//{W}shd") is not None for style in styles):
            outer = outer._replace(background=None)
        return outer.overridden(properties)

    def _styled(self, identifier: str | None, start: _WordFormat) -> _WordFormat:
        if (identifier, start) not in self._known:
            own = start._replace(kind=kind_of_style(identifier or ""))
            for style in reversed(list(inheritance_chain(identifier, self._styles))):
                name = _child_value(style, "name") or ""
                kind = kind_of_style(name) or kind_of_style(style.get(W + "styleId", ""))
                own = own._replace(kind=kind or own.kind, listed=name.startswith("List"))
                own = own.overridden(style.find(W + "pPr")).overridden(style.find(W + "rPr"))
            self._known[identifier, start] = own
        return self._known[identifier, start]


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


def _within(outer: _WordFormat, kind: str | None) -> _WordFormat:
    if kind == "citation":
        return outer._replace(cited=True)
    return outer._replace(kind=outer.kind or kind)


class _WordReader:
    def __init__(self, data: bytes, text: TextBuilder, budget: Budget) -> None:
        check_package(data, budget)
        self._package, self._text, self._budget = _Package(data), text, budget
        self._styles = _WordStyles(self._package.children("styles"))
        self._notes: dict[tuple[str, str], None] = {}
        self._fields: list[_Field] = []
        self._citation_bookmark: str | None = None
        self._text_boxes: list[_Element] = []

    def read(self) -> None:
        document = self._package.document
        page = document.find(W + "background")
        background = WHITE if page is None else hex_colour(page.get(W + "color"))
        (body,) = document.findall(W + "body")
        self._children(body, _WordFormat(background=background))
        self._text.end_paragraph()
        self._fields.clear()
        notes = {
            (local_name(note), note.get(W + "id")): note
            for note in self._package.children("footnotes") + self._package.children("endnotes")
        }
        for key in list(self._notes):
            if key in notes:
                self._children(notes[key], _WordFormat("footnote", background=background))

    def _children(self, parent: _Element, outer: _WordFormat) -> None:
        for element in parent:
            self._element(element, outer)

    def _element(self, element: _Element, outer: _WordFormat) -> None:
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

    def _write(self, text: str | None, own: _WordFormat) -> None:
        # The result of a field inside another's instruction is not shown.
        if len(self._fields) > 1 and not self._fields[-2].has_result:
            return
        if self._fields:
            own = _within(own, self._fields[-1].kind)
        cited = own.cited or self._citation_bookmark is not None
        self._text.write(text, Appearance(own.kind, own.raised, cited, own.invisible))

    def _paragraph(self, paragraph: _Element, outer: _WordFormat) -> None:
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

    def _run(self, run: _Element, outer: _WordFormat) -> None:
        own = self._styles.run(run.find(W + "rPr"), outer)
        has_own_mark = any(child.get(W + "customMarkFollows") in ("1", "true") for child in run)
        for child in run:
            if not (has_own_mark and local_name(child) in ("t", "sym")):
                self._element(child, own)

    def _content_control(self, control: _Element, outer: _WordFormat) -> None:
        settings = control.find(W + "sdtPr")
        names = [] if settings is None else list(map(local_name, settings))
        if "showingPlcHdr" in names:
            return
        gallery = _child_value(control.find(f"{W}sdtPr/{W}docPartObj"), "docPartGallery")
        kinds = map(kind_of_field, [*names, _child_value(settings, "tag")])
        kind = next(filter(None, kinds), _GALLERIES.get(gallery or ""))
        self._children(control, _within(outer, kind))

    def _field(self, element: _Element, own: _WordFormat) -> None:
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

    def _simple_field(self, field: _Element, outer: _WordFormat) -> None:
        instruction = field.get(W + "instr", "")
        if sign := symbol_of_field(instruction):
            self._write(sign, outer)
        else:
            self._children(field, _within(outer, kind_of_field(instruction)))

    def _alternatives(self, element: _Element, outer: _WordFormat) -> None:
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
