"""The comparison of whole texts, summed up in the measures that the linking model reads."""

from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from diarize.features.comparison import PairScorer, WholeTexts
from diarize.features.masking import ITEM_VIEWS, STYLE_VIEWS
from diarize.features.style import unit_length
from diarize.legacy.linking_0_2.cohort import SPACES, Cohort
from diarize.writers.profiles import Indices, Profiles
from diarize.writers.scores import score_against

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
    profiles: Profiles, first: Indices, second: Indices, cohort: Cohort, scorer: PairScorer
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
    profiles: Profiles, rows: Indices, columns: Indices, cohort: Cohort, scorer: PairScorer
) -> NDArray[np.float32]:
    """`rows` by `columns` by MEASURES. A text against itself has zeros."""
    measure = partial(measure_pairs, profiles, cohort=cohort, scorer=scorer)
    return score_against(measure, rows, columns, len(MEASURES))
