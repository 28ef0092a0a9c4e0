"""A long text, read window by window into blocks and their counts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.comparison import Comparer, Counts
from diarize.features.membership import members_between
from diarize.models.model import Model
from diarize.models.presets import load_model
from diarize.options import Progress
from diarize.pipeline.analysis import analyse
from diarize.pipeline.books.weighting import topic_views
from diarize.pipeline.partitions import MAX_AUTHORS
from diarize.pipeline.windows import equal_parts, reported, window
from diarize.text.annotation import Annotator
from diarize.text.document import Document

_WINDOW_WORDS = 6000
# In sentences. The gap scorer looks this far to either side.
_MARGIN = 16
_PLAUSIBLE = 0.02
_LONGEST_BLOCK = 300


@dataclass(frozen=True, eq=False)
class BookBlocks:
    """A long text as blocks.

    Attributes:
        edges: Block i runs from judged sentence `edges[i]` up to `edges[i + 1]`.
        seams: For each inner edge, the probability of a seam.
        opens_paragraph: For each inner edge, whether a paragraph starts there.
        counts: The counts of each block.
        comparer: The learned comparison that reads them.
    """

    edges: NDArray[np.int64]
    seams: NDArray[np.float64]
    opens_paragraph: NDArray[np.bool_]
    counts: Counts
    comparer: Comparer

    def __len__(self) -> int:
        return len(self.words)

    @property
    def words(self) -> NDArray[np.float64]:
        """The number of words in each block."""
        return self.counts.words

    @cached_property
    def topics(self) -> dict[str, sparse.csr_array]:
        """The blocks' `topic_views`."""
        return topic_views(self.counts)

    @cached_property
    def style(self) -> NDArray[np.float32]:
        """Blocks by the background's `style_keys`."""
        return self.counts.uses(self.comparer.background.style_keys)


def _cuts(seams: NDArray, opens: NDArray, words: NDArray) -> NDArray[np.int64]:
    """The sentences of a window that open a block. `seams` has the gap before each."""
    padded = np.pad(seams, 1)
    priority = seams * np.where(opens | (seams >= np.maximum(padded[:-2], padded[2:])), 1, 0.1)
    is_cut = priority > _PLAUSIBLE
    is_cut[0] = is_cut[np.argsort(-priority, kind="stable")[:MAX_AUTHORS]] = True
    cells = words.cumsum() // _LONGEST_BLOCK
    for cell in np.unique(cells):
        is_cut[np.where(cells == cell, priority, -1).argmax()] = True
    return np.flatnonzero(is_cut)


def _read(
    part: Document, model: Model, annotator: Annotator | None
) -> tuple[NDArray[np.float64], Counts, Comparer]:
    """The seam before each sentence, and its counts. A model without a comparison uses prose's."""
    analysis = analyse(part, model, annotator)
    features = (analysis if model.comparison else analyse(part, load_model("prose"), None)).features
    assert features.counts is not None
    assert features.comparer is not None
    return np.append(0, analysis.seams), features.counts, features.comparer


def read_blocks(
    document: Document,
    model: Model,
    annotator: Annotator | None = None,
    progress: Progress | None = None,
) -> BookBlocks:
    """Find the seams of a long text window by window, and count the blocks between them.

    Args:
        document: The prepared text.
        model: Finds the seams.
        annotator: The tagger or parser that `model` needs, if any.
        progress: Told of each window.
    """
    size = len(document.prose)
    opens, seams = np.array(document.opens_paragraph), np.zeros(size)
    starts, window_counts = [], []
    for start, end in reported(equal_parts(document, _WINDOW_WORDS), "Reading", progress):
        low, high = max(start - _MARGIN, 0), min(end + _MARGIN, size)
        found, counts, comparer = _read(window(document, low, high), model, annotator)
        inside = slice(start - low, end - low)
        seams[start:end] = found[inside]
        cuts = start + _cuts(found[inside], opens[start:end], counts.words[inside])
        starts.append(cuts)
        # The first and the last group are the margins.
        window_counts.append(
            counts.merged(members_between(np.r_[low, cuts, end, high] - low)[1:-1])
        )
    edges = np.concatenate([*starts, [size]])
    return BookBlocks(
        edges, seams[edges[1:-1]], opens[edges[1:-1]], Counts.joined(window_counts), comparer
    )
