"""The linking model and its file."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from diarize.errors import InputError
from diarize.features.comparison import PairScorer
from diarize.files import PathLike
from diarize.models import presets
from diarize.models.archive import (
    array_bytes,
    array_from,
    fingerprint,
    json_bytes,
    read_archive,
    write_archive,
)
from diarize.models.comparison import ComparisonModel
from diarize.models.network import Network
from diarize.writers.profiles import Profiles
from diarize.writers.references import References
from diarize.writers.trials import Trials

SHIPPED = Path(__file__).parents[1] / "models" / "linking.model"
_KIND, _CONTENTS = "linking model", "contents.json"
_NETWORKS = ("alone", "among", "likeness", "links", "classic")
_REFERENCES = ("uses", "words", "habit_rates")
# In standard deviations. Of pairs of the kinds that were trained on, about one in ten is stranger.
_UNFAMILIAR = 1.6
_REMEDY = "leave the preset out, or train it again with python -m recipes.linking.fitting"


@dataclass(frozen=True, eq=False)
class LinkingModel:
    """Networks over the `comparison` of the preset "prose", and trials that calibrate them.

    Three give the log likelihood ratio of one writer: for a text and known writing `alone`, for
    the same `among` other people's texts, and the `likeness` of two texts of a collection.
    `links` makes the last a probability, in view of the other pairs.
    """

    comparison: ComparisonModel
    references: Mapping[str, References]
    alone: Network
    among: Network
    likeness: Network
    links: Network
    # A plain classifier of pairs, for the published method that needs one.
    classic: Network
    # The weights of `attribution_terms`.
    attribution: NDArray[np.float64]
    trials: Mapping[str, Trials]
    name: str = "linking"

    def for_language(self, language: str) -> tuple[References, PairScorer]:
        background, judge = self.comparison.for_language(language)
        return self.references.get(language) or References.empty(background), judge

    def strangeness(self, texts: Profiles, language: str) -> NDArray[np.float64]:
        """`References.strangeness` in standard scores, among known kinds of text of like length."""
        if language not in self.references:
            return np.full((len(texts), 1), np.inf)
        trials = self.trials[f"strangeness, {language}"]
        usual = np.array([trials.comparable(words) for words in texts.words])
        found = self.references[language].strangeness(texts.counts())
        return (found - usual.mean(axis=1)) / usual.std(axis=1)

    def are_unfamiliar(self, texts: Profiles, others: Profiles, language: str) -> NDArray[np.bool_]:
        """For each text, whether it and the `others` are unlike the references in the same way."""
        own, theirs = self.strangeness(texts, language), self.strangeness(others, language).mean(0)
        is_strange = ((own + theirs) / 2 > _UNFAMILIAR) & (np.minimum(own, theirs) > 0)
        return is_strange.any(axis=1)

    def save(self, path: PathLike) -> None:
        """The comparison is stored only if it is not that of the preset "prose"."""
        digest = _digest(self.comparison)
        contents = {
            "comparison": digest,
            "languages": sorted(self.references),
            "trials": sorted(self.trials),
            "attribution": self.attribution.tolist(),
        }
        parts = {_CONTENTS: json_bytes(contents)}
        if digest != _digest(_shipped_comparison()):
            parts |= self.comparison.to_parts()
        for name in _NETWORKS:
            parts |= getattr(self, name).to_parts(name)
        for name, trials in self.trials.items():
            parts |= trials.to_parts(f"trials/{name}")
        for language, own in self.references.items():
            parts |= {f"{language}/{k}.npy": array_bytes(getattr(own, k)) for k in _REFERENCES}
        write_archive(Path(path), _KIND, parts)


def _shipped_comparison() -> ComparisonModel:
    comparison = presets.load_model("prose").comparison
    assert comparison is not None
    return comparison


def _digest(comparison: ComparisonModel) -> str:
    return fingerprint(comparison.to_parts())


@lru_cache(maxsize=8)
def _load(path: str, _modified: float) -> LinkingModel:
    parts = read_archive(path, _KIND)
    if _CONTENTS not in parts:
        raise InputError(f"{path} is a linking model of version 0.1.0: {_REMEDY}")
    contents = json.loads(parts[_CONTENTS])
    comparison = ComparisonModel.from_parts(parts) or _shipped_comparison()
    if _digest(comparison) != contents["comparison"]:
        raise InputError(f"{path} was trained beside another prose model: {_REMEDY}")
    networks: dict = {name: Network.from_parts(parts, name) for name in _NETWORKS}
    return LinkingModel(
        comparison=comparison,
        references={
            language: References(
                comparison.for_language(language).background,
                *(array_from(parts[f"{language}/{key}.npy"]) for key in _REFERENCES),
            )
            for language in contents["languages"]
        },
        attribution=np.array(contents["attribution"]),
        trials={name: Trials.from_parts(parts, f"trials/{name}") for name in contents["trials"]},
        name=f"linking-{fingerprint(parts)}",
        **networks,
    )


def load_model(preset: "PathLike | LinkingModel" = "prose", encoder: object = None) -> LinkingModel:
    """The shipped model, or the one at a path. An `encoder` is refused."""
    if encoder is not None:
        raise InputError(
            "whole texts are compared without an encoder, as it does no better: leave the "
            "encoder out"
        )
    if isinstance(preset, LinkingModel):
        return preset
    path = SHIPPED if preset == "prose" else preset
    if not isinstance(path, str | os.PathLike) or not os.path.isfile(path):
        raise InputError(f"preset must be 'prose' or the path of a linking model, not {preset!r}")
    return _load(os.path.realpath(path), os.path.getmtime(path))
