"""The scorer of generated text in release 0.2.0, with its second regression, for continuations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.generated import Ngrams, SentenceOdds, hashed_rows, sentence_table
from diarize.features.items import Items, Units
from diarize.features.table import Table
from diarize.models.generated import BestSet, GeneratedTextModel, NgramModel, Thresholds

_RECENCY_BINS = (0, 1, 3, 8, 25)
# Release 0.2.0 had these in its code.
GENERATED_THRESHOLDS = Thresholds(
    possible_odds=-3.0,
    found_odds=-0.3,
    naming_odds=0.8,
    slope=3.0,
    odds_when_found=2.2,
    least_share=0.6,
    person_odds=-1.0,
    least_tokens=45,
    least_seam=0.004,
)


def _recency(items: Items) -> Items:
    """In place of each item, how many sentences ago the text last had it, in bins."""
    keys = items.hashes
    order = np.argsort(keys, kind="stable")
    repeats, since = np.diff(keys[order]) == 0, np.full(len(keys), _RECENCY_BINS[-1] + 1)
    since[order[1:][repeats]] = np.diff(items.units[order])[repeats]
    return Items(items.units, np.searchsorted(_RECENCY_BINS, since).astype(np.uint64))


class _Ngrams(Ngrams):
    @cached_property
    def repetition(self) -> sparse.csr_array:
        """A model that continues a text repeats it."""
        words, frames = _recency(self._words), self.units.tokens["frame"][self._kept]
        views = {
            "repeated words": Items(words.units, words.hashes + (frames << np.uint64(3))),
            "repeated pairs": _recency(self._words.ngrams(2)),
            "repeated triples": _recency(self._words.ngrams(3)),
        }
        return hashed_rows(views, self.tokens)


@dataclass(frozen=True, eq=False)
class _Odds(SentenceOdds):
    # The log odds that a model added the sentence to a person's text.
    continuation: NDArray[np.float64]


class _NgramModel(NgramModel):
    def odds(self, units: Units, opens_paragraph: Sequence[bool]) -> _Odds:
        ngrams, (first, second), intercepts = (
            _Ngrams(units),
            self._coefficients,
            self.weights[:, -1],
        )
        chat = ngrams.wording @ first + intercepts[0]
        continuation = ngrams.wording @ second + ngrams.repetition @ second + intercepts[1]
        opens = np.array(opens_paragraph, dtype=bool)
        return _Odds(chat.astype(np.float64), ngrams.tokens, opens, continuation)


class _GeneratedTextModel(GeneratedTextModel):
    def sentence_probabilities(self, odds: SentenceOdds, best: BestSet) -> NDArray[np.float64]:
        assert isinstance(odds, _Odds)
        table = sentence_table(odds, best.probabilities)
        added = Table.of({"odds: own, as a continuation": odds.continuation}, len(table))
        return self.sentences.probabilities(Table.side_by_side([table, added]))


def with_continuation(model: GeneratedTextModel | None) -> GeneratedTextModel | None:
    """`model` as release 0.2.0 ran it."""
    if model is None:
        return None
    ngrams = _NgramModel(model.ngrams.weights, model.ngrams.language)
    return _GeneratedTextModel(ngrams, model.sets, model.sentences, model.thresholds)
