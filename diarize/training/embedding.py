"""Learn item weights: embeddings by a contrastive loss, and cues by logistic regression."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from diarize.features.lines import BITS, Lexicon, Lines, shared_items

_LEAST_UNITS = 6


class ContrastiveBatch(NamedTuple):
    """The lines of one training step.

    Attributes:
        rows: Lines by items.
        authors: Each line's author. Two lines by one author are a positive pair.
        sources: Each line's source. Pairs from one source are left out of the loss.
        threads: Each line's thread. Other authors in the same thread are hard negatives.
    """

    rows: sparse.csr_array
    authors: NDArray[np.int64]
    sources: NDArray[np.int64]
    threads: NDArray[np.int64]


def commonest_items(
    line_batches: Sequence[Lines], views: tuple[str, ...], most: int
) -> tuple[Lexicon, NDArray[np.float32]]:
    """Choose the `most` commonest items of `views`, and give the share of lines with each."""
    counts = np.zeros(1 << BITS)
    for view in views:
        found = np.concatenate([lines.bag(view).indices for lines in line_batches])
        counts += np.bincount(found, minlength=len(counts))
    frequent = np.flatnonzero(counts >= _LEAST_UNITS)
    kept = np.sort(frequent[np.argsort(-counts[frequent], kind="stable")[:most]])
    shares = counts[kept] / sum(map(len, line_batches))
    return Lexicon(views, kept.astype(np.int32)), shares.astype(np.float32)


def _contrastive_gradient(
    vectors: NDArray[np.float32],
    batch: ContrastiveBatch,
    temperature: float,
    hard_negative_weight: float,
) -> NDArray[np.float32]:
    """The gradient of the InfoNCE loss with several positives, with respect to `vectors`.

    It is written out because training a forum model must not need torch.
    """
    norms = np.linalg.norm(vectors, axis=1, keepdims=True) + np.float32(1e-6)
    units = vectors / norms
    apart = batch.sources[:, None] != batch.sources
    same = batch.authors[:, None] == batch.authors
    positives = (same & apart).astype(np.float32)
    odds = np.exp((units @ units.T - 1) / np.float32(temperature)) * apart
    odds[(batch.threads[:, None] == batch.threads) & ~same] *= hard_negative_weight
    counts = positives.sum(axis=1, keepdims=True)
    pull = odds * ((counts > 0) / (odds.sum(axis=1, keepdims=True) + np.float32(1e-30)))
    pull -= positives / np.maximum(counts, 1)
    gradient = pull @ units + pull.T @ units
    return (gradient - units * (gradient * units).sum(axis=1, keepdims=True)) / norms


def fit_embedding(
    batches: Iterator[ContrastiveBatch],
    n_items: int,
    *,
    steps: int,
    size: int,
    hard_negative_weight: float = 1,
    temperature: float = 0.15,
    learning_rate: float = 0.1,
    initial_scale: float = 0.1,
    dropout: float = 0.3,
    seed: int = 0,
) -> NDArray[np.float32]:
    """Learn an embedding of each item by AdaGrad.

    Args:
        batches: A batch for each step.
        n_items: The number of columns of a batch's rows.
        steps: The number of updates.
        size: The number of dimensions.
        hard_negative_weight: The weight of a hard negative, where another weighs 1.
        temperature: Divides the cosines in the loss.
        learning_rate: It falls to 0 over the second half of the steps.
        initial_scale: The standard deviation of the initial weights.
        dropout: The share of a line's items that is dropped in a step.
        seed: Seeds the initial weights and the dropout.

    Returns:
        Items by dimensions.
    """
    rng = np.random.default_rng(seed)
    weights = initial_scale * rng.standard_normal((n_items, size), dtype=np.float32)
    squares = np.zeros(n_items, dtype=np.float32)
    for step, batch in zip(range(steps), batches, strict=False):
        rows = batch.rows.copy()
        rows.data *= rng.random(rows.nnz, dtype=np.float32) >= dropout
        rows.eliminate_zeros()
        gradient = rows.T @ _contrastive_gradient(
            rows @ weights, batch, temperature, hard_negative_weight
        )
        squares += np.einsum("ij,ij->i", gradient, gradient) / size
        # The second term slows the updates of rare items, which would otherwise overfit.
        scale = np.sqrt(squares) + np.sqrt(np.median(squares)) + np.float32(1e-9)
        gradient *= (learning_rate * min(1, 2 * (1 - step / steps)) / scale)[:, None]
        weights -= gradient
    return weights


def fit_cues(
    rows: sparse.csr_array,
    gaps: NDArray[np.int64],
    changes: NDArray,
    priors: NDArray,
    penalty: float = 80,
) -> NDArray[np.float32]:
    """Learn what each item adds to the log odds of a change, by logistic regression.

    Args:
        rows: Lines by items.
        gaps: For each gap, the index of the line after it.
        changes: For each gap, 1 if the author changes and otherwise 0.
        priors: For each gap, an offset to the log odds, so that items need not identify its set.
        penalty: The strength of the L2 penalty.

    Returns:
        Items by three weights: before a gap, after it, and on both sides.
    """
    sides = sparse.hstack([rows[gaps - 1], rows[gaps], shared_items(rows, gaps)], format="csr")
    # Scaled by the curvature, common and rare items converge alike.
    scales = (0.15 * np.bincount(sides.indices, sides.data**2, sides.shape[1]) + penalty) ** -0.5

    def loss(scaled: NDArray) -> tuple[float, NDArray]:
        weights = scaled * scales
        odds = sides @ weights.astype(np.float32) + priors
        slope = sides.T @ (expit(odds) - changes).astype(np.float32) + penalty * weights
        misfit = (np.logaddexp(0, odds) - changes * odds).sum()
        return misfit + penalty * weights @ weights / 2, slope * scales

    options = {"maxiter": 25, "maxcor": 5}
    best = minimize(loss, np.zeros(len(scales)), jac=True, method="L-BFGS-B", options=options).x
    return (best * scales).reshape(3, -1).T.astype(np.float32)
