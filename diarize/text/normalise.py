"""The copy of a text that the scorers see, free of typography, with the way back."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
import regex
from numpy.typing import NDArray

from diarize.spans import Span

_LEVELLED = {
    **dict.fromkeys("‘’‚‛′´`ʼ‹›", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys("\r\v\f\x85\u2028", "\n"),
    "\u2029": "\n\n",
    "\t": " ",
    "\n": "\n",
}
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cc}\p{Cs}]")
_COMBINING = regex.compile(r"[^\n][\p{M}\u1160-\u11ff]+")
_DASH_RUN = re.compile(r"-{2,}")


@dataclass(frozen=True)
class Normalised:
    """`origins[i]` is the offset in the original of `text[i]`; one more entry marks the end."""

    text: str
    origins: NDArray[np.int64]

    def to_original(self, start: int, end: int) -> Span:
        # Several characters can come from one ligature, which a span then covers whole.
        return Span(
            int(self.origins[start]), int(max(self.origins[end], self.origins[end - 1] + 1))
        )

    def from_original(self, start: int, end: int) -> Span:
        first, last = np.searchsorted(self.origins, [start, end])
        return Span(int(first), int(last))

    def replaced(self, edits: Iterable[tuple[int, int, str]]) -> "Normalised":
        """Apply edits (start, end, new text), which are in order and do not overlap."""
        pieces, origins, position = [], [], 0
        for start, end, new in edits:
            pieces += [self.text[position:start], new]
            origins += [self.origins[position:start], self.origins[start].repeat(len(new))]
            position = end
        if not pieces:
            return self
        return Normalised(
            "".join([*pieces, self.text[position:]]),
            np.concatenate([*origins, self.origins[position:]]),
        )


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)


@cache
def _level(character: str) -> str:
    if character in _LEVELLED:
        return _LEVELLED[character]
    if _INVISIBLE.match(character):
        return ""
    if character.isspace():
        return " "
    return "".join(_LEVELLED.get(part, part) for part in unicodedata.normalize("NFKC", character))


def normalise(text: str) -> Normalised:
    """Level line ends, quotes, dashes, ligatures and Unicode form; drop invisible marks.

    Runs of blank space stay, because the layout is still to be read from them.
    """
    table = {ord(character): _level(character) for character in set(text)}
    codes = code_points(text)
    length_of = np.zeros(max(table, default=0) + 1, dtype=np.int8)
    length_of[list(table)] = [len(new) for new in table.values()]
    lengths = length_of[codes]
    lengths[1:][(codes[:-1] == ord("\r")) & (codes[1:] == ord("\n"))] = 0
    origins = np.append(np.repeat(np.arange(len(text)), lengths), len(text))
    copy = Normalised(text.replace("\r\n", "\n").translate(table), origins)
    if not copy.text.isascii():
        copy = copy.replaced(
            (*match.span(), unicodedata.normalize("NFC", match[0]))
            for match in _COMBINING.finditer(copy.text)
        )
    return copy.replaced((*match.span(), "-") for match in _DASH_RUN.finditer(copy.text))
