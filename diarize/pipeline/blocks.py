"""A text cut into blocks at every gap that may be a seam, any sets of which can be compared."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from diarize.features.background import TEXT_AXES
from diarize.features.comparison import ODDS
from diarize.features.matrices import members_between, one_hot
from diarize.features.table import Table
from diarize.models.core import Search
from diarize.network.encoding import Encoded
from diarize.pipeline.sections import Sections, section_labels

# A gap beside a likelier one is cut only if it is this likely itself, or opens a paragraph.
_LIKELY = 0.15
# A text is cut at least once in each stretch of this many words, or of a half of its blocks.
_STRETCH_WORDS = 500
# No block is shorter than the text's words divided by this.
_FINEST = 400


def _cuts(priority: NDArray, before: NDArray, total: float, count: int, most: int) -> list[int]:
    """The best gap of each stretch, and then the best of the rest until there are `count`."""
    order = np.argsort(-priority, kind="stable")
    stretches = (before[order] // max(_STRETCH_WORDS, 2 * total / most)).astype(int)
    best = order[np.sort(np.unique(stretches, return_index=True)[1])]
    cuts, places = list[int](), [0.0, total]
    for tried, gap in enumerate([*best.tolist(), *order.tolist()]):
        if len(cuts) >= count and tried >= len(best):
            break
        index = bisect_left(places, place := before[gap])
        if min(place - places[index - 1], places[index] - place) > total / _FINEST:
            cuts.append(gap)
            places.insert(index, place)
    # Where nearly all the words are in one sentence, the other blocks cannot keep their distance.
    spare = order[~np.isin(order, cuts)][: max(count - len(cuts), 0)]
    return sorted([*cuts, *spare.tolist()])


def block_edges(
    seams: NDArray[np.float64],
    words: NDArray[np.float64],
    opens_paragraph: NDArray[np.bool_],
    search: Search,
    min_blocks: int,
    allowed: NDArray[np.bool_] | None = None,
) -> NDArray[np.int64]:
    """The sentence at which each block starts, and where the last one ends.

    Args:
        seams: The probability of a seam at each gap.
        words: The number of words in each sentence.
        opens_paragraph: Whether each sentence starts a paragraph.
        search: The model's limits.
        min_blocks: The fewest blocks, if that is more than `search` asks for.
        allowed: If given, these gaps are cut, as far as the limit allows, and no others.
    """
    padded = np.pad(seams, 1)
    is_peak = (seams >= padded[:-2]) & (seams > padded[2:])
    priority = seams * np.where(is_peak | opens_paragraph[1:] | (seams > _LIKELY), 1, 0.1)
    gaps = np.arange(len(seams)) if allowed is None else np.flatnonzero(allowed)
    count = np.count_nonzero(priority > search.least_seam) if allowed is None else len(gaps)
    count = min(max(count, search.min_blocks - 1, min_blocks - 1), search.max_blocks - 1)
    before = words.cumsum()
    cuts = _cuts(priority[gaps], before[gaps], before[-1], int(count), search.max_blocks)
    return np.concatenate([[0], gaps[cuts] + 1, [len(words)]])


def novelty(sentences: Encoded, search: Search) -> float:
    """0 for a text of a genre that the network knows, and up to 1 for one far from them all.

    It is the log distance of the text's stretches from the background's mean, beyond the usual.
    """
    before, background = sentences.words.cumsum(), sentences.background
    stretches = max(round(before[-1] / search.novelty_words), 1)
    cuts = np.linspace(0, before[-1], stretches + 1)[1:-1]
    edges = np.unique([0, *before.searchsorted(cuts), len(before)])
    counts = sentences.counts.merged(members_between(edges))
    axes = background.styles(counts.uses(background.style_keys), counts.words)[1][:, :TEXT_AXES]
    return float(np.clip(np.log1p((axes**2).sum(axis=1)).mean() - search.familiar_distance, 0, 1))


@dataclass(frozen=True, eq=False)
class Blocks:
    """The runs of sentences between a document's likely seams.

    Attributes:
        sentences: The encoded sentences.
        opens_paragraph: Whether each of them starts a paragraph.
        edges: Block i runs from sentence `edges[i]` up to `edges[i + 1]`.
        seams: The probability of a seam at each gap between sentences.
        search: The model's limits.
    """

    sentences: Encoded
    opens_paragraph: NDArray[np.bool_]
    edges: NDArray[np.int64]
    seams: NDArray[np.float64]
    search: Search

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
        return np.add.reduceat(self.sentences.words, self.edges[:-1])

    @cached_property
    def shares(self) -> NDArray[np.float64]:
        """Each block's share of the words."""
        return self.words / self.words.sum()

    @cached_property
    def strengths(self) -> NDArray[np.float64]:
        """For each inner edge, the probability of a seam at it or at an uncut gap beside it."""
        cuts, uncut = self.edges[1:-1], np.pad(self.seams, 1)
        uncut[cuts] = 0
        return (self.seams[cuts - 1] + uncut[cuts - 1] + uncut[cuts + 1]).clip(1e-4, 0.999)

    @cached_property
    def encoded(self) -> Encoded:
        """A part for each block."""
        return self.sentences.merged(self.members)

    def mean(self, per_sentence: NDArray) -> NDArray[np.float64]:
        """Average a value of each sentence over each block, weighted by words."""
        return np.add.reduceat(per_sentence * self.sentences.words, self.edges[:-1]) / self.words

    def _thinned(self, sets: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The network knows no longer spans, so a large set keeps blocks from all along it."""
        most = self.search.compared_words
        if self.words.sum() <= most:
            return sets
        # Multiples of the golden ratio spread evenly, however many of them are taken.
        order = np.argsort(np.arange(len(self)) * 0.618034 % 1)
        words = sets[:, order] * self.words[order]
        return sets & (words.cumsum(axis=1) - words < most)[:, order.argsort()]

    def measures(self, sets: NDArray[np.bool_], first: NDArray, second: NDArray) -> Table:
        """The comparison's inputs for each pair of rows `first` and `second` of `sets`."""
        return self.encoded.pair_measures(self._thinned(sets), first, second)

    @cached_property
    def _genre_shift(self) -> NDArray[np.float64]:
        """What is added to the `ODDS` of a long text: far from the known genres, all parts of a
        text look alike to the network, whoever wrote them."""
        if not self.book_weight:
            return np.zeros(len(ODDS))
        shifts = np.array(self.search.novelty_shifts)
        return self.book_weight * novelty(self.sentences, self.search) * shifts

    def compare(self, sets: NDArray[np.bool_], first: NDArray, second: NDArray) -> NDArray:
        """Pairs by `ODDS`, for pairs as in `measures`."""
        return self.encoded.pair_odds(self._thinned(sets), first, second) + self._genre_shift

    def _compare_all(self, sets: NDArray[np.bool_]) -> NDArray[np.float64]:
        """`ODDS` by sets by sets, with 0 for a set against itself."""
        first, second = np.triu_indices(len(sets), 1)
        odds = np.zeros((len(ODDS), len(sets), len(sets)))
        if len(first):
            odds[:, first, second] = odds[:, second, first] = self.compare(sets, first, second).T
        return odds

    @cached_property
    def pair_odds(self) -> NDArray[np.float64]:
        """`ODDS` by blocks by blocks, with 0 for a block against itself."""
        return self._compare_all(np.eye(len(self), dtype=bool))

    @cached_property
    def sections(self) -> Sections:
        labels = section_labels(self.pair_odds[0], self.words, self.strengths, self.book_weight)
        members = one_hot(labels)
        return Sections(labels, members @ self.words, self._compare_all(members))

    def mean_odds(self, first: NDArray, second: NDArray) -> NDArray[np.float64]:
        """`ODDS` by rows by rows: the mean over pairs of blocks, by two arrays of their weights."""
        first, second = (side * np.sqrt(self.words) for side in (first, second))
        pairs = first.sum(axis=1)[:, None] * second.sum(axis=1) - first @ second.T
        return first @ self.pair_odds @ second.T / np.maximum(pairs, 1e-6)

    def paired_mean_odds(self, first: NDArray, second: NDArray) -> NDArray[np.float64]:
        """`ODDS` by rows: the diagonal of `mean_odds`."""
        first, second = (side * np.sqrt(self.words) for side in (first, second))
        pairs = first.sum(axis=1) * second.sum(axis=1) - (first * second).sum(axis=1)
        return (first @ self.pair_odds * second).sum(axis=2) / np.maximum(pairs, 1e-6)

    def distances(self, sets: NDArray[np.bool_]) -> tuple[NDArray, NDArray]:
        """Sets by blocks: the words from a block on to the set's start, and back to its end.

        They are negative for a block that does not lie on that side.
        """
        ends = self.words.cumsum()
        starts, last = ends - self.words, len(self) - 1 - sets[:, ::-1].argmax(axis=1)
        return starts[sets.argmax(axis=1), None] - ends, starts - ends[last, None]

    @cached_property
    def book_weight(self) -> float:
        """0 for an essay, 1 for a book, and between the two for a text of a length between."""
        return float(np.interp(np.log(self.words.sum()), np.log(self.search.book_words), (0, 1)))

    def by_length(self, columns: Mapping[str, ArrayLike], rows: int) -> Table:
        """A regression's table, with each column once more in so far as the text is a long one.

        One author's parts of a long text differ as their separate texts do.
        """
        table = Table.of({**columns, "size: any": 1}, rows)
        long = Table(
            tuple(f"{name}, if long" for name in table.names), table.values * self.book_weight
        )
        return Table.side_by_side([table, long])

    def pair_table(self) -> Table:
        """For each pair of blocks in the order of `triu_indices`, the signs of one author."""
        first, second = np.triu_indices(len(self), 1)
        before = np.append(0, np.log1p(-self.strengths).cumsum())
        unbroken = np.exp(-np.abs(before[:, None] - before))
        joined = unbroken[first, second].clip(1e-3, 0.999)
        of_block = self.sections.of_block
        is_apart = of_block[:, None] != of_block
        columns = {
            "seam: none between": joined,
            "seam: none between, log": np.log(joined),
            "seam: one between, log": np.log1p(-joined),
            "seam: in two sections": is_apart[first, second],
        }
        own, near = self.pair_odds, self.mean_odds(unbroken, unbroken)
        sections = self.sections.odds[:, of_block][:, :, of_block]
        # What each block scores against the text's other parts, to set its pairs against.
        others = is_apart * self.shares
        usual = (sections * others).sum(axis=2) / np.maximum(others.sum(axis=1), 1e-9)
        within, apart = near.diagonal(axis1=1, axis2=2), is_apart[first, second]
        everywhere = self.mean_odds(np.eye(len(self)), np.ones((1, len(self))))[:, :, 0]
        measures = {
            "blocks": own[:, first, second],
            "blocks around": near[:, first, second],
            "within the blocks around": within[:, first] + within[:, second],
            "blocks, usual": everywhere[:, first] + everywhere[:, second],
            "blocks, in the whole text": (everywhere @ self.shares)[:, None] + 0 * first,
            "sections": sections[:, first, second],
            "sections, usual": (usual[:, first] + usual[:, second]) * apart,
            "sections, in the whole text": (usual @ self.shares)[:, None] * apart,
        }
        columns |= named_odds(measures)
        for name in ("blocks around", "sections"):
            columns[f"comparison: either, {name}"] = either(measures[name])
        return self.by_length(columns, len(first))


def named_odds(measures: Mapping[str, NDArray]) -> dict[str, NDArray]:
    """A column for each of the two `ODDS` of each of `measures`."""
    return {
        f"{odds}, {name}": own
        for name, values in measures.items()
        for odds, own in zip(ODDS, values, strict=True)
    }


def either(odds: NDArray) -> NDArray[np.float64]:
    """From the two `ODDS`: the log odds of strangers against one text or one writer's two."""
    return -np.logaddexp(-odds[0], -odds[1] - 1)
