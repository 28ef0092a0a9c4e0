"""Word documents (.docx)."""

import io
import re
from dataclasses import dataclass
from typing import NamedTuple

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.package import OpcPackage, Unmarshaller
from docx.opc.part import Part
from docx.opc.pkgreader import PackageReader
from lxml.etree import _Element

from diarize.text.formats.builder import TextBuilder
from diarize.text.formats.package import check_package, local_name, parse_xml
from diarize.text.formats.styles import INLINE_KINDS, kind_of_cell, kind_of_style, lineage
from diarize.text.source import SourceText

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_UNREAD = {"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr", "tblPr", "tcPr", "sectPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_GALLERIES = {
    "Table of Contents": "contents",
    "Cover Pages": "title page",
    "Bibliographies": "references",
}
_FIELDS = {
    "contents": re.compile(r"\s*(?:TOC|INDEX)\b"),
    "references": re.compile(
        r"\s*(?:BIBLIOGRAPHY|ADDIN (?:ZOTERO_BIBL|EN\.REFLIST|Mendeley Bibliography))"
    ),
}
_TWIPS_PER_POINT = 20
_BODY_OUTLINE_LEVEL = "9"


class _Format(NamedTuple):
    """Properties of a paragraph or a run, after inheritance."""

    kind: str | None = None
    hidden: bool = False
    raised: bool = False
    left: float = 0
    hanging: bool = False
    listed: bool = False

    def overridden(self, properties: _Element | None) -> "_Format":
        result = self
        for item in () if properties is None else properties:
            name, value = local_name(item), item.get(W + "val")
            if name == "vanish":
                result = result._replace(hidden=value not in ("0", "false", "off"))
            elif name == "vertAlign":
                result = result._replace(raised=value == "superscript")
            elif name == "outlineLvl" and value != _BODY_OUTLINE_LEVEL:
                result = result._replace(kind=result.kind or "heading")
            elif name == "numPr":
                result = result._replace(listed=_value(item, "numId") != "0")
            elif name == "ind":
                left = item.get(W + "left") or item.get(W + "start") or ""
                if left.lstrip("-").isdecimal():
                    result = result._replace(left=int(left) / _TWIPS_PER_POINT)
                if item.get(W + "hanging") or item.get(W + "firstLine"):
                    result = result._replace(hanging=item.get(W + "hanging", "0") != "0")
        return result


@dataclass
class _Field:
    """Its instruction comes first, and then the result that the page shows."""

    instruction: str = ""
    shown: bool = False
    kind: str | None = None


def _value(element: _Element | None, child: str) -> str | None:
    found = None if element is None else element.find(W + child)
    return None if found is None else found.get(W + "val")


def _style_formats(styles: list[_Element]) -> dict[str | None, _Format]:
    parents = {style.get(W + "styleId"): (style, _value(style, "basedOn")) for style in styles}
    formats: dict[str | None, _Format] = {}
    for identifier, (own, _) in parents.items():
        result = _Format()
        for style in reversed(list(lineage(identifier, parents))):
            name = _value(style, "name") or ""
            kind = kind_of_style(name) or kind_of_style(style.get(W + "styleId", ""))
            result = result._replace(kind=kind or result.kind, listed=name.startswith("List"))
            result = result.overridden(style.find(W + "pPr")).overridden(style.find(W + "rPr"))
        formats[identifier] = result
        if own.get(W + "type") == "paragraph" and own.get(W + "default") in ("1", "true"):
            formats[None] = result
    return formats


