import pickle

import numpy as np
import pytest
import ruptures
from ruptures.base import BaseCost

import diarize
from diarize import InputError, evaluation, methods
from diarize.datasets.problem import borders_of
from diarize.methods import base, signals
from diarize.methods.base import MAX_SENTENCES
from tests.support.made_problems import made

TURNS = made([0, 0, 1, 1, 2, 2, 0, 0])
LONG = "It is here. " * (MAX_SENTENCES + 1)


@pytest.fixture(scope="module")
def cost():
    return methods.cost(TURNS.text, language="en")


@pytest.mark.parametrize(
    "search", [ruptures.Binseg, ruptures.Dynp, ruptures.BottomUp, ruptures.Pelt]
)
def test_the_searches_of_ruptures_run_on_the_cost(cost, search):
    assert isinstance(cost, BaseCost)
    fitted = search(custom_cost=cost, jump=1).fit(cost.signal)
    ends = fitted.predict(pen=4) if search is ruptures.Pelt else fitted.predict(n_bkps=3)
    spans = methods.sentences(TURNS.text, language="en")
    assert [spans[row].start for row in ends[:-1]] == borders_of(TURNS.truth)


def test_the_cost_is_the_scatter_of_whatever_rows_it_was_fitted_to(cost):
    part = pickle.loads(pickle.dumps(cost)).fit(cost.signal[5:])
    rows = cost.signal[8:20]
    assert part.error(3, 15) == pytest.approx(((rows - rows.mean(axis=0)) ** 2).sum())
    with pytest.raises(InputError, match="NaN"):
        part.fit(cost.signal * np.nan)


def test_the_learned_signal_does_not_depend_on_its_batches(cost, monkeypatch):
    monkeypatch.setattr(signals, "_SENTENCES_AT_ONCE", 11)
    assert np.allclose(methods.signal(TURNS.text, "learned", language="en"), cost.signal, atol=1e-3)


def test_long_stretches_are_thinned_evenly():
    stretches = signals._stretches(np.full(16_000, 20.0))
    assert stretches.sum(axis=1).tolist() == [20] * 16
    assert set(np.diff(np.flatnonzero(stretches.any(axis=0)))) <= {49, 50, 51}


@pytest.mark.parametrize("text", ["Word", "One two. Three four.", "天很冷。我们回家了。他还在等。"])
def test_any_text_has_a_learned_row_for_each_sentence(text):
    values = methods.signal(text, "learned")
    assert len(values) == len(methods.sentences(text))
    assert np.isfinite(values).all()


def test_one_sentence_over_and_over_has_no_breach():
    found = diarize.find_breaches("The same again. " * 30, method="pelt+learned", language="en")
    assert found.breaches == ()


@pytest.mark.parametrize("kind", ["tfidf", "function-words"])
def test_a_book_gets_the_same_components_as_an_essay(kind, two_voices, monkeypatch):
    exact = methods.signal(two_voices, kind)
    monkeypatch.setattr(signals, "MAX_SENTENCES", 10)
    sparse = methods.signal(two_voices, kind)
    assert np.allclose(sparse @ sparse.T, exact @ exact.T, atol=1e-3)


def test_a_book_has_a_signal_and_can_be_searched():
    assert methods.signal(LONG, language="en").shape == (MAX_SENTENCES + 1, 16)
    text = "The red fox ran. " * 1600 + "A grey owl slept. " * 1600
    found = diarize.find_breaches(text, method="binseg", language="en")
    assert [breach.offset for breach in found.breaches] == [text.index("A grey")]


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        ("kernel", "every pair of sentences"),
        ("dynp+learned", "every possible segment"),
        ("sittar", "every group of sentences"),
        ("kuznetsov", "HMMs"),
        (methods.from_changepoints(ruptures.Binseg("rbf"), penalty=1), "every pair of sentences"),
        (methods.from_changepoints(ruptures.Pelt(), penalty=1), "every possible segment"),
    ],
)
def test_a_search_that_cannot_take_a_book_says_why(method, cause, monkeypatch):
    monkeypatch.setattr(base, "MAX_SENTENCES", 40)
    with pytest.raises(InputError, match=f"48 sentences.* 40 at most, because .*{cause}"):
        diarize.find_breaches(TURNS.text, method=method, language="en")


def test_the_bench_shows_search_by_signal(tmp_path):
    problems = evaluation.load("sample")[:18:3]
    names = ["pelt", "pelt+learned", "binseg+learned", "no-border"]
    table = evaluation.compare(names, problems, folds=2, budget=4)
    grid = table.search_by_signal()
    pelt, pelt_learned, binseg = (str(table[name].estimates["win_f"]) for name in names[:3])
    assert grid.header[1:] == ["tfidf", "learned"]
    assert [row[1:] for row in grid.rows] == [[pelt, pelt_learned], ["", binseg]]
    assert table["pelt+learned"].estimates["win_f"].mean > table["pelt"].estimates["win_f"].mean
    table.save(tmp_path)
    assert str(evaluation.Comparison.load(tmp_path)).endswith(grid.to_markdown())
    assert evaluation.compare(["no-border"], problems).search_by_signal() is None
