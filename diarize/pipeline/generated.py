"""Which sentences of a document a language model wrote, judged against the rest of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from diarize.features.generated import SentenceOdds, set_table
from diarize.features.items import Units
from diarize.features.table import Table
from diarize.models.generated import BestSet, GeneratedTextModel, Thresholds, best_set
from diarize.pipeline.offsets import true_runs
from diarize.results import AuthorKind
from diarize.text.document import Document


@dataclass(frozen=True, eq=False)
class GeneratedText:
    """A model of generated text, and its log odds for one document's sentences.

    `margin` is subtracted from the log odds of the best set of sentences.
    """

    model: GeneratedTextModel
    odds: SentenceOdds
    margin: float = 0

    @classmethod
    def of(
        cls,
        document: Document,
        model: GeneratedTextModel | None,
        units: Units | None = None,
        margin: float = 0,
    ) -> "GeneratedText | None":
        """Score `document`, whose tokens are `units` if given. None for another language."""
        if model is None or document.language != model.ngrams.language or not document.prose:
            return None
        units = units or Units(document.prose, document.language)
        return cls(model, model.ngrams.odds(units, document.opens_paragraph), margin)

    @property
    def _thresholds(self) -> Thresholds:
        return self.model.thresholds

    @cached_property
    def best(self) -> BestSet:
        best = best_set(self.odds, self.model.sets)
        return best._replace(log_odds=best.log_odds - self.margin)

    @property
    def probability(self) -> float:
        """The probability that a language model wrote the best set, and a person the rest."""
        return float(expit(self.best.log_odds))

    @property
    def odds_beside_style(self) -> float:
        """The best set's log odds, on the scale of a candidate's by style."""
        own = self._thresholds
        return own.slope * (self.best.log_odds - own.found_odds) + own.odds_when_found

    @property
    def is_found(self) -> bool:
        """Whether the best set is reported as a passage."""
        return self.best.log_odds >= self._thresholds.found_odds

    @property
    def may_be_most(self) -> bool:
        """Whether a language model may have written most of the text."""
        share = float(np.average(self.best.sentences, weights=self.odds.tokens))
        return self.best.log_odds >= self._thresholds.possible_odds and share > 0.5

    @property
    def sentence_probabilities(self) -> NDArray[np.float64]:
        return self.model.sentence_probabilities(self.odds, self.best)

    def located(self, seams: NDArray[np.float64]) -> NDArray[np.bool_]:
        """The best set, with its borders moved to where both the odds and the `seams` change."""
        first, own = self.best.sentences, self._thresholds
        level = (self.odds.mean(first) + self.odds.mean(~first)) / 2
        if own.least_level is not None:
            level = max(level, own.least_level)
        found = self.odds.above(level, -np.log(seams + own.least_seam).clip(max=0) + 1)
        for start, end in true_runs(found):
            found[start:end] = first[start:end].any()
        return self._without_weak_runs(found if self.odds.has_two_sides(found) else first)

    def _without_weak_runs(self, found: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Drop each run, except the strongest, that does not stand out from the person's text."""
        runs, least = list(true_runs(found)), self._thresholds.run_odds
        if least is None or len(runs) < 2:
            return found
        tables = []
        for start, end in runs:
            shown = ~found
            shown[start:end] = True
            tables.append(set_table(self.odds.rows(shown), [found[shown]]))
        log_odds, kept = self.model.sets.log_odds(Table.stacked(tables)), found.copy()
        for (start, end), own in zip(runs, log_odds, strict=True):
            kept[start:end] = own >= min(least, log_odds.max())
        return kept

    def kind_of(self, sentences: NDArray[np.bool_], is_generated: NDArray[np.bool_]) -> AuthorKind:
        """The kind of author of a part of the text. `is_generated` is as `located` gives it."""
        tokens, own = self.odds.tokens * sentences, self._thresholds
        if sentences.all() or not sentences.any():
            return "unknown"
        share = np.average(is_generated, weights=tokens)
        if self.best.log_odds >= own.naming_odds and share >= own.least_share:
            return "language model"
        is_person = share < 1 - own.least_share and self.odds.mean(sentences) < own.person_odds
        return "person" if is_person and tokens.sum() >= own.least_tokens else "unknown"
