"""How common each unit's words and character n-grams are in the rest of the text."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

RELATIONAL_VIEWS = ("words", "characters", "character 3-grams", "character 4-grams")
PERCENTILES = (5, 50, 95)
_UNSEEN = "share found nowhere else"


def _summaries(counts: sparse.csr_array) -> dict[str, NDArray[np.float64]]:
    n_units = counts.shape[0]
    own = counts.data.astype(np.int64)
    units = np.repeat(np.arange(n_units), np.diff(counts.indptr))
    elsewhere = np.bincount(counts.indices, own).astype(np.int64)[counts.indices] - own
    sizes = np.bincount(units, own, n_units).astype(np.int64)
    rest = np.maximum(sizes.sum() - sizes, 1)
    # One sort orders every unit's occurrences; the final 0 serves units that have none.
    ordered = np.append(np.sort(np.repeat(units << 32 | elsewhere, own)) & 0xFFFFFFFF, 0)
    starts = np.cumsum(sizes) - sizes
    found = {}
    for percentile in PERCENTILES:
        places = np.where(sizes > 0, starts + (sizes - 1) * percentile // 100, -1)
        found[f"{percentile}% frequency elsewhere"] = ordered[places] / rest
    unseen = np.bincount(units, own * (elsewhere == 0), n_units)
    found[_UNSEEN] = unseen / np.maximum(sizes, 1)
    return found


def relational_percentiles(counts: Mapping[str, sparse.csr_array]) -> dict[str, NDArray]:
    """Summarise how frequent each unit's items are in the other units.

    Args:
        counts: For each view, units by items.

    Returns:
        By feature name, a value for each unit: the PERCENTILES of its items' relative
        frequencies elsewhere, and the share of its items that occur nowhere else.
    """
    return {
        f"relational: {view}, {name}": values
        for view, own in counts.items()
        for name, values in _summaries(own).items()
    }
