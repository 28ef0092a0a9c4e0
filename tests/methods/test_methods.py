import logging
import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import ruptures
from scipy import sparse

import diarize
from diarize import InputError, methods
from diarize.datasets.problem import borders_of
from diarize.evaluation.entrants import Tuner
from diarize.methods import changepoints, karas, kuznetsov, pqplaginn, sittar
from diarize.methods.base import LabellingInput
from diarize.methods.catalogue import by_name, every_method, tuned_for
from diarize.methods.grouping import answer_from_breaks
from diarize.text.document import prepare
from recipes.methods import hits
from tests.support.made_problems import made, made_set

SEARCHES = ("pelt", "binseg", "bottomup", "window", "dynp", "kernel")
RETURNING = made([0, 0, 1, 1, 2, 2, 0, 0])
# The methods that give one author although two are asked for, beside no-border.
FIND_ONE_AUTHOR = {
    "One two. Three four.": ("kuznetsov", "last-fifth"),
    "The same again. " * 30: ("kuznetsov", "sittar"),
    "Aa. Bb. Cc. Dd. Ee.": ("kuznetsov",),
}


def ask(text, task="breaches", k=None):
    document = prepare(text, language="en", prose_only=False)
    return LabellingInput(document, task, k or 1, k or 20)


@pytest.mark.parametrize("search", SEARCHES)
def test_searches_find_the_borders_and_who_returns(search):
    result = diarize.segment(RETURNING.text, 3, method=replace(by_name(search), setting=5))
    assert [(s.start, s.author) for s in result.segments] == [
        (turn.start, turn.author) for turn in RETURNING.truth
    ]


@pytest.mark.parametrize("search", SEARCHES)
def test_searches_can_find_nothing(search):
    text = made([0] * 6).text
    assert diarize.find_breaches(text, method=search, language="en").breaches == ()
    assert diarize.segment(text, method=search, language="en").n_authors == 1


@pytest.mark.parametrize(
    ("search", "reference"),
    [("pelt", ruptures.Pelt), ("binseg", ruptures.Binseg), ("bottomup", ruptures.BottomUp)],
)
@pytest.mark.parametrize("cost", ["l2", "rbf"])
def test_fast_paths_agree_with_plain_ruptures(search, reference, cost):
    values = np.random.default_rng(0).normal(size=(60, 4)) + np.repeat([0, 1, -0.5], 20)[:, None]
    plain = reference(cost, jump=1).fit(values)
    ours = changepoints.Changepoints(search, cost)._searcher(values, 0)
    for penalty in (1.5, 3):
        expected = plain.predict(pen=penalty * plain.cost.error(0, 60) / 60)
        assert len(expected) > 1
        assert ours(penalty) == expected


def test_dynp_returns_an_optimal_partition():
    values = np.random.default_rng(1).normal(size=(40, 3)) + np.repeat([0, 2, 0, 2], 10)[:, None]
    ends = changepoints.Changepoints("dynp", "l2")._searcher(values, 0)(3)
    assert ends == ruptures.Dynp("l2", jump=1).fit(values).predict(3) == [10, 20, 30, 40]


@pytest.mark.parametrize("preset", ["prose", "patchwork"])
def test_every_method_ships_tuned_for_every_task(preset):
    text = RETURNING.text
    tasks = [ask(text, "intrusions"), ask(text, "diarization", 3)]
    for inputs in [*tasks, ask(text, "diarization"), ask(text)]:
        for method in every_method():
            ready, rates = tuned_for(method, preset, inputs)
            assert len(ready.labels(inputs)) == len(inputs)
            assert 0 < rates.found < 1


@pytest.mark.parametrize("method", methods.NAMES)
@pytest.mark.parametrize(
    "text",
    [
        RETURNING.text,
        "Word",
        "One two. Three four.",
        "The same again. " * 30,
        "Aa. Bb. Cc. Dd. Ee.",
    ],
    ids=["plain", "word", "two", "repeated", "bare"],
)
def test_results_hold_together(method, text, capsys, recwarn):
    options = {"method": method, "language": "en", "preset": "patchwork"}
    for n_authors in (None, min(2, len(methods.sentences(text, language="en")))):
        result = diarize.segment(text, n_authors, **options)
        edges = [0, *(segment.end for segment in result.segments)]
        assert [(s.start, s.end) for s in result.segments] == list(pairwise(edges))
        assert edges[-1] == len(text)
        assert result.posteriors.shape == (len(result.sentences), result.n_authors)
        assert np.allclose(result.posteriors.sum(axis=1), 1)
        assert sum(result.n_authors_probabilities.values()) == pytest.approx(1)
        if n_authors is not None:
            expected = 1 if method in ("no-border", *FIND_ONE_AUTHOR.get(text, ())) else n_authors
            assert result.n_authors == expected
            assert ("asked for" in result.notes[-1]) == (expected != n_authors)
    assert result == diarize.segment(text, n_authors, **options)
    check = diarize.find_intrusions(text, **options)
    assert (check.verdict, check.p_value, check.passages) == ("inconclusive", None, ())
    breaches = diarize.find_breaches(text, **options)
    assert all(0 < breach.offset < len(text) for breach in breaches.breaches)
    assert all("not calibrated" in " ".join(r.notes) for r in (result, check, breaches))
    assert capsys.readouterr() == ("", "")
    assert not recwarn.list


