"""The properties of OpenDocument's paragraphs and spans, after inheritance."""

import re
from functools import cache

from lxml.etree import _Element

from diarize.text.formats.common.package import local_name
from diarize.text.formats.common.styles import Properties, inheritance_chain, kind_of_style, points
from diarize.text.formats.common.visibility import hex_colour

_URN = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
OFFICE, TEXT, TABLE, STYLE, DRAW = (
    _URN % name for name in ("office", "text", "table", "style", "drawing")
)
_ESCAPE = re.compile(r"_([0-9a-f]{2})_")
_RAISED = re.compile(r"super|[1-9]")


class OdtFormat(Properties):
    def overridden(self, properties: _Element) -> "OdtFormat":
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

    def _with(self, name: str, value: str) -> "OdtFormat":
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


class OdtStyles:
    def __init__(self, roots: list[_Element]) -> None:
        self._families: dict[str, dict[str, tuple[_Element, str | None]]] = {}
        for style in (style for root in roots for style in root.iter(STYLE + "style")):
            family = self._families.setdefault(style.get(STYLE + "family"), {})
            family[style.get(STYLE + "name")] = style, style.get(STYLE + "parent-style-name")
        self.page = OdtFormat()
        for layout in roots[0].iter(STYLE + "page-layout-properties"):
            self.page = OdtFormat(background=self.page.overridden(layout).background)
        self.applied = cache(self._applied)

    def _applied(self, family: str, name: str, start: OdtFormat) -> OdtFormat:
        own = start._replace(kind=kind_of_style(_ESCAPE.sub(" ", name)))
        for style in reversed(list(inheritance_chain(name, self._families.get(family, {})))):
            own_name = _ESCAPE.sub(" ", style.get(STYLE + "name", ""))
            kind = kind_of_style(own_name) or kind_of_style(style.get(STYLE + "display-name", ""))
            own = own._replace(kind=kind or own.kind)
            for properties in style:
                own = own.overridden(properties)
        return own

    def shaded(self, element: _Element, outer: OdtFormat) -> OdtFormat:
        """`outer` with the background of a table, a row, a cell or a section."""
        name = element.get(TABLE + "style-name") or element.get(TEXT + "style-name", "")
        return outer._replace(background=self.applied(local_name(element), name, outer).background)
