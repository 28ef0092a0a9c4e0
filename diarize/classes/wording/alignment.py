"""The passages that two texts share, also where words were changed, added or left out.

An inverted index of word runs picks the pairs of texts, in time and memory that grow with the words
alone. Each pair is then aligned by seeding with short identical runs and chaining them.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.text.word_runs import Words, distinct

_INDEX_RUN_LENGTH = 5
_MIN_SHARED_RUNS = 4
# Bounds the other holders that a run is counted for, and the texts that one is aligned with.
_MAX_PARTNERS = 12
_SEED_LENGTH = 3
# In words: the longest gap inside a passage, and how much longer it may be in one of the texts.
_MAX_GAP, _MAX_DRIFT = 20, 12
# A run that one text repeats is matched with at most this many of its occurrences.
_MAX_PLACES = 4
_MIN_PASSAGE_WORDS = 12


def _repeated_runs(texts: Sequence[Words]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """For the runs that several texts have: all their holders in a row, and how many each has."""
    held = [distinct(words.runs(_INDEX_RUN_LENGTH)) for words in texts]
    holders = np.repeat(np.arange(len(texts), dtype=np.int32), list(map(len, held)))
    runs = np.concatenate(held)
    del held
    holders = holders[runs.argsort(kind="stable")]
    runs.sort()
    is_repeat = np.append(False, runs[1:] == runs[:-1])[: len(runs)]
    is_kept = is_repeat | np.roll(is_repeat, -1)
    return holders[is_kept], np.diff(np.flatnonzero(~is_repeat[is_kept]), append=is_kept.sum())


def _common_run_counts(texts: Sequence[Words]) -> sparse.csr_array:
    holders, sizes = _repeated_runs(texts)
    firsts = np.repeat(sizes.cumsum() - sizes, sizes)
    sizes, entries = np.repeat(sizes, sizes), np.arange(len(holders))
    counts = sparse.csr_array((len(texts), len(texts)), dtype=np.int32)
    for step in range(1, _MAX_PARTNERS + 1):
        entries = entries[sizes[entries] > step]
        partners = firsts[entries] + (entries - firsts[entries] + step) % sizes[entries]
        cells = holders[entries], holders[partners]
        counts += sparse.csr_array((np.ones(len(entries), np.int32), cells), shape=counts.shape)
    return counts


def candidate_pairs(texts: Sequence[Words], owners: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The pairs of texts that are worth aligning, as positions in `texts`. Some come twice.

    The first `len(owners)` texts are submissions, of which every pair has one. Two submissions
    with the same owner are no pair.
    """
    counts = _common_run_counts(texts)
    everyone = np.append(owners, np.full(len(texts) - len(owners), -1))
    for text, owner in enumerate(owners):
        row = slice(counts.indptr[text], counts.indptr[text + 1])
        partners, runs = counts.indices[row], counts.data[row]
        is_wanted = (runs >= _MIN_SHARED_RUNS) & (everyone[partners] != owner)
        partners, runs = partners[is_wanted], runs[is_wanted]
        for partner in partners[np.lexsort((partners, -runs))[:_MAX_PARTNERS]].tolist():
            yield min(text, partner), max(text, partner)


class Identical(NamedTuple):
    """`length` words are the same from word `first` of one text and word `second` of the other."""

    first: int
    second: int
    length: int


# The identical runs of one passage, in the order of both texts.
Chain = list[Identical]


def matched_words(chain: Chain) -> int:
    return sum(run.length for run in chain)


def _identical_runs(one: Words, other: Words) -> list[Identical]:
    """The maximal runs of words that both texts have, in the order of `one`."""
    ours, theirs = one.runs(_SEED_LENGTH), other.runs(_SEED_LENGTH)
    own_order, order = ours.argsort(kind="stable"), theirs.argsort(kind="stable")
    ours, theirs = ours[own_order], theirs[order]
    low, high = theirs.searchsorted(ours), theirs.searchsorted(ours, "right")
    counts = np.minimum(high - low, _MAX_PLACES)
    if not counts.any():
        return []
    # The n-th use in one text is matched around the n-th in the other, as in a copy.
    use = np.arange(len(ours)) - ours.searchsorted(ours)
    low = np.clip(low + use - 1, low, high - counts)
    first = np.repeat(own_order, counts)
    second = order[np.repeat(low - counts.cumsum() + counts, counts) + np.arange(len(first))]
    by_diagonal = np.lexsort((first, second - first))
    first, second = first[by_diagonal], second[by_diagonal]
    starts = np.flatnonzero(np.append(True, (np.diff(first) != 1) | (np.diff(second) != 1)))
    lengths = np.diff(starts, append=len(first)) + _SEED_LENGTH - 1
    return sorted(map(Identical, first[starts].tolist(), second[starts].tolist(), lengths.tolist()))


