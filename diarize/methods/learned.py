"""The learned signal: how the network compares each sentence with each stretch of its text."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize

from diarize.features.membership import one_hot
from diarize.models.presets import load_model
from diarize.network.encoding import EMBEDDINGS, Encoded
from diarize.text.document import Document

_FEWEST_STRETCHES, _MOST_STRETCHES = 8, 16
# A longer stretch is stood for by sentences from all along it, so that the work stays linear.
_STRETCH_WORDS = 400
_SENTENCES_AT_ONCE = 96
# Beside the comparisons, whose weight is 1. The embedding alone is much the weaker.
_EMBEDDING_WEIGHT = 0.4


def _stretches(words: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Stretches by sentences: the members of each of some equal parts of the text."""
    size, total = len(words), words.sum()
    count = min(int(np.clip(total // _STRETCH_WORDS, _FEWEST_STRETCHES, _MOST_STRETCHES)), size)
    members = one_hot(np.arange(size) * count // size)
    share = np.minimum(_STRETCH_WORDS / (members @ words), 1)[:, None]
    return np.diff(np.ceil(members.cumsum(axis=1) * share), axis=1, prepend=0) > 0


def _summed(sentences: Encoded, members: NDArray[np.bool_]) -> Encoded:
    """`Encoded.merged`, without the items that none of the members has."""
    parts = sentences.merged(sparse.csr_array(members, dtype=np.float32))
    items = parts.counts.items
    used, columns = np.unique(items.indices, return_inverse=True)
    items = sparse.csr_array((items.data, columns, items.indptr), shape=(len(parts), len(used)))
    return replace(parts, counts=replace(parts.counts, keys=parts.counts.keys[used], items=items))


def _odds(sentences: Encoded, stretches: NDArray[np.bool_], rows: NDArray) -> NDArray[np.float64]:
    """`rows` by stretches: the log odds of one writer. NaN where a sentence is all of a stretch."""
    size, count = len(rows), len(stretches)
    alone = rows[:, None] == np.arange(len(sentences))
    parts = _summed(sentences, np.vstack([alone, stretches & ~alone.any(axis=0)]))
    singles = np.eye(size, size + count, dtype=bool)
    whole = np.hstack([stretches[:, rows], np.eye(count, dtype=bool)])
    # A sentence is compared with the rest of its own stretch.
    stretch, member = np.nonzero(stretches[:, rows])
    sets = np.vstack([singles, whole, whole[stretch] & ~singles[member]])
    second = np.tile(size + np.arange(count), (size, 1))
    second[member, stretch] = size + count + np.arange(len(member))
    measures = parts.pair_measures(sets, np.repeat(np.arange(size), count), second.ravel())
    odds = -parts.network.log_odds(measures).sum(axis=1).reshape(size, count)
    return np.where((sets @ parts.words)[second] > 0, odds, np.nan)


def _centred(values: NDArray, axis: int) -> NDArray[np.float64]:
    """Less the mean of the values that are not NaN. Rounding errors alone become 0."""
    known = np.maximum((~np.isnan(values)).sum(axis=axis, keepdims=True), 1)
    centred = values - np.nansum(values, axis=axis, keepdims=True, dtype=np.float64) / known
    return np.where(np.abs(centred) < 1e-4, 0, centred)


def learned_signal(document: Document) -> NDArray[np.float64]:
    """Rows of unit length: a column for each stretch, then the sentence's style embedding."""
    core = load_model("prose").core
    assert core is not None
    units = core.network.tokenised(document.prose, document.language)
    sentences = core.network.encode(units, document.language)
    stretches, size = _stretches(sentences.words), len(sentences)
    batches = np.array_split(np.arange(size), -(-size // _SENTENCES_AT_ONCE))
    odds = np.vstack([_odds(sentences, stretches, rows) for rows in batches])
    # Some stretches are like any sentence, and some sentences like any stretch.
    odds = np.nan_to_num(_centred(_centred(odds, 0), 1))
    embeddings = _centred(sentences.styles()[:, EMBEDDINGS.index("text")], 0)
    return normalize(np.hstack([normalize(odds), _EMBEDDING_WEIGHT * normalize(embeddings)]))
