"""The comparison's items, weighted by the text itself.

A background of essays finds all of a novel unusual in the same way, which hides how its parts
differ. A long text is large enough to say what is usual in it.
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

_STRETCH_WORDS = 1000
# A span of this many words shows about half of the likeness that endless text would.
_HALF_RELIABLE_WORDS = 2500


def reliability_of(words: NDArray) -> NDArray[np.float64]:
    return words / (words + _HALF_RELIABLE_WORDS)


def _view(keys: NDArray[np.uint32], name: str) -> slice:
    return slice(*view_edges(keys)[ITEM_VIEWS.index(name) :][:2])


def subject_views(counts: Counts) -> dict[str, sparse.csr_array]:
    """Blocks by items: their uses, times the squares of their weights.

    Rare items are used in few stretches of the text. Bunched ones, such as names, are used often
    in the stretches that have them.
    """
    stretches = sparse_one_hot((counts.words.cumsum() - counts.words).astype(int) // _STRETCH_WORDS)
    views = {}
    for name in ("content words", "uncommon words"):
        items = counts.items[:, _view(counts.keys, name)]
        uses = items.sum(axis=0)
        used_in = np.bincount((stretches @ items).indices, minlength=len(uses)).clip(1)
        rarity = np.log((stretches.shape[0] + 1) / used_in) * (uses > 1)
        views[f"{name} by rarity"] = sparse.csr_array(items * rarity**2)
    bunching = np.log((uses + 2) / (used_in + 2)).clip(0)
    views["uncommon words by bunching"] = sparse.csr_array(items * bunching**2)
    for view in views.values():
        view.eliminate_zeros()
    return views


def subject_vectors(sums: sparse.csr_array) -> sparse.csr_array:
    """From sums of rows of a subject view. Of length 1, or 0 for a row without items."""
    lengths = np.repeat(sums.sum(axis=1), np.diff(sums.indptr))
    return sparse.csr_array((np.sqrt(sums.data / lengths), sums.indices, sums.indptr), sums.shape)


def style_cosines(uses: NDArray, words: NDArray, background: Background) -> dict[str, NDArray]:
    """Spans by spans: how alike they depart from their common style, were they endless.

    `uses` is spans by the background's `style_keys`.
    """
    rates = (uses.sum(axis=0) / words.sum()).astype(np.float32)
    mean = np.average(style_vectors(uses, words, rates), axis=0, weights=reliability_of(words))
    # The weights were learned on other kinds of text, so they are only half trusted.
    norms = np.vstack([rates, mean, np.sqrt(background.style_norms[2])], dtype=np.float32)
    vectors, _ = replace(background, style_norms=norms).styles(uses, words)
    parts = {
        "masked words": vectors[:, _view(background.style_keys, "masked words")],
        "all of style": vectors,
    }
    roots = np.sqrt(reliability_of(words))[:, None]
    scaled = {name: unit_length(part) / roots for name, part in parts.items()}
    return {name: part @ part.T for name, part in scaled.items()}
