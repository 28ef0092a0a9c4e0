"""The learned comparison of release 0.2.0."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from diarize.features.background import Background
from diarize.models.archive import array_from
from diarize.models.perceptron import Perceptron

_FOLDER = "comparison"
_ARRAYS = ("common_words", "keys", "statistics", "style_keys", "style_norms", "style_axes")
# Sorted keys are stored as their differences, which compress to half the size.
_SORTED = "keys"


class Comparer(NamedTuple):
    """The learned comparison for one language."""

    background: Background
    scorer: Perceptron


@dataclass(frozen=True, eq=False)
class ComparisonModel:
    """A background for each language, and one network for all."""

    backgrounds: Mapping[str, Background]
    network: Perceptron

    def for_language(self, language: str) -> Comparer:
        """The comparison for `language`, with an empty background if it has none."""
        return Comparer(self.backgrounds.get(language) or Background.empty(), self.network)

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes]) -> "ComparisonModel | None":
        """Read it from a model's archive. Return None if that has no comparison."""
        folders = {name.split("/")[1] for name in parts if name.startswith(f"{_FOLDER}/")}
        backgrounds = {}
        for language in sorted(folders - {"network"}):
            arrays = {n: array_from(parts[f"{_FOLDER}/{language}/{n}.npy"]) for n in _ARRAYS}
            arrays[_SORTED] = arrays[_SORTED].cumsum(dtype=np.uint32)
            backgrounds[language] = Background(**arrays)
        return (
            cls(backgrounds, Perceptron.from_parts(parts, f"{_FOLDER}/network"))
            if folders
            else None
        )
