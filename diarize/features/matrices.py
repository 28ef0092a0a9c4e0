"""Membership matrices, and the lengths and cosines of rows.

A membership matrix has a row for each set, with 1 in the columns of its members. Multiplying one
by a matrix of counts sums the counts of each set.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


def one_hot(labels: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Sets by members, from the number of each member's set."""
    return np.arange(labels.max() + 1)[:, None] == labels


def run_members(starts: NDArray, ends: NDArray, size: int) -> sparse.csr_array:
    """Runs by `size` members. Run i holds those from `starts[i]` up to `ends[i]`."""
    offsets = np.append(0, np.cumsum(ends - starts))
    columns = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], ends - starts)
    parts = (np.ones(len(columns), np.float32), columns.astype(np.int32), offsets.astype(np.int32))
    return sparse.csr_array(parts, shape=(len(starts), size))


def members_between(edges: NDArray[np.int64]) -> sparse.csr_array:
    """Runs by members, for runs from each edge up to the next. The first edge is 0."""
    return run_members(edges[:-1], edges[1:], int(edges[-1]))


def unit_length(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Scale each row to length 1."""
    return vectors / (np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + 1e-9)


def cosine(across: NDArray, first: NDArray, second: NDArray) -> NDArray[np.float64]:
    """The cosine of two vectors, from their dot product and their squared norms."""
    return across / np.sqrt(np.maximum(first, 1e-6) * np.maximum(second, 1e-6))
