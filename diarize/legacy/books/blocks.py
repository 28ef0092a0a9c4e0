"""A long text, read window by window into blocks, with their items weighted by the text itself.

Against a background of essays, all parts of a novel are unusual in the same way, which hides how
they differ. A long text is large enough to serve as its own background.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.background import Background, style_vectors
from diarize.features.comparison import Counts
from diarize.features.masking import view_slices
from diarize.features.matrices import members_between, unit_length
from diarize.legacy.analysis import analyse, extract_features
from diarize.legacy.comparison import Comparer
from diarize.legacy.model import LegacyModel, as_legacy
from diarize.models.presets import PROSE_OF_0_2
from diarize.options import Progress
from diarize.pipeline.partitions import MAX_AUTHORS
from diarize.pipeline.windows import equal_parts, reported, window
from diarize.text.annotation import Annotator
from diarize.text.document import Document

_RARITY_WINDOW_WORDS = 1000
# Similarities shrink with short spans. At this length they reach half their limit.
_HALF_RELIABLE_WORDS = 2500
_WINDOW_WORDS = 6000
# In sentences. The gap scorer looks this far to either side.
_MARGIN = 16
_PLAUSIBLE = 0.02
_LONGEST_BLOCK = 300


def sparse_one_hot(labels: NDArray[np.int64]) -> sparse.csr_array:
    """The same as `one_hot`, for many sets or for multiplying sparse counts."""
    return sparse.csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))


def reliability_of(words: NDArray) -> NDArray[np.float64]:
    """The share of its limit that a similarity reaches in spans of `words` words."""
    return words / (words + _HALF_RELIABLE_WORDS)


def topic_views(counts: Counts) -> dict[str, sparse.csr_array]:
    """By name, blocks by items: the counts times the squares of the items' weights.

    Rare items occur in few windows of the text. Bursty ones, such as names, occur often in the
    windows that have them.
    """
    windows = sparse_one_hot(
        (counts.words.cumsum() - counts.words).astype(int) // _RARITY_WINDOW_WORDS
    )
    views = {}
    for name in ("content words", "uncommon words"):
        items = counts.items[:, view_slices(counts.keys)[name]]
        uses = items.sum(axis=0)
        used_in = np.bincount((windows @ items).indices, minlength=len(uses)).clip(1)
        rarity = np.log((windows.shape[0] + 1) / used_in) * (uses > 1)
        views[f"{name} by rarity"] = sparse.csr_array(items * rarity**2)
    burstiness = np.log((uses + 2) / (used_in + 2)).clip(0)
    views["uncommon words by bunching"] = sparse.csr_array(items * burstiness**2)
    for view in views.values():
        view.eliminate_zeros()
    return views


def topic_vectors(sums: sparse.csr_array) -> sparse.csr_array:
    """Turn sums of rows of a topic view into unit vectors. An empty row stays 0."""
    lengths = np.repeat(sums.sum(axis=1), np.diff(sums.indptr))
    return sparse.csr_array((np.sqrt(sums.data / lengths), sums.indices, sums.indptr), sums.shape)


def style_cosines(uses: NDArray, words: NDArray, background: Background) -> dict[str, NDArray]:
    """Compare the styles of spans, each centred on their mean and corrected for its length.

    Args:
        uses: Counts, spans by the background's `style_keys`.
        words: The number of words in each span.
        background: Gives the items and their weights.

    Returns:
        By name, spans by spans.
    """
    rates = (uses.sum(axis=0) / words.sum()).astype(np.float32)
    mean = np.average(style_vectors(uses, words, rates), axis=0, weights=reliability_of(words))
    # The weights were learned on other kinds of text, so their square roots are used.
    norms = np.vstack([rates, mean, np.sqrt(background.style_norms[2])], dtype=np.float32)
    vectors, _ = replace(background, style_norms=norms).styles(uses, words)
    parts = {
        "masked words": vectors[:, view_slices(background.style_keys)["masked words"]],
        "all of style": vectors,
    }
    roots = np.sqrt(reliability_of(words))[:, None]
    scaled = {name: unit_length(part) / roots for name, part in parts.items()}
    return {name: part @ part.T for name, part in scaled.items()}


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
    part: Document, model: LegacyModel, annotator: Annotator | None
) -> tuple[NDArray[np.float64], Counts, Comparer]:
    """The seam before each sentence, and its counts.

    A model without a comparison borrows the one that the scorers for books were trained on.
    """
    analysis = analyse(part, model, annotator)
    features = analysis.features
    if model.comparison is None:
        features = extract_features(part, as_legacy(LegacyModel.load(PROSE_OF_0_2)), None)
    assert features.counts is not None
    assert features.comparer is not None
    return np.append(0, analysis.seams), features.counts, features.comparer


def read_blocks(
    document: Document,
    model: LegacyModel,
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
