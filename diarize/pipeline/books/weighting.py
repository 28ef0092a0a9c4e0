"""The comparison's items, weighted by the text itself.

Against a background of essays, all parts of a novel are unusual in the same way, which hides how
they differ. A long text is large enough to serve as its own background.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.background import Background, style_vectors
from diarize.features.comparison import Counts
from diarize.features.masking import ITEM_VIEWS, view_edges
from diarize.features.membership import sparse_one_hot
from diarize.features.style import unit_length

_WINDOW_WORDS = 1000
# Similarities shrink with short spans. At this length they reach half their limit.
_HALF_RELIABLE_WORDS = 2500


def reliability_of(words: NDArray) -> NDArray[np.float64]:
    """The share of its limit that a similarity reaches in spans of `words` words."""
    return words / (words + _HALF_RELIABLE_WORDS)


def _view(keys: NDArray[np.uint32], name: str) -> slice:
    return slice(*view_edges(keys)[ITEM_VIEWS.index(name) :][:2])


def topic_views(counts: Counts) -> dict[str, sparse.csr_array]:
    """By name, blocks by items: the counts times the squares of the items' weights.

    Rare items occur in few windows of the text. Bursty ones, such as names, occur often in the
    windows that have them.
    """
    windows = sparse_one_hot((counts.words.cumsum() - counts.words).astype(int) // _WINDOW_WORDS)
    views = {}
    for name in ("content words", "uncommon words"):
        items = counts.items[:, _view(counts.keys, name)]
        uses = items.sum(axis=0)
        used_in = np.bincount((windows @ items).indices, minlength=len(uses)).clip(1)
        rarity = np.log((windows.shape[0] + 1) / used_in) * (uses > 1)
        views[f"{name} by rarity"] = sparse.csr_array(items * rarity**2)
    burstiness = np.log((uses + 2) / (used_in + 2)).clip(0)
    views["uncommon words by bunching"] = sparse.csr_array(items * burstiness**2)
    for view in views.values():
        view.eliminate_zeros()
    return views


def topic_vectors(sums: sparse.csr_array) -> sparse.csr_array:
    """Turn sums of rows of a topic view into unit vectors. An empty row stays 0."""
    lengths = np.repeat(sums.sum(axis=1), np.diff(sums.indptr))
    return sparse.csr_array((np.sqrt(sums.data / lengths), sums.indices, sums.indptr), sums.shape)


def style_cosines(uses: NDArray, words: NDArray, background: Background) -> dict[str, NDArray]:
    """Compare the styles of spans, each centred on their mean and corrected for its length.

    Args:
        uses: Counts, spans by the background's `style_keys`.
        words: The number of words in each span.
        background: Gives the items and their weights.

    Returns:
        By name, spans by spans.
    """
    rates = (uses.sum(axis=0) / words.sum()).astype(np.float32)
    mean = np.average(style_vectors(uses, words, rates), axis=0, weights=reliability_of(words))
    # The weights were learned on other kinds of text, so their square roots are used.
    norms = np.vstack([rates, mean, np.sqrt(background.style_norms[2])], dtype=np.float32)
    vectors, _ = replace(background, style_norms=norms).styles(uses, words)
    parts = {
        "masked words": vectors[:, _view(background.style_keys, "masked words")],
        "all of style": vectors,
    }
    roots = np.sqrt(reliability_of(words))[:, None]
    scaled = {name: unit_length(part) / roots for name, part in parts.items()}
    return {name: part @ part.T for name, part in scaled.items()}
