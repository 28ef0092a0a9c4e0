"""The HMM's posteriors, against a sum over every labelling."""

from itertools import product

import numpy as np
import pytest

from diarize.pipeline.hmm import fit_hmm

NO_EMBEDDING = np.zeros((5, 1))


def test_the_comparison_is_in_the_emissions_and_the_seams_in_the_transitions():
    evidence = np.array([[2, 0, -1], [0.5, 0, 0], [-1, 2, 0], [0, 0.3, 0], [-2, 0, 3]])
    seams = np.array([0.1, 0.7, 0.2, 0.6])
    labellings = np.array(list(product(range(3), repeat=5)))
    changes = np.diff(labellings) != 0
    weights = np.exp(evidence[np.arange(5), labellings].sum(axis=1))
    weights *= np.where(changes, seams / 2, 1 - seams).prod(axis=1)
    weights /= weights.sum()

    fit = fit_hmm(NO_EMBEDDING, evidence, seams, np.array([0, 0, 1, 1, 2]))
    assert fit.labels.tolist() == [0, 0, 1, 1, 2]
    assert fit.posteriors == pytest.approx(np.tensordot(weights, np.eye(3)[labellings], 1))
    assert fit.changes == pytest.approx(weights @ changes)


def test_no_author_loses_every_block():
    evidence, start = np.tile([9.0, 0.0], (5, 1)), np.array([1, 0, 0, 0, 0])
    assert fit_hmm(NO_EMBEDDING, evidence, np.full(4, 0.1), start).labels.tolist() == [
        0,
        1,
        1,
        1,
        1,
    ]
