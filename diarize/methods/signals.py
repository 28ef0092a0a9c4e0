"""A text as an array, a row for each sentence, for changepoint algorithms to search."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import linalg, sparse
from sklearn.preprocessing import normalize

from diarize.errors import InputError
from diarize.features.lines import Lines
from diarize.features.vectors import sentence_vectors
from diarize.methods.base import Question, standardised
from diarize.models.encoders import NEURAL
from diarize.models.presets import load_model, shipped_encoders
from diarize.spans import Span
from diarize.text.document import prepare

Signal = NDArray[np.float64]
_COMPONENTS = 16
_OUTLIER = 3


def _components(counts: sparse.csr_array, rarity: bool) -> Signal:
    """Principal components, because two sentences seldom share a word."""
    n_sentences = counts.shape[0]
    found_in = np.bincount(counts.indices, minlength=counts.shape[1])
    weights = np.log((n_sentences + 1) / np.maximum(found_in, 1)) if rarity else 1.0
    vectors = normalize(counts.sqrt() @ sparse.diags_array(weights * (found_in > 1)))
    dots = (vectors @ vectors.T).toarray()
    dots += dots.mean() - dots.mean(axis=0) - dots.mean(axis=1, keepdims=True)
    kept = min(_COMPONENTS, n_sentences)
    values, axes = linalg.eigh(dots, subset_by_index=(n_sentences - kept, n_sentences - 1))
    # What rounding leaves of an empty direction must not become a signal.
    components = (axes * np.sqrt(np.where(values > 1e-9, values, 0)))[:, ::-1]
    return np.pad(components, ((0, 0), (0, _COMPONENTS - kept)))


def _style(question: Question) -> Signal:
    if (language := question.document.language) != "en":
        raise InputError(f"the style signal is for English, and the text's language is {language}")
    scorer = load_model("forum").changes
    assert scorer is not None
    return normalize(scorer.tables["style"].embed(Lines(question.document.prose, len(question))))


def _neural(question: Question) -> Signal:
    encoders, document = shipped_encoders(), question.document
    vectors = encoders.embed(document.prose, document.language).astype(np.float64)
    return normalize(vectors - vectors.mean(axis=0))


SIGNALS: dict[str, Callable[[Question], Signal]] = {
    "tfidf": lambda q: normalize(_components(q.units.counts("content words"), rarity=True)),
    "function-words": lambda q: _components(q.units.counts("function words"), rarity=False),
    "relational": lambda q: standardised(sentence_vectors(q.units).values).clip(
        -_OUTLIER, _OUTLIER
    ),
}
# No penalties are shipped for the learned signals, so the methods' names do not offer them.
_SOURCES = SIGNALS | {"style": _style, NEURAL: _neural}
# One of those names, or a function from sentences to their rows.
SignalSource = str | Callable[[list[str]], ArrayLike]


def check_source(source: object) -> None:
    if not callable(source) and (not isinstance(source, str) or source not in _SOURCES):
        raise InputError(f"unknown signal {source!r}: choose from {', '.join(_SOURCES)}")


def signal_of(question: Question, source: SignalSource) -> Signal:
    """A fresh copy, which the caller may change."""
    check_source(source)
    if isinstance(source, str):
        made: ArrayLike = question.once(source, _SOURCES[source])
    else:
        made = source(list(question.document.prose))
    values = np.array(made.toarray() if hasattr(made, "toarray") else made, np.float64, order="C")
    values = values[:, None] if values.ndim == 1 else values
    if values.ndim != 2 or len(values) != len(question) or not values.size:
        raise InputError(f"the signal has shape {values.shape}, for {len(question)} sentences")
    if not np.isfinite(values).all():
        row = np.flatnonzero(~np.isfinite(values).all(axis=1))[0]
        raise InputError(f"the signal holds NaN or infinity, first in row {row}")
    return values


def signal(text: str, kind: str = "tfidf", *, language: str | None = None) -> Signal:
    """Sentences by features: "tfidf", "function-words", "relational", "style" or "neural"."""
    return signal_of(Question(prepare(text, language=language, prose_only=False), "breaches"), kind)


def sentences(text: str, *, language: str | None = None) -> list[Span]:
    """Where in the text each row of its `signal` lies."""
    document = prepare(text, language=language, prose_only=False)
    return [document.sentences[index] for index in document.judged]
