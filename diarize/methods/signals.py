"""A text as an array, a row for each sentence, for changepoint algorithms to search."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import linalg, sparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from diarize.errors import InputError
from diarize.features.lines import Lines
from diarize.features.matrices import one_hot
from diarize.features.vectors import sentence_vectors
from diarize.methods.base import MAX_SENTENCES, LabellingInput, standardised
from diarize.models.encoders import NEURAL
from diarize.models.presets import load_model, shipped_encoders
from diarize.network.encoding import EMBEDDINGS, Encoded
from diarize.spans import Span
from diarize.text.document import Document, prepare

_FEWEST_STRETCHES, _MOST_STRETCHES = 8, 16
# A longer stretch is subsampled evenly, so that the work stays linear.
_STRETCH_WORDS = 400
_SENTENCES_AT_ONCE = 96
# Relative to the log odds, which tell authors apart much better.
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
    """Subtract the mean, ignoring NaN, and set rounding errors to 0."""
    known = np.maximum((~np.isnan(values)).sum(axis=axis, keepdims=True), 1)
    centred = values - np.nansum(values, axis=axis, keepdims=True, dtype=np.float64) / known
    return np.where(np.abs(centred) < 1e-4, 0, centred)


def _learned_signal(document: Document) -> NDArray[np.float64]:
    """Each sentence's log odds against each stretch, then its embedding, in unit-length rows."""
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


Signal = NDArray[np.float64]
_COMPONENTS = 16
_OUTLIER = 3


def _pca_by_gram_matrix(vectors: sparse.csr_array) -> Signal:
    dots, size = (vectors @ vectors.T).toarray(), vectors.shape[0]
    dots += dots.mean() - dots.mean(axis=0) - dots.mean(axis=1, keepdims=True)
    values, axes = linalg.eigh(dots, subset_by_index=(max(size - _COMPONENTS, 0), size - 1))
    return (axes * np.sqrt(np.maximum(values, 0)))[:, ::-1]


def _pca_by_solver(vectors: sparse.csr_array) -> Signal:
    """The same components, without a number for each pair of rows."""
    if not (vectors[1:] - vectors[:-1]).count_nonzero():
        return np.zeros((vectors.shape[0], 1))
    width = vectors.shape[1]
    solver = "arpack" if width > 2 * _COMPONENTS else "covariance_eigh"
    return PCA(min(_COMPONENTS, width), svd_solver=solver, random_state=0).fit_transform(vectors)


def _components(counts: sparse.csr_array, use_idf: bool) -> Signal:
    """The principal components of word counts, since two sentences seldom share a word."""
    n_sentences = counts.shape[0]
    found_in = np.bincount(counts.indices, minlength=counts.shape[1])
    weights = np.log((n_sentences + 1) / np.maximum(found_in, 1)) if use_idf else 1.0
    vectors = normalize(counts.sqrt() @ sparse.diags_array(weights * (found_in > 1)))
    components = (_pca_by_gram_matrix if n_sentences <= MAX_SENTENCES else _pca_by_solver)(vectors)
    # Components near zero are rounding errors.
    components = components * ((components**2).sum(axis=0) > 1e-9)
    return np.pad(components, ((0, 0), (0, _COMPONENTS - components.shape[1])))


def _style(inputs: LabellingInput) -> Signal:
    if (language := inputs.document.language) != "en":
        raise InputError(f"the style signal is for English, and the text's language is {language}")
    scorer = load_model("forum").changes
    assert scorer is not None
    return normalize(scorer.tables["style"].embed(Lines(inputs.document.prose, len(inputs))))


def _neural(inputs: LabellingInput) -> Signal:
    encoders, document = shipped_encoders(), inputs.document
    vectors = encoders.embed(document.prose, document.language).astype(np.float64)
    return normalize(vectors - vectors.mean(axis=0))