def test_hmmlearn_cannot_reach_the_terminal():
    assert logging.getLogger("hmmlearn").handlers


def test_what_is_set_aside_is_never_a_candidate():
    problem = made([0, 0, 1, 0, 0, 0])
    start, end, _ = problem.truth[1]
    found = diarize.find_intrusions(problem.text, method="pelt", language="en")
    assert [(c.start, c.end) for c in found.candidates] == [(start, end - 2)]
    aside = diarize.find_intrusions(
        problem.text, method="pelt", language="en", ignore=[(start, end)]
    )
    assert all(c.end <= start or c.start >= end for c in aside.candidates)


@pytest.mark.parametrize("method", ["karas", "kuznetsov", "pqplaginn"])
def test_methods_say_when_they_lack_an_annotator(method):
    notes = diarize.find_breaches(RETURNING.text, method=method, language="en").notes
    assert any(note.startswith("It ran without a") for note in notes)


def test_karas_equations():
    counts = sparse.csr_array([[2.0, 1, 1], [0, 1, 0]])
    assert np.allclose(
        karas.tfidf(counts).toarray(), np.log(2) * np.array([[0.5, 0, 0.25], [0] * 3])
    )
    differences = np.array([0, 1.5, -2, 3, 4, 0, 5, -0.5, 7])
    # Of seven ranks, the positive ones sum to 24; the mean is 14 and the variance 35.
    assert karas.p_value(differences) == pytest.approx(math.erfc(10 / math.sqrt(70)))
    assert karas.p_value(np.zeros(3)) == 1


@pytest.mark.parametrize(("paragraphs", "breaches"), [(2, 1), (3, 1), (4, 2), (10, 4)])
def test_karas_takes_the_papers_number_of_breaches(paragraphs, breaches):
    labels = by_name("karas").labels(ask(made([0] * paragraphs).text))
    assert labels.max() == breaches
    assert all((np.flatnonzero(np.diff(labels)) + 1) % 6 == 0)


def test_karas_makes_sections_of_ten_without_paragraphs():
    labels = by_name("karas").labels(ask(made([0, 1, 2] * 3).text.replace("\n\n", " ")))
    assert [at % 10 for at in np.flatnonzero(np.diff(labels)) + 1] == [0, 0]


def test_pq_grams_of_a_small_tree():
    grams = pqplaginn.pq_grams(["a", "b", "c", "d"], [-1, 0, 0, 1], 2, 3)
    assert sorted(gram.replace(" ", "") for gram in grams) == sorted(
        ["*a**b", "*a*bc", "*abc*", "*ac**", "ab**d", "ab*d*", "abd**", "ac***", "bd***"]
    )


def test_pqplaginn_flags_the_odd_paragraph():
    flags = replace(by_name("pqplaginn"), setting=1.5).labels(
        ask(made([0, 0, 0, 2, 0, 0, 0]).text, "intrusions")
    )
    assert flags[19:23].all()
    assert not flags[:15].any()


def test_sittar_works_on_groups_of_sentences():
    assert len(sittar.lexical_measures("It is 5 o'clock.")) == 15
    text = made([0] * 5 + [2] * 5).text
    assert np.flatnonzero(np.diff(by_name("sittar").labels(ask(text, "diarization", 2)))) == [29]
    flags = by_name("sittar").labels(ask(text, "intrusions"))
    assert all((np.flatnonzero(np.diff(flags)) + 1) % 7 == 0)


def test_kuznetsov_learns_what_intrudes():
    tuner, unseen = Tuner("patchwork"), made([1, 1, 1, 0, 1], "intrusions", seed=99)
    fitted = tuner.fit(by_name("kuznetsov"), made_set("intrusions", 16))
    assert np.flatnonzero(fitted.labels(tuner.inputs_for(unseen))).tolist() == list(range(18, 24))


def test_discrepancy_by_hand():
    style = np.array([0, 2, 6, 8.0])
    assert kuznetsov.discrepancy(style, np.array([0, 0, 3, 3])) == pytest.approx(36 / (4 / 2))
    assert kuznetsov.discrepancy(style, np.zeros(4)) == kuznetsov.discrepancy(style, style) == 0


