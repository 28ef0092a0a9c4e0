"""Folds for documents that come in groups which share text or authors."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold

from diarize.errors import InputError

Groups = Sequence[Hashable] | NDArray


def group_numbers(groups: Groups) -> NDArray[np.int64]:
    """For each item, the number of its group, by first appearance."""
    if not len(groups):
        raise InputError("there are no documents")
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(group, len(seen)) for group in groups], dtype=np.int64)


def grouped_folds(groups: Groups, n_folds: int, *, seed: int = 0) -> NDArray[np.int64]:
    """A fold number for each item. A group stays whole, and the folds are of like size."""
    numbers = group_numbers(groups)
    n_groups = numbers.max() + 1
    if n_folds < 2:
        raise InputError(f"at least 2 folds are needed, not {n_folds}")
    if n_folds > n_groups:
        raise InputError(f"{n_folds} folds need as many groups, and there are {n_groups}")
    # GroupKFold's own shuffle gives up balancing the folds, so the seed only breaks ties.
    tie_order = np.random.default_rng(seed).random(n_groups).argsort()[::-1].argsort()
    folds = np.empty(len(numbers), dtype=np.int64)
    for fold, (_, items) in enumerate(GroupKFold(n_folds).split(numbers, None, tie_order[numbers])):
        folds[items] = fold
    return folds
