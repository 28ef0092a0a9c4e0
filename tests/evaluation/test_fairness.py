"""Tuning within one budget, and methods that have seen the test texts."""

import json
from dataclasses import replace

import numpy as np
import pytest
import ruptures

import diarize
from diarize import InputError, methods
from diarize.datasets.problem import borders_of
from diarize.evaluation import Entrant, compare, compare_sets
from diarize.models.model import Model
from diarize.models.presets import load_model
from diarize.models.seen import holds_any, training_digests
from tests.support.made_problems import made_set

PROBLEMS = made_set("breaches", 8)
TRUTHS = {problem.name: borders_of(problem.truth) for problem in PROBLEMS}


def search(signal, n_breaks, penalty):
    return ruptures.KernelCPD().fit(signal).predict(pen=penalty)


def shifted(problem, shift, unused=0):
    return [border + shift for border in TRUTHS[problem.name]]


def win_f(table, method):
    return table[method].estimates["win_f"].mean


def tuned_values(table, method):
    return [fold["values"] for fold in table.manifest["methods"][method]["tuned"]]


def test_a_function_is_tuned_like_an_estimator_and_the_table_says_so():
    fixed = methods.from_changepoints(search, penalty=100)
    entries = {"function": search, "estimator": ruptures.KernelCPD(), "fixed": fixed}
    table = compare(entries | {"named": "pelt+l2"}, PROBLEMS, folds=2)
    assert win_f(table, "function") == win_f(table, "estimator") == win_f(table, "named") == 1
    assert win_f(table, "fixed") < 0.1
    assert tuned_values(table, "estimator") == tuned_values(table, "named")
    assert [list(values) for values in tuned_values(table, "function")] == [["penalty"]] * 2
    grid = table.grid()
    words = {row[0]: row[grid.header.index("Tuned")] for row in grid.rows}
    assert words == {"function": "yes", "estimator": "yes", "named": "yes", "fixed": "no"}


@pytest.mark.parametrize(
    "parameters", [{"shift": range(-200, 200)}, {"shift": range(9), "unused": list("abcdef")}]
)
def test_no_method_tries_more_settings_than_the_budget(parameters):
    tried = set()

    def spy(problem, **setting):
        assert problem.truth is None
        tried.add(tuple(setting.values()))
        return shifted(problem, **setting)

    entries = {"own": Entrant(spy, parameters=parameters), "pelt": "pelt"}
    table = compare(entries, PROBLEMS[:4], budget=6)
    counts = [f["settings_tried"] for m in table.manifest["methods"].values() for f in m["tuned"]]
    assert max(counts) == 6
    assert len(tried) <= 9


def test_a_long_range_is_searched_finely_near_its_best():
    table = compare({"m": Entrant(shifted, parameters={"shift": range(-190, 190)})}, PROBLEMS)
    assert all(abs(values["shift"]) < 4 for values in tuned_values(table, "m"))


def test_values_are_chosen_on_the_other_folds_alone():
    def favouring(problem, group):
        return TRUTHS[problem.name] if problem.group == group else []

    table = compare({"m": Entrant(favouring, parameters={"group": ["g0", "g1"]})}, PROBLEMS[:4])
    assert [len(outcome.answer) for outcome in table["m"].outcomes] == [1] * 4


def test_a_method_that_trains_is_tuned_on_problems_that_it_did_not_train_on():
    def train(problems, memorise):
        known = {problem.name: borders_of(problem.truth) for problem in problems}
        if memorise:
            return lambda problem: known.get(problem.name, [])
        return lambda problem: shifted(problem, 40)

    table = compare({"m": Entrant(fit=train, parameters={"memorise": [False, True]})}, PROBLEMS)
    assert tuned_values(table, "m") == [{"memorise": False}] * 4


def test_a_setting_that_fails_loses_and_the_others_go_on():
    table = compare({"m": Entrant(shifted, parameters={"shift": [0, 10**6]})}, PROBLEMS)
    assert (win_f(table, "m"), table["m"].failures) == (1, 0)


def test_tuning_follows_the_first_measure():
    method = Entrant(shifted, parameters={"shift": [-30, 0, 30]})
    table = compare({"m": method}, PROBLEMS, metrics=lambda problem, answer: -answer[0].end)
    assert tuned_values(table, "m") == [{"shift": -30}] * 4


