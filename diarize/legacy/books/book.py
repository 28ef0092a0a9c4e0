"""Group a long text's blocks into sections, clusters, works and authors, in that order.

A section is a run of blocks between likely changes of source. A cluster holds sections that almost
surely share a source. A work is all the text from one source, such as one novel, and is found by
names and topics. Only a whole work is long enough for its style to identify its author.

In the names of stored features and scorers, a section is a "piece", a cluster a "pool", and a
change of source a "border".
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import squareform

from diarize.features.comparison import ODDS
from diarize.features.matrices import one_hot
from diarize.features.table import Table
from diarize.legacy.books.blocks import BookBlocks
from diarize.legacy.books.pairs import pair_columns, pair_weights, samples_of
from diarize.legacy.books.sections import cut_into_sections, source_change_table
from diarize.models.scorer import Scorer
from diarize.pipeline.offsets import by_first_appearance
from diarize.pipeline.partitions import agglomerate, average_linkage, expected_bcubed

# Sections are merged in two rounds, as longer text compares better. These are their thresholds.
_ONE_CLUSTER, _ONE_WORK = 0.88, 0.65


def pair_rows(columns: Mapping[str, NDArray]) -> Table:
    """Turn square matrices into a row for each pair, in the order of `numpy.triu_indices`."""
    pairs = np.triu_indices(len(next(iter(columns.values()))), 1)
    return Table.of({name: values[pairs] for name, values in columns.items()}, len(pairs[0]))


def mean_links(same: NDArray, shares: NDArray, labels: NDArray) -> NDArray[np.float64]:
    """Sets by sets: the mean of `same` over their words."""
    sets = one_hot(labels) * shares
    sets /= sets.sum(axis=1, keepdims=True)
    return sets @ same @ sets.T


def _merge_while_likely(
    same: NDArray, shares: NDArray, fewest: int, least: float
) -> NDArray[np.int64]:
    """Average linkage, for as long as the closest two sets are one with probability `least`."""
    return next(
        labels
        for labels, closest in average_linkage(same, shares)
        if closest < least or labels.max() < fewest
    )


def _reassigned(same: NDArray, shares: NDArray, labels: NDArray) -> NDArray[np.int64]:
    """Move each work once to the author that it fits best, as linkage never undoes a merge."""
    labels, odds = labels.copy(), np.log(same.clip(1e-4, 1 - 1e-4) / (1 - same).clip(1e-4))
    weights = np.sqrt(shares) * (1 - np.eye(len(shares)))
    for work in np.argsort(shares, kind="stable"):
        if np.count_nonzero(labels == labels[work]) > 1:
            totals = np.bincount(labels, weights[work])
            labels[work] = (np.bincount(labels, odds[work] * weights[work]) / totals).argmax()
    return by_first_appearance(labels)


@dataclass(eq=False)
class Book:
    """The analysis of a long text. Each step runs when it is first needed.

    Attributes:
        blocks: The text.
        scorers: The scorers for long texts.
        fewest_works: Merging stops at this many works, so that there are enough for the authors.
    """

    blocks: BookBlocks
    scorers: Mapping[str, Scorer]
    fewest_works: int = 2

    @cached_property
    def source_change_table(self) -> Table:
        """The features of each inner edge of the blocks."""
        return source_change_table(self.blocks)

    @cached_property
    def source_changes(self) -> NDArray[np.float64]:
        """For each inner edge of the blocks, the probability that the source changes there."""
        return self.scorers["borders"].probabilities(self.source_change_table)

    @cached_property
    def cuts(self) -> NDArray[np.int64]:
        """The first block of each section, and then the number of blocks."""
        return cut_into_sections(self.blocks.words, self.source_changes, self.fewest_works)

    @cached_property
    def section_of_block(self) -> NDArray[np.int64]:
        """The section of each block."""
        return np.repeat(np.arange(len(self.cuts) - 1), np.diff(self.cuts))

    @cached_property
    def section_words(self) -> NDArray[np.float64]:
        """The number of words in each section."""
        return np.bincount(self.section_of_block, self.blocks.words).astype(np.float64)

    @cached_property
    def unbroken(self) -> NDArray[np.float64]:
        """Sections by sections: the probability of no change of source between them."""
        changes = self.source_changes[self.cuts[1:-1] - 1].clip(0, 0.999)
        sums = np.append(0, np.log1p(-changes).cumsum())
        return np.exp(-np.abs(np.subtract.outer(sums, sums)))

    @cached_property
    def section_pairs(self) -> dict[str, NDArray]:
        """By feature, sections by sections."""
        return pair_columns(self.blocks, self.section_of_block, 1 - self.unbroken)

    @cached_property
    def work_table(self) -> Table:
        """The features of each pair of sections."""
        return pair_rows(self.section_pairs | {"border: none between": self.unbroken})

    @cached_property
    def same_work(self) -> NDArray[np.float64]:
        """Sections by sections: the probability of one source."""
        pairs = self.scorers["works"].probabilities(self.work_table)
        return squareform(pairs) + np.eye(len(self.section_words))

    def _set_pairs(self, sets: NDArray[np.int64]) -> dict[str, NDArray]:
        """By feature, sets by sets, given each section's set."""
        same = mean_links(self.same_work, self.section_words, sets)
        closest, unbroken = np.zeros((2, *same.shape))
        np.maximum.at(closest, (sets[:, None], sets), self.same_work)
        np.maximum.at(unbroken, (sets[:, None], sets), self.unbroken)
        return pair_columns(self.blocks, sets[self.section_of_block], 1 - closest) | {
            "border: none between": unbroken,
            "work: the same": same,
            "work: the same, for the closest pieces": closest,
        }

    @cached_property
    def cluster_of_section(self) -> NDArray[np.int64]:
        """The cluster of each section."""
        return _merge_while_likely(
            self.same_work, self.section_words, self.fewest_works, _ONE_CLUSTER
        )

    @cached_property
    def cluster_table(self) -> Table:
        """The features of each pair of clusters."""
        return pair_rows(self._set_pairs(self.cluster_of_section))

    @cached_property
    def work_of_section(self) -> NDArray[np.int64]:
        """The work of each section."""
        same = squareform(self.scorers["pools"].probabilities(self.cluster_table))
        words = np.bincount(self.cluster_of_section, self.section_words)
        work_of_cluster = _merge_while_likely(same, words, self.fewest_works, _ONE_WORK)
        return work_of_cluster[self.cluster_of_section]

    @cached_property
    def work_of_block(self) -> NDArray[np.int64]:
        """The work of each block."""
        return self.work_of_section[self.section_of_block]

    @cached_property
    def words(self) -> NDArray[np.float64]:
        """The number of words in each work."""
        return np.bincount(self.work_of_section, self.section_words).astype(np.float64)

    @cached_property
    def shares(self) -> NDArray[np.float64]:
        """Each work's share of the words."""
        return self.words / self.words.sum()

    @cached_property
    def styles(self) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
        """For a sample of each work: its counts of the style items, and its number of words."""
        samples = samples_of(self.blocks.words, self.work_of_block)
        return samples @ self.blocks.style, samples @ self.blocks.words

    @cached_property
    def work_pairs(self) -> dict[str, NDArray]:
        """By feature, works by works. The odds are also set against those within a work."""
        columns, works = self._set_pairs(self.work_of_section), self.work_of_section
        sets, weights = one_hot(works), pair_weights(self.section_words)
        totals = sets @ weights @ sets.T
        for name in ODDS:
            sums = sets @ (self.section_pairs[name] * weights) @ sets.T
            within = sums.trace() / totals.trace() if totals.trace() else np.nan
            columns[f"{name}, by pieces"] = sums / np.maximum(totals, 1e-12)
            columns[f"{name}, by pieces, over within works"] = (
                columns[f"{name}, by pieces"] - within
            )
        return columns

    @cached_property
    def author_table(self) -> Table:
        """The features of each pair of works."""
        return pair_rows(self.work_pairs)

    @cached_property
    def same_author(self) -> NDArray[np.float64]:
        """Works by works: the probability of one author, given that the text has several."""
        pairs = self.scorers["authors"].probabilities(self.author_table)
        return squareform(pairs) + np.eye(len(self.words))

    @cached_property
    def partitions(self) -> dict[int, NDArray[np.int64]]:
        """Each work's author, for each number of authors."""
        found = agglomerate(self.same_author, self.shares)
        return {
            k: _reassigned(self.same_author, self.shares, labels) for k, labels in found.items()
        }

    @cached_property
    def expected_bcubed(self) -> dict[int, float]:
        """The BCubed F to be expected of each partition."""
        return {
            k: expected_bcubed(self.same_author, self.shares, p) for k, p in self.partitions.items()
        }
