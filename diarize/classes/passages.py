"""Each essay's most suspect passage, set against its classmates' wording at the same place.

An honest passage departs from the class in the same ways as the rest of its essay does, and an
outsider's does not. What classmates write at that place, such as an opening or a Method section,
is subtracted from both.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import ndtri

from diarize.features.background import STATISTICS, find_sorted
from diarize.features.comparison import ODDS, Counts
from diarize.features.masking import view_slices
from diarize.features.matrices import unit_length
from diarize.features.table import Table
from diarize.network.encoding import EMBEDDINGS, Encoded
from diarize.network.layers import style_embeddings
from diarize.network.model import Network
from diarize.results import IntrusionCheck
from diarize.spans import Span
from diarize.text.document import Document

LEAST_ESSAYS = 10
# A longer text is checked in sections, and has no one suspect passage.
_MOST_WORDS = 10_000
# An essay is cut into this many places of equal length.
_PLACES = 8
_MOST_CLASSMATES = 60
_VIEWS = ("content words", "masked words", "sentence openings")
# An item that an essay lacks counts if this many places of the classmates' essays have it.
_LEAST_HOLDERS = 4
# In uses. The class's rate of an item is shrunk to the language's, and a place's to the class's.
_CLASS_PRIOR, _PLACE_PRIOR = 1.5, 3
_HIGHEST_P_VALUE = 0.997


class DividedEssay(NamedTuple):
    """An essay divided in two ways.

    Attributes:
        p_value: That of its own check.
        sides: The suspect passage, and the rest.
        places: The _PLACES parts.
        words: Sides by places.
    """

    p_value: float
    sides: Encoded
    places: Encoded
    words: NDArray[np.float64]


def covered_shares(document: Document, spans: Iterable[Span]) -> NDArray[np.float64]:
    """For each judged sentence, the largest share of it that one of `spans` covers."""
    starts, ends = np.array([document.sentences[n] for n in document.judged]).reshape(-1, 2).T
    shares = np.zeros(len(starts))
    for start, end in spans:
        shares = np.maximum(shares, (ends.clip(max=end) - starts.clip(min=start)) / (ends - starts))
    return shares


def divide(document: Document, check: IntrusionCheck, network: Network) -> DividedEssay | None:
    """None if the check has no p-value or no one suspect passage."""
    is_suspect = covered_shares(document, (Span(p.start, p.end) for p in check.candidates)) > 0
    if check.p_value is None or document.words > _MOST_WORDS or len(set(is_suspect)) < 2:
        return None
    language = document.language
    sentences = network.encode(network.tokenised(document.prose, language), language)
    middles = (sentences.words.cumsum() - sentences.words / 2) / sentences.words.sum()
    places = np.eye(_PLACES, dtype=np.float32)[(middles * _PLACES).astype(int)].T
    sides = np.array([is_suspect, ~is_suspect], np.float32)
    by_side, by_place = (sentences.merged(sparse.csr_array(own)) for own in (sides, places))
    return DividedEssay(check.p_value, by_side, by_place, sides * sentences.words @ places.T)


def _in_views(keys: NDArray[np.uint32]) -> NDArray[np.intp]:
    """The places of those of the sorted `keys` that are in _VIEWS."""
    slices = (own for view, own in view_slices(keys).items() if view in _VIEWS)
    return np.r_[*slices]


def _cosine(pair: NDArray) -> float:
    first, second = unit_length(pair)
    return float(first @ second)


def _root_residuals(counts: NDArray, expected: NDArray) -> NDArray:
    """The root of a Poisson count, less its approximate mean."""
    bias = 0.25 * expected / (1 + 2.5 * expected) / np.sqrt(expected + 0.4)
    return np.sqrt(counts + 0.15) - np.sqrt(expected + 0.15) + bias


@dataclass(frozen=True, eq=False)
class _Background:
    """What some essays of a class have at each place.

    Attributes:
        keys: The sorted keys of their items.
        uses: Essays and their places by `keys`. A place counts an item twice at most.
        words: Essays by places.
        vectors: Essays by places by the axes of sentence vectors.
        tokens: Essays by places.
    """

    keys: NDArray[np.uint32]
    uses: sparse.csr_array
    words: NDArray[np.float64]
    vectors: NDArray[np.float32]
    tokens: NDArray[np.float32]

    @classmethod
    def of(cls, essays: Sequence[DividedEssay]) -> "_Background":
        counts = Counts.joined([own.places.counts for own in essays])
        kept = _in_views(counts.keys)
        return cls(
            counts.keys[kept],
            counts.items[:, kept].minimum(2),
            counts.words.reshape(-1, _PLACES),
            np.stack([own.places.vectors for own in essays]),
            np.stack([own.places.tokens for own in essays]),
        )

    def wording(self, essay: DividedEssay, others: NDArray[np.bool_]) -> dict[str, float]:
        """By view, the cosine of the two sides' departures from the rates of the `others`."""
        by_place = sparse.csr_array(np.kron(others[None], np.eye(_PLACES, dtype=np.float32)))
        uses, words = (by_place @ self.uses).toarray(), others @ self.words
        keys = np.union1d(essay.sides.counts.keys, self.keys[uses.sum(axis=0) >= _LEAST_HOLDERS])
        keys = keys[_in_views(keys)]
        columns, is_used = find_sorted(self.keys, keys)
        uses = uses.take(columns, axis=1, mode="clip") * is_used
        usual = np.exp(essay.sides.background.look_up(keys)[0][STATISTICS.index("stranger's rate")])
        rates = (uses.sum(axis=0) + _CLASS_PRIOR) / (words.sum() + _CLASS_PRIOR / usual)
        rates = (uses + _PLACE_PRIOR) / (words[:, None] + _PLACE_PRIOR / rates)
        residuals = _root_residuals(essay.sides.counts.uses(keys), essay.words @ rates)
        views = view_slices(keys)
        return {f"wording: {view}": _cosine(residuals[:, views[view]]) for view in _VIEWS}

    def style(self, essay: DividedEssay, others: NDArray[np.bool_]) -> dict[str, float]:
        """The cosines of the two sides' embeddings, less those of the same places in `others`."""
        shares = (essay.words / np.maximum(essay.words.sum(axis=0), 1)).astype(np.float32)
        sums, tokens = shares @ self.vectors[others], self.tokens[others] @ shares.T
        sums, tokens = sums.reshape(tokens.size, -1), np.maximum(tokens, 1).reshape(-1, 1)
        theirs = style_embeddings(np, essay.sides.network.weights, sums, tokens)
        theirs = theirs.reshape(-1, 2, *theirs.shape[1:])
        deviations = np.sqrt(theirs.var(axis=0).mean(axis=0)) + 1e-3
        own = (essay.sides.styles() - theirs.mean(axis=0)) / deviations
        return {f"embedding: {name}": _cosine(own[:, n]) for n, name in enumerate(EMBEDDINGS)}


def _alone(essay: DividedEssay) -> dict[str, float]:
    """The features that need no class."""
    measures = essay.sides.pair_measures(np.eye(2, dtype=bool), np.array([0]), np.array([1]))
    return {
        "check: z-score": -ndtri(min(essay.p_value, _HIGHEST_P_VALUE)),
        "size: words, log": np.log(essay.words[0].sum()),
        **dict(zip(ODDS, essay.sides.network.log_odds(measures)[0], strict=True)),
    }


def passage_table(essays: Sequence[DividedEssay]) -> Table:
    """A row for each essay of one class and language: signs that its passage is an outsider's."""
    order = np.lexsort(np.array([(own.p_value, own.words.sum()) for own in essays]).T)
    sample = order[:: -(-len(essays) // _MOST_CLASSMATES)]
    background, rows = _Background.of([essays[n] for n in sample]), []
    for position, essay in enumerate(essays):
        others = sample != position
        by_class = background.wording(essay, others) | background.style(essay, others)
        rows.append(_alone(essay) | by_class)
    return Table.of({name: [row[name] for row in rows] for name in rows[0]}, len(rows))
