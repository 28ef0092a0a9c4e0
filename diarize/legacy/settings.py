"""The settings of the stack of scorers, and the values that its files leave unsaid."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from diarize.models.generated import Thresholds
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
PRESET_SETTINGS: dict[str, dict[str, Any]] = {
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
# Release 0.2.0 had these in its code.
GENERATED_THRESHOLDS = Thresholds(
    possible_odds=-3.0,
    found_odds=-0.3,
    naming_odds=0.8,
    slope=3.0,
    odds_when_found=2.2,
    least_share=0.6,
    person_odds=-1.0,
    least_tokens=45,
    least_seam=0.004,
)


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
        """Files of 0.1.0 name a preset under "like", in place of the fields of PRESET_SETTINGS."""
        if "like" in stored:
            stored = {**PRESET_SETTINGS[stored["like"]], **stored}
            if stored["like"] == "prose":
                stored["several_threshold"] = _PROSE_THRESHOLD_OF_0_1
        return restore(cls, stored)

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _ALWAYS_STORED} | super().to_dict()
