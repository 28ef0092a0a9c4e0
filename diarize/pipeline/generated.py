"""Which sentences of a document a language model wrote, judged against the rest of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from diarize.features.scorer_tables.generated import SentenceOdds
from diarize.models.generated import BestSet, GeneratedTextModel, Thresholds, best_set
from diarize.pipeline.offsets import true_runs
from diarize.results import AuthorKind
from diarize.text.document import Document


@dataclass(frozen=True, eq=False)
class GeneratedText:
    model: GeneratedTextModel
    odds: SentenceOdds

    @classmethod
    def of(cls, document: Document, model: GeneratedTextModel | None) -> "GeneratedText | None":
        """None without a model for the document's language."""
        if model is None or document.language != model.ngrams.language or not document.prose:
            return None
        return cls(model, model.ngrams.odds(document.prose, document.opens_paragraph))

    @property
    def _thresholds(self) -> Thresholds:
        return self.model.thresholds

    @cached_property
    def best(self) -> BestSet:
        return best_set(self.odds, self.model.sets)

    @property
    def probability(self) -> float:
        return float(expit(self.best.log_odds))

    @property
    def odds_beside_style(self) -> float:
        """The best set's log odds, on the scale of a candidate's by style."""
        own = self._thresholds
        return own.slope * (self.best.log_odds - own.found_odds) + own.odds_when_found

    @property
    def is_found(self) -> bool:
        return self.best.log_odds >= self._thresholds.found_odds

    @property
    def may_be_most(self) -> bool:
        share = float(np.average(self.best.sentences, weights=self.odds.tokens))
        return self.best.log_odds >= self._thresholds.possible_odds and share > 0.5

    @property
    def sentence_probabilities(self) -> NDArray[np.float64]:
        return self.model.sentence_probabilities(self.odds, self.best)

    def located(self, seams: NDArray[np.float64]) -> NDArray[np.bool_]:
        """The best set, with its borders moved to where both the odds and the `seams` change."""
        first = self.best.sentences
        midpoint = (self.odds.mean(first) + self.odds.mean(~first)) / 2
        found = self.odds.above(
            midpoint, -np.log(seams + self._thresholds.least_seam).clip(max=0) + 1
        )
        for start, end in true_runs(found):
            found[start:end] = first[start:end].any()
        return found if self.odds.has_two_sides(found) else first

    def kind_of(self, sentences: NDArray[np.bool_], by_model: NDArray[np.bool_]) -> AuthorKind:
        """The kind of author of a part of the text. `by_model` is as `located` gives it."""
        tokens, own = self.odds.tokens * sentences, self._thresholds
        if sentences.all() or not sentences.any():
            return "unknown"
        share = np.average(by_model, weights=tokens)
        if self.best.log_odds >= own.naming_odds and share >= own.least_share:
            return "language model"
        is_person = share < 1 - own.least_share and self.odds.mean(sentences) < own.person_odds
        return "person" if is_person and tokens.sum() >= own.least_tokens else "unknown"


def joint_statistic(style_odds: float, generated: GeneratedText | None, scale: float) -> float:
    """From 0 to 1. The model's best set counts as one more candidate beside those by style.

    `scale` is the model's `Settings.statistic_scale`.
    """
    odds = -np.inf if generated is None else generated.odds_beside_style
    return float(expit(np.logaddexp(style_odds, odds) / scale))
