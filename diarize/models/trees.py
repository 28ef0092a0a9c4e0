"""LightGBM's trees, evaluated with NumPy. Importing LightGBM takes longer than most answers."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# The bits of a split's "decision_type". Splits on categories, or with 0 as missing, are not read.
_DEFAULT_LEFT, _KNOWS_NAN = 2, 8
# So many pairs of a row and a tree are walked at once, which keeps the arrays in the cache.
_WALKS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Trees:
    """The splits of all trees in one list. A negative node n is the leaf `~n`.

    Attributes:
        roots: The first node of each tree.
        columns: For each split, twice its feature's index, plus 1 if NaN goes left.
        thresholds: For each split, the highest value that goes left.
        children: Splits by the right and the left child.
        leaf_values: What each leaf adds to the score.
    """

    roots: NDArray[np.intp]
    columns: NDArray[np.intp]
    thresholds: NDArray[np.float64]
    children: NDArray[np.intp]
    leaf_values: NDArray[np.float64]

    @classmethod
    def parse(cls, model: str) -> "Trees":
        """Read the text of `Booster.model_to_string`."""

        def field(name: str, kind: type = np.intp) -> NDArray:
            return np.array(" ".join(re.findall(f"\n{name}=(.*)", model)).split(), kind)

        kinds, thresholds = field("decision_type"), field("threshold", float)
        if (kinds & ~(_DEFAULT_LEFT | _KNOWS_NAN)).any() or field("is_linear").any():
            raise ValueError("only numerical splits and constant leaves are supported")
        # A split that saw no NaN in training takes it for 0.
        nan_goes_left = np.where(kinds & _KNOWS_NAN, kinds & _DEFAULT_LEFT > 0, thresholds >= 0)
        leaves = field("num_leaves")
        splits = leaves - 1
        first_leaf, first_split = leaves.cumsum() - leaves, splits.cumsum() - splits
        children = np.array([field("right_child"), field("left_child")])
        children += np.where(children < 0, -first_leaf.repeat(splits), first_split.repeat(splits))
        return cls(
            np.where(splits > 0, first_split, ~first_leaf),
            2 * field("split_feature") + nan_goes_left,
            thresholds,
            children.T.copy(),
            field("leaf_value", float),
        )

    def scores(self, values: NDArray) -> NDArray[np.float64]:
        """The raw score of each row of `values`, to the last bit as LightGBM gives it."""
        step = max(_WALKS_AT_ONCE // len(self.roots), 1)
        found = [self._scores(values[low : low + step]) for low in range(0, len(values), step)]
        return np.concatenate([np.zeros(0), *found])

    def _scores(self, values: NDArray) -> NDArray[np.float64]:
        # Each value stands twice: NaN goes right at any threshold, and minus infinity goes left.
        cells = np.stack([values, np.fmax(values, -np.inf)], axis=2, dtype=float).ravel()
        nodes = np.tile(self.roots, len(values))
        row_starts = (np.arange(len(values)) * 2 * values.shape[1]).repeat(len(self.roots))
        walking = np.flatnonzero(nodes >= 0)
        while len(walking):
            at = nodes[walking]
            goes_left = cells[row_starts[walking] + self.columns[at]] <= self.thresholds[at]
            nodes[walking] = at = self.children.take(2 * at + goes_left)
            walking = walking.compress(at >= 0)
        # `cumsum` adds in the order of the trees, and `sum` does not.
        return self.leaf_values[~nodes].reshape(len(values), -1).cumsum(axis=1)[:, -1]
