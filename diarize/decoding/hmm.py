"""Gaussian HMMs with a state for each author, fitted to the blocks of one document.

To choose the number of authors, the models for all numbers are fitted at once, in padded arrays.
One by one in `hmm_fit`, to which the tests hold them, they take a quarter of the time of `segment`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from diarize.decoding.assembly import by_first_appearance

ITERATIONS = 3
LEAST_GAIN = 0.01
# The priors, as blocks seen beforehand: of any start or step, of staying, and at the first mean.
ANY_STEP = 0.1
STICKINESS = 3.0
MEAN_WEIGHT = 4
# What the pair scorer cannot know about a block's place in the embedding.
MIN_VARIANCE = 0.01


@dataclass(frozen=True, eq=False)
class Fit:
    labels: NDArray[np.int64]
    posteriors: NDArray[np.float64]
    log_likelihood: float


def embed(same: NDArray[np.float64], shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Points whose dot products are the probabilities that two blocks share an author."""
    roots = np.sqrt(shares)
    values, vectors = np.linalg.eigh(same * np.outer(roots, roots))
    return (vectors * np.sqrt(np.maximum(values, 0)) / roots[:, None])[:, ::-1]


def _squared_distances(points: NDArray, means: NDArray) -> NDArray[np.float64]:
    """Models by blocks by states."""
    across = points @ means.mT
    return (points**2).sum(axis=2)[:, :, None] - 2 * across + (means**2).sum(axis=2)[:, None]


def _as_shares(counts: NDArray) -> NDArray[np.float64]:
    return counts / counts.sum(axis=-1, keepdims=True)


def _forward_backward(
    log_densities: NDArray, opening: NDArray, transitions: NDArray
) -> tuple[NDArray, NDArray, NDArray]:
    """For each model: the log likelihood, the posteriors, and the expected steps between states."""
    peaks = log_densities.max(axis=2, keepdims=True)
    densities = np.exp(log_densities - peaks)
    forward, backward, scales = densities.copy(), np.ones_like(densities), np.empty_like(peaks)
    blocks = [np.s_[:, block : block + 1] for block in range(densities.shape[1])]
    predicted = opening[:, None]
    for block in blocks:
        joint = predicted * densities[block]
        scales[block] = joint.sum(axis=2, keepdims=True)
        forward[block] = joint / scales[block]
        predicted = forward[block] @ transitions
    densities /= scales
    for block, following in reversed(list(pairwise(blocks))):
        backward[block] = (densities[following] * backward[following]) @ transitions.mT
    steps = transitions * (forward[:, :-1].mT @ (densities * backward)[:, 1:])
    return (peaks + np.log(scales)).sum(axis=(1, 2)), _as_shares(forward * backward), steps


def labelled(start: NDArray[np.int64], posteriors: NDArray, log_likelihood: float) -> Fit:
    labels, k = posteriors.argmax(axis=1), start.max() + 1
    if len(set(labels.tolist())) < k:
        labels = start
    ordered = by_first_appearance(labels)
    states = np.empty(k, dtype=np.int64)
    states[ordered] = labels
    return Fit(ordered, posteriors[:, states], float(log_likelihood) / len(labels))


def fit_hmms(
    points: NDArray[np.float64], shares: NDArray, starts: Sequence[NDArray[np.int64]]
) -> list[Fit]:
    """Each start is a first labelling, which its HMM may revise but not rob of an author."""
    labels = np.array(starts)
    counts = labels.max(axis=1, keepdims=True) + 1
    dimensions = np.maximum(counts, 2)
    states = np.arange(dimensions.max())
    is_state = (states < counts)[:, None]
    points = points[:, : len(states)] * (states < dimensions)[:, None]

    weights = (labels[:, :, None] == states) * shares[:, None]
    first_means = weights.mT @ points / np.where(is_state.mT, weights.sum(axis=1)[:, :, None], 1)
    scatter = (weights * _squared_distances(points, first_means)).sum(axis=(1, 2), keepdims=True)
    variance = scatter / dimensions[:, None] + MIN_VARIANCE
    log_peak = np.where(is_state, -dimensions[:, None] / 2 * np.log(2 * np.pi * variance), -np.inf)
    prior = is_state * (ANY_STEP + STICKINESS * np.eye(len(states)))

    def expect(means: NDArray, opening: NDArray, steps: NDArray) -> tuple[NDArray, ...]:
        log_densities = log_peak - _squared_distances(points, means) / (2 * variance)
        return _forward_backward(log_densities, _as_shares(opening), _as_shares(steps))

    likelihoods, posteriors, steps = expect(first_means, is_state[:, 0], prior + is_state)
    before = np.full(len(starts), -np.inf)
    fits: dict[int, Fit] = {}
    for iteration in range(1, ITERATIONS + 1):
        is_last = (likelihoods - before < LEAST_GAIN) | (iteration == ITERATIONS)
        sums = MEAN_WEIGHT * first_means + posteriors.mT @ points
        means = sums / (MEAN_WEIGHT + posteriors.sum(axis=1)[:, :, None])
        opening, before = ANY_STEP * is_state[:, 0] + posteriors[:, 0], likelihoods
        likelihoods, posteriors, steps = expect(means, opening, prior + steps)
        for model in set(np.flatnonzero(is_last).tolist()) - fits.keys():
            fits[model] = labelled(starts[model], posteriors[model], likelihoods[model])
    return [fits[model] for model in range(len(starts))]
