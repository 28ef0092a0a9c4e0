"""Fit the small networks that add up evidence of authorship."""

import warnings

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from diarize.features.table import Table
from diarize.models.network import Network, standardised


def scaling_of(table: Table) -> NDArray[np.float32]:
    return np.stack([table.values.mean(axis=0), table.values.std(axis=0) + 1e-4])


def fit_ensemble(
    table: Table,
    targets: NDArray,
    weights: NDArray,
    scaling: NDArray[np.float32],
    *,
    units: int,
    decay: float,
    epochs: int,
    batch: int,
    members: int,
    rate: float = 3e-3,
) -> Network:
    """The mean of several networks, laid side by side in one."""
    values = np.ascontiguousarray(standardised(table.values, scaling))
    batch = min(batch, len(values))
    settings = {"alpha": decay, "batch_size": batch, "max_iter": epochs, "learning_rate_init": rate}
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        nets = [
            MLPClassifier((units,), random_state=seed, **settings).fit(
                values, targets, sample_weight=weights / weights.mean()
            )
            for seed in range(members)
        ]
    hidden = np.hstack([np.vstack([net.coefs_[0], net.intercepts_[0]]) for net in nets])
    output = np.append([net.coefs_[1] for net in nets], sum(net.intercepts_[1] for net in nets))
    return Network(table.names, scaling, hidden, output / members)