def test_baselines():
    text = "Ten of these are here. " * 20

    def sizes(name, task, k=None):
        return np.bincount(by_name(name).labels(ask(text, task, k))).tolist()

    assert sizes("equal-parts", "breaches") == [5] * 4
    assert sizes("equal-parts", "diarization", 2) == [10, 10]
    assert sizes("last-fifth", "intrusions") == [16, 4]
    assert sizes("no-border", "diarization") == [20]
    assert len(sizes("random", "diarization", 7)) == 7


def test_grouping_reaches_the_number_of_authors_from_either_side():
    values = np.repeat([0.0, 5, 0.1, 9], 6)[:, None]
    text = made([0] * 4).text
    for breaks, k, expected in [([6, 12, 18], 3, [0, 1, 0, 3]), ([], 2, [0, 0, 0, 1])]:
        labels = answer_from_breaks(ask(text, "diarization", k), values, breaks)
        assert labels[::6].tolist() == expected


def test_hit_rates_by_hand():
    text, truth = "Ten of these are here. " * 6, np.array([0, 0, 0, 0, 1, 1])
    flags = np.array([0, 0, 0, 1, 1, 0])
    assert hits(ask(text, "intrusions"), flags, truth).tolist() == [[1, 2], [1, 4]]
    assert hits(ask(text), np.array([0, 1, 1, 2, 2, 2]), truth)[0].tolist() == [1, 2]
    assert hits(ask(text, "diarization"), 1 - flags, truth).tolist() == [[4, 6], [1, 1]]


@pytest.mark.parametrize("kind", ["tfidf", "function-words", "relational", "learned"])
def test_the_signal_is_a_plain_array_with_a_row_a_sentence(kind):
    values = methods.signal(RETURNING.text, kind, language="en")
    spans = methods.sentences(RETURNING.text, language="en")
    assert (type(values), values.dtype, len(values)) == (np.ndarray, np.float64, len(spans))
    ends = ruptures.KernelCPD().fit(values).predict(n_bkps=3)
    assert [spans[row].start for row in ends[:-1]] == borders_of(RETURNING.truth)


@pytest.mark.parametrize(
    "estimator", [ruptures.Binseg(jump=1), ruptures.Pelt("rbf", jump=1), ruptures.Dynp(jump=1)]
)
def test_any_estimator_runs_and_stays_untouched(estimator):
    method = methods.from_changepoints(estimator, penalty=2.5)
    found = diarize.find_breaches(RETURNING.text, method=method, language="en")
    assert [breach.offset for breach in found.breaches] == borders_of(RETURNING.truth)
    assert diarize.segment(RETURNING.text, 5, method=method, language="en").n_authors == 5
    assert estimator.n_samples is None


def test_a_function_is_told_the_number_of_breaks_only_when_it_is_known():
    told = []
    method = methods.from_changepoints(lambda signal, n: told.append(n) or [0, 12, len(signal)])
    assert diarize.segment(RETURNING.text, method=method).n_authors == 2
    diarize.segment(RETURNING.text, 3, method=method)
    assert told == [None, 2]


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        ("plet", "unknown method 'plet'"),
        (None, "unknown method None"),
        ("pelt+rbf+l2", "one cost"),
        ("pelt+words", "one signal"),
        ("karas+rbf", "takes no cost"),
        (methods.from_changepoints(lambda s, n: [len(s) + 1]), "outside the signal"),
        (methods.from_changepoints(lambda s, n: [-1]), "outside the signal"),
        (methods.from_changepoints(lambda s, n: [2.5]), "row numbers"),
        (methods.from_changepoints(lambda s, n: None), "row numbers"),
        (methods.from_changepoints(lambda s, n: [], signal=lambda s: [np.nan] * len(s)), "NaN"),
        (methods.from_changepoints(lambda s, n: [], signal=lambda s: [[1.0]]), "shape"),
        (methods.from_changepoints(ruptures.Binseg()), "not tuned"),
    ],
)
def test_bad_methods_name_the_cause(method, cause):
    with pytest.raises(InputError, match=cause):
        diarize.find_breaches(RETURNING.text, method=method)


@pytest.mark.parametrize(
    ("search", "options", "cause"),
    [
        (3, {}, "neither a function"),
        (ruptures.Binseg, {}, "not its class"),
        (ruptures.Binseg(), {"penalty": float("nan")}, "above 0"),
        (max, {"penalty": 2}, "sets its own"),
        (max, {"returns": "indices"}, "returns must be"),
        (ruptures.Binseg(), {"parameters": {"widht": [1, 2]}}, "no parameter widht"),
        (ruptures.Binseg(), {"parameters": {"min_size": 3}}, "needs a list"),
        (ruptures.Binseg(), {"parameters": {"penalty": [1, 2]}, "penalty": 1}, "given twice"),
        (max, {"signal": "words"}, "unknown signal"),
    ],
)
def test_bad_searches_are_refused_at_once(search, options, cause):
    with pytest.raises(InputError, match=cause):
        methods.from_changepoints(search, **options)