SIGNALS: dict[str, Callable[[LabellingInput], Signal]] = {
    "tfidf": lambda q: normalize(_components(q.units.counts("content words"), use_idf=True)),
    "function-words": lambda q: _components(q.units.counts("function words"), use_idf=False),
    "relational": lambda q: standardised(sentence_vectors(q.units).values).clip(
        -_OUTLIER, _OUTLIER
    ),
    "learned": lambda q: _learned_signal(q.document),
}
# No penalties are shipped for these two, so the methods' names do not offer them.
_SOURCES = SIGNALS | {"style": _style, NEURAL: _neural}
SIGNAL_PRESETS = {"learned": "prose", "style": "forum", NEURAL: "prose"}
# One of those names, or a function from sentences to their rows.
SignalSource = str | Callable[[list[str]], ArrayLike]


def check_source(source: object) -> None:
    if not callable(source) and (not isinstance(source, str) or source not in _SOURCES):
        raise InputError(f"unknown signal {source!r}: choose from {', '.join(_SOURCES)}")


def signal_of(inputs: LabellingInput, source: SignalSource) -> Signal:
    """The signal from `source`, as a copy that the caller may change."""
    check_source(source)
    if isinstance(source, str):
        return inputs.cached(
            source, lambda it: checked_signal(_SOURCES[source](it), len(it))
        ).copy()

    def compute(inputs: LabellingInput) -> tuple[object, Signal]:
        # The function is kept, so that no other one gets its id.
        return source, _unit_scale(checked_signal(source(list(inputs.document.prose)), len(inputs)))

    return inputs.cached(id(source), compute)[1].copy()


def checked_signal(made: ArrayLike, n_sentences: int | None = None) -> Signal:
    try:
        values = np.array(made.toarray() if hasattr(made, "toarray") else made, float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"the signal is no array of numbers: {error}") from error
    values = values[:, None] if values.ndim == 1 else values
    if values.ndim != 2 or n_sentences not in (None, len(values)) or not values.size:
        wanted = "sentences by features" if n_sentences is None else f"{n_sentences} sentences"
        raise InputError(f"the signal has shape {values.shape}, for {wanted}")
    if not np.isfinite(values).all():
        row = np.flatnonzero(~np.isfinite(values).all(axis=1))[0]
        raise InputError(f"the signal holds NaN or infinity, first in row {row}")
    return values


def _unit_scale(values: Signal) -> Signal:
    """Divide by one number, so that the features' mean variance is 1."""
    # First by the largest value, whose square might overflow.
    values = values / (np.abs(values).max() or 1)
    spread = np.sqrt(values.var(axis=0).mean())
    # Rounded, so that the last bits of the division cannot break a tie.
    return (values / spread if spread > 1e-12 else values).round(9)


def signal(text: str, kind: str = "tfidf", *, language: str | None = None) -> Signal:
    """Turn a text into the array that a changepoint search is given.

    Args:
        text: The text, of any length.
        kind: "learned", which is what the default pipeline sees, or "tfidf", "function-words",
            "relational", "style" or "neural". The first and the last two come from models that
            are for non-commercial use.
        language: An ISO 639 code or a language's English name. Detected when left out.

    Returns:
        A float64 array of sentences by features. `sentences` tells where each row lies.

    Raises:
        InputError: The text or an option cannot be used.

    Examples:
        >>> diarize.methods.signal("The tide is in. The tide is out.", language="en").shape
        (2, 16)
    """
    document = prepare(text, language=language, prose_only=False)
    return signal_of(LabellingInput(document, "breaches"), kind)


def sentences(text: str, *, language: str | None = None) -> list[Span]:
    """Tell where in a text each row of its `signal` lies.

    Args:
        text: The text.
        language: An ISO 639 code or a language's English name. Detected when left out.

    Returns:
        A half-open span of characters for each row.

    Examples:
        >>> diarize.methods.sentences("The tide is in. The tide is out.", language="en")[1].start
        16
    """
    document = prepare(text, language=language, prose_only=False)
    return [document.sentences[index] for index in document.judged]
