"""A logistic blend of the change scorer's log odds with a transformer's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diarize.features.lines import clean_line
from diarize.models.changes import NEVER, ChangeScorer
from diarize.models.encoders import Encoders
from diarize.models.line_head import ScorerWithHead

# The mean words of a line are clipped to this range, which holds nearly all threads.
_LOG_WORDS = np.log((10, 100))


def blend_terms(
    lines: Sequence[str], counted: ChangeScorer | ScorerWithHead, encoders: Encoders
) -> tuple[list[int], NDArray[np.float64]]:
    """Compute the inputs of the blend for one thread.

    Args:
        lines: The thread.
        counted: The change scorer, with its head if it has one.
        encoders: Adapters with one for changes.

    Returns:
        The gaps before lines that have text, and those gaps by five terms: the two log odds,
        their products with the log length of the mean line, and that length.
    """
    odds = counted.log_odds(lines)
    written = [index for index, line in enumerate(lines) if clean_line(line)]
    gaps = [index - 1 for index in written[1:]]
    neural = encoders.changes([lines[index].strip() for index in written])
    words = sum(len(lines[index].split()) for index in written) / max(len(written), 1)
    length = np.log1p(words).clip(*_LOG_WORDS) - _LOG_WORDS.mean()
    both = np.column_stack([odds[gaps], neural])
    return gaps, np.column_stack([both, both * length, np.full(len(gaps), length)])


@dataclass(frozen=True)
class BlendedScorer:
    """Blends two scorers. `weights` has one for each of `blend_terms`, then the intercept."""

    counted: ChangeScorer | ScorerWithHead
    encoders: Encoders
    weights: tuple[float, ...]

    def log_odds(self, lines: Sequence[str]) -> NDArray[np.float64]:
        """The log odds of a change of author between each two neighbouring `lines`."""
        gaps, terms = blend_terms(lines, self.counted, self.encoders)
        blended = np.full(max(len(lines) - 1, 0), NEVER)
        blended[gaps] = terms @ self.weights[:-1] + self.weights[-1]
        return blended


LineScorer = ChangeScorer | ScorerWithHead | BlendedScorer
