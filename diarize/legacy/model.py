"""A model that holds the stack of scorers of releases 0.1.0 and 0.2.0."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from diarize.errors import InputError
from diarize.legacy.comparison_model import ComparisonModel
from diarize.legacy.settings import GENERATED_THRESHOLDS, LegacySettings
from diarize.legacy.spaces import StyleSpace, space_parts, spaces_from
from diarize.models.generated import THRESHOLDS_PART
from diarize.models.model import Model
from diarize.models.scorer import Scorer, scorers_from_parts, scorers_to_parts

if TYPE_CHECKING:
    from diarize.pipeline.method import ModelMethod

_NEEDED = {"pairs", "outliers", "document", "count", "confidence", "breaches"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LegacyModel(Model):
    """Its `method` runs the stack.

    Attributes:
        scorers: The stack, by name.
        spaces: In a model of 0.1.0, the style space of each language.
        comparison: In a model of 0.2.0, what compares blocks in place of those.
    """

    settings: LegacySettings
    scorers: Mapping[str, Scorer]
    spaces: Mapping[str, StyleSpace] = field(default_factory=dict)
    comparison: ComparisonModel | None = None

    def method(self) -> "ModelMethod":
        from diarize.legacy.method import LegacyMethod

        return LegacyMethod()

    def _scoring_parts(self) -> dict[str, bytes]:
        parts = super()._scoring_parts()
        # The released files lack this part, and must keep their digests.
        if self.generated and self.generated.thresholds == GENERATED_THRESHOLDS:
            del parts[THRESHOLDS_PART]
        parts |= self.comparison.to_parts() if self.comparison else {}
        parts |= scorers_to_parts(self.scorers)
        for language, space in self.spaces.items():
            parts |= space_parts(language, space)
        return parts

    def _digested_parts(self) -> dict[str, bytes]:
        return super()._digested_parts() if self.settings.in_digest else self._scoring_parts()

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes]) -> "LegacyModel":
        scorers = scorers_from_parts(parts)
        if not _NEEDED.issubset(scorers):
            raise KeyError("scorers")
        return cls(
            settings=LegacySettings.from_dict(json.loads(parts["settings.json"])),
            scorers=scorers,
            spaces=spaces_from(parts),
            comparison=ComparisonModel.from_parts(parts),
            **cls._shared_fields({THRESHOLDS_PART: GENERATED_THRESHOLDS.to_bytes(), **parts}),
        )


def as_legacy(model: Model) -> LegacyModel:
    """`model` itself, or an `InputError` if it does not hold the stack."""
    if not isinstance(model, LegacyModel):
        raise InputError(f"the model {model.identity} does not hold the scorers of release 0.2.0")
    return model
