"""Which texts are worth aligning, by an index whose time and memory grow with the words alone."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.batch.word_runs import Words

_RUN = 5
_LEAST_RUNS = 4
# A run is credited to so many of its other holders, and a text is aligned with so many others.
_MOST_PARTNERS = 12


def _repeated_runs(texts: Sequence[Words]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """The holders of each run that several texts have, one run after another, and their numbers."""
    held = [np.unique(words.runs(_RUN)) for words in texts]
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
    for step in range(1, _MOST_PARTNERS + 1):
        entries = entries[sizes[entries] > step]
        partners = firsts[entries] + (entries - firsts[entries] + step) % sizes[entries]
        cells = holders[entries], holders[partners]
        counts += sparse.csr_array((np.ones(len(entries), np.int32), cells), shape=counts.shape)
    return counts


def candidate_pairs(texts: Sequence[Words], owners: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Pairs of positions in `texts`, some of them twice.

    The first `len(owners)` texts are submissions, of which every pair has one. Two submissions
    with the same owner are no pair.
    """
    counts = _common_run_counts(texts)
    everyone = np.append(owners, np.full(len(texts) - len(owners), -1))
    for text, owner in enumerate(owners):
        row = slice(counts.indptr[text], counts.indptr[text + 1])
        partners, runs = counts.indices[row], counts.data[row]
        is_wanted = (runs >= _LEAST_RUNS) & (everyone[partners] != owner)
        partners, runs = partners[is_wanted], runs[is_wanted]
        for partner in partners[np.lexsort((partners, -runs))[:_MOST_PARTNERS]].tolist():
            yield min(text, partner), max(text, partner)
