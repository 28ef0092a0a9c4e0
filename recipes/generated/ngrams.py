"""Fit the logistic regressions that score one sentence at a time."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from diarize.features.generated import Ngrams
from diarize.features.items import Units
from diarize.models.generated import NgramModel
from recipes.generated.corpus import LANGUAGE, LabelledText

# For each source, kind and maker, so many sentences of a fold are kept.
_MOST_SENTENCES = {
    "university-uk-en": 22_000,
    "university-us-en": 10_000,
    "school-en": 12_000,
    "learners-en": 5_000,
    "proposals-en": 4_000,
    "coauthor": 15_000,
    "biscope/essay": 6_000,
    "outfox": 6_000,
}
_MOST_OF_OTHERS = 2_500
_L2 = {"chat": 0.7, "continuation": 3.0}
_ITERATIONS = 25


def balanced_sample(texts: Sequence[LabelledText], rng: np.random.Generator) -> list[LabelledText]:
    sentences: dict[tuple[str, str, str], int] = defaultdict(int)
    kept = []
    for text in (texts[index] for index in rng.permutation(len(texts))):
        key = text.source, text.kind, text.maker
        if text.is_for_training and sentences[key] < _MOST_SENTENCES.get(key[0], _MOST_OF_OTHERS):
            sentences[key] += len(text.sentences)
            kept.append(text)
    return kept


class Examples(NamedTuple):
    rows: sparse.csr_array
    is_model: NDArray[np.bool_]


def _examples(texts: Sequence[LabelledText], with_repetition: bool) -> Examples:
    ngrams = Ngrams(Units([sentence for text in texts for sentence in text.sentences], LANGUAGE))
    rows = ngrams.wording
    if with_repetition:
        rows = rows + ngrams.repetition([len(text.sentences) for text in texts])
    return Examples(rows, np.concatenate([text.is_model for text in texts]))


def head_examples(texts: Sequence[LabelledText]) -> dict[str, Examples]:
    """CoAuthor's base model reads like a person, and would blunt the head for chat models."""
    return {
        "chat": _examples([text for text in texts if text.source != "coauthor"], False),
        "continuation": _examples([text for text in texts if text.kind == "hybrid"], True),
    }


def _logistic(rows: sparse.csr_array, labels: NDArray[np.bool_], l2: float) -> NDArray[np.float64]:
    """Coefficients and intercept, with the classes balanced.

    Scaling each column by its frequency makes L-BFGS need a tenth of scikit-learn's steps.
    """
    weights = np.where(labels, 0.5 / labels.mean(), 0.5 / (1 - labels.mean())).astype(np.float32)
    scales = np.append((l2 + 0.03 * (rows.T @ weights)) ** -0.5, 1 / 30).astype(np.float32)

    def loss(scaled: NDArray) -> tuple[float, NDArray]:
        values = (scaled * scales).astype(np.float32)
        odds = rows @ values[:-1] + values[-1]
        errors = weights * (expit(odds) - labels).astype(np.float32)
        total = weights @ np.logaddexp(0, np.where(labels, -odds, odds))
        gradient = np.append(rows.T @ errors + l2 * values[:-1], errors.sum())
        return float(total + l2 / 2 * values[:-1] @ values[:-1]), gradient * scales

    options = {"maxiter": _ITERATIONS, "maxcor": 5}
    return (
        scales
        * minimize(loss, np.zeros(len(scales)), jac=True, method="L-BFGS-B", options=options).x
    )


def fit_ngrams(folds: Sequence[dict[str, Examples]]) -> NgramModel:
    heads = []
    for name, l2 in _L2.items():
        rows, labels = zip(*(fold[name] for fold in folds), strict=True)
        heads.append(_logistic(sparse.vstack(rows, format="csr"), np.concatenate(labels), l2))
    # Rounded weights give the same scores, and compress to half the size.
    return NgramModel(np.round(heads, 2).astype(np.float16), LANGUAGE)
