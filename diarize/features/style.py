"""The arithmetic of style vectors: residuals of counts, lengths and cosines."""

import numpy as np
from numpy.typing import NDArray


def damped_residuals(counts: NDArray, words: NDArray, rates: NDArray) -> NDArray[np.float32]:
    """Compute Pearson residuals of counts, shrunk so that no single item dominates.

    Args:
        counts: Spans by items.
        words: The number of words in each span.
        rates: Each item's expected count per word.
    """
    expected = np.outer(words.astype(np.float32), rates)
    scores = counts - expected
    expected += 0.7
    scores /= np.sqrt(expected, out=expected)
    damping = np.abs(scores, out=expected)
    damping *= 0.7
    damping += 1
    scores /= np.sqrt(damping, out=damping)
    return scores


def unit_length(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Scale each row to length 1."""
    return vectors / (np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + 1e-9)


def cosine(across: NDArray, first: NDArray, second: NDArray) -> NDArray[np.float64]:
    """The cosine of two vectors, from their dot product and their squared norms."""
    return across / np.sqrt(np.maximum(first, 1e-6) * np.maximum(second, 1e-6))
