"""OpenDocument texts (.odt)."""

import io
import re
from functools import cache
from typing import NamedTuple

from lxml.etree import _Element
from odfdo import Container
from odfdo.security import SecurityError

from diarize.errors import InputError
from diarize.text.formats.builder import TextBuilder
from diarize.text.formats.limits import check_characters
from diarize.text.formats.package import check_package, local_name, parse_xml
from diarize.text.formats.styles import INLINE_KINDS, kind_of_cell, kind_of_style, lineage, points
from diarize.text.source import SourceText

_URN = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
OFFICE, TEXT, TABLE, STYLE = (_URN % name for name in ("office", "text", "table", "style"))
FO = _URN % "xsl-fo-compatible"
_HREF = "{http://www.w3.org/1999/xlink}href"
_MATH = "{http://www.w3.org/1998/Math/MathML}"
_UNREAD = {
    *("annotation", "tracked-changes", "hidden-text", "note-ref", "ruby-text", "number"),
    *("forms", "script", "binary-data", "image", "desc", "covered-table-cell"),
}
_INDEXES = {
    "bibliography": "references",
    **dict.fromkeys(("table-of-content", "illustration-index", "table-index"), "contents"),
    **dict.fromkeys(("alphabetical-index", "object-index", "user-index"), "contents"),
}
_CHARACTERS = {"tab": "\t", "line-break": "\n"}
_ESCAPE = re.compile(r"_([0-9a-f]{2})_")
_RAISED = re.compile(r"super|[1-9]")


class _Format(NamedTuple):
    kind: str | None = None
    hidden: bool = False
    raised: bool = False
    indent: float | None = 0


def _style_formats(roots: list[_Element], family: str) -> dict[str, _Format]:
    parents = {
        style.get(STYLE + "name"): (style, style.get(STYLE + "parent-style-name"))
        for root in roots
        for style in root.iter(STYLE + "style")
        if style.get(STYLE + "family") == family
    }
    formats = {}
    for name in parents:
        kind, settings = None, {}
        for style in reversed(list(lineage(name, parents))):
            shown_as = style.get(STYLE + "display-name", "")
            own_name = _ESCAPE.sub(" ", style.get(STYLE + "name", ""))
            kind = kind_of_style(own_name) or kind_of_style(shown_as) or kind
            for properties in style:
                settings.update(properties.attrib)
        hanging = points(settings.get(FO + "text-indent")) < 0
        formats[name] = _Format(
            kind,
            hidden=settings.get(TEXT + "display") == "none",
            raised=bool(_RAISED.match(settings.get(STYLE + "text-position", ""))),
            indent=None if hanging else points(settings.get(FO + "margin-left")),
        )
    return formats


