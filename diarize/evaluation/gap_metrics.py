"""The measures of PAN 2022 and later, which are pooled over all gaps between lines of a set."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from diarize.datasets.lines import changes_of
from diarize.datasets.problem import Problem
from diarize.spans import Turn


def gap_counts(problem: Problem, answer: Sequence[Turn] | None) -> list[int]:
    """True negatives, false positives, false negatives and true positives among the gaps.

    Without an answer, every gap is wrong.
    """
    true = np.array(changes_of(problem.truth or (), problem.text), dtype=int)
    given = 1 - true if answer is None else np.array(changes_of(answer, problem.text), dtype=int)
    return np.bincount(2 * true + given, minlength=4).tolist()


def _share(part: NDArray, whole: NDArray) -> NDArray:
    """1 where `whole` is 0."""
    return np.where(whole > 0, part / np.maximum(whole, 1), 1.0)


def macro_f1(counts: NDArray) -> NDArray:
    """The mean F1 of the classes that truth or answer has. The last axis holds `gap_counts`."""
    right, wrong = counts[..., [0, 3]], counts[..., 1:3].sum(axis=-1, keepdims=True)
    sizes = 2 * right + wrong
    return _share((2 * right / np.maximum(sizes, 1)).sum(axis=-1), (sizes > 0).sum(axis=-1))


def change_precision(counts: NDArray) -> NDArray:
    found, missed = counts[..., 3], counts[..., 2]
    return np.where((found == 0) & (missed > 0), 0.0, _share(found, found + counts[..., 1]))


def change_recall(counts: NDArray) -> NDArray:
    return _share(counts[..., 3], counts[..., 2:].sum(axis=-1))


POOLED = {
    "macro_f1": macro_f1,
    "change_precision": change_precision,
    "change_recall": change_recall,
}
