"""The odds of a change between lines, from counted features and a transformer together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diarize.features.lines import clean_line
from diarize.models.changes import NEVER, ChangeScorer
from diarize.models.encoders import Encoders

# Few threads have a mean line outside this range, so the weights stop changing there.
_LOG_WORDS = np.log((10, 100))


def blend_terms(
    lines: Sequence[str], counted: ChangeScorer, encoders: Encoders
) -> tuple[list[int], NDArray[np.float64]]:
    """The gaps between lines that have text, and what the blend weighs at each.

    That is the two scorers' log odds, and how far to trust each depends on the lines' length.
    """
    odds = counted.log_odds(lines)
    written = [index for index, line in enumerate(lines) if clean_line(line)]
    gaps = [index - 1 for index in written[1:]]
    read = encoders.changes([lines[index].strip() for index in written])
    words = sum(len(lines[index].split()) for index in written) / max(len(written), 1)
    length = np.log1p(words).clip(*_LOG_WORDS) - _LOG_WORDS.mean()
    both = np.column_stack([odds[gaps], read])
    return gaps, np.column_stack([both, both * length, np.full(len(gaps), length)])


@dataclass(frozen=True)
class BlendedScorer:
    counted: ChangeScorer
    encoders: Encoders
    # One for each of the terms, and a constant.
    weights: tuple[float, ...]

    def log_odds(self, lines: Sequence[str]) -> NDArray[np.float64]:
        gaps, terms = blend_terms(lines, self.counted, self.encoders)
        blended = np.full(max(len(lines) - 1, 0), NEVER)
        blended[gaps] = terms @ self.weights[:-1] + self.weights[-1]
        return blended


LineScorer = ChangeScorer | BlendedScorer
