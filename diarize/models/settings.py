"""What a model does with a text, apart from its learned parts."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from diarize.languages import FIRST_WORD_LISTS
from diarize.stored import restore


@dataclass(frozen=True)
class Settings:
    """A new field needs a default under which stored models answer as before."""

    name: str
    languages: tuple[str, ...]
    # Whether headings, lists, quotations and references are found and set aside.
    prose_only: bool
    # Whether a text of book length takes the search of `pipeline/books`.
    book_search: bool
    # A text is divided once several authors are this likely. None takes the likeliest number.
    several_threshold: float | None
    # The least probability at which a breach is reported.
    breach_threshold: float
    # The corpus on which other methods were tuned when they stand in for this model.
    tuning_corpus: str
    annotator: str | None = None
    # The languages whose word lists it was trained with. Any other is counted without lists.
    word_lists: tuple[str, ...] = FIRST_WORD_LISTS
    # The share of its training texts with 1, 2, 3, ... authors. Even, where it was not recorded.
    count_prior: tuple[float, ...] = (0.25, 0.25, 0.25, 0.25)
    # The fewest words that get a verdict.
    verdict_words: int = 250
    # Whether the model's digest covers these settings. Calibrations name digests that do not.
    in_digest: bool = False

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Settings":
        """Files of 0.1.0 name a preset under "like", in place of the fields of PRESET_SETTINGS."""
        if "like" in stored:
            stored = {**PRESET_SETTINGS[stored["like"]], **stored}
            if stored["like"] == "prose":
                stored["several_threshold"] = _PROSE_THRESHOLD_OF_0_1
        return restore(cls, stored)

    def to_dict(self) -> dict[str, Any]:
        """Without the fields at their defaults, so that a new field changes no digest."""
        return {
            field.name: value
            for field in fields(self)
            if (value := getattr(self, field.name)) != field.default
        }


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
