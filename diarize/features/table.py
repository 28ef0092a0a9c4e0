"""Feature values under names that a person can read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diarize.errors import InputError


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

    @classmethod
    def side_by_side(cls, tables: Sequence["Table"]) -> "Table":
        names = tuple(name for table in tables for name in table.names)
        return cls(names, np.hstack([table.values for table in tables]))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return self.values[:, self.names.index(name)]

    def columns(self) -> dict[str, NDArray[np.float32]]:
        return dict(zip(self.names, self.values.T, strict=True))

    def rows(self, which: NDArray) -> "Table":
        return Table(self.names, self.values[which])

    def select(self, names: tuple[str, ...]) -> NDArray[np.float32]:
        """The values of the features that a stored model names, in its order."""
        if names == self.names:
            return self.values
        index = {name: column for column, name in enumerate(self.names)}
        if missing := [name for name in names if name not in index]:
            raise InputError(f"the model needs a feature that is not computed: {missing[0]}")
        return self.values[:, [index[name] for name in names]]
