"""How alike the parts of a long text are, in subject and in style."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.decoding.books.borders import rarity, subject_vectors
from diarize.decoding.books.outline import Outline
from diarize.features.style import surprise, unit_length

# A part of this many words shows about half of the likeness that endless text would.
_HALF_RELIABLE_WORDS = 2500
_COMMON_RATE = 0.004
_RARE_USES = 10
# The weights were learned on texts far shorter, and of other kinds.
_TRUST_IN_WEIGHTS = 0.85


def _below_best(values: NDArray, name: str) -> dict[str, NDArray]:
    best = np.where(np.eye(len(values), dtype=bool), -np.inf, values).max(axis=1)
    return {
        f"{name}, below their best, least": values - np.minimum.outer(best, best),
        f"{name}, below their best, most": values - np.maximum.outer(best, best),
    }


def _distances(counts: NDArray, words: NDArray, weights: NDArray) -> NDArray:
    """How far the rates of the commonest items differ beyond chance, whatever else is there."""
    rates = counts.sum(axis=0) / words.sum()
    common = rates >= min(_COMMON_RATE, rates.max())
    shares = weights[common] ** 2 / (weights[common] ** 2).sum()
    points = (counts[:, common] / words[:, None] - rates[common]) * np.sqrt(shares / rates[common])
    dots = points @ points.T
    own = dots.diagonal() - 1 / words
    return 1000 * (np.add.outer(own, own) - 2 * dots)


def _agreement(values: NDArray, weights: NDArray) -> NDArray:
    """How alike two parts are in how they stand to all the others."""
    rows = unit_length(values * (1 - np.eye(len(values))) * np.sqrt(weights))
    return rows @ rows.T


def _cosines(counts: NDArray, words: NDArray, reliability: NDArray, weights: NDArray) -> NDArray:
    """Items count for less where they are rare in the text, or swing widely between its parts."""
    totals = counts.sum(axis=0)
    vectors = surprise(counts, words, (totals / words.sum()).astype(np.float32))
    swings = (reliability / reliability.sum()).astype(np.float32) @ vectors**2
    vectors *= weights**_TRUST_IN_WEIGHTS * totals / (totals + _RARE_USES) / (swings + 0.1) ** 0.25
    vectors = unit_length(vectors)
    return (vectors @ vectors.T).astype(np.float64)


def _against_language(outline: Outline, counts: NDArray, words: NDArray) -> NDArray:
    if outline.rates is None:
        return np.full((len(words), len(words)), np.nan)
    vectors = unit_length(surprise(counts, words, outline.rates) * outline.weights)
    return vectors @ vectors.T


def _style(outline: Outline, counts: NDArray, words: NDArray, apart: NDArray) -> dict[str, NDArray]:
    reliability = words / (words + _HALF_RELIABLE_WORDS)
    both = np.outer(reliability, reliability)
    cosines = _cosines(counts, words, reliability, outline.weights) / np.sqrt(both)
    # Some parts are like everything and some like nothing, so each is set against its own usual.
    pairs = (1 - np.eye(len(words))) * both * (apart + 0.02)
    usual = (cosines * pairs).sum(axis=1) / pairs.sum(axis=1)
    excess = cosines - np.add.outer(usual, usual) + np.average(cosines, weights=pairs)
    spread = np.sqrt(np.average(excess**2, weights=pairs))
    distances = _distances(counts, words, outline.weights)
    return {
        "style: cosine": cosines,
        "style: against the language": _against_language(outline, counts, words) / np.sqrt(both),
        "style: above the usual": excess,
        "style: in spreads": excess / (spread + 1e-6),
        "style: agreement on others": _agreement(excess, reliability),
        "style: distance": distances,
        "style: distance above the usual": distances - np.average(distances, weights=pairs),
        **_below_best(excess, "style: above the usual"),
    }


def _shared_names(counts: NDArray) -> dict[str, NDArray]:
    """Any two works have a few names in common, but not those that they use most."""
    uses = counts.sum(axis=1)
    found = counts @ (counts / (counts + 1)).T / (uses[:, None] + 1)
    vectors = unit_length(counts)
    return {
        "names: cosine of their uses": vectors @ vectors.T,
        "names: uses found in the other, least": np.minimum(found, found.T),
        "names: uses found in the other, most": np.maximum(found, found.T),
        "names: the fewer uses": np.minimum.outer(uses, uses),
    }


def likeness(outline: Outline, labels: NDArray[np.int64], apart: NDArray) -> dict[str, NDArray]:
    """Parts by parts, for each measure.

    `labels` has each block's part, of two or more. `apart` is the probability, as far as it is
    known, that two parts come from different sources.
    """
    members = sparse.csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))
    words = members @ outline.words
    columns = _style(outline, (members @ outline.style).toarray(), words, apart)
    for view, counts in (("subjects", outline.subjects), ("names", outline.names)):
        vectors = subject_vectors(members @ counts, rarity(counts, outline.words))
        cosines = columns[f"{view}: cosine"] = (vectors @ vectors.T).toarray()
        columns[f"{view}: agreement on others"] = _agreement(cosines, words)
        columns |= _below_best(cosines, f"{view}: cosine")
    columns |= _shared_names((members @ outline.names).toarray())
    columns["size: the smaller"] = np.minimum.outer(words, words)
    columns["size: the larger"] = np.maximum.outer(words, words)
    return columns
