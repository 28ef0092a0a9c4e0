"""After PQPlagInn (Tschuggnall and Specht), reconstructed: pq-grams of trees in a window.

Chosen here: dependency trees of tags, not constituency trees; p = 2 and q = 3; a window of 5
sentences; Pearson's chi-square, the best of four distances tried on the Task A data; and the
tuned threshold with its slack.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, sparse

from diarize.features.items import count
from diarize.features.syntax import occurrences
from diarize.methods.base import LabellingInput, Labels, Tunable, standardised
from diarize.methods.grouping import answer_from_breaks
from diarize.methods.signals import signal_of
from diarize.pipeline.offsets import run_edges
from diarize.text.annotation import Annotator

_P, _Q, _WINDOW = 2, 3, 5
# In standard deviations. A passage needs one window above the threshold, and spreads over its
# neighbours that are no more than _SLACK below.
_THRESHOLDS, _SLACK = (0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0), 0.5
_UNPARSED = (
    "It ran without a parser: each sentence is a flat tree of word classes. Pass an annotator "
    "that parses to run it on syntax."
)


def pq_grams(labels: Sequence[str], heads: Sequence[int], p: int, q: int) -> Iterator[str]:
    """Augsten et al. (2010): a node and its p - 1 ancestors, with q neighbouring children."""
    children = defaultdict(list)
    for label, head in zip(labels, heads, strict=True):
        children[head].append(label)
    for node in range(len(labels)):
        stem, at = [], node
        for _ in range(p):
            stem.append(labels[at] if at >= 0 else "*")
            at = heads[at] if at >= 0 else -1
        row = ["*"] * (q - 1) + (children[node] + ["*"] * (q - 1) if children[node] else ["*"])
        for first in range(len(row) - q + 1):
            yield " ".join([*reversed(stem), *row[first : first + q]])


def _trees(inputs: LabellingInput) -> Iterator[tuple[list[str], list[int]]]:
    annotation = inputs.annotation
    if annotation is None:
        units = inputs.units
        shapes = np.split(units.tokens["shape"], np.flatnonzero(units.tokens["newline"])[1:])
        for own in shapes:
            yield list(map(str, own.tolist())), [-1] + [0] * (len(own) - 1)
    else:
        for words in annotation.sentences:
            yield ["S", *(word.tag for word in words)], [-1, *(word.head + 1 for word in words)]


def _distances(inputs: LabellingInput) -> NDArray[np.float64]:
    """How far the window around each sentence is from the whole text, in standard deviations."""
    n = len(inputs)
    counts = count(occurrences(pq_grams(*tree, _P, _Q) for tree in _trees(inputs)), n).astype(float)
    reach = min(_WINDOW // 2, n - 1)
    near = sparse.diags_array(
        [1.0] * (2 * reach + 1), offsets=range(-reach, reach + 1), shape=(n, n)
    )
    windows = sparse.csr_array(near @ counts)
    sizes, shares = windows.sum(axis=1), counts.sum(axis=0) / counts.sum()
    # Pearson's chi-square, which unlike a distance between shares does not favour short windows.
    return standardised(windows.power(2) @ (1 / shares) / sizes - sizes)


@dataclass(frozen=True)
class PQPlagInn(Tunable):
    description = "after PQPlagInn, reconstructed"
    parameter = "threshold"

    def notes(self, annotator: Annotator | None) -> tuple[str, ...]:
        return () if annotator and annotator.annotate([]).parsed else (_UNPARSED,)

    def candidates(self, task: str) -> Sequence[float]:
        return _THRESHOLDS

    def labels_at(self, inputs: LabellingInput, thresholds: Sequence[float]) -> list[Labels]:
        distances, answers = _distances(inputs), []
        for threshold in thresholds:
            flags = ndimage.binary_propagation(
                distances > threshold, mask=distances > threshold - _SLACK
            )
            # A single unflagged sentence does not split a passage.
            flags = (flags | ndimage.binary_closing(flags, np.ones(2))).astype(np.int64)
            if inputs.task != "intrusions":
                breaks = run_edges(flags)[1:-1].tolist()
                flags = answer_from_breaks(inputs, signal_of(inputs, "tfidf"), breaks)
            answers.append(flags)
        return answers
