"""The network's comparison of pairs of whole texts, summed up in a few scores."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diarize.features.comparison import ODDS, OTHER_TEXT, OTHER_WRITER
from diarize.features.masking import STYLE_VIEWS
from diarize.features.table import Table
from diarize.network.model import Network
from diarize.writers.profiles import Indices, Profiles

# Texts are compared in batches of this many, which bounds the memory.
BATCH_SIZE = 200
# The log odds of one writer and of one text, the likeness in subject and in counted style, and the
# log distance on the axes that tell kinds of text apart.
SCORES = ("writer", "text", "subject", "style", "distance")
WRITER, TEXT, SUBJECT, STYLE, DISTANCE = range(len(SCORES))
_TEXT_AXES = ("axes 1 to 4", "axes 5 to 12", "axes 13 to 32")
_STYLES = (*STYLE_VIEWS, "axes 33 to 36", "axes 37 to 48", "axes 49 to 80")
# These give the likenesses a spread of about 1 among strangers, as the log odds have.
_SUBJECT_SCALE, _STYLE_SCALE = 20, 10

# From the two texts of each pair to pairs by some scores.
ScorePairs = Callable[[Indices, Indices], NDArray[np.float32]]


@dataclass(frozen=True, eq=False)
class Scorer:
    """Compares any two of some texts in one language."""

    profiles: Profiles
    network: Network
    language: str

    def measures(self, first: Indices, second: Indices) -> Table:
        """The network's inputs. The work grows with the square of the texts in the pairs."""
        texts, places = np.unique([first, second], return_inverse=True)
        encoded = self.profiles.rows(texts).encoded(self.network, self.language)
        return encoded.text_measures(*places.reshape(2, -1))

    def __call__(self, first: Indices, second: Indices) -> NDArray[np.float32]:
        """Pairs by SCORES."""
        measures = self.measures(first, second)
        odds = -self.network.log_odds(measures)
        squares = sum(measures[f"style vector: {axes}, distance"] ** 2 for axes in _TEXT_AXES)
        styles = [measures[f"style vector: {style}, cosine"] for style in _STYLES]
        columns = (
            odds[:, ODDS.index(OTHER_WRITER)],
            odds[:, ODDS.index(OTHER_TEXT)],
            _SUBJECT_SCALE * np.sqrt(measures["vocabulary: content words, cosine by rarity"]),
            _STYLE_SCALE * np.mean(styles, axis=0),
            np.log(squares + 1e-6) / 2,
        )
        return np.column_stack(columns).astype(np.float32)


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
