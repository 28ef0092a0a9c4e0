"""The HMM that gives an answer's labels and posteriors, fitted by hmmlearn."""

import numpy as np
from hmmlearn.base import ConvergenceMonitor
from hmmlearn.hmm import GaussianHMM
from numpy.typing import NDArray

from diarize.decoding import hmm
from diarize.features.blocks import one_hot


class _QuietMonitor(ConvergenceMonitor):
    """hmmlearn logs a warning whenever the likelihood dips, which priors make it do."""

    def report(self, log_prob: float) -> None:
        self.history.append(log_prob)
        self.iter += 1


class _AuthorHMM(GaussianHMM):
    def _init(self, X: NDArray, lengths: object = None) -> None:
        """All parameters are set by hand, and the base class would log that they are many."""
        self._check_and_set_n_features(X)


def fit_hmm(points: NDArray[np.float64], shares: NDArray, start: NDArray[np.int64]) -> hmm.Fit:
    """`start` is a first labelling, which the HMM may revise but not rob of an author."""
    sets = one_hot(start)
    k = len(sets)
    points = points[:, : max(k, 2)]
    means = (sets * shares) @ points / (sets @ shares)[:, None]
    variance = shares @ ((points - means[start]) ** 2).mean(axis=1) + hmm.MIN_VARIANCE
    prior = 1 + hmm.ANY_STEP + hmm.STICKINESS * np.eye(k)
    model = _AuthorHMM(
        k,
        "diag",
        startprob_prior=1 + hmm.ANY_STEP,
        transmat_prior=prior,
        means_prior=means,
        means_weight=hmm.MEAN_WEIGHT,
        n_iter=hmm.ITERATIONS,
        params="stm",
        init_params="",
    )
    model.monitor_ = _QuietMonitor(hmm.LEAST_GAIN, hmm.ITERATIONS, False)
    model.startprob_, model.transmat_ = np.full(k, 1 / k), prior / prior.sum(axis=1, keepdims=True)
    model.means_, model.covars_ = means, np.full(means.shape, variance)
    log_likelihood, posteriors = model.fit(points).score_samples(points)
    return hmm.labelled(start, posteriors, log_likelihood)
