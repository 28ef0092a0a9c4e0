"""A Gaussian HMM over the blocks of one document, with two states for each author.

hmmlearn's transitions are the same at every step. So an author has one state for a block that
opens their turn and one for a block that goes on with it, and the seam before a block is observed.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit, softmax

from diarize.pipeline.offsets import by_first_appearance, run_edges

# The pseudo-count of blocks at each author's first mean.
_MEAN_WEIGHT = 4
# A pseudo-count so large that a mean stays fixed.
_FIXED = 1e9
# Added to the variance of the points, for the error of the comparison that placed them.
_MIN_VARIANCE = 0.15
# The log odds for a settled border, or against one. They outweigh all other evidence.
_SETTLED = 100


@dataclass(frozen=True, eq=False)
class HmmFit:
    """A decoded HMM. Authors are numbered by first appearance, and each has a block.

    Attributes:
        labels: The author of each block.
        posteriors: Blocks by authors.
        changes: For each inner edge, the posterior probability that the author changes there.
    """

    labels: NDArray[np.int64]
    posteriors: NDArray[np.float64]
    changes: NDArray[np.float64]


@cache
def _hmm_class() -> type:
    """hmmlearn is slow to load and a check fits no HMM, so it is imported at the first fit."""
    from hmmlearn.hmm import GaussianHMM

    class AuthorHMM(GaussianHMM):
        def _init(self, X: NDArray, lengths: object = None) -> None:
            """All parameters are set already, and the base class would log that they are many."""
            self._check_and_set_n_features(X)

        def _check(self) -> None:
            """The parameters are valid by construction. Checking them would slow every fit."""

        def _compute_posteriors_log(self, forward: NDArray, backward: NDArray) -> NDArray:
            """The base class's result, without the overhead of SciPy's `logsumexp`."""
            return softmax(forward + backward, axis=1)

    return AuthorHMM


def _with_every_author(labels: NDArray, posteriors: NDArray) -> NDArray[np.int64]:
    """Give each author without a turn their likeliest turn of an author who has several."""
    edges = run_edges(labels)
    turns, chances = labels[edges[:-1]], np.maximum.reduceat(posteriors, edges[:-1])
    for author in np.setdiff1d(np.arange(posteriors.shape[1]), turns):
        if len(spare := np.flatnonzero(np.bincount(turns)[turns] > 1)):
            turns[spare[chances[spare, author].argmax()]] = author
    return np.repeat(turns, np.diff(edges))


def fit_hmm(
    points: NDArray[np.float64],
    evidence: NDArray[np.float64],
    seams: NDArray[np.float64],
    start: NDArray[np.int64],
    borders: NDArray[np.bool_] | None = None,
) -> HmmFit:
    """Fit the authors' means, and decode.

    Args:
        points: Each block's place in the spectral embedding.
        evidence: Blocks by authors, the log likelihood ratios that the comparison gives.
        seams: For each inner edge, the probability of a seam.
        start: A first labelling. It is kept if an author would lose every block.
        borders: For each inner edge, whether the author changes, where that is settled already.
    """
    k = evidence.shape[1]
    authors, opens = np.tile(np.eye(k), (2, 1)), np.repeat([0.0, 1.0], k)
    centres = np.array([points[start == author].mean(axis=0) for author in range(k)])
    deviation = np.sqrt(((points - centres[start]) ** 2).mean() + _MIN_VARIANCE)
    seam_odds = logit(seams) + (0 if borders is None else np.where(borders, _SETTLED, -_SETTLED))
    # At unit variance, a mean of 1 against one of 0 makes x + 1/2 a log likelihood ratio of x.
    observed = np.column_stack([evidence, np.append(0, seam_odds) + 0.5, points / deviation])
    means = np.column_stack([authors, opens, authors @ centres / deviation])
    steps = np.hstack([authors, (1 - authors) / (k - 1)]) / 2
    model = _hmm_class()(
        2 * k,
        "diag",
        means_prior=means,
        means_weight=np.repeat([_FIXED, _MEAN_WEIGHT], [k + 1, points.shape[1]]),
        n_iter=1,
        params="m",
        init_params="",
    )
    model.startprob_, model.transmat_ = (1 - opens) / k, steps
    model.means_, model.covars_ = means, np.ones(means.shape)
    states = model.fit(observed).predict_proba(observed)
    posteriors = states @ authors
    labels = posteriors.argmax(axis=1)
    if borders is not None:
        # The likeliest path keeps to the borders. Each block's own likeliest author may not.
        labels = _with_every_author(model.predict(observed) % k, posteriors)
    if len(set(labels.tolist())) < k:
        labels = start
    ordered, order = by_first_appearance(labels), np.empty(k, dtype=np.int64)
    order[ordered] = labels
    return HmmFit(ordered, posteriors[:, order], states[1:] @ opens)
