"""Rich text (.rtf), with its styles, colours and footnotes."""

import codecs
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from diarize.errors import InputError
from diarize.text.formats.common.builder import Appearance, TextBuilder
from diarize.text.formats.common.styles import INLINE_KINDS, kind_of_field, kind_of_style
from diarize.text.formats.common.symbols import (
    is_symbol_font,
    symbol,
    symbol_of_field,
    with_symbols,
)
from diarize.text.formats.common.visibility import WHITE, Colour, why_invisible
from diarize.text.formats.limits import TOO_DEEP, check_markup
from diarize.text.source import SourceText

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2}|[^\\{}\r\n])++)|\\(.)|([{}])",
    re.DOTALL,
)
_ESCAPED_BYTE = re.compile(rb"\\'(..)")
_ENDS_PARAGRAPH = {"par", "\n", "\r", "sect", "cell", "nestcell"}
_CHARACTERS = {
    **{"line": "\n", "tab": "\t", "page": " ", "row": "", "-": "", "~": "\xa0", "_": "\u2011"},
    **{"emdash": "—", "endash": "–", "emspace": "\u2003", "enspace": "\u2002", "qmspace": "\u2005"},
    **{"bullet": "•", "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"},
    **{sign: sign for sign in "{}\\"},
}
# Groups that hold no text of the body, and that may lack the "\*" which says so.
_UNREAD = re.compile(
    r"(?:header|footer)[flr]?|a?ftn(?:cn|sepc?)|info|pict|nonshppict|object|obj(?:data|class|name)"
    r"|annotation|atn(?:author|id|date|ref)|bkmk(?:start|end)|(?:file|rev|rsid)tbl|xe|tc|txe|rxe"
    r"|list(?:override)?table|pn|pntxt[ab]|pnseclvl|template|generator|nonesttables|shprslt|do"
    r"|sp|sn|sv|formfield|datafield|docvar|userprops|private|keycode|mmath|moMath(?:Para)?|upr"
    r"|falt|panose|fname|fontemb|fontfile|themedata|datastore|latentstyles|NeXTGraphic"
)
# Code pages by a font's \fcharset.
_CODE_PAGES = {
    **{0: 1252, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254},
    **{163: 1258, 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437},
    **{77: 10000, 78: 10001, 79: 10003, 80: 10008, 81: 10002, 83: 10005, 84: 10004, 85: 10006},
    **{86: 10081, 87: 10021, 88: 10029, 89: 10007, 255: 850},
}
# Python lacks the Mac's East Asian, Hebrew and Thai pages, whose letters lie as in these.
_MAC_CODECS = {
    **{10000: "mac_roman", 10004: "mac_arabic", 10006: "mac_greek", 10007: "mac_cyrillic"},
    **{10010: "mac_romanian", 10017: "mac_cyrillic", 10029: "mac_latin2", 10079: "mac_iceland"},
    **{10081: "mac_turkish", 10082: "mac_croatian", 10001: "shift_jis", 10002: "big5"},
    **{10003: "euc_kr", 10005: "iso8859_8", 10008: "gb2312", 10021: "tis_620"},
}
_DOCUMENT_CODE_PAGES = {"mac": 10000, "pc": 437, "pca": 850}
# Groups that are read in a way of their own, and not into the body.
_COLLECTED = {"fonttbl", "colortbl", "stylesheet", "fldinst", "footnote", "shptxt"}
# Groups that only wrap something that may be read.
_WRAPPERS = {"shp", "shpinst", "shpgrp", "ud"}
_LABELS = {"listtext", "pntext"}
_DEEPEST = 1000
_TWIP = 1 / 20  # points


@dataclass
class _CharacterFormat:
    font: int | None = None
    style: int | None = None
    size: float = 12
    colour: int = 0
    shade: int = 0
    hidden: bool = False
    deleted: bool = False
    raised: bool = False


@dataclass
class _ParagraphFormat:
    style: int = 0
    left: float = 0
    first: float = 0
    shade: int = 0
    listed: bool = False
    in_table: bool = False
    outlined: bool = False


@dataclass
class _Group:
    """The state inside a pair of braces. Its text goes to `target`, or nowhere if that is None."""

    target: str | None = "body"
    characters: _CharacterFormat = field(default_factory=_CharacterFormat)
    paragraph: _ParagraphFormat = field(default_factory=_ParagraphFormat)
    instruction: str = ""
    field_kind: str | None = None
    fallback: int = 1  # characters after each \u, for readers without Unicode


