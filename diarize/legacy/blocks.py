"""A document cut into blocks of sentences, any sets of which can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.comparison import ODDS, Parts
from diarize.features.habits import Habits
from diarize.features.matrices import cosine, members_between
from diarize.legacy.comparison import Comparer
from diarize.legacy.sentences import EMBEDDING_VIEW, SentenceFeatures, distance, merged_rows
from diarize.legacy.spaces import SPACE_PARTS

# Similarities shrink with short texts. At these lengths they reach half their limit.
_HALF_RELIABLE_WORDS = 1500
_HALF_RELIABLE_EMBEDDING_WORDS = 100
SPACE_COSINE = "space: cosine for the size"
# Stored models call the features of embeddings "voice".
EMBEDDING_COSINE = "voice: cosine for the size"
_EMBEDDING_NEARNESS = "voice: nearness"
# Blocks are compared pair by pair, so this bounds all work that grows with a square.
MAX_BLOCKS = 120
MIN_BLOCKS = 8
_PLAUSIBLE = 0.025
_LIKELY = 0.15


class SetPairs(NamedTuple):
    """Pairs of sets of blocks to compare, as the arguments of `Blocks.compare`."""

    sets: NDArray
    first: NDArray
    second: NDArray

    @classmethod
    def against_rest(cls, sets: NDArray[np.bool_]) -> "SetPairs":
        """Pair each row of `sets` with its complement."""
        own = np.arange(len(sets))
        return cls(np.concatenate([sets, ~sets]), own, own + len(sets))


@dataclass(frozen=True, eq=False)
class Blocks:
    """The runs of sentences between a document's likely seams.

    Attributes:
        features: Those of the sentences.
        edges: Block i runs from sentence `edges[i]` up to `edges[i + 1]`.
        strengths: For each inner edge, the probability of a seam at it or just beside it.
    """

    features: SentenceFeatures
    edges: NDArray[np.int64]
    strengths: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.edges) - 1

    @cached_property
    def members(self) -> sparse.csr_array:
        """The membership matrix, blocks by sentences."""
        return members_between(self.edges)

    @cached_property
    def of_sentence(self) -> NDArray[np.int64]:
        """The block of each sentence."""
        return np.repeat(np.arange(len(self)), np.diff(self.edges))

    @cached_property
    def words(self) -> NDArray[np.float64]:
        """The number of words in each block."""
        return self.members @ self.features.words

    @cached_property
    def shares(self) -> NDArray[np.float64]:
        """Each block's share of the words."""
        return self.words / self.words.sum()

    @cached_property
    def dots(self) -> NDArray[np.float64]:
        """The dot products of the blocks' vectors, views by blocks by blocks."""
        return np.stack([v.dots(self.edges, self.words) for v in self.features.views.values()])

    @cached_property
    def _habits(self) -> Habits:
        return self.features.habits.merged(self.members)

    @cached_property
    def parts(self) -> Parts:
        """The blocks' counts, prepared for the learned comparison."""
        counts, comparer = self.features.counts, self.features.comparer
        assert counts is not None
        assert comparer is not None
        return Parts(counts.merged(self.members), comparer.background)

    def mean(self, per_sentence: NDArray) -> NDArray[np.float64]:
        """Average a value of each sentence over each block, weighted by words."""
        return self.members @ (per_sentence * self.features.words) / self.words

    def sections(self, min_strength: float) -> NDArray[np.int64]:
        """Number each block's section, cutting at the edges of `min_strength` or more."""
        return np.append(0, np.cumsum(self.strengths >= min_strength))

    def habit_scores(self, sets: NDArray, first: NDArray, second: NDArray) -> NDArray[np.float64]:
        """Pairs by habits: z-scores of the differences in rate, for pairs as in `compare`."""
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

    def _space_columns(
        self, sets: NDArray, words: NDArray, first: NDArray, second: NDArray
    ) -> dict[str, NDArray]:
        learned = {name: d[first, second] for name, d in self._space_dots(sets, words).items()}
        reliability = np.sqrt(words / (words + _HALF_RELIABLE_WORDS))
        for_size = 1 / (reliability[first] * reliability[second])
        total = np.sum(list(learned.values()), axis=0)
        columns = {"space: cosine": total, SPACE_COSINE: total * for_size}
        return columns | {f"space: {name}": values * for_size for name, values in learned.items()}

    def _comparison_columns(
        self,
        comparer: Comparer,
        sets: NDArray,
        first: NDArray,
        second: NDArray,
        with_measures: bool,
    ) -> dict[str, NDArray]:
        # The comparison is symmetric, so each pair is measured once.
        codes = np.minimum(first, second) * len(sets) + np.maximum(first, second)
        pairs, rows = np.unique(codes, return_inverse=True)
        measures = self.parts.compare(sets, *np.divmod(pairs, len(sets)))
        columns = dict(zip(ODDS, comparer.scorer.log_odds(measures)[rows].T, strict=True))
        return columns | (measures.rows(rows).columns() if with_measures else {})

    def _embedding_columns(
        self, sets: NDArray, first: NDArray, second: NDArray
    ) -> dict[str, NDArray]:
        if self.features.embeddings is None:
            return {}
        sums = sets @ (self.members @ self.features.embeddings)
        words = np.maximum(sets @ self.words, 1)
        dots = sums @ sums.T
        parts = dots[first, second], dots[first, first], dots[second, second]
        reliability = np.sqrt(words / (words + _HALF_RELIABLE_EMBEDDING_WORDS))
        # The squared distance between the two mean vectors, less what short texts add by chance.
        chance = self.features.views[EMBEDDING_VIEW].spread
        excess = distance(*parts, words[first], words[second]) - chance
        return {
            "voice: cosine": cosine(*parts),
            EMBEDDING_COSINE: cosine(*parts) / (reliability[first] * reliability[second]),
            _EMBEDDING_NEARNESS: 1 / (1 + distance(*parts, words[first], words[second]) / chance),
            "voice: distance beyond chance": excess * (1 / words[first] + 1 / words[second]),
        }

    def compare(
        self, sets: NDArray, first: NDArray, second: NDArray, with_measures: bool = False
    ) -> dict[str, NDArray]:
        """Measure the similarity of pairs of sets of blocks.

        Args:
            sets: Sets by blocks, 0 or 1.
            first: For each pair, a row of `sets`.
            second: For each pair, the row to compare it with.
            with_measures: Also return the inputs of the learned comparison, beside its log odds.

        Returns:
            By feature name, a value for each pair.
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
            columns |= self._comparison_columns(comparer, sets, first, second, with_measures)
        else:
            columns |= self._space_columns(sets, words, first, second)
        columns |= self._embedding_columns(sets, first, second)
        columns["size: the smaller"] = np.minimum(words[first], words[second])
        columns["size: the larger"] = np.maximum(words[first], words[second])
        return columns

    def compare_each(self, comparisons: Sequence[SetPairs]) -> list[dict[str, NDArray]]:
        """Run `compare` on each of `comparisons` in one pass, measuring each set once."""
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
    """Return those of `names` and of the learned similarities that `columns` has."""
    wanted = (*names, *ODDS, EMBEDDING_COSINE, _EMBEDDING_NEARNESS)
    return tuple(name for name in wanted if name in columns)


def suffixed(columns: dict[str, NDArray], suffix: str) -> dict[str, NDArray]:
    """Append `suffix` to the name of each column."""
    return {f"{name}, {suffix}": values for name, values in columns.items()}


def cut_into_blocks(
    features: SentenceFeatures,
    seams: NDArray[np.float64],
    min_blocks: int,
    allowed: NDArray[np.bool_] | None = None,
) -> Blocks:
    """`seams` is the probability of a seam at each gap. Only `allowed` gaps are cut."""
    padded = np.pad(seams, 1)
    stands_out = (seams >= padded[:-2]) & (seams > padded[2:])
    priority = seams * np.where(
        stands_out | features.opens_paragraph[1:] | (seams > _LIKELY), 1, 0.1
    )
    n_cuts = np.clip(np.count_nonzero(priority > _PLAUSIBLE), min_blocks - 1, MAX_BLOCKS - 1)
    if allowed is not None:
        priority, n_cuts = (
            np.where(allowed, priority, -1),
            np.minimum(allowed.sum(), MAX_BLOCKS - 1),
        )
    cuts = np.sort(np.argsort(-priority, kind="stable")[:n_cuts])
    # Doubt over where exactly a seam lies spreads its probability over neighbouring gaps.
    uncut = padded.copy()
    uncut[cuts + 1] = 0
    strengths = np.minimum(seams[cuts] + uncut[cuts] + uncut[cuts + 2], 0.999)
    return Blocks(features, np.concatenate([[0], cuts + 1, [len(features)]]), strengths)
