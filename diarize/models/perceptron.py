"""A perceptron that selects its features by name."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diarize.features.table import Table
from diarize.models.archive import array_bytes, array_from, json_bytes

_ARRAYS = ("scaling", "hidden", "output")


def standardised(values: NDArray, scaling: NDArray) -> NDArray[np.float32]:
    """Z-scores, with large ones compressed by arcsinh. `scaling` is as in `Perceptron`."""
    return 2 * np.arcsinh((values - scaling[0]) / (2 * scaling[1]))


@dataclass(frozen=True, eq=False)
class Perceptron:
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
        return standardised(table.select(self.features), self.scaling)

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

    def to_parts(self, name: str) -> dict[str, bytes]:
        """Serialise it as files in the folder `name` of a model's archive."""
        arrays = {f"{name}/{key}.npy": array_bytes(getattr(self, key)) for key in _ARRAYS}
        return {f"{name}/features.json": json_bytes(self.features), **arrays}

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes], name: str) -> "Perceptron":
        """Undo `to_parts`."""
        arrays = (array_from(parts[f"{name}/{key}.npy"]) for key in _ARRAYS)
        return cls(tuple(json.loads(parts[f"{name}/features.json"])), *arrays)
