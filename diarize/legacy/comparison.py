"""The learned comparison of release 0.2.0, and the perceptron that it and linking models use."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.features.background import Background
from diarize.features.table import Table
from diarize.models.archive import array_from

_NETWORK_ARRAYS = ("scaling", "hidden", "output")


def _standardised(values: NDArray, scaling: NDArray) -> NDArray[np.float32]:
    """Z-scores, with large ones compressed by arcsinh. `scaling` is as in `Network`."""
    return 2 * np.arcsinh((values - scaling[0]) / (2 * scaling[1]))


@dataclass(frozen=True, eq=False)
class Network:
    """A perceptron with one hidden layer of rectified linear units.

    It adds up many weak features, and so carries over to new corpora better than boosted trees.

    Attributes:
        features: The names of its inputs.
        scaling: Two rows by features: the means and the standard deviations.
        hidden: Features by units. An extra last row is the bias.
        output: Units by outputs, or a vector for one output. An extra last row is the bias.
    """

    features: tuple[str, ...]
    scaling: NDArray[np.float32]
    hidden: NDArray[np.float32]
    output: NDArray[np.float32]

    def _inputs(self, table: Table) -> NDArray[np.float32]:
        return _standardised(table.select(self.features), self.scaling)

    def log_odds(self, table: Table) -> NDArray[np.float64]:
        """Score each row of `table`: rows by outputs, or a vector for one output."""
        units = np.maximum(self._inputs(table) @ self.hidden[:-1] + self.hidden[-1], 0)
        return (units @ self.output[:-1] + self.output[-1]).astype(np.float64)

    def contributions(self, table: Table, column: int) -> Table:
        """What each feature adds to output `column` of each row: gradient times input."""
        inputs = self._inputs(table)
        is_active = inputs @ self.hidden[:-1] + self.hidden[-1] > 0
        slopes = (is_active * self.output[:-1, column]) @ self.hidden[:-1].T
        return Table(self.features, inputs * slopes)

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes], name: str) -> "Network":
        """Read it from the folder `name` of a model's archive."""
        arrays = (array_from(parts[f"{name}/{key}.npy"]) for key in _NETWORK_ARRAYS)
        return cls(tuple(json.loads(parts[f"{name}/features.json"])), *arrays)


_FOLDER = "comparison"
_ARRAYS = ("common_words", "keys", "statistics", "style_keys", "style_norms", "style_axes")
# Sorted keys are stored as their differences, which compress to half the size.
_SORTED = "keys"


class Comparer(NamedTuple):
    """The learned comparison for one language."""

    background: Background
    scorer: Network


@dataclass(frozen=True, eq=False)
class ComparisonModel:
    """A background for each language, and one network for all."""

    backgrounds: Mapping[str, Background]
    network: Network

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
            cls(backgrounds, Network.from_parts(parts, f"{_FOLDER}/network")) if folders else None
        )
