"""The cohort: style vectors of texts of the kinds that the network knows.

Texts of one kind are alike whoever wrote them. So a pair is also measured relative to each text's
nearest neighbours in the cohort, and a text that has no near neighbours is of an unknown kind.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from diarize.features.background import TEXT_AXES, WRITER_AXES, Background
from diarize.features.comparison import Counts
from diarize.features.matrices import unit_length
from diarize.network.encoding import Encoded
from diarize.network.layers import STYLE_WIDTH
from diarize.writers.profiles import Indices

_SPACES = ("text axes", "writer axes", "text embedding", "writer embedding")
_EDGES = np.cumsum([0, TEXT_AXES, WRITER_AXES, STYLE_WIDTH, STYLE_WIDTH]).tolist()
_MEASURES = ("around", "beyond", "crossed", "typicality", "centres")
# "kinship" is the likeness of two texts as a share of their likeness to their neighbours: about 0.5
# for two kinds of text, and 0.75 for one. "novelty" is how far their log distance from the cohort
# exceeds the usual one.
COHORT_SCORES = (
    "kinship",
    "novelty",
    *(f"{space}, {measure}" for space in _SPACES for measure in _MEASURES),
)
# So many neighbours make a text's centre, and so many its distance from the cohort.
_NEIGHBOURS, _NEAREST = 20, 5
# The cohort's points are stored as bytes, in these steps.
STEP = 1 / 127
# Outside these lengths in words, the usual distance is that at the nearer of the two.
_LENGTHS = 30, 5_000
# A text's likeness to its neighbours counts as at least this, so that kinship stays finite.
_LEAST_TYPICALITY = 0.2
# The novelty of any text in a language that has no cohort, and the most that counts.
_MAX_NOVELTY = 0.5


def style_axes(counts: Counts, background: Background) -> NDArray[np.float32]:
    """Texts by the background's axes: TEXT_AXES of the text, then those of the writer."""
    uses = counts.uses(background.style_keys)
    return background.styles(uses, counts.words.astype(np.float32))[1]


class StylePoints(NamedTuple):
    """A row for each text.

    Attributes:
        directions: A vector of length 1 in each of the spaces, side by side.
        norms: The length that it had on the text axes.
    """

    directions: NDArray[np.float32]
    norms: NDArray[np.float32]

    @classmethod
    def of(cls, texts: Encoded) -> "StylePoints":
        axes, embeddings = style_axes(texts.counts, texts.background), texts.styles()
        spaces = axes[:, :TEXT_AXES], axes[:, TEXT_AXES:], embeddings[:, 0], embeddings[:, 1]
        directions = np.hstack([unit_length(own) for own in spaces], dtype=np.float32)
        return cls(directions, np.linalg.norm(spaces[0], axis=1))

    @property
    def text_axes(self) -> NDArray[np.float32]:
        return self.directions[:, :TEXT_AXES] * self.norms[:, None]


def log_lengths(words: NDArray) -> NDArray[np.float64]:
    return np.log(np.clip(words, *_LENGTHS))


class Placement(NamedTuple):
    """Where texts lie relative to the cohort.

    Attributes:
        points: Their `StylePoints.directions`.
        centres: For each, the mean of its nearest points in the cohort.
        novelty: As in COHORT_SCORES.
    """

    points: NDArray[np.float32]
    centres: NDArray[np.float32]
    novelty: NDArray[np.float64]

    def rows(self, which: Indices) -> "Placement":
        return Placement._make(values[which] for values in self)

    def scores(self, a: Indices, b: Indices) -> NDArray[np.float32]:
        """Pairs by COHORT_SCORES. The work grows with the square of the texts."""
        columns, likeness = [], np.zeros(len(a), np.float32)
        for low, high in pairwise(_EDGES):
            points, centres = self.points[:, low:high], self.centres[:, low:high]
            direct, mixed, shared = points @ points.T, points @ centres.T, centres @ centres.T
            likeness += direct[a, b] / len(_SPACES)
            # The cosine around the midpoint of the two centres.
            middle = (shared[a, a] + shared[b, b] + 2 * shared[a, b]) / 4
            one, other = (mixed[a, a] + mixed[a, b]) / 2, (mixed[b, b] + mixed[b, a]) / 2
            norms = (direct[a, a] - 2 * one + middle) * (direct[b, b] - 2 * other + middle)
            around = (direct[a, b] - one - other + middle) / np.sqrt(abs(norms) + 1e-6)
            # The cosine of what each text has beyond its own centre.
            crossed, rest = mixed[a, b] + mixed[b, a], (direct - 2 * mixed + shared).diagonal()
            beyond = (direct[a, b] - crossed + shared[a, b]) / np.sqrt(
                abs(rest[a] * rest[b]) + 1e-6
            )
            columns += [around, beyond, crossed, mixed[a, a] + mixed[b, b], shared[a, b]]
        typicality = (self.points * self.centres).sum(axis=1) / len(_SPACES)
        scale, novelty = typicality.clip(_LEAST_TYPICALITY), self.novelty
        kinship = likeness / np.sqrt(scale[a] * scale[b])
        return np.column_stack([kinship, (novelty[a] + novelty[b]) / 2, *columns]).astype("f4")


@dataclass(frozen=True, eq=False)
class Cohort:
    """The cohort of one language. It holds neither words nor their counts.

    Attributes:
        directions: Those of its texts' `StylePoints`, in units of STEP.
        norms: Their norms.
        usual: A polynomial in `log_lengths`: the mean of `distances` for a text of a known kind.
        habit_rates: The mean rate of each habit.
    """

    directions: NDArray[np.int8]
    norms: NDArray[np.float16]
    usual: NDArray[np.float64]
    habit_rates: NDArray[np.float32]

    @classmethod
    def empty(cls) -> "Cohort":
        """For a language that has no cohort."""
        none = np.zeros((0, _EDGES[-1]), np.int8), np.zeros(0, np.float16)
        return cls(*none, np.zeros(0), np.zeros(0, np.float32))

    @cached_property
    def _points(self) -> StylePoints:
        return StylePoints(self.directions * np.float32(STEP), self.norms.astype(np.float32))

    def distances(self, texts: StylePoints) -> NDArray[np.float64]:
        """For each text, the log of its mean distance to the nearest ones on the text axes."""
        distances = np.sort(cdist(texts.text_axes, self._points.text_axes), axis=1)
        return np.log(distances[:, :_NEAREST].mean(axis=1))

    def place(self, texts: Encoded) -> Placement:
        """Find the neighbours of the texts."""
        points, ours = StylePoints.of(texts), self._points.directions
        if not len(ours):
            novelty = np.full(len(texts), _MAX_NOVELTY)
            return Placement(points.directions, np.zeros_like(points.directions), novelty)
        count = min(_NEIGHBOURS, len(ours))
        nearest = np.argpartition(-(points.directions @ ours.T), count - 1, axis=1)[:, :count]
        novelty = self.distances(points) - np.polyval(self.usual, log_lengths(texts.words))
        centres = ours[nearest].mean(axis=1)
        return Placement(points.directions, centres, novelty.clip(max=_MAX_NOVELTY))
