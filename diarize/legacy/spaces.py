"""Style spaces: learned weightings of items under which one author's texts are similar.

The models of release 0.1.0 hold one for each language. Later ones use the learned comparison.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.background import damped_residuals
from diarize.features.items import VIEWS, Units, buckets, sum_occurrences
from diarize.features.matrices import unit_length
from diarize.models import archive

SPACE_VIEWS = (
    "words",
    "word pairs",
    "word endings",
    "function words",
    "punctuation",
    "phrasing pairs",
    "phrasing triples",
    "grammar pairs",
    "characters",
    "character 3-grams",
    "character 4-grams",
)
# Each part runs from this view up to the next part's.
SPACE_PARTS = {"vocabulary": "words", "phrasing": "function words", "spelling": "characters"}
BUCKET_BITS = 17
N_BUCKETS = len(SPACE_VIEWS) << BUCKET_BITS
_ARRAYS = ("buckets", "rates", "weights", "nuisance")


def view_buckets(view: str, hashes: NDArray[np.uint64]) -> NDArray[np.int64]:
    """The buckets of the items `hashes` of one of SPACE_VIEWS."""
    return buckets(hashes, view, BUCKET_BITS) + (SPACE_VIEWS.index(view) << BUCKET_BITS)


def bucket_occurrences(units: Units) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The unit and the bucket of every occurrence of every item."""
    found = {view: VIEWS[view](units) for view in SPACE_VIEWS}
    return (
        np.concatenate([items.units for items in found.values()]),
        np.concatenate([view_buckets(view, items.hashes) for view, items in found.items()]),
    )


@dataclass(frozen=True, eq=False)
class StyleSpace:
    """The style space of one language. Items are stored as hashes, so it holds no text.

    Attributes:
        buckets: The sorted hash buckets of its items.
        rates: Each item's expected count per word.
        weights: Each item's weight.
        nuisance: Orthogonal directions in which one author's texts differ, by items. The squared
            length of each is the share of it that is projected out.
    """

    buckets: NDArray[np.int32]
    rates: NDArray[np.float32]
    weights: NDArray[np.float32]
    nuisance: NDArray[np.float32]

    @cached_property
    def column_of_bucket(self) -> NDArray[np.int32]:
        """For each bucket its item's column, or -1."""
        columns = np.full(N_BUCKETS, -1, dtype=np.int32)
        columns[self.buckets] = np.arange(len(self.buckets))
        return columns

    def split(self, vectors: NDArray[np.float32]) -> dict[str, NDArray[np.float32]]:
        """Split the columns of `vectors` into SPACE_PARTS."""
        firsts = [SPACE_VIEWS.index(view) << BUCKET_BITS for view in SPACE_PARTS.values()]
        parts = np.split(vectors, self.buckets.searchsorted(firsts[1:]), axis=1)
        return dict(zip(SPACE_PARTS, parts, strict=True))

    @cached_property
    def _overlaps(self) -> NDArray[np.float32]:
        """For each part, the dot products of the nuisance directions within it."""
        return np.stack([part @ part.T for part in self.split(self.nuisance).values()])

    def counts(self, units: Units) -> sparse.csr_array:
        """Count the space's items: units by items."""
        rows, found = bucket_occurrences(units)
        columns = self.column_of_bucket.take(found)
        known = np.flatnonzero(columns >= 0)
        return sum_occurrences(rows[known], columns[known], (len(units), len(self.buckets)))

    def embed(self, counts: NDArray[np.float32], words: NDArray) -> NDArray[np.float32]:
        """Unit vectors for dense `counts`, spans by items, with `words` in each span."""
        vectors = damped_residuals(counts, words, self.rates)
        vectors *= self.weights
        vectors -= (vectors @ self.nuisance.T) @ self.nuisance
        return unit_length(vectors)

    def cosines(self, counts: NDArray[np.float32], words: NDArray) -> NDArray[np.float32]:
        """Parts by spans by spans: what each part adds to the cosines of `embed`'s vectors.

        For speed, the nuisance directions are removed from the dot products, not from the vectors.
        """
        vectors = damped_residuals(counts, words, self.rates)
        vectors *= self.weights
        parts, directions = self.split(vectors), self.split(self.nuisance)
        along = np.stack([parts[name] @ directions[name].T for name in SPACE_PARTS])
        removed = along.sum(axis=0)
        half = (along - removed @ self._overlaps / 2) @ removed.T
        dots = np.stack([part @ part.T for part in parts.values()]) - (half + half.mT)
        lengths = np.sqrt(np.maximum(dots.sum(axis=0).diagonal(), 0)) + 1e-9
        return dots / np.outer(lengths, lengths)


def spaces_from(parts: Mapping[str, bytes]) -> dict[str, StyleSpace]:
    spaces = {}
    for language in sorted({name.split("/")[1] for name in parts if name.startswith("spaces/")}):
        arrays = {n: archive.array_from(parts[f"spaces/{language}/{n}.npy"]) for n in _ARRAYS}
        arrays["nuisance"] = arrays["nuisance"].astype(np.float32)
        spaces[language] = StyleSpace(**arrays)
    return spaces