def _tokens(data: bytes) -> Iterator[tuple[str, int | None, bytes]]:
    """Control words and braces with their number, or an empty word with text."""
    position = 0
    while match := _TOKEN.search(data, position):
        word, number, text, sign, brace = match.groups()
        position = match.end()
        if word == b"bin":
            position += max(int(number or 0), 0)
        elif brace:
            yield ("open" if brace == b"{" else "close") + " group", None, b""
        else:
            name = (word or sign or b"").decode("latin-1")
            yield name, int(number) if number else None, text or b""


class _RtfReader:
    def __init__(self, text: TextBuilder) -> None:
        self._text = text
        self._groups = [_Group()]
        self._encoding = "cp1252"
        self._default_font: int | None = None
        self._fonts: dict[int | None, str] = {}
        self._encodings: dict[int | None, str] = {}
        self._colours: list[Colour | None] = []
        self._channels: dict[str, float] = {}
        self._style_names: dict[int | None, str] = {}
        self._skip = 0
        self._surrogate = ""
        self._is_optional = self._has_label = self._has_shaded_cells = False
        # The text of notes and text boxes, which follows the body; None ends a paragraph.
        self._after_body: deque[tuple[str | None, Appearance]] = deque()

    def read(self, data: bytes) -> None:
        for word, number, text in _tokens(data):
            group = self._groups[-1]
            if word == "open group":
                self._open(group)
            elif word == "close group":
                self._close(group)
                if len(self._groups) == 1:
                    break
            elif group.target and word:
                self._control(word, number, group)
            elif group.target:
                self._bytes(text, group)
        else:
            raise EOFError("the file is cut short")
        for piece, appearance in self._after_body:
            if piece is None:
                self._text.end_paragraph()
            self._text.write(piece, appearance)

    def _open(self, outer: _Group) -> None:
        if len(self._groups) > _DEEPEST:
            raise InputError(TOO_DEEP)
        characters, paragraph = replace(outer.characters), replace(outer.paragraph)
        self._groups.append(replace(outer, characters=characters, paragraph=paragraph))
        self._skip = 0

    def _close(self, group: _Group) -> None:
        if len(self._groups) == 2:
            self._end_paragraph(group)
        self._groups.pop()
        outer, self._skip = self._groups[-1], 0
        if group.target == "fldinst":
            outer.instruction = group.instruction
            if outer.target != "fldinst":
                outer.field_kind = outer.field_kind or kind_of_field(group.instruction)
                self._write(symbol_of_field(group.instruction), outer)
        elif group.target in ("footnote", "shptxt") and outer.target != group.target:
            self._end_paragraph(group)

    def _control(self, word: str, number: int | None, group: _Group) -> None:
        is_optional, self._is_optional = self._is_optional, word == "*"
        if word in _COLLECTED:
            group.target, group.instruction = word, ""
            if word == "footnote":
                group.characters = _CharacterFormat()
                self._text.mark_note()
        elif word in _LABELS:
            group.target, self._has_label = None, True
        elif word in _WRAPPERS:
            pass
        elif _UNREAD.fullmatch(word) or (is_optional and word != "cs"):
            group.target = None
        elif word in _ENDS_PARAGRAPH:
            self._end_paragraph(group)
            if word.endswith("cell"):
                self._text.end_cell()
        elif word in _CHARACTERS:
            self._write(_CHARACTERS[word], group)
        elif word == "u" and number is not None:
            self._unicode(chr(number % 0x10000), group)
        else:
            self._set(word, number, group)

    def _set(self, word: str, number: int | None, group: _Group) -> None:
        characters, paragraph, amount = group.characters, group.paragraph, number or 0
        match word:
            case "plain":
                group.characters = _CharacterFormat()
            case "pard":
                group.paragraph = _ParagraphFormat()
            case "f":
                characters.font = number
            case "cs":
                characters.style = number
            case "fs":
                characters.size = amount / 2 or 12
            case "cf":
                characters.colour = amount
            case "cb" | "chcbpat" | "highlight":
                characters.shade = amount
            case "v":
                characters.hidden = number != 0
            case "deleted":
                characters.deleted = number != 0
            case "super" | "sub" | "nosupersub":
                characters.raised = word == "super" and number != 0
            case "s":
                paragraph.style = amount
            case "li" | "lin":
                paragraph.left = amount * _TWIP
            case "fi":
                paragraph.first = amount * _TWIP
            case "cbpat":
                paragraph.shade = amount
            case "ls":
                paragraph.listed = amount > 0
            case "intbl":
                paragraph.in_table = True
            case "outlinelevel":
                paragraph.outlined = amount < 9
            case "trowd" | "clcbpat":
                self._has_shaded_cells = word == "clcbpat"
            case "uc":
                group.fallback = amount
            case "deff":
                self._default_font = number
            case "mac" | "pc" | "pca" | "ansicpg":
                self._encoding = _codec(_DOCUMENT_CODE_PAGES.get(word, amount)) or self._encoding
            case "fcharset" if encoding := _codec(_CODE_PAGES.get(amount, 0)):
                self._encodings[characters.font] = encoding
            case "cpg" if encoding := _codec(amount):
                self._encodings[characters.font] = encoding
            case "red" | "green" | "blue":
                self._channels[word] = amount / 255

    def _unicode(self, character: str, group: _Group) -> None:
        self._skip = group.fallback
        if "\ud800" <= character < "\udc00":
            self._surrogate = character
            return
        pair, self._surrogate = self._surrogate + character, ""
        text = pair.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        self._write(with_symbols(text, self._fonts.get(group.characters.font, "")), group)

    def _bytes(self, text: bytes, group: _Group) -> None:
        data = _ESCAPED_BYTE.sub(lambda match: bytes([int(match[1], 16)]), text)
        data, self._skip = data[self._skip :], max(self._skip - len(data), 0)
        font = self._default_font if group.characters.font is None else group.characters.font
        if group.target != "fonttbl" and is_symbol_font(name := self._fonts.get(font, "")):
            self._write("".join(symbol(code, name) for code in data), group)
        else:
            self._write(data.decode(self._encodings.get(font, self._encoding), "replace"), group)

    def _write(self, text: str | None, group: _Group) -> None:
        if not text or group.characters.deleted:
            return
        match group.target:
            case "body":
                self._text.write(text, self._appearance(group))
            case "footnote" | "shptxt":
                self._after_body.append((text, self._appearance(group)))
            case "fldinst":
                group.instruction = (group.instruction + text)[:100]
            case "fonttbl":
                _add_to_name(self._fonts, group.characters.font, text)
            case "stylesheet":
                number = group.characters.style or group.paragraph.style
                _add_to_name(self._style_names, number, text)
            case "colortbl":
                for _ in range(text.count(";")):
                    red, green, blue = (self._channels.get(c, 0) for c in ("red", "green", "blue"))
                    self._colours.append((red, green, blue) if self._channels else None)
                    self._channels = {}

    def _colour(self, index: int) -> Colour | None:
        return self._colours[index] if 0 < index < len(self._colours) else None

    def _appearance(self, group: _Group) -> Appearance:
        characters, paragraph = group.characters, group.paragraph
        inline = kind_of_style(self._style_names.get(characters.style, ""))
        kinds = (
            "footnote" if group.target == "footnote" else None,
            "table" if paragraph.in_table else None,
            group.field_kind if group.field_kind != "citation" else None,
            kind_of_style(self._style_names.get(paragraph.style, "")),
            "heading" if paragraph.outlined else None,
            inline if inline in INLINE_KINDS else None,
        )
        is_filled = group.target == "shptxt" or (paragraph.in_table and self._has_shaded_cells)
        shade = self._colour(characters.shade) or self._colour(paragraph.shade)
        background = shade or (None if is_filled else WHITE)
        colour = self._colour(characters.colour)
        return Appearance(
            next(filter(None, kinds), None),
            characters.raised,
            group.field_kind == "citation",
            why_invisible(characters.hidden, characters.size, colour, background),
        )

    def _end_paragraph(self, group: _Group) -> None:
        paragraph = group.paragraph
        if group.target in ("footnote", "shptxt"):
            self._after_body.append((None, Appearance()))
        elif group.target == "body" and not group.characters.deleted:
            indent = None if paragraph.first < 0 else paragraph.left
            self._text.end_paragraph(indent, is_item=paragraph.listed or self._has_label)
            self._has_label = False


def _add_to_name(names: dict[int | None, str], number: int | None, text: str) -> None:
    names[number] = (names.get(number, "") + text).strip("; ")[:100]


def _codec(code_page: int) -> str | None:
    try:
        return codecs.lookup(_MAC_CODECS.get(code_page, f"cp{code_page}")).name
    except LookupError:
        return None


def write(data: bytes, text: TextBuilder) -> None:
    """Add the text of an RTF file to `text`."""
    check_markup(data.count(b"\\") - data.count(b"\\'") + data.count(b"{"))
    _RtfReader(text).read(data)


def parse(data: bytes) -> SourceText:
    text = TextBuilder()
    write(data, text)
    return text.finish()
