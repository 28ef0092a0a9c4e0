"""Finding the assignment's own wording: text that a large part of the class has."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from diarize.batch.word_runs import Words
from diarize.pipeline.offsets import true_runs

LEAST_STUDENTS, LEAST_SHARE = 4, 1 / 3
# Shorter runs are stock phrases, such as "in this essay I am going to".
_RUN = 8
# A text with less than this of its own is a copy as a whole, and says nothing of the assignment.
_LEAST_OWN_WORDS, _LEAST_OWN_SHARE = 50, 0.1
# What `prepare` sets aside of a template.
_TEMPLATE_RUN = 6
_CLOSING = re.compile(r"[.?!:;\"'”’)]*")


def _common_runs(students: Sequence[Sequence[Words]], least: int) -> NDArray[np.uint64]:
    held = [np.unique(np.concatenate([words.runs(_RUN) for words in own])) for own in students]
    runs, holders = np.unique(np.concatenate([np.zeros(0, np.uint64), *held]), return_counts=True)
    return runs[holders >= least]


def _has_own_text(own: Sequence[Words], common: NDArray[np.uint64]) -> bool:
    is_common = np.concatenate([words.covered(common, _RUN) for words in own])
    return (~is_common).sum() >= min(_LEAST_OWN_WORDS, _LEAST_OWN_SHARE * len(is_common))


def find_assignment(
    texts: Sequence[str], words: Sequence[Words], owners: Sequence[int]
) -> list[str]:
    """The passages that a third of the students have, and four at least, the longest first.

    `words` are those of `texts`. Texts with the same number in `owners` are one student's.
    """
    by_owner: dict[int, list[Words]] = {}
    for own, owner in zip(words, owners, strict=True):
        by_owner.setdefault(owner, []).append(own)
    students = list(by_owner.values())
    least = max(LEAST_STUDENTS, int(np.ceil(LEAST_SHARE * len(students) - 1e-9)))
    if len(common := _common_runs(students, least)):
        common = _common_runs([own for own in students if _has_own_text(own, common)], least)
    candidates: dict[bytes, tuple[str, NDArray[np.uint64]]] = {}
    for text, own in zip(texts, words, strict=True) if len(common) else ():
        runs = own.runs(_RUN)
        for first, last in true_runs(np.isin(runs, common)) if len(runs) else ():
            start, end = own.span(first, last + _RUN - 1)
            closing = _CLOSING.match(text, end)
            passage = text[start : closing.end() if closing else end]
            candidates.setdefault(runs[first:last].tobytes(), (passage, runs[first:last]))
    shown: set[int] = set()
    passages = []
    for passage, runs in sorted(candidates.values(), key=lambda one: (-len(one[1]), one[0])):
        if not shown.issuperset(runs.tolist()):
            shown.update(runs.tolist())
            passages.append(passage)
    return passages


def template_runs(passages: Sequence[str]) -> NDArray[np.uint64]:
    return np.unique(Words.of("\n\n".join(passages)).runs(_TEMPLATE_RUN))


def without_template(words: Words, runs: NDArray[np.uint64]) -> Words:
    """`runs` are from `template_runs`."""
    return words.where(~words.covered(runs, _TEMPLATE_RUN))
