"""The pairs worth scoring in a collection too large to score them all."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import config_context
from sklearn.neighbors import NearestNeighbors

from diarize.features.background import TEXT_AXES, Background
from diarize.features.comparison import Counts
from diarize.features.items import buckets
from diarize.features.matrices import unit_length
from diarize.options import Progress
from diarize.writers.cohort import style_axes
from diarize.writers.profiles import Indices

# Each text gets as many neighbours as keep the pairs near this number, within these bounds.
_PAIRS, _MIN_NEIGHBOURS, _MAX_NEIGHBOURS = 400_000, 8, 40
_BITS = 10
_QUERIES_AT_ONCE = 2_000
_MEGABYTES = 200
# How much the writer's axes count in a sketch, beside the items.
_STYLE_WEIGHT = 0.5


def sketch(counts: Counts, background: Background) -> NDArray[np.float32]:
    """A count sketch of the items by rarity, which keeps their dot products, and the style."""
    size, rarity = len(counts.keys), background.look_up(counts.keys)[0][0]
    drawn = buckets(counts.keys.astype(np.uint64), "sketch", _BITS + 1)
    weights = (((drawn & 1) * 2 - 1) * rarity).astype(np.float32)
    folding = sparse.csr_array((weights, drawn >> 1, np.arange(size + 1)), shape=(size, 1 << _BITS))
    items = unit_length((counts.items.sqrt() @ folding).toarray())
    return np.hstack(
        [items, _STYLE_WEIGHT * unit_length(style_axes(counts, background)[:, TEXT_AXES:])]
    )


def candidate_pairs(sketches: NDArray[np.float32], progress: Progress) -> tuple[Indices, Indices]:
    """Each text with its nearest neighbours. A pair comes once, and the firsts are in order."""
    size = len(sketches)
    sketches -= sketches.mean(axis=0)
    count = int(np.clip(_PAIRS // size, _MIN_NEIGHBOURS, _MAX_NEIGHBOURS))
    index = NearestNeighbors(n_neighbors=min(count + 1, size), metric="cosine").fit(sketches)
    found = []
    with config_context(working_memory=_MEGABYTES, assume_finite=True):
        for start in range(0, size, _QUERIES_AT_ONCE):
            queries = sketches[start : start + _QUERIES_AT_ONCE]
            found.append(index.kneighbors(queries, return_distance=False))
            progress("Finding neighbours", start + len(queries), size)
    first, second = np.repeat(np.arange(size), found[0].shape[1]), np.concatenate(found).ravel()
    cells = np.minimum(first, second) * size + np.maximum(first, second)
    kept = np.sort(np.unique(cells, return_index=True)[1])
    kept = kept[first[kept] != second[kept]]
    return first[kept], second[kept]
