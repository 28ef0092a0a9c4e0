"""Fit the logistic regression that scores one sentence at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from diarize.features.generated import Ngrams, SentenceOdds
from diarize.features.items import Units
from diarize.models.generated import NgramModel
from recipes.generated.corpus import LANGUAGE, LabelledText

_L2, _ITERATIONS = 1.0, 16
_TEXTS_AT_ONCE = 100


class Examples(NamedTuple):
    """Each field has an entry for each sentence."""

    rows: sparse.csr_array
    tokens: NDArray[np.float64]
    opens_paragraph: NDArray[np.bool_]
    is_model: NDArray[np.bool_]


def _examples(texts: Sequence[LabelledText]) -> Examples:
    rows, tokens = [], []
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        sentences = [s for text in texts[start : start + _TEXTS_AT_ONCE] for s in text.sentences]
        ngrams = Ngrams(Units(sentences, LANGUAGE))
        rows.append(ngrams.wording)
        tokens.append(ngrams.tokens)
    return Examples(
        sparse.vstack(rows, format="csr"),
        np.concatenate(tokens),
        np.concatenate([text.opens_paragraph for text in texts]),
        np.concatenate([text.is_model for text in texts]),
    )


def _logistic(rows: sparse.csr_array, labels: NDArray[np.bool_]) -> NDArray[np.float32]:
    """Coefficients and intercept, with the classes balanced.

    An item that both classes use alike is penalised most, as in NBSVM (Wang and Manning 2012).
    Scaling each column by its frequency makes L-BFGS need a tenth of scikit-learn's steps.
    """
    weights = np.where(labels, 0.5 / labels.mean(), 0.5 / (1 - labels.mean())).astype(np.float32)
    by_models, by_people = (rows.T @ (weights * own) for own in (labels, ~labels))
    l2 = _L2 / (np.abs(np.log((by_models + 0.5) / (by_people + 0.5))) + 0.1) ** 2
    scales = np.append((l2 + 0.03 * (by_models + by_people)) ** -0.5, 1 / 30).astype(np.float32)

    def loss(scaled: NDArray) -> tuple[float, NDArray]:
        values = (scaled * scales).astype(np.float32)
        odds = rows @ values[:-1] + values[-1]
        errors = weights * (expit(odds) - labels).astype(np.float32)
        total = weights @ np.logaddexp(0, np.where(labels, -odds, odds))
        gradient = np.append(rows.T @ errors + l2 * values[:-1], errors.sum())
        return float(total + (l2 * values[:-1]) @ values[:-1] / 2), gradient * scales

    options = {"maxiter": _ITERATIONS, "maxcor": 5}
    fit = minimize(loss, np.zeros(len(scales)), jac=True, method="L-BFGS-B", options=options)
    return (scales * fit.x).astype(np.float32)


def fit_ngrams(folds: Sequence[Sequence[LabelledText]]) -> tuple[NgramModel, list[SentenceOdds]]:
    """The mean of the regressions that each lack a fold, and each fold's odds by its own."""
    examples, fitted, odds = list(map(_examples, folds)), [], []
    for unseen in examples:
        others = [own for own in examples if own is not unseen]
        rows = sparse.vstack([own.rows for own in others], format="csr")
        labels = np.concatenate([own.is_model for own in others])
        weights = _logistic(rows, labels)
        chat = (unseen.rows @ weights[:-1] + weights[-1]).astype(np.float64)
        fitted.append(weights)
        odds.append(SentenceOdds(chat, unseen.tokens, unseen.opens_paragraph))
    # Rounded weights give the same scores, and compress to half the size.
    mean = np.mean(fitted, axis=0, keepdims=True).round(2).astype(np.float16)
    return NgramModel(mean, LANGUAGE), odds
