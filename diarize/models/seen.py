"""Recognise a model's training texts by their words, whatever their files are called.

Of each text, one digest is kept: the least among those of its runs of words.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import numpy as np

from diarize.text.word_runs import digest_runs

DIGESTS = Path(__file__).with_name("seen.npz")
_RUN = 16
# A run found in more unrelated texts than this is a notice or a prompt, and identifies none.
_MOST_GROUPS = 5
_CANDIDATES = 32


def run_digests(text: str) -> Iterator[int]:
    """A digest of each run of words in `text`."""
    return digest_runs(text, _RUN)


def training_digests(texts_and_groups: Iterable[tuple[str, str]]) -> tuple[int, ...]:
    """The digests to store with a model. Texts of one group may share words."""
    least, groups = [], defaultdict(set)
    for text, group in texts_and_groups:
        least.append(heapq.nsmallest(_CANDIDATES, run_digests(text)))
        for digest in least[-1]:
            groups[digest].add(group)
    kept = {min(own, key=lambda d: (len(groups[d]) > _MOST_GROUPS, d)) for own in least if own}
    return tuple(sorted(kept))


def holds_any(texts: Iterable[str], digests: Collection[int]) -> bool:
    """Whether one of the texts has a run of words with one of the digests."""
    known = set(digests)
    return bool(known) and any(not known.isdisjoint(run_digests(text)) for text in texts)


def has_seen(preset: str, texts: Iterable[str]) -> bool:
    """Whether one of the texts holds a text that a preset was trained on."""
    with np.load(DIGESTS) as stored:
        return preset in stored and holds_any(texts, stored[preset].tolist())
