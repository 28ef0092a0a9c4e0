"""The normalised copy of a text that the scorers see, with offsets back into the original."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
import regex
from numpy.typing import NDArray

from diarize.spans import Span
from diarize.text.lookalikes import fold_lookalikes

# Hangul's fillers and Braille's empty cell, which are letters or symbols and look like a space.
BLANK_LOOKING = "\u115f\u2800\u3164\uffa0"
_PLAIN_FORMS = {
    **dict.fromkeys("‘’‚‛′´`ʼ‹›", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys("\r\v\f\x85\u2028", "\n"),
    **dict.fromkeys(BLANK_LOOKING, " "),
    "\u2029": "\n\n",
    "\t": "    ",
    "\n": "\n",
}
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cc}\p{Cs}]")
_COMBINING = regex.compile(r"[^\n][\p{M}\u1160-\u11ff]{1,30}")
# Typewriter forms of the dash and of double quotation marks.
_DOUBLED = {
    re.compile("--+"): "-",
    re.compile("''(?<!'{3})(?!')"): '"',
    re.compile(r",,(?=\w)"): '"',
}
# NFKC expands a few characters into whole phrases, which would multiply the length of a text.
_LONGEST_EXPANSION = 4
_FEW_CHANGES = 20


@dataclass(frozen=True)
class Normalised:
    """`text[i]` stands for the characters from `origins[i]` to `ends[i]` of the original.

    The copy that `normalise` returns also says where the original has words with look-alike
    letters, and whether it has characters that are invisible or only look blank.
    """

    text: str
    origins: NDArray[np.int32]
    ends: NDArray[np.int32]
    lookalikes: tuple[int, ...] = ()
    has_invisible: bool = False

    def to_original(self, start: int, end: int) -> Span:
        """The span of the original that `text[start:end]`, which is not empty, stands for."""
        return Span(self.origins.item(start), self.ends.item(end - 1))

    def from_original(self, start: int, end: int) -> Span:
        """The span of `text` whose characters come from a span of the original."""
        # A key of another type would have numpy convert the whole array for each search.
        first, last = self.origins.searchsorted(np.array([start, end], dtype=np.int32)).tolist()
        return Span(first, last)

    def replaced(self, edits: Iterable[tuple[int, int, str]]) -> "Normalised":
        """Apply edits (start, end, new text), which are in order and do not overlap."""
        pieces, rows, position = [], [], 0
        for start, end, new in edits:
            if self.text[start:end] != new:
                pieces += [self.text[position:start], new]
                rows += [position, position, start - position, start, end - 1, len(new)]
                position = end
        if not pieces:
            return self
        pieces.append(self.text[position:])
        rows += [position, position, len(self.text) - position]
        firsts, lasts, lengths = np.array(rows).reshape(-1, 3).T
        # Pieces alternate: old text, whose characters count up, and new, which share one origin.
        steps = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
        steps[np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)] = 0
        return Normalised(
            "".join(pieces),
            self.origins[np.repeat(firsts, lengths) + steps],
            self.ends[np.repeat(lasts, lengths) + steps],
        )


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)


@cache
def _plain_form(character: str) -> str:
    if character in _PLAIN_FORMS:
        return _PLAIN_FORMS[character]
    if _INVISIBLE.match(character):
        return ""
    if character.isspace():
        return " "
    parts = unicodedata.normalize("NFKC", character)
    if len(parts) > _LONGEST_EXPANSION:
        return character
    return "".join(_PLAIN_FORMS.get(part, part) for part in parts)


def _translated(text: str, table: dict[int, str]) -> str:
    """`text.translate(table)`, by `str.replace` where that is faster."""
    changes = {chr(code): new for code, new in table.items() if chr(code) != new}
    if len(changes) > _FEW_CHANGES or not changes.keys().isdisjoint("".join(changes.values())):
        return text.translate(table)
    for old, new in changes.items():
        text = text.replace(old, new)
    return text


def normalise(text: str) -> Normalised:
    """Unify line ends, quotes, dashes, ligatures and look-alikes, and drop invisible characters.

    Runs of blank space stay, because the layout is still to be read from them.
    """
    codes = code_points(text)
    present = np.flatnonzero(np.bincount(codes)).tolist()
    table = {code: _plain_form(chr(code)) for code in present}
    length_of = np.zeros(max(table, default=0) + 1, dtype=np.int8)
    length_of[present] = [len(new) for new in table.values()]
    lengths = length_of[codes]
    lengths[1:][(codes[:-1] == ord("\r")) & (codes[1:] == ord("\n"))] = 0
    starts = np.repeat(np.arange(len(text), dtype=np.int32), lengths)
    copy = Normalised(_translated(text.replace("\r\n", "\n"), table), starts, starts + 1)
    if _COMBINING.search("".join(f" {new}" for new in table.values())):
        copy = copy.replaced(
            (match.start(), match.end(), unicodedata.normalize("NFC", match[0]))
            for match in _COMBINING.finditer(copy.text)
        )
    for doubled, single in _DOUBLED.items():
        copy = copy.replaced(
            (hit.start(), hit.end(), single) for hit in doubled.finditer(copy.text)
        )
    if text.isascii():
        return copy
    folded, changed = fold_lookalikes(copy.text, "".join(table.values()))
    has_invisible = any(not new or chr(code) in BLANK_LOOKING for code, new in table.items())
    lookalikes = tuple(copy.origins[changed].tolist())
    return Normalised(folded, copy.origins, copy.ends, lookalikes, has_invisible)
