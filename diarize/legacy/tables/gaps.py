"""The gap scorer's features: the text to the left and right of each gap between sentences."""

import numpy as np
from numpy.typing import NDArray

from diarize.features.matrices import cosine
from diarize.features.relational import RELATIONAL_VIEWS
from diarize.features.table import Table
from diarize.legacy.sentences import SentenceFeatures, distance

# The numbers of sentences that are compared on either side of a gap.
_WINDOWS = (1, 2, 4, 8, 16)
_LEAST_FOR_DISTANCE = 4
# Local peaks are measured at these sizes, in the views of topic and in these views of style.
_PEAK_WINDOWS, _PEAK_STYLE_VIEWS = (4, 8), ("style: character 3-grams",)
_REACH = max(_WINDOWS)
# Gaps are scored this many at a time, so that time is linear in the text's length.
_BATCH_GAPS = 192
# The features whose change from one sentence to the next the gap scorer reads.
_GAP_FEATURES = tuple(
    f"relational: {view}, {name}"
    for view in RELATIONAL_VIEWS
    for name in ("50% frequency elsewhere", "share found nowhere else")
)


def _to_breaks(features: SentenceFeatures) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each gap, the sentences back to the last paragraph break and on to the next."""
    gaps = np.arange(1, len(features))
    breaks = np.append(np.flatnonzero(features.opens_paragraph), len(features))
    before = breaks[breaks.searchsorted(gaps) - 1]
    return gaps - before, breaks[breaks.searchsorted(gaps, "right")] - gaps


def _compare_sides(
    features: SentenceFeatures, gaps: NDArray, left: NDArray, right: NDArray
) -> NDArray:
    """Cosines and distances by views by windows by gaps, for windows `left` and `right` long."""
    low, high = max(gaps[0] - _REACH, 0), min(gaps[-1] + _REACH, len(features))
    edges, words = np.arange(low, high + 1), features.words[low:high]
    sums = np.zeros((len(features.views), high - low + 1, high - low + 1))
    for index, view in enumerate(features.views.values()):
        view.dots(edges, words).cumsum(axis=0).cumsum(axis=1, out=sums[index, 1:, 1:])
    start, end = np.maximum(gaps - left, low) - low, np.minimum(gaps + right, high) - low
    gap = np.broadcast_to(gaps - low, start.shape)

    def corner(row: NDArray, column: NDArray) -> NDArray:
        return sums.reshape(len(sums), -1).take(row * len(edges) + column, axis=1)

    def total(a: NDArray, b: NDArray, c: NDArray, d: NDArray) -> NDArray:
        return corner(b, d) - corner(a, d) - corner(b, c) + corner(a, c)

    parts = total(start, gap, gap, end), total(start, gap, start, gap), total(gap, end, gap, end)
    before = np.append(0, words.cumsum())
    sizes = before[gap] - before[start], before[end] - before[gap]
    return np.stack([cosine(*parts), distance(*parts, *sizes)])


def above_neighbours(values: NDArray, reach: int = 2) -> NDArray:
    """Subtract from each value the highest of the `reach` values to either side of it."""
    padded = np.full(len(values) + 2 * reach, values.min())
    padded[reach:-reach] = values
    shifts = [shift for shift in range(2 * reach + 1) if shift != reach]
    return values - np.max([padded[shift : shift + len(values)] for shift in shifts], axis=0)


def _similarities(features: SentenceFeatures) -> dict[str, NDArray]:
    gaps = np.arange(1, len(features))
    fixed = np.repeat(np.array(_WINDOWS)[:, None], len(gaps), axis=1)
    left, right = (np.vstack([fixed, np.minimum(side, _REACH)]) for side in _to_breaks(features))
    parts = [slice(start, start + _BATCH_GAPS) for start in range(0, len(gaps), _BATCH_GAPS)]
    cosines, distances = np.concatenate(
        [_compare_sides(features, gaps[part], left[:, part], right[:, part]) for part in parts],
        axis=-1,
    )
    usual_cosines = np.median(cosines, axis=-1, keepdims=True)
    relative = distances / (np.median(distances, axis=-1, keepdims=True) + 1e-6)
    windows = [(size, f"{size} each side") for size in _WINDOWS]
    windows.append((_REACH, "to the paragraph's ends"))
    columns = {}
    for index, (view, vectors) in enumerate(features.views.items()):
        is_topic = vectors.is_topic
        for place, (size, window) in enumerate(windows):
            if is_topic:
                found, usual = cosines[index, place], usual_cosines[index, place]
                columns[f"{view}, cosine, {window}"] = found
                columns[f"{view}, cosine over the usual, {window}"] = found / (usual + 0.01)
            if size >= _LEAST_FOR_DISTANCE:
                columns[f"{view}, distance over the usual, {window}"] = relative[index, place]
            if size in _PEAK_WINDOWS and (is_topic or view in _PEAK_STYLE_VIEWS):
                peak = -cosines[index, place] if is_topic else relative[index, place]
                columns[f"{view}, above the gaps beside it, {window}"] = above_neighbours(peak)
    return columns


def _vocabulary_turnover(features: SentenceFeatures) -> dict[str, NDArray]:
    """Count the lexical chains that cross each gap. Few do at a seam."""
    uses, n = features.content_words.tocsc(), len(features)
    sentences = uses.indices
    linked = np.diff(np.repeat(np.arange(uses.shape[1]), np.diff(uses.indptr))) == 0
    earlier, later = sentences[:-1][linked], sentences[1:][linked]
    columns = {}
    for reach in (3, 10, 40):
        near = later - earlier <= reach
        back, on = np.bincount(later[near], minlength=n), np.bincount(earlier[near], minlength=n)
        crossing = np.cumsum(on - back)[:-1]
        columns[f"topic: chains of {reach} crossing"] = crossing / (np.median(crossing) + 1)
        columns[f"topic: chains of {reach}, below the gaps beside it"] = above_neighbours(-crossing)
        shares = np.stack([back, on]) / np.maximum(np.diff(features.content_words.indptr), 1)
        for side, rows in (("before", slice(None, -1)), ("after", slice(1, None))):
            columns[f"topic: words tied back within {reach}, {side}"] = shares[0, rows]
            columns[f"topic: words tied forward within {reach}, {side}"] = shares[1, rows]
    return columns


def gap_table(features: SentenceFeatures) -> Table:
    """Build a row for each gap of a document of two or more sentences."""
    n = len(features)
    gaps, before = np.arange(1, n), features.words.cumsum()[:-1]
    back, on = _to_breaks(features)
    columns = _similarities(features) | _vocabulary_turnover(features)
    columns |= {
        "layout: paragraph break": features.opens_paragraph[1:],
        "layout: sentences since the last break": np.minimum(back, _REACH),
        "layout: sentences to the next break": np.minimum(on, _REACH),
        "layout: breaks for a sentence": np.full(n - 1, features.opens_paragraph[1:].mean()),
        "position: words before": np.minimum(before, 600),
        "position: words after": np.minimum(features.words.sum() - before, 600),
        "size: sentences": np.full(n - 1, n),
    }
    for name, values in features.cues.columns().items():
        columns[f"cue: {name}, before"] = values[gaps - 1]
        columns[f"cue: {name}, after"] = values[gaps]
    columns["cue: words, second after"] = features.words[np.minimum(gaps + 1, n - 1)]
    for name in _GAP_FEATURES:
        columns[f"{name}, change"] = np.diff(features.relational[name])
    return Table.of(columns, n - 1)
