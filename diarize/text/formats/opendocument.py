"""OpenDocument text (.odt): its styles, and the walk through body and notes."""

import io
import re
import zipfile
from functools import cache

from lxml.etree import _Element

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
from diarize.text.formats.common.symbols import with_symbols
from diarize.text.formats.common.visibility import hex_colour
from diarize.text.formats.limits import check_characters
from diarize.text.source import SourceText

_URN = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
OFFICE, TEXT, TABLE, STYLE, DRAW = (
    _URN % name for name in ("office", "text", "table", "style", "drawing")
)
_ESCAPE = re.compile(r"_([0-9a-f]{2})_")
_RAISED = re.compile(r"super|[1-9]")


class _OdtFormat(Properties):
    def overridden(self, properties: _Element) -> "_OdtFormat":
        own = self
        for name, value in properties.items():
            own = own._with(name.rpartition("}")[2], value)
        if properties.get(STYLE + "use-window-font-color") == "true":
            own = own._replace(colour=None)
        if properties.get(DRAW + "fill", "none") != "none":
            is_solid = properties.get(DRAW + "fill") == "solid"
            fill = hex_colour(properties.get(DRAW + "fill-color")) if is_solid else None
            own = own._replace(background=fill)
        return own

    def _with(self, name: str, value: str) -> "_OdtFormat":
        match name:
            case "display":
                return self._replace(hidden=value == "none")
            case "text-position":
                return self._replace(raised=bool(_RAISED.match(value)))
            case "margin-left":
                return self._replace(left=points(value, whole=self.left))
            case "text-indent":
                return self._replace(hanging=points(value) < 0)
            case "font-name" | "font-family":
                return self._replace(font=value.strip("'").rstrip("0123456789"))
            case "font-size":
                return self._replace(size=points(value, whole=self.size) or self.size)
            case "color":
                return self._replace(colour=hex_colour(value))
            case "background-color":
                return self._replace(background=hex_colour(value) or self.background)
        return self


class _OdtStyles:
    def __init__(self, roots: list[_Element]) -> None:
        self._families: dict[str, dict[str, tuple[_Element, str | None]]] = {}
        for style in (style for root in roots for style in root.iter(STYLE + "style")):
            family = self._families.setdefault(style.get(STYLE + "family"), {})
            family[style.get(STYLE + "name")] = style, style.get(STYLE + "parent-style-name")
        self.page = _OdtFormat()
        for layout in roots[0].iter(STYLE + "page-layout-properties"):
            self.page = _OdtFormat(background=self.page.overridden(layout).background)
        self.applied = cache(self._applied)

    def _applied(self, family: str, name: str, start: _OdtFormat) -> _OdtFormat:
        own = start._replace(kind=kind_of_style(_ESCAPE.sub(" ", name)))
        for style in reversed(list(inheritance_chain(name, self._families.get(family, {})))):
            own_name = _ESCAPE.sub(" ", style.get(STYLE + "name", ""))
            kind = kind_of_style(own_name) or kind_of_style(style.get(STYLE + "display-name", ""))
            own = own._replace(kind=kind or own.kind)
            for properties in style:
                own = own.overridden(properties)
        return own

    def shaded(self, element: _Element, outer: _OdtFormat) -> _OdtFormat:
        """`outer` with the background of a table, a row, a cell or a section."""
        name = element.get(TABLE + "style-name") or element.get(TEXT + "style-name", "")
        return outer._replace(background=self.applied(local_name(element), name, outer).background)


_HREF = "{http://www.w3.org/1999/xlink}href"
_TAG = "{urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0}tag"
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


