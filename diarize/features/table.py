"""Feature values under names that a person can read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True, eq=False)
class Table:
    """Rows by features. A name reads "family: detail"."""

    names: tuple[str, ...]
    values: NDArray[np.float32]

    @classmethod
    def of(cls, columns: Mapping[str, ArrayLike], rows: int) -> "Table":
        """A column may be one number, which then holds for every row."""
        values = np.empty((len(columns), rows), dtype=np.float32)
        for index, column in enumerate(columns.values()):
            values[index] = column
        return cls(tuple(columns), values.T)

    @classmethod
    def stacked(cls, tables: Sequence["Table"]) -> "Table":
        return cls(tables[0].names, np.concatenate([table.values for table in tables]))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return self.values[:, self.names.index(name)]

    def columns(self) -> dict[str, NDArray[np.float32]]:
        return dict(zip(self.names, self.values.T, strict=True))

    def rows(self, which: NDArray) -> "Table":
        return Table(self.names, self.values[which])
