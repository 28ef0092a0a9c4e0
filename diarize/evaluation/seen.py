"""Recognising a shipped model's training texts by their words, whatever their files are called.

Of each text, one digest is kept: the least among those of its runs of words.
`python -m diarize.evaluation.seen` writes them again from the corpora.
"""

import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from pathlib import Path

import numpy as np

DIGESTS = Path(__file__).parents[1] / "models" / "seen.npz"
_WORD = re.compile(r"\w+")
_RUN = 16


def _digests(text: str) -> Iterator[int]:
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
    return any(not seen.isdisjoint(_digests(text)) for text in texts)


def _least(texts: Iterable[str]) -> np.ndarray:
    return np.array(sorted({min(_digests(text), default=0) for text in texts} - {0}), np.uint64)


if __name__ == "__main__":
    from diarize.evaluation.datasets import data_folder
    from diarize.evaluation.threads import forum_parts
    from diarize.training.prose_corpora import prose_writings
    from diarize.training.recipes import patchwork_problems

    threads = {
        part: [" ".join(thread.lines) for thread in own]
        for part, own in forum_parts(data_folder() / "forum").items()
    }
    # Moderators' notices recur in threads that were not trained on.
    recurring = np.fromiter((d for text in threads["test"] for d in _digests(text)), np.uint64)
    np.savez(
        DIGESTS,
        forum=np.setdiff1d(_least(threads["train"]), recurring),
        patchwork=_least(problem.text for problem in patchwork_problems()),
        prose=_least(writing.text for writing in prose_writings()),
    )
