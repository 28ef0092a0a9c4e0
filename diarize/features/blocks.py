"""A document cut into blocks of sentences, any sets of which can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.comparison import ODDS, Comparer, Parts
from diarize.features.habits import Habits
from diarize.features.membership import members_between
from diarize.features.sentences import SentenceFeatures
from diarize.features.similarity import cosine, distance, merged_rows
from diarize.features.style import SPACE_PARTS

# A text of this many words shows about half of the similarity that endless text would.
_HALF_RELIABLE_WORDS = 1500
_HALF_RELIABLE_VOICE = 100
SPACE_COSINE = "space: cosine for the size"
EMBEDDING_COSINE = "voice: cosine for the size"


class SetPairs(NamedTuple):
    """Set `first[i]` against set `second[i]`, for each i. `sets` is sets by blocks, 0 or 1."""

    sets: NDArray
    first: NDArray
    second: NDArray

    @classmethod
    def against_rest(cls, sets: NDArray[np.bool_]) -> "SetPairs":
        own = np.arange(len(sets))
        return cls(np.concatenate([sets, ~sets]), own, own + len(sets))


@dataclass(frozen=True, eq=False)
class Blocks:
    """Block i runs from sentence `edges[i]` up to `edges[i + 1]`."""

    features: SentenceFeatures
    edges: NDArray[np.int64]
    # For each inner edge, the probability of a seam at it or just beside it.
    strengths: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.edges) - 1

    @cached_property
    def members(self) -> sparse.csr_array:
        return members_between(self.edges)

    @cached_property
    def of_sentence(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(len(self)), np.diff(self.edges))

    @cached_property
    def words(self) -> NDArray[np.float64]:
        return self.members @ self.features.words

    @cached_property
    def shares(self) -> NDArray[np.float64]:
        return self.words / self.words.sum()

    @cached_property
    def dots(self) -> NDArray[np.float64]:
        """Views by blocks by blocks."""
        return np.stack([v.dots(self.edges, self.words) for v in self.features.views.values()])

    @cached_property
    def _habits(self) -> Habits:
        return self.features.habits.merged(self.members)

    @cached_property
    def parts(self) -> Parts:
        counts, comparer = self.features.counts, self.features.comparer
        assert counts is not None
        assert comparer is not None
        return Parts(counts.merged(self.members), comparer.background)

    def mean(self, per_sentence: NDArray) -> NDArray[np.float64]:
        return self.members @ (per_sentence * self.features.words) / self.words

    def sections(self, min_strength: float) -> NDArray[np.int64]:
        """Each block's section, were the text cut only at edges at least this strong."""
        return np.append(0, np.cumsum(self.strengths >= min_strength))

    def habit_scores(self, sets: NDArray, first: NDArray, second: NDArray) -> NDArray[np.float64]:
        """By how many standard errors each habit is commoner in one set than in the other."""
        bases = np.maximum(sets @ self._habits.bases, 1)
        rates = sets @ self._habits.counts / bases
        errors = np.sqrt(self.features.habits.variances * (1 / bases[first] + 1 / bases[second]))
        return (rates[first] - rates[second]) / errors

    def _space_dots(self, sets: NDArray, words: NDArray) -> dict[str, NDArray]:
        """Sets by sets: what each part of the style space adds to the cosine."""
        space, counts = self.features.space, self.features.space_counts
        if space is None or counts is None:
            return dict.fromkeys(SPACE_PARTS, np.full((len(sets), len(sets)), np.nan))
        of_sets = sets.astype(np.float32) @ merged_rows(counts, self.edges).toarray()
        return dict(zip(SPACE_PARTS, space.cosines(of_sets, words), strict=True))

    def _in_space(
        self, sets: NDArray, words: NDArray, first: NDArray, second: NDArray
    ) -> dict[str, NDArray]:
        learned = {name: d[first, second] for name, d in self._space_dots(sets, words).items()}
        reliability = np.sqrt(words / (words + _HALF_RELIABLE_WORDS))
        for_size = 1 / (reliability[first] * reliability[second])
        total = np.sum(list(learned.values()), axis=0)
        columns = {"space: cosine": total, SPACE_COSINE: total * for_size}
        return columns | {f"space: {name}": values * for_size for name, values in learned.items()}

    def _by_comparer(
        self, comparer: Comparer, sets: NDArray, first: NDArray, second: NDArray, in_full: bool
    ) -> dict[str, NDArray]:
        # The comparison is symmetric, so each pair is measured once.
        codes = np.minimum(first, second) * len(sets) + np.maximum(first, second)
        pairs, rows = np.unique(codes, return_inverse=True)
        measures = self.parts.compare(sets, *np.divmod(pairs, len(sets)))
        columns = dict(zip(ODDS, comparer.scorer.log_odds(measures)[rows].T, strict=True))
        return columns | (measures.rows(rows).columns() if in_full else {})

    def _embedding_columns(
        self, sets: NDArray, first: NDArray, second: NDArray
    ) -> dict[str, NDArray]:
        if self.features.embeddings is None:
            return {}
        sums, words = (
            sets @ (self.members @ self.features.embeddings),
            np.maximum(sets @ self.words, 1),
        )
        dots = sums @ sums.T
        parts = dots[first, second], dots[first, first], dots[second, second]
        reliability = np.sqrt(words / (words + _HALF_RELIABLE_VOICE))
        # The squared distance between the two mean vectors, less what short texts add by chance.
        chance = self.features.views["voice: within the text"].spread
        apart = distance(*parts, words[first], words[second]) - chance
        return {
            "voice: cosine": cosine(*parts),
            EMBEDDING_COSINE: cosine(*parts) / (reliability[first] * reliability[second]),
            "voice: nearness": 1 / (1 + distance(*parts, words[first], words[second]) / chance),
            "voice: distance beyond chance": apart * (1 / words[first] + 1 / words[second]),
        }

    def compare(
        self, sets: NDArray, first: NDArray, second: NDArray, in_full: bool = False
    ) -> dict[str, NDArray]:
        """Set `first[i]` against set `second[i]`, for each i. `sets` is sets by blocks, 0 or 1.

        With `in_full`, the learned comparison gives its measures beside its odds.
        """
        sets = sets.astype(np.float64)
        words = np.maximum(sets @ self.words, 1)
        dots = sets @ self.dots @ sets.T
        parts = dots[:, first, second], dots[:, first, first], dots[:, second, second]
        cosines, distances = cosine(*parts), distance(*parts, words[first], words[second])
        columns = {}
        for index, view in enumerate(self.features.views):
            columns[f"{view}, cosine"] = cosines[index]
            columns[f"{view}, distance"] = distances[index]
        if comparer := self.features.comparer:
            columns |= self._by_comparer(comparer, sets, first, second, in_full)
        else:
            columns |= self._in_space(sets, words, first, second)
        columns |= self._embedding_columns(sets, first, second)
        columns["size: the smaller"] = np.minimum(words[first], words[second])
        columns["size: the larger"] = np.maximum(words[first], words[second])
        return columns

    def compare_each(self, comparisons: Sequence[SetPairs]) -> list[dict[str, NDArray]]:
        """As `compare` for each, but in one pass, and with a set that recurs measured once."""
        rows: dict[tuple[bool, ...], int] = {}
        firsts, seconds = [], []
        for sets, first, second in comparisons:
            row = np.array([rows.setdefault(tuple(one), len(rows)) for one in sets.tolist()])
            firsts.append(row[first])
            seconds.append(row[second])
        columns = self.compare(np.array(list(rows)), np.hstack(firsts), np.hstack(seconds))
        return [
            {name: values[start:end] for name, values in columns.items()}
            for start, end in pairwise(accumulate(map(len, firsts), initial=0))
        ]


def key_measures(names: tuple[str, ...], columns: dict[str, NDArray]) -> tuple[str, ...]:
    """Of `names` and the learned measures, those that the model computes."""
    return tuple(
        name for name in (*names, *ODDS, EMBEDDING_COSINE, "voice: nearness") if name in columns
    )


def suffixed(columns: dict[str, NDArray], suffix: str) -> dict[str, NDArray]:
    return {f"{name}, {suffix}": values for name, values in columns.items()}
