"""Naming the page or paragraph of an offset, so that a reader can find it in the file."""

from collections.abc import Iterable

import numpy as np

from diarize.text.normalise import code_points, normalise
from diarize.text.paragraphs import unwrap
from diarize.text.source import SourceText


def places(text: str, offsets: Iterable[int]) -> list[str]:
    """`place` for many offsets, with one pass over the text."""
    wanted = list(offsets)
    if not wanted:
        return []
    if isinstance(text, SourceText) and text.page_starts:
        unit, later_starts = "page", np.array(text.page_starts[1:])
    else:
        copy = unwrap(normalise(text))
        breaks = np.flatnonzero(code_points(copy.text) == ord("\n"))
        unit, later_starts = "paragraph", copy.origins[breaks + 1]
    return [f"{unit} {n + 1}" for n in np.searchsorted(later_starts, wanted, side="right")]


def place(text: str, offset: int) -> str:
    """For example "page 3" if the text has pages, and otherwise "paragraph 12"."""
    return places(text, [offset])[0]


def listed(names: Iterable[str], most: int = 10) -> str:
    """Join distinct names as in "page 2, page 3 and page 7". Those after `most` are counted."""
    distinct = list(dict.fromkeys(names))
    if len(distinct) > most:
        distinct[most:] = [f"{len(distinct) - most:,} more"]
    return " and ".join(filter(None, [", ".join(distinct[:-1]), *distinct[-1:]]))
