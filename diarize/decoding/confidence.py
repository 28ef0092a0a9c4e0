"""How often a block's label is right, once found authors are matched one to one with true ones.

An HMM fitted to a single document is far too sure of itself, so its posteriors are rescaled.
"""

import numpy as np
from numpy.typing import NDArray

from diarize.decoding.analysis import Analysis
from diarize.features.blocks import one_hot
from diarize.features.table import Table

_TEMPERATURE = 8


def confidence_table(analysis: Analysis, k: int, k_probability: float | None) -> Table:
    """A row for each block. `k_probability` is None where the caller gave k."""
    fit, blocks, same = analysis.fit(k), analysis.blocks, analysis.same
    sets, own = one_hot(fit.labels) * blocks.shares, (np.arange(len(blocks)), fit.labels)
    shares = sets.sum(axis=1)
    links = same @ sets.T / shares
    claims = same @ sets.T / (same @ blocks.shares)[:, None]
    rivals = links.copy()
    rivals[own] = 0
    outliers = analysis.block_outliers
    columns = {
        "hmm: posterior": fit.posteriors[own],
        "pair: with its author": links[own],
        "pair: with the closest other author": rivals.max(axis=1),
        "pair: margin": links[own] - rivals.max(axis=1),
        "pair: share of its writer that its author holds": claims[own],
        "pair: product of both": claims[own] * links[own],
        "pair: with the text": same @ blocks.shares,
        "size: its author's share": shares[fit.labels],
        "size: its author's words": shares[fit.labels] * blocks.words.sum(),
        "size: words": blocks.words,
        "outlier: score": outliers,
        "outlier: score, were several unsure": outliers * analysis.several,
        "document: several authors": analysis.several,
        "count: k": k,
        "count: probability of k": 2 if k_probability is None else k_probability,
        "count: expected BCubed below the best": analysis.merits[k] - max(analysis.merits.values()),
    }
    return Table.of(columns, len(blocks))


def rescaled_posteriors(analysis: Analysis, k: int, confidences: NDArray) -> NDArray[np.float64]:
    """Each block's author gets its confidence, and the others share the rest in the HMM's order."""
    fit = analysis.fit(k)
    rivals = np.maximum(fit.posteriors, 1e-12) ** (1 / _TEMPERATURE)
    return with_confidences(fit.labels, rivals, confidences)


def with_confidences(labels: NDArray, rivals: NDArray, confidences: NDArray) -> NDArray[np.float64]:
    """Parts by authors. What a part's own author leaves is shared out in proportion to `rivals`."""
    if not labels.any():
        return np.ones((len(labels), 1))
    own = one_hot(labels).T
    others = np.where(own, 0, rivals)
    others /= others.sum(axis=1, keepdims=True)
    # A part's own author stays its likeliest, even where that is rarely the true one.
    rival = others.max(axis=1)
    top = np.maximum(confidences, (rival + 1e-6) / (1 + rival))[:, None]
    return np.where(own, top, (1 - top) * others)


def undivided_notes(
    k: int, probabilities: dict[int, float], least_several: float | None
) -> list[str]:
    """Says why, where a text is given to one author though several are likelier."""
    if k > 1 or least_several is None or probabilities[1] >= 0.5:
        return []
    return [
        f"More than one author has probability {1 - probabilities[1]:.2f}, short of the "
        f"{least_several} needed to divide a text."
    ]
