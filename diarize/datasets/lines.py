"""The style change tasks of PAN 2018 and later, whose units are lines."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from diarize.datasets.turns import borders_of, turns_between
from diarize.errors import InputError
from diarize.spans import Turn


def lines_of(text: str) -> list[str]:
    """As PAN splits them: at line feeds only, and a final line feed starts no further line."""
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
