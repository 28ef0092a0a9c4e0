"""The linking model and its file."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from diarize.errors import InputError
from diarize.features.comparison import PairScorer
from diarize.files import PathLike
from diarize.models.archive import (
    array_bytes,
    array_from,
    fingerprint,
    json_bytes,
    load_archive,
    write_archive,
)
from diarize.models.comparison import ComparisonModel
from diarize.models.network import Network
from diarize.models.presets import PROSE_OF_0_2
from diarize.options import Progress
from diarize.writers.cohort import Cohort
from diarize.writers.grouping import Pairs
from diarize.writers.preparing import PreparedCollection
from diarize.writers.profiles import Profiles, Prose
from diarize.writers.results import Verification
from diarize.writers.trials import Trials

SHIPPED = Path(__file__).parents[1] / "models" / "linking.model"
_KIND, _CONTENTS = "linking model", "contents.json"
_NETWORKS = ("alone", "among", "likeness", "links", "classic")
_COHORT_ARRAYS = ("uses", "words", "habit_rates")
# In standard deviations. Of pairs of the kinds that were trained on, about one in ten exceeds it.
_UNFAMILIAR = 1.6
_REMEDY = "leave the preset out, or train it again with python -m recipes linking"


@dataclass(frozen=True, eq=False)
class LinkingModel:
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
    alone: Network
    among: Network
    likeness: Network
    links: Network
    classic: Network
    attribution: NDArray[np.float64]
    trials: Mapping[str, Trials]
    name: str = "linking"

    @property
    def languages(self) -> tuple[str, ...]:
        """The languages that its comparison has a background for."""
        return tuple(self.comparison.backgrounds)

    def for_language(self, language: str) -> tuple[Cohort, PairScorer]:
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

    def save(self, path: PathLike) -> None:
        """The comparison is stored only if it is not that of prose-2.model."""
        digest = _digest(self.comparison)
        contents = {
            "comparison": digest,
            "languages": sorted(self.cohorts),
            "trials": sorted(self.trials),
            "attribution": self.attribution.tolist(),
        }
        parts = {_CONTENTS: json_bytes(contents)}
        if digest != _digest(_borrowed_comparison()):
            parts |= self.comparison.to_parts()
        for name in _NETWORKS:
            parts |= getattr(self, name).to_parts(name)
        for name, trials in self.trials.items():
            parts |= trials.to_parts(f"trials/{name}")
        for language, own in self.cohorts.items():
            parts |= {f"{language}/{k}.npy": array_bytes(getattr(own, k)) for k in _COHORT_ARRAYS}
        write_archive(Path(path), _KIND, parts)


class EarlierLinkingModel(Protocol):
    """A linking model of an earlier release, which answers the calls by its own methods."""

    @property
    def name(self) -> str:
        """What results call the model."""

    def verify(self, result: Verification, text: Prose, known: Sequence[Prose]) -> Verification:
        """Fill in an inconclusive `result`, from the usable sentences of the texts."""

    def link(self, texts: PreparedCollection, progress: Progress) -> Any:
        """The links of a collection, with the members of `CollectionLinks` that results read."""

    def baseline_links(self, texts: Sequence[Prose], language: str) -> Pairs:
        """As the function `baseline_links`."""


AnyLinkingModel = LinkingModel | EarlierLinkingModel


def _borrowed_comparison() -> ComparisonModel:
    """The comparison of a linking model whose file holds none."""
    comparison = load_archive(PROSE_OF_0_2, "model", ComparisonModel.from_parts, "comparison/")
    assert comparison is not None
    return comparison


def _digest(comparison: ComparisonModel) -> str:
    return fingerprint(comparison.to_parts())


def _from_parts(parts: dict[str, bytes]) -> AnyLinkingModel:
    if _CONTENTS not in parts:
        from diarize.legacy.linking.model import LegacyLinkingModel

        return LegacyLinkingModel.from_parts(parts)
    contents = json.loads(parts[_CONTENTS])
    comparison = ComparisonModel.from_parts(parts) or _borrowed_comparison()
    if _digest(comparison) != contents["comparison"]:
        raise InputError(f"it was trained beside another prose model: {_REMEDY}")
    networks: dict = {name: Network.from_parts(parts, name) for name in _NETWORKS}
    return LinkingModel(
        comparison=comparison,
        cohorts={
            language: Cohort(
                comparison.for_language(language).background,
                *(array_from(parts[f"{language}/{key}.npy"]) for key in _COHORT_ARRAYS),
            )
            for language in contents["languages"]
        },
        attribution=np.array(contents["attribution"]),
        trials={name: Trials.from_parts(parts, f"trials/{name}") for name in contents["trials"]},
        name=f"linking-{fingerprint(parts)}",
        **networks,
    )


def load_any_model(
    preset: "PathLike | LinkingModel" = "prose", encoder: object = None
) -> AnyLinkingModel:
    """The shipped model, or the one at a path, of any release. An `encoder` is refused."""
    if encoder is not None:
        raise InputError(
            "whole texts are compared without an encoder, as it does no better: leave the "
            "encoder out"
        )
    if isinstance(preset, LinkingModel):
        return preset
    if preset == "prose":
        return load_archive(SHIPPED, _KIND, _from_parts)
    if not isinstance(preset, str | os.PathLike) or not os.path.isfile(preset):
        raise InputError(f"preset must be 'prose' or the path of a linking model, not {preset!r}")
    return load_archive(Path(preset), _KIND, _from_parts)


def load_model(preset: "PathLike | LinkingModel" = "prose") -> LinkingModel:
    """As `load_any_model`, for the calls that came after release 0.1.0."""
    model = load_any_model(preset)
    if not isinstance(model, LinkingModel):
        raise InputError(
            f"{preset} is a linking model of release 0.1.0, which only verifies, clusters and "
            f"ranks links: {_REMEDY}"
        )
    return model
