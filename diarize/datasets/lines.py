"""The style change tasks of PAN 2018 to 2025: lines as units, and the measures of an answer."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from diarize.datasets.problem import Problem
from diarize.datasets.turns import borders_of, turns_between
from diarize.errors import InputError
from diarize.spans import Turn


def lines_of(text: str) -> list[str]:
    """As PAN splits them: at line feeds only, and the last one opens no line."""
    return text.removesuffix("\n").split("\n")


def _later_starts(text: str) -> list[int]:
    return [match.end() for match in re.finditer("\n", text.removesuffix("\n"))]


def turns_from(changes: Sequence[int] | NDArray, text: str) -> tuple[Turn, ...]:
    starts = _later_starts(text)
    if len(changes) != len(starts):
        raise InputError(
            f'"changes" has {len(changes)} entries, but the text has {len(starts) + 1} lines '
            f"and so needs {len(starts)}"
        )
    borders = [start for start, changed in zip(starts, changes, strict=True) if changed]
    return turns_between(borders, len(text))


def changes_of(turns: Sequence[Turn], text: str) -> list[int]:
    """1 or 0 for each pair of neighbouring lines. A border inside a line goes to the nearest."""
    starts = np.array(_later_starts(text))
    changes = np.zeros(len(starts), dtype=int)
    if len(starts):
        changes[np.searchsorted((starts[1:] + starts[:-1]) / 2, borders_of(turns))] = 1
    return changes.tolist()


def tally(problem: Problem, answer: Sequence[Turn] | None) -> list[int]:
    """The gaps that are: rightly left, wrongly called a change, missed, and found.

    Without an answer, every one is wrong.
    """
    true = np.array(changes_of(problem.truth or (), problem.text), dtype=int)
    given = 1 - true if answer is None else np.array(changes_of(answer, problem.text), dtype=int)
    return np.bincount(2 * true + given, minlength=4).tolist()


def _share(part: NDArray, whole: NDArray) -> NDArray:
    """Where there is nothing to get wrong, the score is full."""
    return np.where(whole > 0, part / np.maximum(whole, 1), 1.0)


def macro_f1(tallies: NDArray) -> NDArray:
    """The mean F1 of the classes that truth or answer has. The last axis is a `tally`."""
    right, wrong = tallies[..., [0, 3]], tallies[..., 1:3].sum(axis=-1, keepdims=True)
    sizes = 2 * right + wrong
    return _share((2 * right / np.maximum(sizes, 1)).sum(axis=-1), (sizes > 0).sum(axis=-1))


def change_precision(tallies: NDArray) -> NDArray:
    found, missed = tallies[..., 3], tallies[..., 2]
    return np.where((found == 0) & (missed > 0), 0.0, _share(found, found + tallies[..., 1]))


def change_recall(tallies: NDArray) -> NDArray:
    return _share(tallies[..., 3], tallies[..., 2:].sum(axis=-1))


POOLED = {
    "macro_f1": macro_f1,
    "change_precision": change_precision,
    "change_recall": change_recall,
}
