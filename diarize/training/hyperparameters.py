"""LightGBM's hyperparameters for each scorer of each kind of model."""

from typing import Any


def _trees(rounds: int, leaves: int, rate: float, leaf_rows: int, **more: Any) -> dict[str, Any]:
    sizes = {"rounds": rounds, "num_leaves": leaves, "min_data_in_leaf": leaf_rows}
    return sizes | {"learning_rate": rate} | more


CHANGE_HYPERPARAMETERS = {
    "first": _trees(150, 40, 0.12, 60, feature_fraction=0.25),
    "second": _trees(500, 48, 0.05, 60, feature_fraction=0.25),
}
