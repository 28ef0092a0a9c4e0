"""A Gaussian HMM with a state for each author, fitted to the blocks of one document."""

from dataclasses import dataclass

import numpy as np
from hmmlearn.base import ConvergenceMonitor
from hmmlearn.hmm import GaussianHMM
from numpy.typing import NDArray

from diarize.decoding.assembly import by_first_appearance
from diarize.features.blocks import one_hot

_ITERATIONS = 3
_STICKINESS = 3.0
# What the pair scorer cannot know about a block's place in the embedding.
_MIN_VARIANCE = 0.01


@dataclass(frozen=True, eq=False)
class Fit:
    labels: NDArray[np.int64]
    posteriors: NDArray[np.float64]
    log_likelihood: float


class _QuietMonitor(ConvergenceMonitor):
    """hmmlearn logs a warning whenever the likelihood dips, which priors make it do."""

    def report(self, log_prob: float) -> None:
        self.history.append(log_prob)
        self.iter += 1


class _AuthorHMM(GaussianHMM):
    def _init(self, X: NDArray, lengths: object = None) -> None:
        """All parameters are set by hand, and the base class would log that they are many."""
        self._check_and_set_n_features(X)


def embed(same: NDArray[np.float64], shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Points whose dot products are the probabilities that two blocks share an author."""
    roots = np.sqrt(shares)
    values, vectors = np.linalg.eigh(same * np.outer(roots, roots))
    return (vectors * np.sqrt(np.maximum(values, 0)) / roots[:, None])[:, ::-1]


def fit_hmm(points: NDArray[np.float64], shares: NDArray, start: NDArray[np.int64]) -> Fit:
    """`start` is a first labelling, which the HMM may revise but not rob of an author."""
    sets = one_hot(start)
    k = len(sets)
    points = points[:, : max(k, 2)]
    means = (sets * shares) @ points / (sets @ shares)[:, None]
    variance = shares @ ((points - means[start]) ** 2).mean(axis=1) + _MIN_VARIANCE
    prior = 1.1 + _STICKINESS * np.eye(k)
    model = _AuthorHMM(
        k,
        "diag",
        startprob_prior=1.1,
        transmat_prior=prior,
        means_prior=means,
        means_weight=4,
        n_iter=_ITERATIONS,
        params="stm",
        init_params="",
    )
    model.monitor_ = _QuietMonitor(model.tol, _ITERATIONS, False)
    model.startprob_, model.transmat_ = np.full(k, 1 / k), prior / prior.sum(axis=1, keepdims=True)
    model.means_, model.covars_ = means, np.full(means.shape, variance)
    log_likelihood, posteriors = model.fit(points).score_samples(points)
    labels = posteriors.argmax(axis=1)
    if len(set(labels)) < k:
        labels = start
    ordered = by_first_appearance(labels)
    states = np.empty(k, dtype=np.int64)
    states[ordered] = labels
    return Fit(ordered, posteriors[:, states], log_likelihood / len(points))
