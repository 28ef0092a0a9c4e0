"""Fit the head that reads the frozen network at the gaps between lines."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from diarize.datasets.threads import Thread
from diarize.features.table import Table
from diarize.models.changes import NEVER, ChangeScorer
from diarize.models.core import Regression
from diarize.models.line_head import LineHead, z_scores
from diarize.network.model import Network
from diarize.network.threads import gap_inputs
from diarize.training.changes import windows_of
from diarize.training.progress import ProgressBar
from diarize.training.stages import Rows, fit_regression

_UNITS, _EPOCHS, _BATCH_GAPS = 128, 6, 512
_RATE, _DECAY, _DROPOUT, _GATE_WEIGHT = 2e-3, 0.3, 0.2, 0.3
# The means and deviations of the inputs are taken from at most about this many gaps.
_SCALING_GAPS = 20_000
# Without evidence for the head, the blend is the change scorer alone.
_COUNTED_ALONE = Regression(("counted", "head"), (1, 0), 0)


def _gradients(
    layers: Sequence[NDArray], inputs: NDArray, changes: NDArray, sets: NDArray, kept: NDArray
) -> list[NDArray]:
    """Of the cross-entropies of the set's own expert, of an expert for all sets, and of the gate.

    They are written out because training a forum model must not need torch.

    Args:
        layers: The hidden layer, the experts with the one for all sets last, and the gate.
        inputs: Gaps by z-scores.
        changes: For each gap, 1 if the author changes and otherwise 0.
        sets: Gaps by sets, 1 for the gap's own.
        kept: Gaps by units, the factors of the dropout.
    """
    hidden, experts, gate = layers
    units = np.maximum(inputs @ hidden[:-1] + hidden[-1], 0) * kept
    is_asked = np.pad(sets, ((0, 0), (0, 1)), constant_values=1)
    of_experts = (expit(units @ experts[:-1] + experts[-1]) - changes[:, None]) * is_asked
    of_gate = _GATE_WEIGHT * (softmax(units @ gate[:-1] + gate[-1], axis=1) - sets)
    of_units = (of_experts @ experts[:-1].T + of_gate @ gate[:-1].T) * kept * (units > 0)
    return [
        np.vstack([below.T @ errors, errors.sum(axis=0)]) / len(inputs)
        for below, errors in ((inputs, of_units), (units, of_experts), (units, of_gate))
    ]


def fit_line_head(
    network: Network, threads: Sequence[Thread], seed: int, progress: ProgressBar
) -> LineHead:
    """Fit all but the blend on labelled `threads`, by AdamW."""
    parts = [part for thread in threads for part in windows_of(thread) if part.changes]
    inputs = np.concatenate(
        [gap_inputs(network, part.lines).astype("f2") for part in progress(parts, "Encoding lines")]
    )
    changes = np.concatenate([part.changes for part in parts]).astype("f4")
    names, numbers = np.unique([p.set for p in parts for _ in p.changes], return_inverse=True)
    sets, rng = np.eye(len(names), dtype="f4")[numbers], np.random.default_rng(seed)
    sample = inputs[:: len(inputs) // _SCALING_GAPS + 1].astype("f4")
    scaling = np.stack([sample.mean(axis=0), sample.std(axis=0) + 1e-3])
    shapes = (inputs.shape[1], _UNITS), (_UNITS, len(names) + 1), (_UNITS, len(names))
    layers = [(rng.uniform(-1, 1, (n + 1, m)) / np.sqrt(n)).astype("f4") for n, m in shapes]
    moments = [np.zeros((2, *layer.shape), "f4") for layer in layers]
    batches = [
        batch
        for _ in range(_EPOCHS)
        for batch in np.array_split(rng.permutation(len(inputs)), len(inputs) // _BATCH_GAPS + 1)
    ]
    for step, batch in enumerate(progress(batches, "Fitting the head"), 1):
        kept = (rng.random((len(batch), _UNITS)) > _DROPOUT) / np.float32(1 - _DROPOUT)
        scores = z_scores(inputs[batch], scaling)
        gradients = _gradients(layers, scores, changes[batch], sets[batch], kept)
        rate = _RATE * float(np.interp(step / (len(batches) + 1), (0, 0.1, 1), (0, 1, 0)))
        for layer, gradient, (mean, square) in zip(layers, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            scale = np.sqrt(square / (1 - 0.999**step)) + 1e-8
            layer -= rate * (mean / (1 - 0.9**step) / scale + _DECAY * layer)
    # Weights of half precision compress to half the size.
    hidden, experts, gate = (layer.astype("f2").astype("f4") for layer in layers)
    return LineHead(scaling, hidden, experts[:, :-1], gate, np.array([1, 0, 0], "f4"))


def with_blend(
    head: LineHead, network: Network, counted: ChangeScorer, unseen: Sequence[Thread]
) -> LineHead:
    """Weigh `head` against `counted` on labelled threads that neither was trained on."""
    lines = [thread.lines for thread in unseen]
    both = counted.log_odds_of_many(lines), head.log_odds(network, lines)
    odds = np.column_stack([np.concatenate(own) for own in both]).astype("f4")
    is_written = odds[:, 0] > NEVER
    changes = np.concatenate([thread.changes for thread in unseen])[is_written]
    rows = Rows(Table(_COUNTED_ALONE.features, odds[is_written]), changes, np.ones(len(changes)))
    fitted = fit_regression([rows], _COUNTED_ALONE, ridge=1)
    return replace(head, blend=np.array([*fitted.coefficients, fitted.intercept], "f4"))
