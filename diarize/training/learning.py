"""LightGBM's settings for each scorer. A patchwork has little data, so its trees are tamer."""

from typing import Any


def _trees(rounds: int, leaves: int, rate: float, leaf_rows: int, **more: Any) -> dict[str, Any]:
    sizes = {"rounds": rounds, "num_leaves": leaves, "min_data_in_leaf": leaf_rows}
    return sizes | {"learning_rate": rate} | more


_SHARED = {
    "document": _trees(350, 6, 0.03, 30, extra_trees=True),
    "verdict": _trees(350, 6, 0.03, 30, extra_trees=True),
    "count": _trees(150, 4, 0.04, 40, extra_trees=True),
    "confidence": _trees(120, 8, 0.07, 150, feature_fraction=0.5),
    "breaches": _trees(150, 8, 0.05, 30, feature_fraction=0.5),
}
LEARNING = {
    "prose": {
        **_SHARED,
        "gaps": _trees(200, 31, 0.07, 30),
        "pairs": _trees(260, 24, 0.07, 100, extra_trees=True),
        "outliers": _trees(120, 15, 0.08, 150),
        "count": _trees(150, 8, 0.06, 30),
    },
    "patchwork": {
        **_SHARED,
        "gaps": _trees(400, 12, 0.04, 40, extra_trees=True),
        "pairs": _trees(400, 15, 0.04, 100, extra_trees=True),
        "outliers": _trees(250, 8, 0.03, 200),
    },
}
CHANGE_LEARNING = {
    "first": _trees(150, 40, 0.12, 60, feature_fraction=0.25),
    "second": _trees(500, 48, 0.05, 60, feature_fraction=0.25),
}
