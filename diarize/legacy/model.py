"""A model that holds the stack of scorers of releases 0.1.0 and 0.2.0, and its settings."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from diarize.errors import InputError
from diarize.legacy.comparison import ComparisonModel
from diarize.legacy.generated import GENERATED_THRESHOLDS, with_continuation
from diarize.legacy.spaces import StyleSpace, spaces_from
from diarize.models.generated import THRESHOLDS_PART
from diarize.models.model import Model
from diarize.models.scorer import Scorer
from diarize.models.settings import Settings
from diarize.stored import restore

# Every file has these fields first. Digests depend on their order.
_ALWAYS_STORED = (
    "name",
    "languages",
    "prose_only",
    "book_search",
    "several_threshold",
    "breach_threshold",
    "tuning_corpus",
)
_PROSE_THRESHOLD_OF_0_1 = 0.72
# In a patchwork every heading and quotation has its source, and a near miss of a breach is useful.
_PRESET_SETTINGS: dict[str, dict[str, Any]] = {
    "prose": {
        "prose_only": True,
        "book_search": True,
        "several_threshold": None,
        "breach_threshold": 0.5,
        "tuning_corpus": "prose",
    },
    "patchwork": {
        "prose_only": False,
        "book_search": False,
        "several_threshold": 0.5,
        "breach_threshold": 0.38,
        "tuning_corpus": "patchwork",
    },
}


@dataclass(frozen=True, kw_only=True)
class LegacySettings(Settings):
    """The defaults are the values that releases 0.1.0 and 0.2.0 had in their code."""

    statistic_scale: float = 4
    section_words: int = 10_000
    # Whether a text of book length takes the search of `legacy/books`.
    book_search: bool
    # A text is divided once several authors are this likely. None takes the likeliest number.
    several_threshold: float | None
    # The least probability at which a breach is reported.
    breach_threshold: float
    # Whether the model's digest covers these settings. Calibrations name digests that do not.
    in_digest: bool = False

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "LegacySettings":
        """Files of 0.1.0 name a preset under "like", in place of the fields that it sets."""
        if "like" in stored:
            stored = {**_PRESET_SETTINGS[stored["like"]], **stored}
            if stored["like"] == "prose":
                stored["several_threshold"] = _PROSE_THRESHOLD_OF_0_1
        return restore(cls, stored)

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _ALWAYS_STORED} | super().to_dict()


if TYPE_CHECKING:
    from diarize.pipeline.method import ModelMethod

_NEEDED = {"pairs", "outliers", "document", "count", "confidence", "breaches"}
_FOLDERS = ("scorers/", "spaces/", "comparison/")


def scorers_from_parts(parts: Mapping[str, bytes]) -> dict[str, Scorer]:
    names = [path.stem for path in map(PurePosixPath, parts) if path.match("scorers/*.txt")]
    return {name: Scorer.from_parts(parts, f"scorers/{name}") for name in names}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LegacyModel(Model):
    """Its `method` runs the stack.

    Attributes:
        scorers: The stack, by name.
        spaces: In a model of 0.1.0, the style space of each language.
        comparison: In a model of 0.2.0, what compares blocks in place of those.
        stack_parts: These three as they were stored, for the digest and for saving again.
    """

    settings: LegacySettings
    scorers: Mapping[str, Scorer]
    spaces: Mapping[str, StyleSpace]
    comparison: ComparisonModel | None
    stack_parts: dict[str, bytes]

    def method(self) -> "ModelMethod":
        from diarize.legacy.method import LegacyMethod

        return LegacyMethod()

    def _scoring_parts(self) -> dict[str, bytes]:
        parts = super()._scoring_parts()
        # The released files lack this part, and must keep their digests.
        if self.generated and self.generated.thresholds == GENERATED_THRESHOLDS:
            del parts[THRESHOLDS_PART]
        return parts | self.stack_parts

    def _digested_parts(self) -> dict[str, bytes]:
        return super()._digested_parts() if self.settings.in_digest else self._scoring_parts()

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes]) -> "LegacyModel":
        scorers = scorers_from_parts(parts)
        if not _NEEDED.issubset(scorers):
            raise KeyError("scorers")
        shared = cls._shared_fields({THRESHOLDS_PART: GENERATED_THRESHOLDS.to_bytes(), **parts})
        shared["generated"] = with_continuation(shared["generated"])
        return cls(
            settings=LegacySettings.from_dict(json.loads(parts["settings.json"])),
            scorers=scorers,
            spaces=spaces_from(parts),
            comparison=ComparisonModel.from_parts(parts),
            stack_parts={name: data for name, data in parts.items() if name.startswith(_FOLDERS)},
            **shared,
        )


def as_legacy(model: Model) -> LegacyModel:
    """`model` itself, or an `InputError` if it does not hold the stack."""
    if not isinstance(model, LegacyModel):
        raise InputError(f"the model {model.identity} does not hold the scorers of release 0.2.0")
    return model
