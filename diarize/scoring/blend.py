"""The odds of a change between lines, from counted features and a transformer together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diarize.features.lines import tidy
from diarize.scoring.changes import NEVER, ChangeScorer
from diarize.scoring.encoders import Encoders


def both_odds(
    lines: Sequence[str], counted: ChangeScorer, encoders: Encoders
) -> tuple[list[int], NDArray[np.float64]]:
    """The gaps between lines that have text, and the two scorers' log odds at each."""
    odds = counted.log_odds(lines)
    written = [index for index, line in enumerate(lines) if tidy(line)]
    gaps = [index - 1 for index in written[1:]]
    read = encoders.changes([lines[index].strip() for index in written])
    return gaps, np.column_stack([odds[gaps], read])


@dataclass(frozen=True)
class BlendedScorer:
    counted: ChangeScorer
    encoders: Encoders
    # Of the counted features, of the transformer, and a constant.
    weights: tuple[float, ...]

    def log_odds(self, lines: Sequence[str]) -> NDArray[np.float64]:
        gaps, odds = both_odds(lines, self.counted, self.encoders)
        blended = np.full(max(len(lines) - 1, 0), NEVER)
        blended[gaps] = odds @ self.weights[:2] + self.weights[2]
        return blended


LineScorer = ChangeScorer | BlendedScorer
