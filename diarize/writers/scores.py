"""The network's comparison of pairs of whole texts, summed up in a few dozen scores."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from diarize.features.comparison import ODDS, OTHER_TEXT, OTHER_WRITER
from diarize.features.table import Table
from diarize.network.blas import on_one_thread
from diarize.network.model import Network
from diarize.writers.cohort import COHORT_SCORES, Cohort, Placement
from diarize.writers.profiles import Indices, Profiles

# Texts are compared in batches of this many, which bounds the memory.
BATCH_SIZE = 200
_SUBJECT_MEASURE, _SUBJECT_SCALE = "vocabulary: content words, cosine by rarity", 20
_WRITER_BANDS = "style vector: axes (33|37|49|81) to"
# Each score is the mean of the measures that match its pattern, times a scale. The scale gives it a
# spread of about 1 among strangers, as the network's log odds have.
_LIKENESSES = {
    "word pairs": ("vocabulary: word pairs, cosine by rarity", 180),
    "habits": ("habit: ", 5),
    "style": ("style vector: [mps].*cosine", 12),
    "writer axes": (f"{_WRITER_BANDS}.*cosine", 6),
    "writer embedding": ("embedding: writer, cosine", 17),
    "unknown words": ("vocabulary: .*unknown items shared", 5),
    "unknown phrasing": ("phrasing: .*unknown items shared", 6),
    "a writer's words": ("vocabulary: .*same writer by", 10),
    "a writer's phrasing": ("phrasing: .*same writer by", 12),
    "a text's phrasing": ("phrasing: .*same text by", 7),
    "punctuation": ("phrasing: punctuation.*cosine by rarity", 14),
    "openings": ("phrasing: sentence openings, cosine by rarity", 45),
    "masked words": ("phrasing: masked words, cosine by rarity", 23),
    "masked pairs": ("phrasing: masked pairs, cosine by rarity", 90),
    "masked triples": ("phrasing: masked triples, cosine by rarity", 280),
}
_DISTANCES = {
    "style distance": ("style vector: [mps].*distance", 1),
    "text axes distance": ("style vector: axes (1|5|13) to.*distance", 1),
    "writer axes distance": (f"{_WRITER_BANDS}.*distance", 1),
    "writer embedding distance": ("embedding: writer, distance", 1),
}
# These are normalised against a background. The first three are the network's log odds of one
# writer and of one text, and the likeness in subject.
NORMALISED = ("writer", "text", "subject", *_LIKENESSES)
NETWORK_SCORES = (*NORMALISED, *_DISTANCES)
SCORES = (*NETWORK_SCORES, *COHORT_SCORES)
WRITER, TEXT, SUBJECT, KINSHIP = map(SCORES.index, ("writer", "text", "subject", "kinship"))
# Of the scores with a background's texts, only so many are read.
BACKGROUND_WIDTH = KINSHIP + 1

# From the two texts of each pair to pairs by some scores.
ScorePairs = Callable[[Indices, Indices], NDArray[np.float32]]


def text_batches(size: int) -> list[Indices]:
    return np.split(np.arange(size), range(BATCH_SIZE, size, BATCH_SIZE))


@cache
def _averaging(measures: tuple[str, ...]) -> NDArray[np.float32]:
    patterns, scales = zip(*(_LIKENESSES | _DISTANCES).values(), strict=True)
    matches = np.array([[bool(re.match(own, name)) for own in patterns] for name in measures])
    return (matches / matches.sum(axis=0) * scales).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Scorer:
    """Compares any two of some texts in one language."""

    profiles: Profiles
    network: Network
    language: str
    cohort: Cohort

    @cached_property
    def placement(self) -> Placement:
        """Where each text lies relative to the cohort."""
        batches = (self.profiles.rows(texts) for texts in text_batches(len(self.profiles)))
        parts = [self.cohort.place(own.encoded(self.network, self.language)) for own in batches]
        return Placement(*map(np.concatenate, zip(*parts, strict=True)))

    def measures(self, first: Indices, second: Indices) -> Table:
        """The network's inputs. The work grows with the square of the texts in the pairs."""
        texts, places = np.unique([first, second], return_inverse=True)
        encoded = self.profiles.rows(texts).encoded(self.network, self.language)
        return encoded.text_measures(*places.reshape(2, -1))

    def network_scores(self, first: Indices, second: Indices) -> NDArray[np.float32]:
        """Pairs by NETWORK_SCORES."""
        measures = self.measures(first, second)
        odds = -self.network.log_odds(measures)[:, [*map(ODDS.index, (OTHER_WRITER, OTHER_TEXT))]]
        subject = _SUBJECT_SCALE * np.sqrt(measures[_SUBJECT_MEASURE])
        means = measures.values @ _averaging(measures.names)
        return np.column_stack([odds, subject, means]).astype(np.float32)

    def __call__(self, first: Indices, second: Indices) -> NDArray[np.float32]:
        """Pairs by SCORES."""
        texts, places = np.unique([first, second], return_inverse=True)
        by_cohort = self.placement.rows(texts).scores(*places.reshape(2, -1))
        return np.hstack([self.network_scores(first, second), by_cohort])


@on_one_thread
def score_against(
    score: ScorePairs, rows: Indices, columns: Indices, width: int = len(SCORES)
) -> NDArray[np.float32]:
    """`rows` by `columns` by the `width` scores. A text against itself has zeros."""
    found = np.zeros((len(rows), len(columns), width), np.float32)
    for row in range(0, len(rows), BATCH_SIZE):
        for column in range(0, len(columns), BATCH_SIZE):
            ours, theirs = rows[row : row + BATCH_SIZE], columns[column : column + BATCH_SIZE]
            a, b = np.nonzero(ours[:, None] != theirs)
            if len(a):
                cells = np.minimum(ours[a], theirs[b]) << 32 | np.maximum(ours[a], theirs[b])
                pairs, places = np.unique(cells, return_inverse=True)
                found[row + a, column + b] = score(pairs >> 32, pairs & 0xFFFFFFFF)[places]
    return found
