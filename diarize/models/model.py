"""A trained model: its scorers, style spaces and reference documents, and its file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from diarize.features.style import StyleSpace
from diarize.models import archive
from diarize.models.blend import BlendedScorer, LineScorer
from diarize.models.calibration import Calibration
from diarize.models.changes import ChangeScorer
from diarize.models.comparison import ComparisonModel
from diarize.models.encoders import Encoders
from diarize.models.generated import GeneratedTextModel
from diarize.models.scorer import Scorer, scorers_from_parts, scorers_to_parts
from diarize.models.settings import Settings

_NEEDED = {"pairs", "outliers", "document", "count", "confidence", "breaches"}
_SPACE_TYPES = {"buckets": "i4", "rates": "f4", "weights": "f4", "nuisance": "f2"}


def space_parts(language: str, space: StyleSpace) -> dict[str, bytes]:
    return {
        f"spaces/{language}/{name}.npy": archive.array_bytes(getattr(space, name).astype(dtype))
        for name, dtype in _SPACE_TYPES.items()
    }


def spaces_from(parts: Mapping[str, bytes]) -> dict[str, StyleSpace]:
    spaces = {}
    for language in sorted({name.split("/")[1] for name in parts if name.startswith("spaces/")}):
        arrays = {n: archive.array_from(parts[f"spaces/{language}/{n}.npy"]) for n in _SPACE_TYPES}
        arrays["nuisance"] = arrays["nuisance"].astype(np.float32)
        spaces[language] = StyleSpace(**arrays)
    return spaces


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    settings: Settings
    scorers: Mapping[str, Scorer]
    spaces: Mapping[str, StyleSpace]
    calibration: Calibration
    # In a model like "forum", this finds the seams in place of the gap scorer.
    changes: ChangeScorer | None = None
    encoders: Encoders | None = None
    # With both of these, the weights that join their odds.
    blend: tuple[float, ...] = ()
    # Compares blocks. Models of release 0.1.0 have style spaces instead.
    comparison: ComparisonModel | None = None
    # Digests of its training texts, for the bench. They are no part of its identity.
    training_digests: tuple[int, ...] | None = None
    generated: GeneratedTextModel | None = None

    def __repr__(self) -> str:
        return f"Model({self.identity})"

    @property
    def languages(self) -> tuple[str, ...]:
        return self.settings.languages

    @property
    def line_scorer(self) -> LineScorer | None:
        if self.changes and self.encoders:
            return BlendedScorer(self.changes, self.encoders, self.blend)
        return self.changes

    def _scoring_parts(self) -> dict[str, bytes]:
        parts = self.changes.to_parts() if self.changes else {}
        parts |= self.encoders.to_parts() if self.encoders else {}
        parts |= {"blend.json": archive.json_bytes(self.blend)} if self.blend else {}
        parts |= self.comparison.to_parts() if self.comparison else {}
        parts |= self.generated.to_parts() if self.generated else {}
        parts |= scorers_to_parts(self.scorers)
        for language, space in self.spaces.items():
            parts |= space_parts(language, space)
        return parts

    @cached_property
    def identity(self) -> str:
        """The name, and a digest of everything that decides a score."""
        parts = self._scoring_parts()
        if self.settings.in_digest:
            parts |= self._settings_part()
        return f"{self.settings.name}-{archive.fingerprint(parts)}"

    def _settings_part(self) -> dict[str, bytes]:
        return {"settings.json": archive.json_bytes(self.settings.to_dict())}

    def with_own_calibration(self) -> "Model":
        """After the last change to a model: its reference is marked as made by it."""
        return replace(self, calibration=replace(self.calibration, model=self.identity))

    def save(self, path: str | Path) -> None:
        """Write the model to the file `path`, which `preset=` then takes."""
        archive.write_archive(path, "model", self.to_parts())

    def to_parts(self) -> dict[str, bytes]:
        parts = self._settings_part() | {"calibration.json": self.calibration.to_bytes()}
        if self.training_digests is not None:
            parts["seen.npy"] = archive.array_bytes(np.array(self.training_digests, np.uint64))
        return parts | self._scoring_parts()

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes]) -> "Model":
        scorers, comparison = scorers_from_parts(parts), ComparisonModel.from_parts(parts)
        if not _NEEDED.issubset(scorers):
            raise KeyError("scorers")
        seen = parts.get("seen.npy")
        return cls(
            Settings.from_dict(json.loads(parts["settings.json"])),
            scorers,
            spaces_from(parts),
            Calibration.from_bytes(parts["calibration.json"]),
            ChangeScorer.from_parts(parts),
            Encoders.from_parts(parts),
            tuple(json.loads(parts.get("blend.json", "[]"))),
            comparison,
            training_digests=None if seen is None else tuple(archive.array_from(seen).tolist()),
            generated=GeneratedTextModel.from_parts(parts),
        )

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        return archive.load_archive(path, "model", cls.from_parts)
