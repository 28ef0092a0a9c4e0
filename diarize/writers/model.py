"""The linking model, its trials and its file."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from diarize.errors import InputError
from diarize.files import PathLike
from diarize.models.archive import (
    SHIPPED,
    array_bytes,
    array_from,
    fingerprint,
    json_bytes,
    load_archive,
    write_archive,
)
from diarize.models.core import Regression, network_from, network_parts
from diarize.models.perceptron import Perceptron
from diarize.models.terms import NON_COMMERCIAL, TERMS_PART, Terms
from diarize.network.model import Network
from diarize.options import Progress
from diarize.stored import restore
from diarize.writers.cohort import Cohort
from diarize.writers.grouping import Pairs
from diarize.writers.normalisation import Heads
from diarize.writers.preparing import PreparedCollection
from diarize.writers.profiles import Profiles, Prose
from diarize.writers.results import Attribution, Verification
from diarize.writers.scores import Scorer

# The shipped linking model of each preset.
FILES = {"prose": SHIPPED / "linking-2.model", "open": SHIPPED / "linking-open.model"}
_NO_STUDENTS = (
    "The preset open calls no text unlike a person's known writing: it has met no English "
    "student's essay, and would too often reject a student's own work."
)
KIND, _CONTENTS = "linking model", "linking.json"
COMPARABLE = 400


@dataclass(frozen=True, eq=False)
class Trials:
    """Trials of one kind.

    Attributes:
        scores: The score of each trial, or a row of scores.
        sizes: Trials by the logarithms of what makes them comparable, such as lengths in words.
    """

    scores: NDArray[np.float32]
    sizes: NDArray[np.float16]

    def comparable(self, *sizes: float) -> NDArray[np.float32]:
        """The scores of the trials that are nearest in these sizes."""
        gaps = ((self.sizes.astype(np.float32) - np.log(sizes, dtype=np.float32)) ** 2).sum(axis=1)
        return self.scores[np.argsort(gaps, kind="stable")[:COMPARABLE]]

    def to_parts(self, name: str) -> dict[str, bytes]:
        return {f"{name}/{key}.npy": array_bytes(values) for key, values in vars(self).items()}

    @classmethod
    def from_parts(cls, parts: dict[str, bytes], name: str) -> "Trials":
        return cls(*(array_from(parts[f"{name}/{field.name}.npy"]) for field in fields(cls)))


@dataclass(frozen=True, eq=False)
class LinkingModel:
    """The network, and what turns its log odds for whole texts into probabilities and verdicts.

    Attributes:
        network: Encodes and compares the texts.
        cohorts: The cohort of each language in which known writing is compared.
        heads: "alone", "among" and "collection" give the log likelihood ratio of a pair, and
            "links" and "style links" its log odds in a collection, with and without its subject.
        baseline: The classifier of the published method that needs one.
        trials: Scores of unseen writers' texts, by kind of trial.
        name: What results call the model.
        terms: What it may be used for.
    """

    network: Network
    cohorts: Mapping[str, Cohort]
    heads: Heads
    baseline: Regression
    trials: Mapping[str, Trials]
    name: str = "linking"
    terms: Terms = NON_COMMERCIAL

    @property
    def languages(self) -> tuple[str, ...]:
        """The languages that it has a cohort for."""
        return tuple(self.cohorts)

    @property
    def reason_not_to_reject(self) -> str | None:
        """Why it must not call a text unlike its writer's other work, if it must not."""
        return _NO_STUDENTS if self.terms.allows_commercial_use else None

    def habit_rates(self, language: str) -> NDArray[np.float32] | None:
        """The usual rate of each habit, if the language has a cohort."""
        return self.cohorts[language].habit_rates if language in self.cohorts else None

    def scorer(self, texts: Profiles, language: str) -> Scorer:
        return Scorer(texts, self.network, language, self.cohorts.get(language) or Cohort.empty())

    def save(self, path: PathLike, shares_with: Iterable[Path] = ()) -> None:
        """The file is whole, but for parts that `shares_with`, files in its folder, hold too."""
        contents = {
            "languages": sorted(self.cohorts),
            "trials": sorted(self.trials),
            "heads": sorted(self.heads),
            "baseline": asdict(self.baseline),
        }
        parts = {_CONTENTS: json_bytes(contents)} | network_parts(self.network)
        for name, head in self.heads.items():
            parts |= head.to_parts(f"heads/{name}")
        for name, trials in self.trials.items():
            parts |= trials.to_parts(f"trials/{name}")
        for language, own in self.cohorts.items():
            for name in (field.name for field in fields(own)):
                parts[f"cohorts/{language}/{name}.npy"] = array_bytes(getattr(own, name))
        write_archive(Path(path), KIND, parts | self.terms.to_parts(), shares_with)


