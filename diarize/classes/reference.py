"""P-values from the statistics of honest classes, since a rank in one class cannot be small."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from diarize.files import PathLike, write_whole
from diarize.models.archive import SHIPPED, fingerprint
from diarize.stored import restore

if TYPE_CHECKING:
    from diarize.models.presets import Preset

SHIPPED_FILE = SHIPPED / "classes.json"
_FILES = {"prose": SHIPPED_FILE, "open": SHIPPED / "classes-open.json"}
# The shares of honest students at which the quantiles are taken.
_LEVELS = np.geomspace(1, 0.005, 32)
_TAIL_SHARE = 0.02
_LEAST_P_VALUE = 1e-6
_LEAST_IN_A_LARGE_CLASS = 20


def for_class_size(name: str, essays: int) -> str:
    """The name of a statistic that has a distribution of its own in small classes."""
    return name if essays >= _LEAST_IN_A_LARGE_CLASS else f"{name}, small class"


@dataclass(frozen=True)
class Distribution:
    """One statistic among honest students. Beyond the last quantile, its tail is exponential."""

    students: int
    quantiles: tuple[float, ...]
    tail_scale: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "Distribution":
        scores, start = np.asarray(values), np.quantile(values, 1 - _TAIL_SHARE)
        scale = max(float((scores[scores >= start] - start).mean()), 1e-3)
        quantiles = np.quantile(scores, 1 - _LEVELS, method="higher").round(4)
        return cls(len(scores), tuple(quantiles.tolist()), round(scale, 4))

    def p_value(self, statistic: float) -> float:
        if statistic <= self.quantiles[0]:
            return 1.0
        beyond = max(statistic - self.quantiles[-1], 0) / self.tail_scale
        p_value = np.exp(np.interp(statistic, self.quantiles, np.log(_LEVELS)) - beyond)
        return max(float(f"{p_value:.3g}"), _LEAST_P_VALUE)


@dataclass(frozen=True)
class HonestClasses:
    """What was learned from classes. It holds no text.

    Attributes:
        distributions: That of each statistic among honest students, by name.
        passage_weights: By feature of a passage, its weight in the statistic of "own style".
        least_model_score: An essay under these log odds of a language model reads like a person's,
            however far ahead of its class it is.
    """

    distributions: Mapping[str, Distribution]
    passage_weights: Mapping[str, float]
    least_model_score: float = -2.0

    def p_value(self, name: str, statistic: float) -> float:
        return self.distributions[name].p_value(statistic)

    @property
    def name(self) -> str:
        return f"classes-{fingerprint({'': self._to_json().encode()})}"

    def _to_json(self) -> str:
        rows = (f"{json.dumps(k)}: {json.dumps(asdict(v))}" for k, v in self.distributions.items())
        weights = f'"passage_weights": {json.dumps(dict(self.passage_weights))}'
        least = f'"least_model_score": {self.least_model_score}'
        return '{"distributions": {\n' + ",\n".join(rows) + f"\n}},\n{weights},\n{least}}}\n"

    def save(self, path: PathLike) -> None:
        write_whole(path, self._to_json(), private=False)


@cache
def _read(path: Path) -> HonestClasses:
    return restore(HonestClasses, json.loads(path.read_bytes()))


def load_reference(preset: "Preset" = "prose") -> HonestClasses:
    """The honest classes that go with `preset`."""
    from diarize.models.presets import base_preset  # slow to load

    return _read(_FILES[base_preset(preset)])
