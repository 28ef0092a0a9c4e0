"""The properties of Word's paragraphs and runs, after inheritance."""

from lxml.etree import _Element

from diarize.text.formats.common.package import local_name
from diarize.text.formats.common.styles import (
    INLINE_KINDS,
    Properties,
    inheritance_chain,
    kind_of_style,
    points,
)
from diarize.text.formats.common.visibility import WHITE, hex_colour
from diarize.text.formats.word.package import W, value

_TWIP = 1 / 20  # points
# `w:leftChars` counts hundredths of a character.
_HUNDREDTH_CHARACTER = 0.12
_BODY_OUTLINE_LEVEL = "9"
_HIGHLIGHTS = {"white": WHITE, "black": (0, 0, 0)}


class WordFormat(Properties):
    def overridden(self, properties: _Element | None) -> "WordFormat":
        result = self
        for item in () if properties is None else properties:
            result = result._with(item)
        return result

    def _with(self, item: _Element) -> "WordFormat":
        setting = item.get(W + "val")
        match local_name(item):
            case "vanish":
                return self._replace(hidden=setting not in ("0", "false", "off"))
            case "vertAlign":
                return self._replace(raised=setting == "superscript")
            case "outlineLvl" if setting != _BODY_OUTLINE_LEVEL:
                return self._replace(kind=self.kind or "heading")
            case "numPr":
                return self._replace(listed=value(item, "numId") != "0")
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

    def _indented(self, item: _Element) -> "WordFormat":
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


class WordStyles:
    """Gives the format of each element from that of the element around it."""

    def __init__(self, elements: list[_Element]) -> None:
        styles = [element for element in elements if element.tag == W + "style"]
        self._styles = {s.get(W + "styleId"): (s, value(s, "basedOn")) for s in styles}
        defaults = (
            style.get(W + "styleId")
            for style in styles
            if style.get(W + "type") == "paragraph" and style.get(W + "default") in ("1", "true")
        )
        self._default = next(defaults, None)
        self._known: dict[tuple[str | None, WordFormat], WordFormat] = {}

    def paragraph(self, properties: _Element | None, outer: WordFormat) -> WordFormat:
        start = WordFormat(cited=outer.cited, background=outer.background)
        own = self._styled(value(properties, "pStyle") or self._default, start)
        own = own.overridden(properties)
        return own._replace(kind=outer.kind or own.kind)

    def run(self, properties: _Element | None, outer: WordFormat) -> WordFormat:
        own = outer
        if name := value(properties, "rStyle"):
            own = self._styled(name, outer._replace(kind=None))
            own = own._replace(kind=outer.kind or (own.kind if own.kind in INLINE_KINDS else None))
        return own.overridden(properties)

    def table(self, properties: _Element | None, outer: WordFormat) -> WordFormat:
        # Which cells a table's style shades is left open, so that no white heading is lost.
        styles = inheritance_chain(value(properties, "tblStyle"), self._styles)
        if any(style.find(f".//{W}shd") is not None for style in styles):
            outer = outer._replace(background=None)
        return outer.overridden(properties)

    def _styled(self, identifier: str | None, start: WordFormat) -> WordFormat:
        if (identifier, start) not in self._known:
            own = start._replace(kind=kind_of_style(identifier or ""))
            for style in reversed(list(inheritance_chain(identifier, self._styles))):
                name = value(style, "name") or ""
                kind = kind_of_style(name) or kind_of_style(style.get(W + "styleId", ""))
                own = own._replace(kind=kind or own.kind, listed=name.startswith("List"))
                own = own.overridden(style.find(W + "pPr")).overridden(style.find(W + "rPr"))
            self._known[identifier, start] = own
        return self._known[identifier, start]
