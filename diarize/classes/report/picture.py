"""Who shares text with whom: names in a column, joined by arcs."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from diarize.classes.results import Submission

# In the picture's units. The names start right of the arcs.
ARC_SPACE = 104
_ROW, _BETWEEN_GROUPS, _MARGIN = 22, 12, 12
_MAX_NAMES, _MAX_NAME_LENGTH = 60, 34


class Node(NamedTuple):
    """A name in the picture. `student` is None for earlier work and sources."""

    label: str
    student: str | None
    y: int


class Arc(NamedTuple):
    path: str
    width: float
    words: int
    description: str
    label_at: tuple[float, float] | None


class Picture(NamedTuple):
    nodes: list[Node]
    arcs: list[Arc]
    height: int
    left_out: int


# A name, and whether it is a student of this class.
_Text = tuple[str, bool]


def _shared_words(submissions: Sequence[Submission]) -> Counter[tuple[_Text, _Text]]:
    words: Counter[tuple[_Text, _Text]] = Counter()
    for submission in submissions:
        for passage in submission.shared:
            is_student = passage.relation == "submission"
            label = passage.other if passage.relation == "source" else f"earlier: {passage.other}"
            # Both students have the passage, which is counted once.
            if not is_student or submission.student < passage.other:
                other = passage.other if is_student else label
                words[(submission.student, True), (other, is_student)] += passage.words
    return words


def draw(submissions: Sequence[Submission]) -> Picture | None:
    """Lay out the picture, the groups that share most first. None if nobody shares text."""
    if not (words := _shared_words(submissions)):
        return None
    # Slow to load, and most classes share nothing.
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    texts = list(dict.fromkeys(text for pair, _ in words.most_common() for text in pair))
    numbers = {text: number for number, text in enumerate(texts)}
    cells = np.array([[numbers[text] for text in pair] for pair in words]).T
    graph = sparse.coo_array((np.ones(len(words)), tuple(cells)), shape=(len(texts),) * 2)
    groups = connected_components(graph, directed=False)[1]
    shown = np.argsort(groups, kind="stable")[:_MAX_NAMES].tolist()
    heights = {
        texts[number]: _MARGIN + row * _ROW + int(groups[number]) * _BETWEEN_GROUPS
        for row, number in enumerate(shown)
    }
    nodes = [
        Node(
            name if len(name) <= _MAX_NAME_LENGTH else f"{name[: _MAX_NAME_LENGTH - 1]}…",
            name if is_student else None,
            y,
        )
        for (name, is_student), y in heights.items()
    ]
    sizes, arcs = np.bincount(groups), []
    for pair, size in words.items():
        if all(text in heights for text in pair):
            top, bottom = sorted(heights[text] for text in pair)
            depth = min(0.6 * (bottom - top), ARC_SPACE - 12)
            path = f"M{ARC_SPACE} {top}A{depth:.1f} {(bottom - top) / 2} 0 0 0 {ARC_SPACE} {bottom}"
            # In a larger group the numbers would lie on other arcs.
            is_pair = sizes[groups[numbers[pair[0]]]] == 2
            label_at = (ARC_SPACE - depth - 4, (top + bottom) / 2) if is_pair else None
            description = f"{pair[0][0]} and {pair[1][0]}: {size:,} words"
            arcs.append(Arc(path, round(min(1 + size / 100, 4), 1), size, description, label_at))
    return Picture(nodes, arcs, max(heights.values()) + _MARGIN, len(texts) - len(shown))