class _Reader:
    def __init__(self, styles: list[_Element]) -> None:
        self.text = TextBuilder()
        self.notes: dict[tuple[str, str], None] = {}
        self._formats = _style_formats(styles)
        self._fields: list[_Field] = []
        self._text_boxes: list[_Element] = []

    def children(self, parent: _Element, outer: _Format) -> None:
        for element in parent:
            self._element(element, outer)

    def _element(self, element: _Element, outer: _Format) -> None:
        match name := local_name(element):
            case "t":
                self._write(element.text, outer)
            case "r":
                self._run(element, outer)
            case "p":
                self._paragraph(element, outer)
            case "tc":
                kind = outer.kind or kind_of_cell(element, W + "tbl", (W + "tc",))
                self.children(element, outer._replace(kind=kind))
            case "tr" if element.find(f"{W}trPr/{W}del") is not None:
                pass
            case "sdt":
                self._content_control(element, outer)
            case "oMath":
                self.children(element, outer._replace(kind=outer.kind or "formula"))
            case "txbxContent":
                self._text_boxes.append(element)
            case "footnoteReference" | "endnoteReference":
                self.notes[name.removesuffix("Reference"), element.get(W + "id")] = None
            case "fldChar" | "instrText":
                self._field(element)
            case _ if name in _CHARACTERS:
                self._write(_CHARACTERS[name], outer)
            case _ if name not in _UNREAD:
                self.children(element, outer)

    def _write(self, text: str | None, own: _Format) -> None:
        field = self._fields[-1] if self._fields else _Field(shown=True)
        if field.shown and not own.hidden:
            self.text.write(text, field.kind or own.kind, raised=own.raised)

    def _paragraph(self, paragraph: _Element, outer: _Format) -> None:
        properties = paragraph.find(W + "pPr")
        style = _value(properties, "pStyle")
        own = self._formats.get(style) or _Format(kind_of_style(style or ""))
        own = own.overridden(properties)
        self.children(paragraph, own._replace(kind=outer.kind or own.kind))
        if properties is not None and _joins_next(properties):
            return
        self.text.end_paragraph(None if own.listed or own.hanging else own.left)
        boxes, self._text_boxes = self._text_boxes, []
        for box in boxes:
            self.children(box, outer)

    def _run(self, run: _Element, outer: _Format) -> None:
        properties, own = run.find(W + "rPr"), outer
        if name := _value(properties, "rStyle"):
            style = self._formats.get(name, _Format())
            kind = outer.kind or (style.kind if style.kind in INLINE_KINDS else None)
            own = _Format(kind, outer.hidden or style.hidden, style.raised)
        own = own.overridden(properties)
        has_own_mark = any(child.get(W + "customMarkFollows") in ("1", "true") for child in run)
        self.children(run, own._replace(hidden=True) if has_own_mark else own)

    def _content_control(self, control: _Element, outer: _Format) -> None:
        if control.find(f"{W}sdtPr/{W}showingPlcHdr") is None:
            gallery = _value(control.find(f"{W}sdtPr/{W}docPartObj"), "docPartGallery")
            self.children(control, outer._replace(kind=outer.kind or _GALLERIES.get(gallery or "")))

    def _field(self, element: _Element) -> None:
        step = element.get(W + "fldCharType")
        if step == "begin":
            self._fields.append(_Field(kind=self._fields[-1].kind if self._fields else None))
        elif self._fields and step == "end":
            self._fields.pop()
        elif self._fields and step == "separate":
            field = self._fields[-1]
            field.shown = len(self._fields) == 1 or self._fields[-2].shown
            kinds = (kind for kind, start in _FIELDS.items() if start.match(field.instruction))
            field.kind = next(kinds, field.kind)
        elif self._fields:
            field = self._fields[-1]
            field.instruction = (field.instruction + (element.text or ""))[:100]


def _joins_next(properties: _Element) -> bool:
    """A drop capital, or a paragraph whose closing mark a tracked change took away."""
    frame = properties.find(W + "framePr")
    return (frame is not None and frame.get(W + "dropCap", "none") != "none") or any(
        properties.find(f"{W}rPr/{W}{change}") is not None for change in ("del", "moveFrom")
    )


def _related(document: Part, relationship: str, tag: str) -> list[_Element]:
    parts = [
        link.target_part
        for link in document.rels.values()
        if link.reltype == relationship and not link.is_external
    ]
    return parse_xml(parts[0].blob).findall(W + tag) if parts else []


def parse(data: bytes) -> SourceText:
    check_package(data)
    # Plain parts, since python-docx's own paragraphs skip tracked insertions, notes and formulas.
    package = OpcPackage()
    Unmarshaller.unmarshal(
        PackageReader.from_file(io.BytesIO(data)),
        package,
        lambda name, content_type, _, blob, owner: Part(name, content_type, blob, owner),
    )
    document = package.main_document_part
    reader = _Reader(_related(document, RELATIONSHIP_TYPE.STYLES, "style"))
    (body,) = parse_xml(document.blob).findall(W + "body")
    reader.children(body, _Format())
    reader.text.end_paragraph()
    notes = {
        (local_name(note), note.get(W + "id")): note
        for note in _related(document, RELATIONSHIP_TYPE.FOOTNOTES, "footnote")
        + _related(document, RELATIONSHIP_TYPE.ENDNOTES, "endnote")
    }
    for key in list(reader.notes):
        if key in notes:
            reader.children(notes[key], _Format("footnote"))
    return reader.text.finish()
