"""A LightGBM model that takes its features by name."""

import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from diarize.errors import InputError
from diarize.features.table import Table
from diarize.models.archive import json_bytes
from diarize.models.trees import Trees

_OPENMP_REMEDIES = {
    "darwin": "run `brew install libomp`",
    "win32": "install the Microsoft Visual C++ Redistributable",
}
_SETTINGS = {
    "objective": "cross_entropy",
    "learning_rate": 0.07,
    "num_leaves": 15,
    "min_data_in_leaf": 30,
    "feature_fraction": 0.3,
    "lambda_l2": 10,
    "max_bin": 63,
    "verbose": -1,
    # These make a fit reproducible.
    "deterministic": True,
    "force_row_wise": True,
    "num_threads": 1,
}
_KEPT_BITS, _NOISE = 13, 2e-6


def load_lightgbm() -> ModuleType:
    """Import LightGBM, which is slow to load. Only fitting and `Scorer.contributions` need it."""
    try:
        import lightgbm
    except OSError as error:
        on_linux = "install the package libgomp1 (on Fedora, libgomp)"
        remedy = _OPENMP_REMEDIES.get(sys.platform, on_linux)
        raise InputError(f"LightGBM cannot be loaded; it needs OpenMP: {remedy}") from error
    return lightgbm


def _rounded(values: NDArray) -> NDArray:
    """Round off noise. Trees would tell 1e-15 from 0, and so differ between processors."""
    fractions, exponents = np.frexp(np.where(np.abs(values) < _NOISE, 0, values))
    return np.ldexp(np.rint(np.ldexp(fractions, _KEPT_BITS)), exponents - _KEPT_BITS)


@dataclass(frozen=True, eq=False)
class Scorer:
    """Boosted trees. They take `features` by name, so a later release may compute more."""

    features: tuple[str, ...]
    trees: str
    # A scorer from another model, and its weight in the mean of the two scorers' log odds.
    pretrained: "Scorer | None" = None
    pretrained_weight: float = 0

    @classmethod
    def fit(
        cls,
        table: Table,
        targets: NDArray,
        weights: NDArray | None = None,
        *,
        rounds: int = 200,
        seed: int = 0,
        **settings: Any,
    ) -> "Scorer":
        """Train on `targets`, which are shares from 0 to 1. `settings` are LightGBM's."""
        lightgbm, settings = load_lightgbm(), _SETTINGS | settings | {"seed": seed}
        weights = None if weights is None else weights / weights.mean()
        data = lightgbm.Dataset(_rounded(table.values), targets, weight=weights, params=settings)
        return cls(table.names, lightgbm.train(settings, data, rounds).model_to_string())

    def to_parts(self, name: str) -> dict[str, bytes]:
        parts = {f"{name}.json": json_bytes(self.features), f"{name}.txt": self.trees.encode()}
        if self.pretrained:
            parts |= self.pretrained.to_parts(f"{name}/pretrained")
            parts[f"{name}/weight.json"] = json_bytes(self.pretrained_weight)
        return parts

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes], name: str) -> "Scorer":
        features, trees = tuple(json.loads(parts[f"{name}.json"])), parts[f"{name}.txt"].decode()
        if (weight := parts.get(f"{name}/weight.json")) is None:
            return cls(features, trees)
        return cls(features, trees, cls.from_parts(parts, f"{name}/pretrained"), json.loads(weight))

    @cached_property
    def _parsed(self) -> Trees:
        return Trees.parse(self.trees)

    @cached_property
    def _booster(self) -> Any:
        return load_lightgbm().Booster(model_str=self.trees)

    def _inputs(self, table: Table) -> NDArray:
        return _rounded(table.select(self.features))

    def probabilities(self, table: Table) -> NDArray[np.float64]:
        return expit(self.log_odds(table))

    def log_odds(self, table: Table) -> NDArray[np.float64]:
        own = self._parsed.scores(self._inputs(table)) if len(table) else np.zeros(0)
        if self.pretrained is None:
            return own
        return own + self.pretrained_weight * (self.pretrained.log_odds(table) - own)

    def contributions(self, table: Table) -> Table:
        """What each feature adds to each row's log odds."""
        found = self._booster.predict(self._inputs(table), pred_contrib=True, num_threads=1)
        values = found[:, :-1].astype("f4")
        if self.pretrained:
            values *= 1 - self.pretrained_weight
            columns = [self.features.index(name) for name in self.pretrained.features]
            values[:, columns] += (
                self.pretrained_weight * self.pretrained.contributions(table).values
            )
        return Table(self.features, values)
