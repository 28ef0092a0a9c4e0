"""What a linking model of release 0.2.0 learned, and how it counts texts."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from diarize.errors import InputError
from diarize.features.comparison import Counts
from diarize.features.items import Units
from diarize.features.matrices import members_between
from diarize.languages import lists_for
from diarize.legacy.comparison import ComparisonModel
from diarize.legacy.linking_0_2.measures import Cohort
from diarize.legacy.sentences import document_habits
from diarize.models.archive import array_from, fingerprint, load_archive
from diarize.models.perceptron import Perceptron
from diarize.models.presets import PROSE_OF_0_2
from diarize.text.document import Document
from diarize.writers.model import Trials
from diarize.writers.profiles import Profiles, Prose, batches, sampled_sentences

CONTENTS = "contents.json"
_NETWORKS = ("alone", "among", "likeness", "links", "classic")
_COHORT_ARRAYS = ("uses", "words", "habit_rates")
# In standard deviations. Of pairs of the kinds that were trained on, about one in ten exceeds it.
_UNFAMILIAR = 1.6


@dataclass(frozen=True, eq=False)
class LinkingNetworks:
    """Networks over the measures of a comparison, and the trials that calibrate them.

    Attributes:
        comparison: The comparison of two spans, by default that of prose-2.model.
        cohorts: The cohort of each language that has one.
        alone: The log likelihood ratio of one writer, for a text and known writing.
        among: The same, where there is a background.
        likeness: The same, for two texts of a collection.
        links: The log odds of one writer, from that ratio and the collection's other pairs.
        classic: A plain classifier of pairs, for the published method that needs one.
        attribution: The weights of `attribution_terms`.
        trials: Scores of unseen writers' texts, by kind of trial.
        name: What results call the model.
    """

    comparison: ComparisonModel
    cohorts: Mapping[str, Cohort]
    alone: Perceptron
    among: Perceptron
    likeness: Perceptron
    links: Perceptron
    classic: Perceptron
    attribution: NDArray[np.float64]
    trials: Mapping[str, Trials]
    name: str

    @property
    def languages(self) -> tuple[str, ...]:
        """The languages that its comparison has a background for."""
        return tuple(self.comparison.backgrounds)

    def for_language(self, language: str) -> tuple[Cohort, Perceptron]:
        """What `measure_pairs` needs for texts in this language."""
        background, scorer = self.comparison.for_language(language)
        return self.cohorts.get(language) or Cohort.empty(background), scorer

    def novelty(self, texts: Profiles, language: str) -> NDArray[np.float64]:
        """`Cohort.novelty` in standard scores, among known kinds of text of like length."""
        if language not in self.cohorts:
            return np.full((len(texts), 1), np.inf)
        trials = self.trials[f"novelty, {language}"]
        usual = np.array([trials.comparable(words) for words in texts.words])
        found = self.cohorts[language].novelty(texts.counts())
        return (found - usual.mean(axis=1)) / usual.std(axis=1)

    def are_unfamiliar(self, texts: Profiles, others: Profiles, language: str) -> NDArray[np.bool_]:
        """For each text, whether it and the `others` are unlike the cohort in the same way."""
        own, theirs = self.novelty(texts, language), self.novelty(others, language).mean(0)
        is_novel = ((own + theirs) / 2 > _UNFAMILIAR) & (np.minimum(own, theirs) > 0)
        return is_novel.any(axis=1)

    def _profile_batch(self, texts: Sequence[Prose], language: str) -> Profiles:
        sentences = tuple(sentence for prose in texts for sentence in prose)
        units = Units(sentences, lists_for(language, self.languages))
        unbroken = Document("", language, (), (), sentences, (False,) * len(sentences))
        common_words = self.comparison.for_language(language).background.common_words
        counts = Counts.of(units, document_habits(unbroken, units), common_words)
        merged = counts.merged(members_between(np.cumsum([0, *map(len, texts)])))
        return Profiles.of(merged, np.zeros((len(texts), 0)), np.zeros(len(texts), np.float32))

    def profile(self, texts: Sequence[Prose], language: str) -> Profiles:
        """Count texts. They get no vectors, since this comparison has no encoder."""
        sampled = [sampled_sentences(prose) for prose in texts]
        return Profiles.stacked([self._profile_batch(own, language) for own in batches(sampled)])

    @classmethod
    def from_parts(cls, parts: dict[str, bytes]) -> Self:
        contents = json.loads(parts[CONTENTS])
        # A file without a comparison of its own borrows that of prose-2.model.
        own = {name: data for name, data in parts.items() if name.startswith("comparison/")}
        own = own or load_archive(PROSE_OF_0_2, "model", dict, "comparison/")
        comparison = ComparisonModel.from_parts(own)
        if comparison is None or fingerprint(own) != contents["comparison"]:
            raise InputError("it was trained beside another prose model: leave the preset out")
        networks: dict = {name: Perceptron.from_parts(parts, name) for name in _NETWORKS}
        return cls(
            comparison=comparison,
            cohorts={
                language: Cohort(
                    comparison.for_language(language).background,
                    *(array_from(parts[f"{language}/{key}.npy"]) for key in _COHORT_ARRAYS),
                )
                for language in contents["languages"]
            },
            attribution=np.array(contents["attribution"]),
            trials={
                name: Trials.from_parts(parts, f"trials/{name}") for name in contents["trials"]
            },
            name=f"linking-{fingerprint(parts)}",
            **networks,
        )
