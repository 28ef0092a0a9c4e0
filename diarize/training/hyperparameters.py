"""LightGBM's hyperparameters for each scorer of each kind of model."""

from typing import Any


def _trees(rounds: int, leaves: int, rate: float, leaf_rows: int, **more: Any) -> dict[str, Any]:
    sizes = {"rounds": rounds, "num_leaves": leaves, "min_data_in_leaf": leaf_rows}
    return sizes | {"learning_rate": rate} | more


# Patchwork and forum models fit these on few documents, so their trees are small.
_FOR_FEW_DOCUMENTS = {
    "outliers": _trees(250, 8, 0.03, 200),
    "document": _trees(350, 6, 0.03, 30, extra_trees=True),
    "verdict": _trees(350, 6, 0.03, 30, extra_trees=True),
    "count": _trees(150, 4, 0.04, 40, extra_trees=True),
    "confidence": _trees(120, 8, 0.07, 150, feature_fraction=0.5),
    "breaches": _trees(150, 8, 0.05, 30, feature_fraction=0.5),
}
# A model's scorers are fitted in this order.
HYPERPARAMETERS = {
    "prose": {
        "gaps": _trees(200, 31, 0.08, 40),
        "pairs": _trees(150, 24, 0.08, 100),
        "candidates": _trees(400, 24, 0.04, 100, feature_fraction=0.15, extra_trees=True),
        "outliers": _trees(150, 15, 0.07, 150),
        "document": _trees(400, 10, 0.03, 40, extra_trees=True),
        "count": _trees(200, 10, 0.05, 40),
        "confidence": _trees(150, 10, 0.06, 150, feature_fraction=0.5),
        "breaches": _trees(150, 8, 0.05, 30, feature_fraction=0.5),
    },
    "patchwork": {
        "gaps": _trees(400, 12, 0.04, 40, extra_trees=True),
        "pairs": _trees(200, 15, 0.08, 100, extra_trees=True),
        "candidates": _trees(200, 10, 0.06, 30, feature_fraction=0.15, extra_trees=True),
        **_FOR_FEW_DOCUMENTS,
    },
    "forum": {"pairs": _trees(400, 15, 0.04, 100, extra_trees=True), **_FOR_FEW_DOCUMENTS},
}
# These scorers of a patchwork model are averaged with those of `prose`, which saw far more text.
# The values are the weights of the latter.
PRETRAINED_WEIGHTS = {"gaps": 0.1, "pairs": 0.25}
CHANGE_HYPERPARAMETERS = {
    "first": _trees(150, 40, 0.12, 60, feature_fraction=0.25),
    "second": _trees(500, 48, 0.05, 60, feature_fraction=0.25),
}
