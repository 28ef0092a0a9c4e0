"""How alike the parts of a long text are, in subject and in style."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.decoding.books.borders import rarity, subject_vectors
from diarize.decoding.books.outline import Outline
from diarize.features.style import SPACE_VIEWS, surprise, unit_length

# A part of this many words shows about half of the likeness that endless text would.
_HALF_RELIABLE_WORDS = 2500
_RARE_USES = 10
# The weights were learned on texts far shorter, and of other kinds.
_TRUST_IN_WEIGHTS = 0.85
_COMMON_RATE = 0.0015
# The mean of log(1 + z * z) for a standard normal z.
_BY_CHANCE = 0.533
_DISTANCES = {
    "all": SPACE_VIEWS,
    "words": ("words", "word pairs", "word endings"),
    "phrasing": ("function words", "phrasing pairs", "phrasing triples", "grammar pairs"),
}


def reliability_of(words: NDArray) -> NDArray[np.float64]:
    return words / (words + _HALF_RELIABLE_WORDS)


def pair_weights(words: NDArray) -> NDArray[np.float64]:
    """Parts by parts: how much a pair can tell, and 0 for a part with itself."""
    return np.outer(reliability_of(words), reliability_of(words)) * (1 - np.eye(len(words)))


def above_usual(values: NDArray, words: NDArray, apart: NDArray) -> NDArray[np.float64]:
    """Some parts are like everything and some like nothing, so each is set against its usual."""
    pairs = pair_weights(words) * (apart + 0.02)
    usual = (values * pairs).sum(axis=1) / pairs.sum(axis=1)
    return values - np.add.outer(usual, usual) + np.average(values, weights=pairs)


def _below_best(values: NDArray, name: str) -> dict[str, NDArray]:
    best = np.where(np.eye(len(values), dtype=bool), -np.inf, values).max(axis=1)
    return {
        f"{name}, below their best, least": values - np.minimum.outer(best, best),
        f"{name}, below their best, most": values - np.maximum.outer(best, best),
    }


def _agreement(values: NDArray, weights: NDArray) -> NDArray:
    """How alike two parts are in how they stand to all the others."""
    rows = unit_length(values * (1 - np.eye(len(values))) * np.sqrt(weights))
    return rows @ rows.T


def style_cosines(counts: NDArray, words: NDArray, weights: NDArray) -> NDArray[np.float64]:
    """Of how the parts depart from their mean, as it would be with endless text.

    Items count for less where they are rare, or swing widely between the parts.
    """
    totals, reliability = counts.sum(axis=0), reliability_of(words)
    vectors = surprise(counts, words, (totals / words.sum()).astype(np.float32))
    swings = (reliability / reliability.sum()).astype(np.float32) @ vectors**2
    vectors *= weights**_TRUST_IN_WEIGHTS * totals / (totals + _RARE_USES) / (swings + 0.1) ** 0.25
    vectors = unit_length(vectors)
    return vectors @ vectors.T / np.sqrt(np.outer(reliability, reliability))


def _against_language(outline: Outline, counts: NDArray, words: NDArray) -> NDArray:
    if outline.rates is None:
        return np.full((len(words), len(words)), np.nan)
    vectors = unit_length(surprise(counts, words, outline.rates) * outline.weights)
    return vectors @ vectors.T


def _style(outline: Outline, counts: NDArray, words: NDArray, apart: NDArray) -> dict[str, NDArray]:
    reliability = reliability_of(words)
    both = np.sqrt(np.outer(reliability, reliability))
    cosines = style_cosines(counts, words, outline.weights)
    excess = above_usual(cosines, words, apart)
    spread = np.sqrt(np.average(excess**2, weights=pair_weights(words) * (apart + 0.02)))
    return {
        "style: cosine": cosines,
        "style: against the language": _against_language(outline, counts, words) / both,
        "style: above the usual": excess,
        "style: in spreads": excess / (spread + 1e-6),
        "style: agreement on others": _agreement(excess, reliability),
        **_below_best(excess, "style: above the usual"),
    }


def distances(outline: Outline, counts: NDArray, words: NDArray) -> dict[str, NDArray]:
    """Parts by parts: how far the rates of common items differ beyond chance.

    The logarithm keeps a few items, such as a narrator's "I", from deciding alone.
    """
    common = counts.sum(axis=0) / words.sum() > _COMMON_RATE
    kinds = [[view in views for view in SPACE_VIEWS] for views in _DISTANCES.values()]
    shares = np.array(kinds, np.float32)[:, outline.views[common]] * outline.weights[common] ** 2
    shares /= shares.sum(axis=1, keepdims=True) + 1e-9
    # These roots of counts have a variance of 1, whatever the rate.
    roots = 2 * np.sqrt((counts[:, common] + 0.375) / words[:, None]).astype(np.float32)
    noise = np.add.outer(1 / words, 1 / words).astype(np.float32)
    found = np.zeros((len(shares), *noise.shape))
    for part in range(1, len(words)):
        squares = (roots[:part] - roots[part]) ** 2 / noise[part, :part, None]
        found[:, part, :part] = shares @ np.log1p(squares).T - _BY_CHANCE
    found = (found + found.transpose(0, 2, 1)) * np.sqrt(1e5 * noise)
    return {f"distance: {name}": values for name, values in zip(_DISTANCES, found, strict=True)}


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


def members_of(labels: NDArray[np.int64]) -> sparse.csr_array:
    """Parts by blocks, from each block's part."""
    return sparse.csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))


def likeness(outline: Outline, labels: NDArray[np.int64], apart: NDArray) -> dict[str, NDArray]:
    """Parts by parts, for each measure.

    `labels` has each block's part, of two or more. `apart` is the probability, as far as it is
    known, that two parts come from different sources.
    """
    members = members_of(labels)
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
