"""Which sentences of a document a language model wrote, judged against the rest of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from diarize.features.scorer_tables.generated import SentenceOdds
from diarize.models.generated import BestSet, GeneratedTextModel, best_set
from diarize.pipeline.offsets import true_runs
from diarize.results import AuthorKind
from diarize.text.document import Document

# Steps in the log odds of the best set. From the first on, a model may have written most of the
# text, so the rest is not accused. From the second, the set is a passage. From the third it is
# called a language model's, which a skilled writer's conclusion seldom reaches.
_POSSIBLE_ODDS, _FOUND_ODDS, _NAMING_ODDS = -3.0, -0.3, 0.8
# The set's log odds on the scale of the candidate scorer's: a found set passes a verdict at 1%.
_SLOPE, _WHEN_FOUND = 3.0, 2.2
# A calibration holds scores from 0 to 1. Dividing log odds by this keeps high ones apart.
STATISTIC_SCALE = 4
# A kind is named for text that has this share of its words in the model's sentences.
_LEAST_SHARE = 0.6
# Text is called a person's if its sentences' mean log odds are below this.
_PERSON_ODDS, _LEAST_TOKENS = -1.0, 45
# Keeps a border possible where the gap scorer sees no seam.
_LEAST_SEAM = 0.004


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

    @cached_property
    def best(self) -> BestSet:
        return best_set(self.odds, self.model.sets)

    @property
    def probability(self) -> float:
        return float(expit(self.best.log_odds))

    @property
    def is_found(self) -> bool:
        return self.best.log_odds >= _FOUND_ODDS

    @property
    def may_be_most(self) -> bool:
        share = float(np.average(self.best.sentences, weights=self.odds.tokens))
        return self.best.log_odds >= _POSSIBLE_ODDS and share > 0.5

    @property
    def sentence_probabilities(self) -> NDArray[np.float64]:
        return self.model.sentence_probabilities(self.odds, self.best)

    def located(self, seams: NDArray[np.float64]) -> NDArray[np.bool_]:
        """The best set, with its borders moved to where both the odds and the `seams` change."""
        first = self.best.sentences
        midpoint = (self.odds.mean(first) + self.odds.mean(~first)) / 2
        found = self.odds.above(midpoint, -np.log(seams + _LEAST_SEAM).clip(max=0) + 1)
        for start, end in true_runs(found):
            found[start:end] = first[start:end].any()
        return found if self.odds.has_two_sides(found) else first

    def kind_of(self, sentences: NDArray[np.bool_], by_model: NDArray[np.bool_]) -> AuthorKind:
        """The kind of author of a part of the text. `by_model` is as `located` gives it."""
        tokens = self.odds.tokens * sentences
        if sentences.all() or not sentences.any():
            return "unknown"
        share = np.average(by_model, weights=tokens)
        if self.best.log_odds >= _NAMING_ODDS and share >= _LEAST_SHARE:
            return "language model"
        is_person = share < 1 - _LEAST_SHARE and self.odds.mean(sentences) < _PERSON_ODDS
        return "person" if is_person and tokens.sum() >= _LEAST_TOKENS else "unknown"


def joint_statistic(style_odds: float, generated: GeneratedText | None) -> float:
    """From 0 to 1. The model's best set counts as one more candidate beside those by style."""
    odds = -np.inf if generated is None else generated.best.log_odds
    scaled = _SLOPE * (odds - _FOUND_ODDS) + _WHEN_FOUND
    return float(expit(np.logaddexp(style_odds, scaled) / STATISTIC_SCALE))
