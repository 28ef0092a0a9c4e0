"""The measures of two whole texts, and the cohort that some of them are relative to.

The cohort holds texts of the kinds that the model was trained on. Texts of one genre are alike
whoever wrote them, and so are their neighbours in it. Distance from it shows a new kind of text.
"""

from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
from numpy.typing import NDArray

from diarize.features.background import TEXT_AXES, Background
from diarize.features.comparison import Counts, WholeTexts
from diarize.features.masking import HASH_BITS, ITEM_VIEWS, STYLE_VIEWS
from diarize.features.matrices import unit_length
from diarize.models.perceptron import Perceptron
from diarize.writers.profiles import Indices, Profiles
from diarize.writers.scores import score_against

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


_OF_VIEWS = ("cosine", "cosine by rarity", "unknown items shared", "share of", "same writer by")
_AXES = ("1 to 4", "5 to 12", "13 to 32", "33 to 36", "37 to 48", "49 to 80", "81 to 160")
_STYLES = (*STYLE_VIEWS, *(f"axes {band}" for band in _AXES))
# Each is the mean of the comparison's measures that are so named.
_MEANS = (
    *(f"{view}, {measure}" for measure in _OF_VIEWS for view in ITEM_VIEWS),
    *(
        f"style vector: {style}, {measure}"
        for measure in ("cosine", "distance")
        for style in _STYLES
    ),
    "habit",
)
_LOCAL = tuple(f"{space}, {way} the references" for space in SPACES for way in ("beyond", "around"))
MEASURES = ("odds of one text", "odds of one writer", *_MEANS, *_LOCAL)
# Places in MEASURES. The log odds are for a shared source, so higher means more alike.
ONE_TEXT, ONE_WRITER, SUBJECT = 0, 1, MEASURES.index("content words, cosine by rarity")


def _is_part(name: str, mean: str) -> bool:
    if name.startswith(("vocabulary: ", "phrasing: ")):
        name = name.partition(": ")[2]
    return name == mean or name.startswith((f"{mean} the ", f"{mean}: "))


@cache
def _averaging(names: tuple[str, ...]) -> NDArray[np.float32]:
    parts = np.array([[_is_part(name, mean) for mean in _MEANS] for name in names])
    return (parts / parts.sum(axis=0)).astype(np.float32)


def measure_pairs(
    profiles: Profiles, first: Indices, second: Indices, cohort: Cohort, scorer: Perceptron
) -> NDArray[np.float32]:
    """Pairs by MEASURES. The work grows with the square of the number of texts in the pairs."""
    texts, places = np.unique([first, second], return_inverse=True)
    first, second = places.reshape(2, -1)
    counts = profiles.rows(texts).counts()
    table = WholeTexts(counts, cohort.background).compare_texts(first, second)
    columns = [-scorer.log_odds(table), table.values @ _averaging(table.names)]
    points = cohort.points_of(counts)
    # Texts of one genre are alike whoever wrote them, and so are their neighbours in the cohort.
    for own, centres in zip(points, cohort.centres(points), strict=True):
        beyond, rest = (own - centres) @ own.T, unit_length(own - centres)
        columns += [(beyond + beyond.T)[first, second] / 2, (rest @ rest.T)[first, second]]
    return np.column_stack(columns).astype(np.float32)


def measure_against(
    profiles: Profiles, rows: Indices, columns: Indices, cohort: Cohort, scorer: Perceptron
) -> NDArray[np.float32]:
    """`rows` by `columns` by MEASURES. A text against itself has zeros."""
    measure = partial(measure_pairs, profiles, cohort=cohort, scorer=scorer)
    return score_against(measure, rows, columns, len(MEASURES))