@pytest.mark.parametrize("own", [search, ruptures.KernelCPD()], ids=["function", "estimator"])
@pytest.mark.parametrize("penalty", [None, 9])
def test_the_scale_of_a_signal_changes_no_score(own, penalty):
    def scaled(factor):
        def signal(sentences):
            return factor * np.array([[len(one), one.count("e")] for one in sentences])

        return methods.from_changepoints(own, signal=signal, penalty=penalty)

    table = compare({factor: scaled(factor) for factor in (1, 1e-7, 3e200)}, PROBLEMS[:4])
    answers = {tuple(outcome.answer for outcome in row.outcomes) for row in table.rows}
    assert len(answers) == 1
    assert win_f(table, "1") > 0.7


@pytest.fixture(scope="module")
def with_seen_row():
    seen = Entrant(lambda problem: shifted(problem, 0), seen_test_texts=True)
    entries = {"seen": seen, "near": lambda problem: shifted(problem, 60), "none": "no-border"}
    return compare_sets(entries, {"first": PROBLEMS[:4], "second": PROBLEMS[4:]})


def test_a_method_that_has_seen_the_texts_is_not_ranked(with_seen_row):
    table = with_seen_row["first"]
    assert [row.method for row in table.rows] == ["near", "none", "seen"]
    assert (win_f(table, "seen"), table["seen"].p_value) == (1, None)
    assert with_seen_row.mean_ranks == {"near": 1, "none": 2}
    for shown in (table, with_seen_row):
        for form in (shown.to_markdown(), shown.to_latex()):
            (line,) = (line for line in form.splitlines() if line.startswith(("| seen", "seen &")))
            assert "not ranked" in line
            assert not any(mark in line for mark in ("best", "**", "textbf"))
        assert any("WARNING" in line and "%" not in line for line in shown.to_latex().splitlines())


def test_an_own_model_is_recognised_on_its_training_texts_once_saved(tmp_path):
    shipped = load_model("patchwork")
    settings = replace(shipped.settings, name="own")
    unrecorded = replace(shipped, settings=settings, training_digests=None)
    digests = training_digests((problem.text, problem.group) for problem in PROBLEMS[:2])
    replace(unrecorded, training_digests=digests).save(tmp_path / "own.model")
    assert Model.load(tmp_path / "own.model").identity == unrecorded.identity
    entries = {"own": tmp_path / "own.model", "old": unrecorded}
    for problem, expected in ((PROBLEMS[1], True), (PROBLEMS[2], False)):
        table = compare(entries, [replace(problem, name="renamed")])
        assert (table["own"].seen_test_texts, table["old"].seen_test_texts) == (expected, True)
        assert json.dumps(table.manifest).count('"seen_test_texts": true') == 1 + expected


def test_a_notice_in_many_training_texts_identifies_none():
    notice = " ".join(f"rule{number}" for number in range(30))
    texts = [f"{problem.text[:400]} {notice}" for problem in made_set("breaches", 20)]
    digests = training_digests((text, str(number)) for number, text in enumerate(texts))
    assert all(holds_any([text], digests) for text in texts)
    assert not holds_any([f"Something new. {notice}"], digests)


def test_a_shipped_model_is_recognised_inside_a_function(monkeypatch, tmp_path):
    digests = training_digests([(PROBLEMS[0].text, "")])
    np.savez(tmp_path / "seen.npz", patchwork=np.array(digests, np.uint64))
    monkeypatch.setattr("diarize.models.seen.DIGESTS", tmp_path / "seen.npz")

    def wrapped(problem):
        return diarize.find_breaches(problem.text, preset="patchwork", language="en")

    assert compare([wrapped], PROBLEMS[:1]).rows[0].seen_test_texts
    assert not compare([wrapped], PROBLEMS[1:2]).rows[0].seen_test_texts


@pytest.mark.parametrize("parameters", [["shift"], {"shift": 3}, {"shift": []}])
def test_bad_parameters_are_refused(parameters):
    with pytest.raises(InputError, match="list"):
        compare({"m": Entrant(shifted, parameters=parameters)}, PROBLEMS)
