"""Recognising a shipped model's training texts by their words, whatever their files are called.

Of each text, one digest is kept: the least among those of its runs of words.
"""

import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from pathlib import Path

import numpy as np

DIGESTS = Path(__file__).parents[1] / "models" / "seen.npz"
_WORD = re.compile(r"\w+")
_RUN = 16


def run_digests(text: str) -> Iterator[int]:
    """A digest of each run of words in `text`."""
    words = _WORD.findall(text.casefold())
    for start in range(len(words) - _RUN + 1):
        run = " ".join(words[start : start + _RUN]).encode()
        yield int.from_bytes(blake2b(run, digest_size=8).digest())


def has_seen(model: str, texts: Iterable[str]) -> bool:
    """Whether one of the texts holds a text that a preset was trained on."""
    with np.load(DIGESTS) as stored:
        if model not in stored:
            return False
        seen = set(stored[model].tolist())
    return any(not seen.isdisjoint(run_digests(text)) for text in texts)
