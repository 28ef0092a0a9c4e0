"""What a model does with a text, apart from its learned parts."""

from dataclasses import dataclass, fields
from typing import Any

from diarize.languages import FIRST_WORD_LISTS


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A model's settings, which its digest covers. A released default must never change.

    A new field needs a default under which stored models answer as before.
    """

    name: str
    languages: tuple[str, ...]
    # Whether headings, lists, quotations and references are found and set aside.
    prose_only: bool
    # Whether a line stands apart however it ends, as a post does. Otherwise it may be wrapped.
    keep_lines: bool = False
    # The corpus on which other methods were tuned when they stand in for this model.
    tuning_corpus: str
    annotator: str | None = None
    # The languages whose word lists it was trained with. Any other is counted without lists.
    word_lists: tuple[str, ...] = FIRST_WORD_LISTS
    # The share of its training texts with 1, 2, 3, ... authors. Even, where it was not recorded.
    count_prior: tuple[float, ...] = (0.25, 0.25, 0.25, 0.25)
    # The fewest words that get a verdict.
    verdict_words: int = 250
    # A calibration holds scores from 0 to 1. Dividing log odds by this keeps high ones apart.
    statistic_scale: float
    # The reference has few longer documents, so a longer text is judged section by section.
    section_words: int
    # The words in each section of such a text, if fewer than `section_words`.
    window_words: int | None = None

    @property
    def reading(self) -> dict[str, Any]:
        """The options with which `prepare` reads a text for this model."""
        return {"prose_only": self.prose_only, "keep_lines": self.keep_lines}

    def to_dict(self) -> dict[str, Any]:
        """The fields that differ from their defaults, so that a new field changes no digest."""
        return {
            field.name: value
            for field in fields(self)
            if (value := getattr(self, field.name)) != field.default
        }
