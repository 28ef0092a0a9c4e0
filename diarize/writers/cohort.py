"""The cohort: texts of the kinds that the network knows, as points on the axes of kinds of text.

In a kind that is far from all of them, strangers can look as alike as one writer does.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from diarize.features.background import TEXT_AXES, Background
from diarize.features.comparison import Counts

_NEIGHBOURS = 5
# Outside these lengths in words, the usual distance is that at the nearer of the two.
_LENGTHS = 30, 5_000


def style_axes(counts: Counts, background: Background) -> NDArray[np.float32]:
    """Texts by the background's axes: TEXT_AXES of the text, then those of the writer."""
    uses = counts.uses(background.style_keys)
    return background.styles(uses, counts.words.astype(np.float32))[1]


def log_lengths(words: NDArray) -> NDArray[np.float64]:
    return np.log(np.clip(words, *_LENGTHS))


@dataclass(frozen=True, eq=False)
class Cohort:
    """The cohort of one language. It holds neither words nor their counts.

    Attributes:
        points: Texts by TEXT_AXES.
        usual: A polynomial in `log_lengths`: the mean of `distances` for a text of a known kind.
        habit_rates: The mean rate of each habit.
    """

    points: NDArray[np.float16]
    usual: NDArray[np.float64]
    habit_rates: NDArray[np.float32]

    def distances(self, axes: NDArray) -> NDArray[np.float64]:
        """For each row of `style_axes`, the log of its mean distance to the nearest points."""
        nearest = np.sort(cdist(axes[:, :TEXT_AXES], self.points), axis=1)[:, :_NEIGHBOURS]
        return np.log(nearest.mean(axis=1))

    def usual_distances(self, words: NDArray) -> NDArray[np.float64]:
        return np.polyval(self.usual, log_lengths(words)).astype(np.float64)