class EarlierLinkingModel(Protocol):
    """A linking model of an earlier release, which answers the calls by its own methods."""

    @property
    def name(self) -> str:
        """What results call the model."""

    @property
    def languages(self) -> tuple[str, ...]:
        """The languages that it knows."""

    def verify(
        self, result: Verification, text: Prose, known: Sequence[Prose], background: Sequence[Prose]
    ) -> Verification:
        """Fill in an inconclusive `result`, from the usable sentences of the texts."""

    def attribute(
        self,
        result: Attribution,
        text: Prose,
        people: Mapping[str, Sequence[Prose]],
        background: Sequence[Prose],
    ) -> Attribution:
        """Fill in a `result` that names nobody, from texts that can be judged."""

    def link(self, texts: PreparedCollection, progress: Progress) -> Any:
        """The links of a collection, with the members of `CollectionLinks` that results read."""

    def baseline_links(self, texts: Sequence[Prose], language: str) -> Pairs:
        """As the function `baseline_links`."""


AnyLinkingModel = LinkingModel | EarlierLinkingModel


def _from_parts(parts: dict[str, bytes]) -> AnyLinkingModel:
    if _CONTENTS not in parts:
        from diarize.legacy.linking_models import earlier_linking_model

        return earlier_linking_model(parts)
    contents = json.loads(parts[_CONTENTS])
    return LinkingModel(
        network_from(parts),
        {
            code: Cohort(
                *(array_from(parts[f"cohorts/{code}/{f.name}.npy"]) for f in fields(Cohort))
            )
            for code in contents["languages"]
        },
        {name: Perceptron.from_parts(parts, f"heads/{name}") for name in contents["heads"]},
        restore(Regression, contents["baseline"]),
        {name: Trials.from_parts(parts, f"trials/{name}") for name in contents["trials"]},
        f"linking-{fingerprint({name: parts[name] for name in parts if name != TERMS_PART})}",
        Terms.from_parts(parts),
    )


def load_any_model(
    preset: "PathLike | LinkingModel" = "prose", encoder: object = None
) -> AnyLinkingModel:
    """A preset's model, or the one at a path, of any release. An `encoder` is refused."""
    if encoder is not None:
        raise InputError(
            "whole texts are compared without an encoder, as it does no better: leave the "
            "encoder out"
        )
    if isinstance(preset, LinkingModel):
        return preset
    if isinstance(preset, str) and preset in FILES:
        return load_archive(FILES[preset], KIND, _from_parts)
    if not isinstance(preset, str | os.PathLike) or not os.path.isfile(preset):
        names = ", ".join(map(repr, FILES))
        raise InputError(f"preset must be {names} or the path of a linking model, not {preset!r}")
    return load_archive(Path(preset), KIND, _from_parts)


def load_model(preset: "PathLike | LinkingModel" = "prose") -> LinkingModel:
    """As `load_any_model`, for the calls that take no model of an earlier release."""
    model = load_any_model(preset)
    if not isinstance(model, LinkingModel):
        raise InputError(f"{preset} is a linking model of an earlier release: leave the preset out")
    return model
