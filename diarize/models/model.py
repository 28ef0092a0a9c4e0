"""What all trained models share: settings, reference documents, an identity, and a file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from diarize.models import archive
from diarize.models.blend import BlendedScorer, LineScorer
from diarize.models.calibration import Calibration
from diarize.models.changes import ChangeScorer
from diarize.models.core import Core
from diarize.models.encoders import Encoders
from diarize.models.generated import GeneratedTextModel
from diarize.models.line_head import LineHead, ScorerWithHead
from diarize.models.settings import Settings
from diarize.models.terms import NON_COMMERCIAL, Terms
from diarize.stored import restore

# Only the stack of scorers of releases 0.1.0 and 0.2.0 has this part.
_PART_OF_THE_STACK = "scorers/pairs.txt"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model:
    """A trained model, for use as a `preset`."""

    settings: Settings
    calibration: Calibration
    # Only the models of releases 0.1.0 and 0.2.0 have no core.
    core: Core | None = None
    # In a model like "forum", this finds the seams between lines.
    changes: ChangeScorer | None = None
    line_head: LineHead | None = None
    encoders: Encoders | None = None
    # With `changes` and `encoders`, the weights that join their odds.
    blend: tuple[float, ...] = ()
    # Digests of its training texts, for the bench. They are no part of its identity.
    training_digests: tuple[int, ...] | None = None
    generated: GeneratedTextModel | None = None
    terms: Terms = NON_COMMERCIAL

    def __repr__(self) -> str:
        return f"Model({self.identity})"

    @property
    def languages(self) -> tuple[str, ...]:
        return self.settings.languages

    @property
    def line_scorer(self) -> LineScorer | None:
        scorer = self.scorer_without_encoder
        if scorer and self.encoders:
            return BlendedScorer(scorer, self.encoders, self.blend)
        return scorer

    @property
    def scorer_without_encoder(self) -> ChangeScorer | ScorerWithHead | None:
        if self.changes and self.core and self.line_head:
            return ScorerWithHead(self.changes, self.core.network, self.line_head)
        return self.changes

    def _scoring_parts(self) -> dict[str, bytes]:
        parts = self.core.to_parts() if self.core else {}
        parts |= self.changes.to_parts() if self.changes else {}
        parts |= self.line_head.to_parts() if self.line_head else {}
        parts |= self.encoders.to_parts() if self.encoders else {}
        parts |= {"blend.json": archive.json_bytes(self.blend)} if self.blend else {}
        parts |= self.generated.to_parts() if self.generated else {}
        return parts

    @cached_property
    def identity(self) -> str:
        """The name, and a digest of the learned parts and settings. It does not cover the code."""
        return f"{self.settings.name}-{archive.fingerprint(self._digested_parts())}"

    def _digested_parts(self) -> dict[str, bytes]:
        return self._scoring_parts() | self._settings_part()

    def _settings_part(self) -> dict[str, bytes]:
        return {"settings.json": archive.json_bytes(self.settings.to_dict())}

    def with_own_calibration(self) -> Self:
        """A copy whose calibration names this model. Call it after the last change to the model."""
        return replace(self, calibration=replace(self.calibration, model=self.identity))

    def save(self, path: str | Path) -> None:
        """Write the model to the file `path`, which `preset=` then takes."""
        archive.write_archive(path, "model", self.to_parts())

    def to_parts(self) -> dict[str, bytes]:
        parts = self._settings_part() | {"calibration.json": self.calibration.to_bytes()}
        if self.training_digests is not None:
            parts["seen.npy"] = archive.array_bytes(np.array(self.training_digests, np.uint64))
        return parts | self.terms.to_parts() | self._scoring_parts()

    @staticmethod
    def _shared_fields(parts: Mapping[str, bytes]) -> dict[str, Any]:
        """The fields that every model reads in the same way: all but the settings."""
        seen = parts.get("seen.npy")
        return {
            "calibration": Calibration.from_bytes(parts["calibration.json"]),
            "changes": ChangeScorer.from_parts(parts),
            "line_head": LineHead.from_parts(parts),
            "encoders": Encoders.from_parts(parts),
            "blend": tuple(json.loads(parts.get("blend.json", "[]"))),
            "training_digests": None if seen is None else tuple(archive.array_from(seen).tolist()),
            "generated": GeneratedTextModel.from_parts(parts),
            "terms": Terms.from_parts(parts),
        }

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes]) -> "Model":
        """Undo `to_parts`. The stack of scorers of an earlier release gives a `LegacyModel`."""
        if _PART_OF_THE_STACK in parts:
            from diarize.legacy.model import LegacyModel

            return LegacyModel.from_parts(parts)
        settings = restore(Settings, json.loads(parts["settings.json"]))
        return cls(settings=settings, core=Core.from_parts(parts), **cls._shared_fields(parts))

    @staticmethod
    def load(path: str | Path) -> "Model":
        return archive.load_archive(path, "model", Model.from_parts)
