"""The answers of a linking model of release 0.2.0."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from diarize.features.habits import Habits
from diarize.legacy.linking_0_2.links import score_pairs
from diarize.legacy.linking_0_2.measures import measure_against
from diarize.legacy.linking_0_2.networks import LinkingNetworks
from diarize.legacy.linking_0_2.normalisation import Collection, Lineup, attribution_terms
from diarize.options import Progress
from diarize.writers.attribution import log_odds, with_probabilities
from diarize.writers.clustering import CollectionLinks, LanguageLinks
from diarize.writers.grouping import Pairs
from diarize.writers.known import MAX_LOG_RATIO, lacking_known_words, lined_up, reason_not_to_judge
from diarize.writers.normalisation import background_sample
from diarize.writers.preparing import PreparedCollection
from diarize.writers.profiles import Indices, Prose
from diarize.writers.results import Attribution, Verification
from diarize.writers.verification import verification_evidence, with_verdict


class _Compared(NamedTuple):
    """A text against a lineup. `habits` are as `with_probabilities` takes them."""

    lineup: Lineup
    words: float
    ratios: NDArray[np.float64]
    is_unfamiliar: bool
    habits: tuple[Habits, Habits, Indices]


class LinkingModelOf02(LinkingNetworks):
    """The `EarlierLinkingModel` that a file of release 0.2.0 holds."""

    def _habit_rates(self, language: str) -> NDArray[np.float32] | None:
        return self.cohorts[language].habit_rates if language in self.cohorts else None

    def _compare(
        self,
        prose: Prose,
        people: Sequence[Sequence[Prose]],
        others: Sequence[Prose],
        language: str,
    ) -> _Compared:
        texts, owners = lined_up(people, others)
        both, rows = self.profile([*texts, prose], language), np.arange(len(texts))
        known, text, comparer = both.rows(rows), both.rows([len(rows)]), self.for_language(language)
        sample = background_sample(len(rows))
        among = measure_against(both, rows, sample if owners.any() else sample[:0], *comparer)
        lineup = Lineup(owners, known.words, len(people), sample, among)
        measures = measure_against(both, np.array([len(rows)]), rows, *comparer)
        is_unfamiliar = not lineup.has_background and self.are_unfamiliar(text, known, language)[0]
        network = self.among if lineup.has_background else self.alone
        ratios = network.log_odds(lineup.table(measures, text.words))
        ratios = ratios.clip(-MAX_LOG_RATIO, 0 if is_unfamiliar else MAX_LOG_RATIO)
        habits = text.habits, known.habits, owners
        return _Compared(lineup, text.words[0], ratios, is_unfamiliar, habits)

    def verify(
        self, result: Verification, text: Prose, known: Sequence[Prose], background: Sequence[Prose]
    ) -> Verification:
        reason = reason_not_to_judge(result.words, result.language, self.languages)
        if reason := reason or lacking_known_words(result.known_words):
            return replace(result, notes=(reason, *result.notes))
        found = self._compare(text, [known], background, result.language)
        score, sizes = float(found.ratios[0]), found.lineup.sizes(found.words)
        own, strangers = (
            self.trials[f"{found.lineup.setting}, {kind}"].comparable(*sizes)
            for kind in ("own", "strangers")
        )
        result = with_verdict(result, score, own, None if found.is_unfamiliar else strangers)
        is_alike = score > 0 and result.verdict != "different"
        usual = self._habit_rates(result.language)
        return replace(result, evidence=verification_evidence(*found.habits, usual, is_alike))

    def attribute(
        self,
        result: Attribution,
        text: Prose,
        people: Mapping[str, Sequence[Prose]],
        background: Sequence[Prose],
    ) -> Attribution:
        found = self._compare(text, [*people.values()], background, result.language)
        ratios = found.ratios[None]
        if len(people) > 1:
            ratios = attribution_terms(ratios) @ self.attribution
        odds = log_odds(ratios, result.prior)[0]
        return with_probabilities(result, list(people), odds, found.habits, found.is_unfamiliar)

    def link(self, texts: PreparedCollection, progress: Progress) -> CollectionLinks:
        def score(prose: Sequence[Prose], language: str) -> LanguageLinks:
            profiles = self.profile(prose, language)
            links = score_pairs(profiles, language, self, progress)
            return LanguageLinks(profiles, links, self._habit_rates(language))

        return CollectionLinks.by_language(texts, self, score)

    def baseline_links(self, texts: Sequence[Prose], language: str) -> Pairs:
        indices, profiles = np.arange(len(texts)), self.profile(texts, language)
        measures = measure_against(profiles, indices, indices, *self.for_language(language))
        collection, scores = Collection.whole(profiles.words, measures), []
        for text in indices[:-1]:
            later = indices[text + 1 :]
            table = collection.table(np.full(len(later), text), later, measures[text, later])
            scores.append(expit(self.classic.log_odds(table)))
        first, second = np.triu_indices(len(texts), 1)
        return Pairs(first, second, np.concatenate(scores))
