"""The conformal p-value, on which every stated false-alarm rate rests."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def conformal_p_value(score: float, reference: ArrayLike, weights: NDArray | None = None) -> float:
    """The share of the `reference` scores, and of `score` itself, that are as high as `score`.

    With `weights` for the reference, `score` weighs as much as one drawn from it by weight.
    """
    is_as_high = np.asarray(reference) >= score
    if weights is None:
        return float((is_as_high.sum() + 1) / (len(is_as_high) + 1))
    own = weights @ weights / weights.sum()
    return float((weights @ is_as_high + own) / (weights.sum() + own))
