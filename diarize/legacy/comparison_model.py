"""The learned comparison of two spans, as a model stores it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from diarize.features.background import Background
from diarize.features.comparison import Comparer
from diarize.legacy.perceptron import Network
from diarize.models.archive import array_bytes, array_from

_FOLDER = "comparison"
_ARRAYS = ("common_words", "keys", "statistics", "style_keys", "style_norms", "style_axes")
# Sorted keys are stored as their differences, which compress to half the size.
_SORTED = "keys"


@dataclass(frozen=True, eq=False)
class ComparisonModel:
    """A background for each language, and one network for all."""

    backgrounds: Mapping[str, Background]
    network: Network

    def for_language(self, language: str) -> Comparer:
        """The comparison for `language`, with an empty background if it has none."""
        return Comparer(self.backgrounds.get(language) or Background.empty(), self.network)

    def only(self, languages: Collection[str]) -> "ComparisonModel":
        """A copy with the backgrounds of `languages` alone."""
        kept = {name: own for name, own in self.backgrounds.items() if name in languages}
        return ComparisonModel(kept, self.network)

    def to_parts(self) -> dict[str, bytes]:
        """Serialise as files of a model's archive."""
        parts = self.network.to_parts(f"{_FOLDER}/network")
        for language, background in self.backgrounds.items():
            arrays = {name: getattr(background, name) for name in _ARRAYS}
            arrays[_SORTED] = np.diff(arrays[_SORTED], prepend=np.uint32(0))
            for name, values in arrays.items():
                parts[f"{_FOLDER}/{language}/{name}.npy"] = array_bytes(values)
        return parts

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes]) -> "ComparisonModel | None":
        """Undo `to_parts`. Return None if the archive has no comparison."""
        folders = {name.split("/")[1] for name in parts if name.startswith(f"{_FOLDER}/")}
        backgrounds = {}
        for language in sorted(folders - {"network"}):
            arrays = {n: array_from(parts[f"{_FOLDER}/{language}/{n}.npy"]) for n in _ARRAYS}
            arrays[_SORTED] = arrays[_SORTED].cumsum(dtype=np.uint32)
            backgrounds[language] = Background(**arrays)
        return (
            cls(backgrounds, Network.from_parts(parts, f"{_FOLDER}/network")) if folders else None
        )
