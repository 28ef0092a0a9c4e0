"""The passages that two texts share, also where words were changed, added or left out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from diarize.batch.word_runs import Words

_RUN = 3
# In words: the longest gap inside a passage, and how much longer it may be in one of the texts.
_MAX_GAP, _MAX_DRIFT = 20, 12
# A run that one text repeats is matched with so many of its places.
_MOST_PLACES = 4
LEAST_WORDS = 12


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
    """In the order of `one`, each as long as it can be."""
    ours, theirs = one.runs(_RUN), other.runs(_RUN)
    own_order, order = ours.argsort(kind="stable"), theirs.argsort(kind="stable")
    ours, theirs = ours[own_order], theirs[order]
    low, high = theirs.searchsorted(ours), theirs.searchsorted(ours, "right")
    counts = np.minimum(high - low, _MOST_PLACES)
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
    lengths = np.diff(starts, append=len(first)) + _RUN - 1
    return sorted(map(Identical, first[starts].tolist(), second[starts].tolist(), lengths.tolist()))


def _continuation(last: Identical, run: Identical) -> Identical | None:
    """The part of `run` that can follow `last` in one passage."""
    gaps = run.first - last.first - last.length, run.second - last.second - last.length
    overlap = max(-min(gaps), 0)
    if max(gaps) > _MAX_GAP or abs(gaps[0] - gaps[1]) > _MAX_DRIFT or overlap >= _RUN:
        return None
    return Identical(run.first + overlap, run.second + overlap, run.length - overlap)


def _chains(runs: list[Identical]) -> Iterator[Chain]:
    """The best chains first, none with a run of a better one."""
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
        if totals[index] < LEAST_WORDS:
            return
        chain = []
        while index not in used:
            used.add(index)
            index, part = links[index]
            chain.append(part)
        yield chain[::-1]


def _trimmed(chain: Chain) -> Chain:
    """A short run far from the rest is chance, and would mark words that are not shared."""
    first, end = 0, len(chain)

    def is_stray(run: Identical, before: Identical, after: Identical) -> bool:
        return after.first - before.first - before.length > 2 * run.length

    while end - first > 1 and is_stray(chain[first], chain[first], chain[first + 1]):
        first += 1
    while end - first > 1 and is_stray(chain[end - 1], chain[end - 2], chain[end - 1]):
        end -= 1
    return chain[first:end]


def align(one: Words, other: Words) -> list[Chain]:
    """The shared passages, in the order of `one`. No word of either text is matched twice."""
    taken = np.zeros(len(one), bool), np.zeros(len(other), bool)
    found = []
    for chain in map(_trimmed, _chains(_identical_runs(one, other))):
        free = [
            run
            for run in chain
            if not taken[0][run.first : run.first + run.length].any()
            and not taken[1][run.second : run.second + run.length].any()
        ]
        if matched_words(free) >= LEAST_WORDS:
            found.append(free)
            for first, second, length in free:
                taken[0][first : first + length] = taken[1][second : second + length] = True
    return sorted(found)
