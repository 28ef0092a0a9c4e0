"""Other people's searches: what they are given, and how their answers are read."""

import numpy as np
import pytest
import ruptures
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans

import diarize
from diarize import InputError, methods
from diarize.datasets.problem import borders_of
from diarize.evaluation import compare
from tests.support.made_problems import made, made_set

# Its borders are at the rows 12 and 18, which are no multiples of 5.
PROBLEM = made([0, 0, 1, 2, 2], "breaches")
LABELS = np.repeat([0, 1, 2], [12, 6, 12])
STARTS = np.isin(np.arange(30), [12, 18])


def borders(search, **options):
    method = methods.from_changepoints(search, **options)
    found = diarize.find_breaches(PROBLEM.text, method=method, language="en")
    return [breach.offset for breach in found.breaches]


@pytest.mark.parametrize("estimator", [ruptures.Pelt, ruptures.Binseg, ruptures.Dynp])
def test_the_default_jump_misplaces_no_border(estimator):
    own = estimator()
    assert borders(own, penalty=2.5) == borders_of(PROBLEM.truth)
    assert own.jump == 5
    assert borders(own, penalty=2.5, parameters={"jump": [5]}) != borders_of(PROBLEM.truth)


@pytest.mark.parametrize(
    ("output", "returns"),
    [
        (LABELS, "labels"),
        (LABELS[:, None] % 2, "labels"),
        (STARTS, "mask"),
        (STARTS.tolist(), "mask"),
        (STARTS[1:].astype(int), "mask"),
    ],
)
def test_masks_and_labels_are_understood_when_declared_and_else_refused(output, returns):
    assert borders(lambda signal, n: output, returns=returns) == borders_of(PROBLEM.truth)
    with pytest.raises(InputError, match="row numbers"):
        borders(lambda signal, n: output)


@pytest.mark.parametrize(("output", "returns"), [([12], "labels"), (LABELS, "mask")])
def test_an_output_must_be_what_was_declared(output, returns):
    with pytest.raises(InputError, match="must"):
        borders(lambda signal, n: output, returns=returns)


def test_a_clusterer_plugs_in_by_its_labels():
    assert borders(KMeans(3, random_state=0), returns="labels") == borders_of(PROBLEM.truth)


class Steps(BaseEstimator):
    def __init__(self, height=99.0):
        self.height = height

    def fit(self, signal):
        return self

    def predict(self, signal):
        return np.flatnonzero(np.linalg.norm(np.diff(signal, axis=0), axis=1) > self.height) + 1


def test_a_detectors_declared_parameter_is_tuned_on_a_copy():
    detector = Steps()
    method = methods.from_changepoints(detector, parameters={"height": np.linspace(0.1, 2, 12)})
    table = compare({"tuned": method, "plain": detector}, made_set("breaches", 4))
    assert [(row.method, row.tuned) for row in table.rows] == [("tuned", True), ("plain", False)]
    assert detector.height == 99


def test_the_penalty_of_an_skchange_detector_is_tuned():
    detectors = pytest.importorskip("skchange.detectors", reason="skchange is not installed")
    entries = {"tuned": detectors.PELT(), "window": detectors.MovingWindow()}
    entries["as it is"] = methods.from_changepoints(detectors.PELT(), parameters={})
    table = compare(entries, made_set("breaches", 4))
    assert [row.failures for row in table.rows] == [0, 0, 0]
    assert table["tuned"].estimates["win_f"].mean > 0.9
    assert list(table.manifest["methods"]["tuned"]["tuned"][0]["values"]) == ["penalty_scale"]
    assert not table["as it is"].tuned
    assert borders(detectors.PELT(), penalty=2.5) == borders_of(PROBLEM.truth)
