"""A head on the frozen network, whose log odds are added to those of the change scorer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from diarize.models.archive import array_parts, arrays_in
from diarize.models.changes import NEVER, ChangeScorer, score_in_windows
from diarize.network.model import Network
from diarize.network.threads import gap_inputs

# The name in `Core.regressions` of the one that reads `Cuts.table`.
ANY_CHANGE = "any change"
_FOLDER = "line head/"
_MOST_DEVIATIONS = 5


def z_scores(inputs: NDArray, scaling: NDArray[np.float32]) -> NDArray[np.float32]:
    """`scaling` is as in `LineHead`."""
    return ((inputs - scaling[0]) / scaling[1]).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)


@dataclass(frozen=True, eq=False)
class LineHead:
    """A mixture of experts on one hidden layer, with an expert for each set that it learned from.

    A change of topic means a change of author in one set and nothing in another. The gate tells
    from the whole thread which set it is like.

    Attributes:
        scaling: Two rows by `gap_inputs`: the means and the standard deviations.
        hidden: Inputs by units. An extra last row is the bias.
        experts: Units by sets, for the log odds of a change. An extra last row is the bias.
        gate: The same, for the log odds of the set.
        blend: The weights of the change scorer's log odds and of its own, then the intercept.
    """

    scaling: NDArray[np.float32]
    hidden: NDArray[np.float32]
    experts: NDArray[np.float32]
    gate: NDArray[np.float32]
    blend: NDArray[np.float32]

    def log_odds(self, network: Network, threads: Sequence[Sequence[str]]) -> list[NDArray]:
        """For each of `threads`, the head's own log odds of a change at each gap."""

        def score(lines: Sequence[str]) -> NDArray:
            inputs = z_scores(gap_inputs(network, lines), self.scaling)
            units = np.maximum(inputs @ self.hidden[:-1] + self.hidden[-1], 0)
            shares = softmax(units.mean(axis=0) @ self.gate[:-1] + self.gate[-1])
            return (units @ self.experts[:-1] + self.experts[-1]) @ shares

        return score_in_windows(threads, lambda parts: enumerate(map(score, parts)))

    def to_parts(self) -> dict[str, bytes]:
        """Serialise as files of a model's archive."""
        return array_parts(vars(self), _FOLDER)

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes]) -> "LineHead | None":
        """Undo `to_parts`. Return None if the archive has no such head."""
        arrays = arrays_in(parts, _FOLDER)
        return cls(**arrays) if arrays else None


@dataclass(frozen=True)
class ScorerWithHead:
    """Blends the change scorer, which reads counted features, with a head on `network`."""

    counted: ChangeScorer
    network: Network
    head: LineHead

    def log_odds(self, lines: Sequence[str]) -> NDArray[np.float64]:
        """The log odds of a change of author between each two neighbouring `lines`."""
        return self.log_odds_of_many([lines])[0]

    def log_odds_of_many(self, threads: Sequence[Sequence[str]]) -> list[NDArray[np.float64]]:
        """As `ChangeScorer.log_odds_of_many`."""
        both = self.counted.log_odds_of_many(threads), self.head.log_odds(self.network, threads)
        of_counted, of_head, intercept = self.head.blend
        return [
            np.where(counted > NEVER, of_counted * counted + of_head * head + intercept, NEVER)
            for counted, head in zip(*both, strict=True)
        ]
