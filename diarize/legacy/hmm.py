"""A Gaussian HMM with a state for each author, fitted to the blocks of one document."""

import warnings
from dataclasses import dataclass

import numpy as np
from hmmlearn.base import ConvergenceMonitor
from hmmlearn.hmm import GaussianHMM
from numpy.typing import NDArray

from diarize.features.matrices import one_hot
from diarize.pipeline.offsets import by_first_appearance

_ITERATIONS = 4
_LEAST_GAIN = 0.01
# The priors, as blocks seen beforehand: of any start or step, of staying, and at the first mean.
_ANY_STEP = 0.1
_STICKINESS = 3.0
_MEAN_WEIGHT = 4
# What the pair scorer cannot know about a block's place in the embedding.
_MIN_VARIANCE = 0.01


@dataclass(frozen=True, eq=False)
class HmmFit:
    """`posteriors` is blocks by authors, and `log_likelihood` the mean for a block."""

    labels: NDArray[np.int64]
    posteriors: NDArray[np.float64]
    log_likelihood: float


class _QuietMonitor(ConvergenceMonitor):
    """hmmlearn logs a warning whenever the likelihood dips, which priors make it do."""

    def report(self, log_prob: float) -> None:
        self.history.append(log_prob)
        self.iter += 1


class _AuthorHMM(GaussianHMM):
    evidence: NDArray[np.float64] | float = 0.0

    def _compute_log_likelihood(self, X: NDArray) -> NDArray[np.float64]:
        return super()._compute_log_likelihood(X) + self.evidence

    def _init(self, X: NDArray, lengths: object = None) -> None:
        """All parameters are set by hand, and the base class would log that they are many."""
        self._check_and_set_n_features(X)

    def _check(self) -> None:
        """The parameters are valid as they are built, and checking them takes most of a fit."""

    def _accumulate_sufficient_statistics(
        self, stats: dict, X: NDArray, lattice: NDArray, posteriors: NDArray, *lattices: NDArray
    ) -> None:
        """Keeps the last step's posteriors, which spares another pass to score the blocks."""
        self.posteriors_ = posteriors
        super()._accumulate_sufficient_statistics(stats, X, lattice, posteriors, *lattices)


def fit_hmm(
    points: NDArray[np.float64],
    shares: NDArray,
    start: NDArray[np.int64],
    evidence: NDArray[np.float64] | float = 0.0,
) -> HmmFit:
    """`start` is a first labelling. The fit falls back to it if a state empties.

    `evidence` is blocks by its labels: log likelihood ratios that are added to the emissions.
    """
    sets = one_hot(start)
    k = len(sets)
    points = points[:, : max(k, 2)]
    means = (sets * shares) @ points / (sets @ shares)[:, None]
    variance = shares @ ((points - means[start]) ** 2).mean(axis=1) + _MIN_VARIANCE
    prior = 1 + _ANY_STEP + _STICKINESS * np.eye(k)
    model = _AuthorHMM(
        k,
        "diag",
        startprob_prior=1 + _ANY_STEP,
        transmat_prior=prior,
        means_prior=means,
        means_weight=_MEAN_WEIGHT,
        n_iter=_ITERATIONS,
        params="stm",
        init_params="",
        implementation="scaling",
    )
    model.evidence = evidence
    model.monitor_ = _QuietMonitor(_LEAST_GAIN, _ITERATIONS, False)
    model.startprob_, model.transmat_ = np.full(k, 1 / k), prior / prior.sum(axis=1, keepdims=True)
    model.means_, model.covars_ = means, np.full(means.shape, variance)
    # hmmlearn assigns to `ndarray.shape`, which NumPy 2.5 deprecates.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        model.fit(points)
    log_likelihood, posteriors = model.monitor_.history[-1], model.posteriors_
    labels = posteriors.argmax(axis=1)
    if len(set(labels.tolist())) < k:
        labels = start
    ordered = by_first_appearance(labels)
    states = np.empty(k, dtype=np.int64)
    states[ordered] = labels
    return HmmFit(ordered, posteriors[:, states], float(log_likelihood) / len(labels))
