"""What the styles, tables and fields of a word processor declare about their text."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import accumulate, islice
from typing import NamedTuple, TypeVar

from lxml.etree import _Element

from diarize.languages import LANGUAGES, load_language
from diarize.text.formats.common.visibility import WHITE, Colour, Invisible, why_invisible

_STYLE_KINDS = {
    name: kind
    for code in LANGUAGES
    for kind, names in load_language(code).styles.items()
    for name in names
}
_AFFIXES = re.compile(r"^(?:mso|apa|mla)|(?:char|cxsp[a-z]+)$")
# The kinds that a character style can declare. Others, such as a heading's, are decoration.
INLINE_KINDS = ("quotation", "code")
_LENGTH = re.compile(r"\s*([-+]?(?:\d{1,6}(?:\.\d*)?|\.\d+)(?:e[-+]?\d\d?)?)\s*([a-z%]*)", re.I)
_POINTS = {"pt": 1, "px": 0.75, "in": 72, "inch": 72, "cm": 28.35, "mm": 2.835, "q": 0.709}
_POINTS |= {"pc": 12, "pi": 12, "rem": 12, "vw": 7}
_EMS = {"em": 1, "ic": 1, "ex": 0.5, "ch": 0.5}
_LONGEST_CHAIN = 50
_LONGEST_DATA_CELL = 1000  # characters

Style = TypeVar("Style")


class Properties(NamedTuple):
    """The format of a paragraph or a run. Lengths are in points; `width` scales the letters."""

    kind: str | None = None
    cited: bool = False
    hidden: bool = False
    raised: bool = False
    left: float = 0
    hanging: bool = False
    listed: bool = False
    font: str = ""
    size: float = 12
    width: float = 1
    colour: Colour | None = None
    background: Colour | None = WHITE

    @property
    def invisible(self) -> Invisible | None:
        size = self.size * min(self.width, 1)
        return why_invisible(self.hidden, size, self.colour, self.background)


@lru_cache(maxsize=1024)
def kind_of_style(name: str) -> str | None:
    """The kind of set-aside text that a style's name declares, in any known language."""
    letters = filter(str.isalpha, unicodedata.normalize("NFD", name.casefold()))
    return _STYLE_KINDS.get(_AFFIXES.sub("", "".join(letters)))


def points(length: str | None, *, bare: float = 0, em: float = 12, whole: float = 450) -> float:
    """Convert a CSS or XML length to points.

    `bare`, `em` and `whole` are the points in a number without a unit, in an em and in 100%.
    """
    if not (match := _LENGTH.match(length or "")):
        return 0
    unit = match[2].lower()
    relative = {"": bare, "%": whole / 100}.get(unit, _EMS.get(unit, 0) * em)
    return float(match[1]) * _POINTS.get(unit, relative)


def inheritance_chain(
    name: str | None, styles: Mapping[str, tuple[Style, str | None]]
) -> Iterator[Style]:
    """A style and those it inherits from, given each name's style and parent's name."""
    for _ in range(_LONGEST_CHAIN):
        if name is None or name not in styles:
            return
        style, name = styles[name]
        yield style


def kind_of_cell(cell: _Element, table_tag: str, cell_tags: tuple[str, ...]) -> str | None:
    """The kind "table", or None for prose: the only cell of a table, or one with much text."""
    table = next(cell.iterancestors(table_tag), cell)
    is_only_cell = len(list(islice(table.iter(*cell_tags), 2))) == 1
    lengths = accumulate(len(text.strip()) for text in cell.itertext())
    return None if is_only_cell or any(n > _LONGEST_DATA_CELL for n in lengths) else "table"


_FIELD_KINDS = {
    "contents": re.compile(r"\s*(?:TOC|INDEX)\b"),
    "references": re.compile(
        r"\s*(?:ADDIN\s+)?(?:BIBLIOGRAPHY|(?:ZOTERO|CSL)_BIBL|EN\.REFLIST|RW\.BIB"
        r"|Mendeley[ _]Bibliography|CitaviBibliography|EndNote\.ReferenceList|JR_bib)",
        re.IGNORECASE,
    ),
    "citation": re.compile(
        r"\s*(?:ADDIN\s+)?(?:CITATION\b|ZOTERO_(?:ITEM|CITATION|BREF)|CSL_CITATION|(?:EN|RW)\.CITE"
        r"|Mendeley[ _](?:Citation|Bookmark)|Citavi(?:Placeholder|\.PLACEHOLDER)|PAPERS2_CITATIONS"
        r"|paperpile_citation|EndNote\.Citation|JR_cite|JABREF_)",
        re.IGNORECASE,
    ),
}


def kind_of_field(instruction: str | None) -> str | None:
    """The kind of text in a field, a content control, a reference mark or a section."""
    return next(
        (kind for kind, start in _FIELD_KINDS.items() if start.match(instruction or "")), None
    )


def kind_of_bookmark(name: str | None) -> str | None:
    """Like `kind_of_field`, but only for a name with "_": people also name bookmarks "index"."""
    return kind_of_field(name) if "_" in (name or "") else None