class _OdtReader:
    def __init__(self, package: zipfile.ZipFile) -> None:
        self.text = TextBuilder()
        self.notes: list[_Element] = []
        self._package = package
        self._parts = set(package.namelist())
        self.content = content = self._part("content.xml")
        roots = [self._part("styles.xml"), content] if "styles.xml" in self._parts else [content]
        self.styles = _OdtStyles(roots)
        self._citation_mark: str | None = None
        self._formula_at = cache(lambda path: _formula(self._part(path)))
        self._text_boxes: list[_Element] = []
        # Word leaves deleted text in place, between two marks; LibreOffice moves it away.
        self._deletions = {
            deletion.getparent().get(TEXT + "id") for deletion in content.iter(TEXT + "deletion")
        }
        self._open_deletions: set[str] = set()

    def blocks(self, parent: _Element, outer: _OdtFormat) -> None:
        for element in parent:
            self._element(element, outer)

    def _inlines(self, parent: _Element, own: _OdtFormat) -> None:
        self._write(parent.text, own)
        for element in parent:
            self._element(element, own, inline=True)
            self._write(element.tail, own)

    def _element(self, element: _Element, outer: _OdtFormat, inline: bool = False) -> None:
        name = local_name(element)
        if name in _UNREAD or name.endswith("-source"):
            return
        if element.get(TEXT + "display") == "none":
            self._write("".join(element.itertext()), outer._replace(hidden=True))
            return
        match name:
            case "p" | "h":
                self._paragraph(element, outer)
            case "span":
                own = self.styles.applied("text", element.get(TEXT + "style-name", ""), outer)
                kind = outer.kind or (own.kind if own.kind in INLINE_KINDS else None)
                self._inlines(element, own._replace(kind=kind))
            case "s" | "tab" | "line-break" if self._is_shown(outer):
                count = int(element.get(TEXT + "c", 1))
                check_characters(count)
                self.text.write(_CHARACTERS.get(name, " ") * count, Appearance(outer.kind))
            case "note" if self._is_shown(outer):
                self.notes += element.findall(TEXT + "note-body")
                self.text.mark_note()
            case "bibliography-mark":
                self._inlines(element, outer._replace(cited=True))
            case "reference-mark-start" | "bookmark-start" | "fieldmark-start":
                label = element.get(TEXT + "name")
                if kind_of_bookmark(label) == "citation" or _is_citation_field(element):
                    self._citation_mark = label
            case "reference-mark-end" | "bookmark-end" | "fieldmark-end":
                if element.get(TEXT + "name") in (self._citation_mark, None):
                    self._citation_mark = None
            case "content-control" if kind_of_field(element.get(_TAG)) == "citation":
                self._inlines(element, outer._replace(cited=True))
            case "content-control":
                self._inlines(element, outer)
            case "section" | "table":
                is_list = kind_of_bookmark(element.get(TEXT + "name")) == "references"
                own = outer._replace(kind=outer.kind or ("references" if is_list else None))
                self.blocks(element, self.styles.shaded(element, own))
            case "list":
                self.blocks(element, outer._replace(listed=True))
            case "table-row":
                with self.text.repeated(int(element.get(TABLE + "number-rows-repeated", 1))):
                    self.blocks(element, self.styles.shaded(element, outer))
            case "table-cell":
                kind = outer.kind or kind_of_cell(element, TABLE + "table", (element.tag,))
                with self.text.repeated(int(element.get(TABLE + "number-columns-repeated", 1))):
                    self.blocks(element, self.styles.shaded(element, outer._replace(kind=kind)))
                self.text.end_cell()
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

    def _paragraph(self, paragraph: _Element, outer: _OdtFormat) -> None:
        style = paragraph.get(TEXT + "style-name", "")
        own = self.styles.applied("paragraph", style, _OdtFormat(background=outer.background))
        kind = outer.kind or own.kind or ("heading" if paragraph.tag == TEXT + "h" else None)
        self._inlines(paragraph, own._replace(kind=kind))
        # A citation whose end mark is missing ends with its paragraph.
        self._citation_mark = None
        if self._open_deletions:
            return
        self.text.end_paragraph(None if own.hanging else own.left, is_item=outer.listed)
        boxes, self._text_boxes = self._text_boxes, []
        for box in boxes:
            self.blocks(box, outer._replace(background=None))

    def _is_shown(self, own: _OdtFormat) -> bool:
        return not own.hidden and not self._open_deletions

    def _write(self, text: str | None, own: _OdtFormat) -> None:
        if text and not self._open_deletions:
            appearance = Appearance(
                own.kind, own.raised, own.cited or bool(self._citation_mark), own.invisible
            )
            self.text.write_collapsed(with_symbols(text, own.font), appearance)

    def _part(self, path: str) -> _Element:
        return parse_xml(self._package.read(path))


def _is_citation_field(mark: _Element) -> bool:
    """A field of Word's, which LibreOffice keeps with its instruction as a parameter."""
    values = (value for parameter in mark for value in parameter.values())
    return "citation" in map(kind_of_field, values)


def _formula(root: _Element) -> str:
    tokens = root.iter(*(_MATH + name for name in ("mi", "mn", "mo", "mtext")))
    return "".join(token.text or "" for token in tokens)


def parse(data: bytes) -> SourceText:
    check_package(data, Budget())
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        reader = _OdtReader(package)
        (body,) = reader.content.findall(f"{OFFICE}body/{OFFICE}text")
        reader.blocks(body, reader.styles.page)
        for note in reader.notes:
            reader.blocks(note, reader.styles.page._replace(kind="footnote"))
    return reader.text.finish()
