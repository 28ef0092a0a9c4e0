"""The tables of item weights of a forum model: embeddings, cues to a post's ends, and rarity."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.lines import Lexicon, Lines

# The views that each table of weights reads.
TABLE_VIEWS = {
    "style": (
        "words",
        "word pairs",
        "word endings",
        "punctuation",
        "phrasing pairs",
        "phrasing triples",
        "grammar pairs",
        "character 3-grams",
    ),
    "topic": ("content words", "names"),
    "cues": (
        "words",
        "word pairs",
        "punctuation",
        "phrasing triples",
        "grammar pairs",
        "first words",
        "first grammar",
        "last words",
        "last grammar",
    ),
    "rarity": ("content words", "names", "word pairs", "character 4-grams", "phrasing triples"),
}
# The cues have three columns for each: before a gap, after it, and on both sides.
CUE_UNITS = ("sentences", "paragraphs")


@dataclass(frozen=True, eq=False)
class ItemTable:
    """A row of `weights` for each item of `lexicon`."""

    lexicon: Lexicon
    weights: NDArray[np.float32]

    def embed(self, lines: Lines) -> NDArray[np.float32]:
        """Lines by columns: the sum of the rows of each line's items."""
        return self.lexicon.rows(lines) @ self.weights

    def to_arrays(self, name: str) -> dict[str, NDArray]:
        """Quantise to a byte for each weight, with a scale for each column."""
        scales = np.abs(self.weights).max(axis=0, initial=1e-9) / 127
        return {
            f"{name}/steps": np.diff(self.lexicon.buckets, prepend=0).astype(np.int32),
            f"{name}/scales": scales.astype(np.float32),
            f"{name}/weights": np.rint(self.weights / scales).astype(np.int8),
        }

    def rounded(self, name: str) -> "ItemTable":
        """Quantise as a file does, so that a model scores alike before and after saving."""
        return self.from_arrays(self.to_arrays(name), name)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray], name: str) -> "ItemTable":
        """Undo `to_arrays`."""
        lexicon = Lexicon(TABLE_VIEWS[name], arrays[f"{name}/steps"].cumsum(dtype=np.int32))
        return cls(lexicon, arrays[f"{name}/weights"] * arrays[f"{name}/scales"])


def shared_items(rows: sparse.csr_array, gaps: NDArray[np.int64]) -> sparse.csr_array:
    """Gaps by items: 1 where the units on both sides have the item."""
    return rows[gaps - 1].multiply(rows[gaps]).sign()