class _Reader:
    def __init__(self, container: Container, content: _Element) -> None:
        self.text = TextBuilder()
        self.notes: list[_Element] = []
        self._container = container
        self._parts = set(container.parts)
        roots = [self._part("styles.xml"), content] if "styles.xml" in self._parts else [content]
        self._paragraph_formats = _style_formats(roots, "paragraph")
        self._span_formats = _style_formats(roots, "text")
        self._formula_at = cache(lambda path: _formula(self._part(path)))
        self._text_boxes: list[_Element] = []
        # Word leaves deleted text in place, between two marks; LibreOffice moves it away.
        self._deletions = {
            deletion.getparent().get(TEXT + "id") for deletion in content.iter(TEXT + "deletion")
        }
        self._open_deletions: set[str] = set()

    def blocks(self, parent: _Element, outer: _Format) -> None:
        for element in parent:
            self._element(element, outer)

    def _inlines(self, parent: _Element, own: _Format) -> None:
        self._write(parent.text, own)
        for element in parent:
            self._element(element, own, inline=True)
            self._write(element.tail, own)

    def _element(self, element: _Element, outer: _Format, inline: bool = False) -> None:
        name = local_name(element)
        if name in _UNREAD or name.endswith("-source") or element.get(TEXT + "display") == "none":
            return
        match name:
            case "p" | "h":
                self._paragraph(element, outer)
            case "span":
                style = self._span_formats.get(element.get(TEXT + "style-name"), _Format())
                kind = outer.kind or (style.kind if style.kind in INLINE_KINDS else None)
                self._inlines(element, _Format(kind, outer.hidden or style.hidden, style.raised))
            case "s" | "tab" | "line-break" if self._is_shown(outer):
                count = int(element.get(TEXT + "c", 1))
                check_characters(count)
                self.text.write(_CHARACTERS.get(name, " ") * count, outer.kind)
            case "note" if self._is_shown(outer):
                self.notes += element.findall(TEXT + "note-body")
            case "list":
                self.blocks(element, outer._replace(indent=None))
            case "table-row":
                with self.text.repeated(int(element.get(TABLE + "number-rows-repeated", 1))):
                    self.blocks(element, outer)
            case "table-cell":
                kind = outer.kind or kind_of_cell(element, TABLE + "table", (element.tag,))
                with self.text.repeated(int(element.get(TABLE + "number-columns-repeated", 1))):
                    self.blocks(element, outer._replace(kind=kind))
            case "text-box" | "custom-shape":
                self._text_boxes.append(element)
            case "object":
                path = element.get(_HREF, "").removeprefix("./").rstrip("/") + "/content.xml"
                formula = self._formula_at(path) if path in self._parts else _formula(element)
                self._write(formula, outer._replace(kind=outer.kind or "formula"))
            case "change-start" if element.get(TEXT + "change-id") in self._deletions:
                self._open_deletions.add(element.get(TEXT + "change-id"))
            case "change-end":
                self._open_deletions.discard(element.get(TEXT + "change-id"))
            case _ if inline and str(element.tag).startswith(TEXT):
                self._inlines(element, outer)
            case _:
                self.blocks(element, outer._replace(kind=outer.kind or _INDEXES.get(name)))

    def _paragraph(self, paragraph: _Element, outer: _Format) -> None:
        style = paragraph.get(TEXT + "style-name", "")
        own = self._paragraph_formats.get(style) or _Format(kind_of_style(_ESCAPE.sub(" ", style)))
        kind = outer.kind or own.kind or ("heading" if paragraph.tag == TEXT + "h" else None)
        self._inlines(paragraph, own._replace(kind=kind))
        if self._open_deletions:
            return
        self.text.end_paragraph(None if outer.indent is None else own.indent)
        boxes, self._text_boxes = self._text_boxes, []
        for box in boxes:
            self.blocks(box, outer)

    def _is_shown(self, own: _Format) -> bool:
        return not own.hidden and not self._open_deletions

    def _write(self, text: str | None, own: _Format) -> None:
        if self._is_shown(own):
            self.text.write_collapsed(text, own.kind, raised=own.raised)

    def _part(self, path: str) -> _Element:
        return _parse_part(self._container, path)


def _formula(root: _Element) -> str:
    tokens = root.iter(*(_MATH + name for name in ("mi", "mn", "mo", "mtext")))
    return "".join(token.text or "" for token in tokens)


def _parse_part(container: Container, path: str) -> _Element:
    part = container.get_part(path) or b""
    return parse_xml(part.encode() if isinstance(part, str) else part)


def parse(data: bytes) -> SourceText:
    check_package(data)
    try:
        container = Container(io.BytesIO(data))
    except SecurityError as error:
        raise InputError(
            "the file is over the limit of 10,000 parts, or of 200-fold compression; "
            "save it as .docx or .pdf"
        ) from error
    content = _parse_part(container, "content.xml")
    reader = _Reader(container, content)
    (body,) = content.findall(f"{OFFICE}body/{OFFICE}text")
    reader.blocks(body, _Format())
    for note in reader.notes:
        reader.blocks(note, _Format("footnote"))
    return reader.text.finish()
