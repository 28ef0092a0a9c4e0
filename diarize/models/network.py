"""A small neural network that takes its features by name.

Evidence of authorship is many weak signs that add up. On pools that they had not seen, these
networks ranked links better than boosted trees, which learned the pools.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diarize.features.table import Table
from diarize.models.archive import array_bytes, array_from, json_bytes


def standardised(values: NDArray, scaling: NDArray) -> NDArray[np.float32]:
    """Standard scores, with the far ones pulled in. `scaling` holds means and deviations."""
    return 2 * np.arcsinh((values - scaling[0]) / (2 * scaling[1]))


@dataclass(frozen=True, eq=False)
class Network:
    """One hidden layer. The last row of `hidden` and of `output` is the bias."""

    features: tuple[str, ...]
    scaling: NDArray[np.float32]
    hidden: NDArray[np.float32]
    output: NDArray[np.float32]

    def _inputs(self, table: Table) -> NDArray[np.float32]:
        return standardised(table.select(self.features), self.scaling)

    def log_odds(self, table: Table) -> NDArray[np.float64]:
        """For each row: one number, or one for each column of `output` if it has columns."""
        units = np.maximum(self._inputs(table) @ self.hidden[:-1] + self.hidden[-1], 0)
        return (units @ self.output[:-1] + self.output[-1]).astype(np.float64)

    def contributions(self, table: Table, column: int) -> Table:
        """What each feature adds to each row's log odds in one column, beside its usual value."""
        inputs = self._inputs(table)
        is_active = inputs @ self.hidden[:-1] + self.hidden[-1] > 0
        slopes = (is_active * self.output[:-1, column]) @ self.hidden[:-1].T
        return Table(self.features, inputs * slopes)

    def to_parts(self, name: str) -> dict[str, bytes]:
        arrays = {f"{name}/{key}.npy": array_bytes(getattr(self, key)) for key in _ARRAYS}
        return {f"{name}/features.json": json_bytes(self.features), **arrays}

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes], name: str) -> "Network":
        arrays = (array_from(parts[f"{name}/{key}.npy"]) for key in _ARRAYS)
        return cls(tuple(json.loads(parts[f"{name}/features.json"])), *arrays)


_ARRAYS = ("scaling", "hidden", "output")
