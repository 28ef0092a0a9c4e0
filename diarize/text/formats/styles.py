"""What the styles and tables of a word processor declare about their text."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import accumulate, islice
from typing import TypeVar

from lxml.etree import _Element

from diarize.languages import LANGUAGES, load_language

_KINDS = {
    name: kind
    for code in LANGUAGES
    for kind, names in load_language(code).styles.items()
    for name in names
}
_AFFIXES = re.compile(r"^(?:mso|apa|mla)|(?:char|cxsp[a-z]+)$")
# The other character styles come from headings and the like, used for their looks.
INLINE_KINDS = ("quotation", "code")
_LENGTH = re.compile(r"\s*(-?(?:\d{1,6}(?:\.\d*)?|\.\d+))(pt|px|in|cm|mm|pc|r?em)")
_POINTS = {"pt": 1, "px": 0.75, "in": 72, "cm": 28.35, "mm": 2.835, "pc": 12, "em": 12, "rem": 12}
_LONGEST_CHAIN = 50
_LONGEST_DATA_CELL = 1000  # characters

Style = TypeVar("Style")


@lru_cache(maxsize=1024)
def kind_of_style(name: str) -> str | None:
    letters = filter(str.isalpha, unicodedata.normalize("NFD", name.casefold()))
    return _KINDS.get(_AFFIXES.sub("", "".join(letters)))


def points(length: str | None) -> float:
    match = _LENGTH.match(length or "")
    return float(match[1]) * _POINTS[match[2]] if match else 0


def lineage(name: str | None, styles: Mapping[str, tuple[Style, str | None]]) -> Iterator[Style]:
    """A style and those it inherits from, given each name's style and parent's name."""
    for _ in range(_LONGEST_CHAIN):
        if name is None or name not in styles:
            return
        style, name = styles[name]
        yield style


def kind_of_cell(cell: _Element, table_tag: str, cell_tags: tuple[str, ...]) -> str | None:
    """A frame around an essay, or the answer box of a form, is prose and no table."""
    table = next(cell.iterancestors(table_tag), cell)
    is_only_cell = len(list(islice(table.iter(*cell_tags), 2))) == 1
    lengths = accumulate(len(text.strip()) for text in cell.itertext())
    return None if is_only_cell or any(n > _LONGEST_DATA_CELL for n in lengths) else "table"
