"""The cohort: texts of the kinds that the model was trained on, as counts of common style items.

Texts of one genre are alike whoever wrote them, so similarities are also measured relative to the
nearest texts of the cohort. The distance from the cohort shows a kind of text that is new.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from diarize.features.background import TEXT_AXES, Background
from diarize.features.comparison import Counts
from diarize.features.masking import HASH_BITS, ITEM_VIEWS
from diarize.features.style import unit_length

_NEIGHBOURS = 15
_NOVELTY_VIEWS = [ITEM_VIEWS.index(view) for view in ("word pairs", "punctuation and capitals")]
SPACES = ("style vector", "writer's axes")


def _style_points(background: Background, uses: NDArray, words: NDArray) -> list[NDArray]:
    """Texts as vectors of length 1, in each of SPACES."""
    weighted, projected = background.styles(uses.astype(np.float32), words.astype(np.float32))
    return [unit_length(weighted), unit_length(projected[:, TEXT_AXES:])]


@dataclass(frozen=True, eq=False)
class Cohort:
    """The cohort of one language. It may be empty.

    Attributes:
        background: The comparison's statistics for the language.
        uses: Counts, texts by the background's `style_keys`.
        words: The length of each text.
        habit_rates: The mean rate of each habit.
    """

    background: Background
    uses: NDArray[np.uint16]
    words: NDArray[np.float32]
    habit_rates: NDArray[np.float32]

    @classmethod
    def empty(cls, background: Background) -> "Cohort":
        none = np.zeros(0, np.float32)
        return cls(background, np.zeros((0, len(background.style_keys)), np.uint16), none, none)

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def _points(self) -> list[NDArray]:
        return _style_points(self.background, self.uses, self.words)

    def points_of(self, counts: Counts) -> list[NDArray]:
        """Other texts as vectors of length 1, in each of SPACES."""
        return _style_points(self.background, counts.uses(self.background.style_keys), counts.words)

    def centres(self, points: list[NDArray]) -> list[NDArray]:
        """For each text, the mean of its nearest neighbours in the cohort, in each of SPACES."""
        if not len(self):
            return [np.zeros_like(own) for own in points]
        cosines = sum(own @ theirs.T for own, theirs in zip(points, self._points, strict=True))
        size, weights = min(_NEIGHBOURS, len(self)), np.zeros_like(cosines)
        np.put_along_axis(weights, np.argsort(-cosines)[:, :size], 1 / size, axis=1)
        return [weights @ theirs for theirs in self._points]

    def _text_axes(self, uses: NDArray, words: NDArray) -> NDArray[np.float32]:
        return self.background.styles(uses.astype(np.float32), words)[1][:, :TEXT_AXES]

    @cached_property
    def _mean_and_precision(self) -> tuple[NDArray, NDArray]:
        axes = self._text_axes(self.uses, self.words)
        return axes.mean(axis=0), np.linalg.pinv(np.cov(axes.T))

    def novelty(self, counts: Counts) -> NDArray[np.float64]:
        """Texts by three signs of a new kind of writing: the Mahalanobis distance from the cohort,
        and the shares of word pairs and of punctuation that the background lacks."""
        if not len(self):
            return np.zeros((len(counts.words), 1 + len(_NOVELTY_VIEWS)))
        mean, precision = self._mean_and_precision
        uses = counts.uses(self.background.style_keys)
        offsets = self._text_axes(uses, counts.words.astype(np.float32)) - mean
        is_unknown = self.background.look_up(counts.keys)[1]
        in_view = (counts.keys >> HASH_BITS)[:, None] == _NOVELTY_VIEWS
        shares = counts.items @ (in_view * is_unknown[:, None]) / (counts.items @ (1 * in_view) + 1)
        return np.sqrt(np.column_stack([((offsets @ precision) * offsets).sum(axis=1), shares]))
