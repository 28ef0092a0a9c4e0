"""A matrix of feature values with named columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diarize.errors import InputError


@dataclass(frozen=True, eq=False)
class Table:
    """Feature values with named columns. `table[name]` is one column, and `len(table)` the rows.

    Attributes:
        names: The features, each named "family: detail".
        values: An array of rows by features.
    """

    names: tuple[str, ...]
    values: NDArray[np.float32]

    @classmethod
    def of(cls, columns: Mapping[str, ArrayLike], rows: int) -> "Table":
        """Build a table from its columns.

        Args:
            columns: By name, a value for each row, or one number for all rows.
            rows: The number of rows.
        """
        values = np.empty((len(columns), rows), dtype=np.float32)
        for index, column in enumerate(columns.values()):
            values[index] = column
        return cls(tuple(columns), values.T)

    @classmethod
    def stacked(cls, tables: Sequence["Table"]) -> "Table":
        """Concatenate the rows of `tables`, which have the same features."""
        return cls(tables[0].names, np.concatenate([table.values for table in tables]))

    @classmethod
    def side_by_side(cls, tables: Sequence["Table"]) -> "Table":
        """Concatenate the columns of `tables`, which have the same number of rows."""
        names = tuple(name for table in tables for name in table.names)
        return cls(names, np.hstack([table.values for table in tables]))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return self.values[:, self.names.index(name)]

    def columns(self) -> dict[str, NDArray[np.float32]]:
        """Return each column by its name."""
        return dict(zip(self.names, self.values.T, strict=True))

    def rows(self, which: NDArray) -> "Table":
        """Return a table of the rows `which`, given as indices or as a mask."""
        return Table(self.names, self.values[which])

    def select(self, names: tuple[str, ...]) -> NDArray[np.float32]:
        """Return the values of the features `names`, in that order.

        Raises:
            InputError: The table lacks one of them.
        """
        if names == self.names:
            return self.values
        index = {name: column for column, name in enumerate(self.names)}
        if missing := [name for name in names if name not in index]:
            raise InputError(f"the model needs a feature that is not computed: {missing[0]}")
        return self.values[:, [index[name] for name in names]]