def _continuation(last: Identical, run: Identical) -> Identical | None:
    """The part of `run` that can follow `last` in one passage."""
    gaps = run.first - last.first - last.length, run.second - last.second - last.length
    overlap = max(-min(gaps), 0)
    if max(gaps) > _MAX_GAP or abs(gaps[0] - gaps[1]) > _MAX_DRIFT or overlap >= _SEED_LENGTH:
        return None
    return Identical(run.first + overlap, run.second + overlap, run.length - overlap)


def _chains(runs: list[Identical]) -> Iterator[Chain]:
    """Chain the runs by dynamic programming. The best come first, and no two share a run."""
    totals: list[int] = []
    links: list[tuple[int, Identical]] = []
    near: list[int] = []
    for index, run in enumerate(runs):
        near = [n for n in near if runs[n].first + runs[n].length + _MAX_GAP >= run.first]
        total, link = run.length, (-1, run)
        for before in near:
            part = _continuation(runs[before], run)
            if part and totals[before] + part.length > total:
                total, link = totals[before] + part.length, (before, part)
        totals.append(total)
        links.append(link)
        near.append(index)
    used = {-1}
    for index in sorted(range(len(runs)), key=lambda n: -totals[n]):
        if totals[index] < _MIN_PASSAGE_WORDS:
            return
        chain = []
        while index not in used:
            used.add(index)
            index, part = links[index]
            chain.append(part)
        yield chain[::-1]


def _trimmed(chain: Chain) -> Chain:
    """Drop short runs that lie far from the rest of the chain, since they match by chance."""
    first, end = 0, len(chain)

    def is_stray(run: Identical, before: Identical, after: Identical) -> bool:
        return after.first - before.first - before.length > 2 * run.length

    while end - first > 1 and is_stray(chain[first], chain[first], chain[first + 1]):
        first += 1
    while end - first > 1 and is_stray(chain[end - 1], chain[end - 2], chain[end - 1]):
        end -= 1
    return chain[first:end]


class _Matching:
    """Which words of two texts are in a passage already."""

    def __init__(self, one: Words, other: Words) -> None:
        self._hashes = one.hashes, other.hashes
        self._ours, self._theirs = np.zeros(len(one), bool), np.zeros(len(other), bool)

    def free_parts(self, run: Identical) -> Iterator[Identical]:
        """A run may reach into another passage by a word that both happen to have."""
        first, second, length = run
        is_taken = self._ours[first : first + length] | self._theirs[second : second + length]
        edges = np.flatnonzero(np.diff(is_taken, prepend=True, append=True))
        for start, end in edges.reshape(-1, 2).tolist():
            if end - start >= min(length, _SEED_LENGTH):
                yield Identical(first + start, second + start, end - start)

    def take(self, run: Identical) -> None:
        first, second, length = run
        self._ours[first : first + length] = self._theirs[second : second + length] = True

    def _take_word(self, first: int, second: int) -> bool:
        """Whether the two words are the same and were free."""
        if not (0 <= first < len(self._ours) and 0 <= second < len(self._theirs)):
            return False
        is_free = not (self._ours[first] or self._theirs[second])
        if is_match := is_free and self._hashes[0][first] == self._hashes[1][second]:
            self.take(Identical(first, second, 1))
        return is_match

    def extended(self, run: Identical) -> Identical:
        """With the same words on either side, whose seeds `_MAX_PLACES` may have left out."""
        first, second, length = run
        while self._take_word(first + length, second + length):
            length += 1
        while self._take_word(first - 1, second - 1):
            first, second, length = first - 1, second - 1, length + 1
        return Identical(first, second, length)


def align(one: Words, other: Words) -> list[Chain]:
    """The shared passages, in the order of `one`. No word of either text is matched twice."""
    matching, found = _Matching(one, other), []
    for chain in map(_trimmed, _chains(_identical_runs(one, other))):
        free = [part for run in chain for part in matching.free_parts(run)]
        if matched_words(free) >= _MIN_PASSAGE_WORDS:
            found.append(free)
            for run in free:
                matching.take(run)
    return sorted([matching.extended(run) for run in chain] for chain in found)
