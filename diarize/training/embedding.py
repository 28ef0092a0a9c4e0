"""Learn tables of item weights: embeddings by contrast, and cues by logistic regression."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from diarize.features.item_tables import shared_items
from diarize.features.lines import BITS, Lexicon, Lines

_LEAST_UNITS = 6


class ContrastiveBatch(NamedTuple):
    rows: sparse.csr_array
    # Rows of one author are drawn together, unless they are from one source.
    authors: NDArray[np.int64]
    sources: NDArray[np.int64]
    # Other authors in a row's own thread are its hard negatives.
    threads: NDArray[np.int64]


def commonest(
    chunks: Sequence[Lines], views: tuple[str, ...], most: int
) -> tuple[Lexicon, NDArray[np.float32]]:
    """The items in the most units, and the share of all units that has each."""
    counts = np.zeros(1 << BITS)
    for view in views:
        found = np.concatenate([lines.bag(view).indices for lines in chunks])
        counts += np.bincount(found, minlength=len(counts))
    frequent = np.flatnonzero(counts >= _LEAST_UNITS)
    kept = np.sort(frequent[np.argsort(-counts[frequent], kind="stable")[:most]])
    shares = counts[kept] / sum(map(len, chunks))
    return Lexicon(views, kept.astype(np.int32)), shares.astype(np.float32)


def _contrastive_gradient(
    vectors: NDArray[np.float32], batch: ContrastiveBatch, temperature: float, hardness: float
) -> NDArray[np.float32]:
    """Of the InfoNCE loss with several positives, with respect to the vectors."""
    norms = np.linalg.norm(vectors, axis=1, keepdims=True) + np.float32(1e-6)
    units = vectors / norms
    apart = batch.sources[:, None] != batch.sources
    same = batch.authors[:, None] == batch.authors
    positives = (same & apart).astype(np.float32)
    odds = np.exp((units @ units.T - 1) / np.float32(temperature)) * apart
    odds[(batch.threads[:, None] == batch.threads) & ~same] *= hardness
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
    hardness: float = 1,
    temperature: float = 0.15,
    rate: float = 0.1,
    start: float = 0.1,
    dropout: float = 0.3,
    seed: int = 0,
) -> NDArray[np.float32]:
    """By AdaGrad. `hardness` is how many negatives from elsewhere a hard one counts for."""
    rng = np.random.default_rng(seed)
    weights = start * rng.standard_normal((n_items, size), dtype=np.float32)
    squares = np.zeros(n_items, dtype=np.float32)
    for step, batch in zip(range(steps), batches, strict=False):
        rows = batch.rows.copy()
        rows.data *= rng.random(rows.nnz, dtype=np.float32) >= dropout
        rows.eliminate_zeros()
        gradient = rows.T @ _contrastive_gradient(rows @ weights, batch, temperature, hardness)
        squares += np.einsum("ij,ij->i", gradient, gradient) / size
        # The second term holds back rare items, which would otherwise learn their few texts.
        scale = np.sqrt(squares) + np.sqrt(np.median(squares)) + np.float32(1e-9)
        gradient *= (rate * min(1, 2 * (1 - step / steps)) / scale)[:, None]
        weights -= gradient
    return weights


def fit_cues(
    rows: sparse.csr_array,
    gaps: NDArray[np.int64],
    changes: NDArray,
    priors: NDArray,
    penalty: float = 80,
) -> NDArray[np.float32]:
    """What each item adds to the log odds of a change: before a gap, after it, on both sides.

    `priors` are log odds to start from, so that the items need not tell the sets apart.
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
