"""The scorer of text by language models: sentences first, then passages against their text."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from diarize.features.generated import (
    Ngrams,
    SentenceOdds,
    candidate_sets,
    sentence_table,
    set_table,
    word_buckets,
)
from diarize.features.items import Units
from diarize.models.archive import array_bytes, array_from, json_bytes
from diarize.models.scorer import Scorer
from diarize.stored import plain, restore

_FOLDER = "generated"
THRESHOLDS_PART = f"{_FOLDER}/thresholds.json"


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    """How log odds become findings. A model stores every field; an older one has the defaults."""

    # Levels of the log odds of the best set. From the first on, a model may have written most of
    # the text, so the rest is not accused. From the second, the set is a passage. From the third
    # it is called a language model's, which a skilled writer's conclusion seldom reaches.
    possible_odds: float = -3.0
    found_odds: float = -0.3
    naming_odds: float = 0.8
    # The set's log odds on the scale of those by style: a found set passes a verdict at 1%.
    slope: float = 3.0
    odds_when_found: float = 2.2
    # A kind is named for text that has this share of its words in the model's sentences.
    least_share: float = 0.6
    # Text of so many tokens is called a person's if its sentences' mean log odds are below this.
    person_odds: float = -1.0
    least_tokens: int = 45
    # Added to each seam's probability, so that a border is possible at any gap.
    least_seam: float = 0.004
    # These two keep a person's passage out of a model's set. Text whose sentences' log odds lie
    # below the first is left out, and so is a further run that, as a set, is below the second.
    least_level: float | None = None
    run_odds: float | None = None
    # From this weight on, a word is shown as one that language models favour.
    favoured_weight: float = 2.0

    def to_bytes(self) -> bytes:
        return json_bytes(plain(self))


@dataclass(frozen=True, eq=False)
class NgramModel:
    """A logistic regression for the `chat` of `SentenceOdds`."""

    # One row, with a column for each n-gram and then the intercept. Release 0.2.0 stored two.
    weights: NDArray[np.float16]
    language: str

    @cached_property
    def _coefficients(self) -> NDArray[np.float32]:
        return self.weights[:, :-1].astype(np.float32)

    def odds(self, units: Units, opens_paragraph: Sequence[bool]) -> SentenceOdds:
        """Score each of `units`, the sentences of one text."""
        ngrams = Ngrams(units)
        chat = ngrams.wording @ self._coefficients[0] + self.weights[0, -1]
        opens = np.array(opens_paragraph, dtype=bool)
        return SentenceOdds(chat.astype(np.float64), ngrams.tokens, opens)

    def word_weights(self, words: list[str]) -> NDArray[np.float32]:
        """How much each lower-case word speaks for a chat model."""
        return self._coefficients[0, word_buckets(words)]


class BestSet(NamedTuple):
    """The sentences likeliest to be a language model's in a text that is otherwise a person's."""

    sentences: NDArray[np.bool_]
    log_odds: float

    @property
    def probabilities(self) -> NDArray[np.float64]:
        """For each sentence, the set's probability if it is a member, and else 0."""
        return self.sentences * expit(self.log_odds)


def best_set(odds: SentenceOdds, scorer: Scorer) -> BestSet:
    """The candidate set that `scorer` scores highest, or an empty set if there is none."""
    sets = candidate_sets(odds)
    if not sets:
        return BestSet(np.zeros(len(odds.chat), dtype=bool), -math.inf)
    log_odds = scorer.log_odds(set_table(odds, sets))
    return BestSet(sets[log_odds.argmax()], float(log_odds.max()))


@dataclass(frozen=True, eq=False)
class GeneratedTextModel:
    """The n-gram model, the scorers of sets and of sentences, and their thresholds."""

    ngrams: NgramModel
    sets: Scorer
    sentences: Scorer
    thresholds: Thresholds = field(default_factory=Thresholds)

    def sentence_probabilities(self, odds: SentenceOdds, best: BestSet) -> NDArray[np.float64]:
        """For each sentence, the probability that a language model wrote it."""
        return self.sentences.probabilities(sentence_table(odds, best.probabilities))

    def to_parts(self) -> dict[str, bytes]:
        """Serialise as files of a model's archive."""
        return {
            f"{_FOLDER}/weights.npy": array_bytes(self.ngrams.weights),
            f"{_FOLDER}/language.json": json_bytes(self.ngrams.language),
            THRESHOLDS_PART: self.thresholds.to_bytes(),
            **self.sets.to_parts(f"{_FOLDER}/sets"),
            **self.sentences.to_parts(f"{_FOLDER}/sentences"),
        }

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes]) -> "GeneratedTextModel | None":
        """Undo `to_parts`. Return None if the archive has no such model."""
        if f"{_FOLDER}/weights.npy" not in parts:
            return None
        weights = array_from(parts[f"{_FOLDER}/weights.npy"])
        return cls(
            NgramModel(weights, json.loads(parts[f"{_FOLDER}/language.json"])),
            Scorer.from_parts(parts, f"{_FOLDER}/sets"),
            Scorer.from_parts(parts, f"{_FOLDER}/sentences"),
            restore(Thresholds, json.loads(parts[THRESHOLDS_PART])),
        )
