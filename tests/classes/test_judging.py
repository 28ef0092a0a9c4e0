"""The tests' statistics, their p-values, and the one false-alarm rate."""

from itertools import combinations

import numpy as np
import pytest

from diarize.classes.essays import Essay, Sharing, WholeClass
from diarize.classes.judging import TESTS, judge, thresholds
from diarize.classes.reference import Distribution, load_reference
from diarize.classes.tests import language_model, own_style, same_writer, shared_wording
from diarize.classes.tests.base import Measurement, NotRun
from tests.support import drawn_results as drawn


def as_run(tests):
    wording = shared_wording.measure(Essay("", drawn.check(), 0, sharing=Sharing(1)))
    return {test: wording if test is shared_wording.TEST else Measurement(1) for test in tests}


def test_any_set_of_tests_keeps_to_the_rate_and_uses_it():
    assert sum(test.weight for test in TESTS) == pytest.approx(1)
    for size in range(2, len(TESTS) + 1):
        for ran in combinations(TESTS, size):
            limits = thresholds(as_run(ran), 0.05)
            assert 0.04 <= 1 - np.prod([1 - limit for limit in limits.values()]) <= 0.05


def test_both_sides_of_a_shared_passage_have_one_threshold():
    test = shared_wording.TEST
    assert thresholds(as_run([test]), 0.05)[test] == thresholds(as_run(TESTS), 0.05)[test]


def test_a_p_value_that_flags_alone_does_not_among_five_tests():
    odd = Measurement(0.03, "Odd.", others=("Bo",))
    (alone,), not_run = judge(dict.fromkeys(TESTS, NotRun("No.")) | {own_style.TEST: odd}, 0.05)
    assert (alone.flagged, alone.others, len(not_run)) == (True, ("Bo",), 4)
    findings, _ = judge(dict.fromkeys(TESTS, odd), 0.05)
    assert [(own.flagged, own.others, own.summary) for own in findings] == [(False, (), "")] * 5


def test_a_test_that_could_never_flag_is_not_passed_off_as_run():
    results = dict.fromkeys(TESTS, Measurement(0.5)) | {
        own_style.TEST: Measurement(0.5, least_p_value=0.03)
    }
    findings, not_run = judge(results, 0.05)
    assert (len(findings), list(not_run)) == (4, ["own style"])


def test_p_values_follow_the_distribution_also_past_its_last_quantile():
    found = Distribution.of(np.random.default_rng(0).exponential(size=50_000))
    for statistic in (0.5, 3, 5, 8):
        assert np.log(found.p_value(statistic)) == pytest.approx(-statistic, rel=0.06)
    assert Distribution.of([0] * 90 + [*range(10)]).p_value(0) == 1


def scored_class(scores, preset="prose"):
    sentences = len(drawn.check().sentences)
    checks = (drawn.check("consistent", model_scores=np.full(sentences, own)) for own in scores)
    return WholeClass([Essay("", check, 0) for check in checks], [], 0.05, load_reference(preset))


def language_model_flags(scores, preset="prose"):
    limit = thresholds(as_run(TESTS), 0.05)[language_model.TEST]
    results = language_model.TEST.run(scored_class(scores, preset))
    return [None if isinstance(own, NotRun) else own.finding("", limit).flagged for own in results]


def test_a_quarter_of_the_class_by_a_model_is_found():
    assert language_model_flags([0.1] * 22 + [0.98] * 8) == [False] * 22 + [True] * 8


def test_no_essay_is_called_a_models_on_its_score_alone():
    assert language_model_flags([0.98] * 30) == [False] * 30
    assert language_model_flags([0.1, 0.1, 0.1, 0.98]) == [None] * 4
    assert language_model_flags([np.nan] * 12) == [None] * 12


def test_three_linked_essays_name_each_other_and_earlier_work_adds_to_it():
    links = np.full((12, 12), -0.5)
    links[:3, :3] = 3
    np.fill_diagonal(links, np.nan)
    alone = same_writer.groupings(links, np.full(12, np.nan))
    doubted = same_writer.groupings(links, np.array([-2.0] * 3 + [2.0] * 9))
    assert [sorted(own.partners) for own in doubted[:3]] == [[1, 2], [0, 2], [0, 1]]
    assert doubted[0].statistic > alone[0].statistic > alone[5].statistic + 3
    assert doubted[5].statistic < alone[5].statistic


@pytest.mark.parametrize(("models", "is_widespread"), [(2, False), (15, True), (30, True)])
def test_where_much_of_the_class_reads_like_a_model_the_summary_says_so(models, is_widespread):
    whole = scored_class([0.98] * models + [0.1] * (30 - models))
    notes = " ".join(language_model.class_summary(whole))
    assert (f"{models} of 30 essays" in notes) == is_widespread
    assert ("unlike the rest" in language_model.TEST.run(whole)[0].summary) != is_widespread
    apart = language_model.model_like(whole.essays, whole.reference).apart
    assert apart == set(range(models * is_widespread))


def test_under_open_the_scores_of_practised_students_are_not_called_a_models():
    scores = [0.99] * 3 + [0.85] + [0.6] * 8 + [0.05] * 12
    assert language_model_flags(scores, "open") == [True] * 3 + [False] * 21
    assert language_model.class_summary(scored_class(scores, "open")) == []


@pytest.mark.parametrize(("pair", "third", "doubt"), [(7, 2.8, 0), (7, 0.6, -4), (3.5, 1.6, -2)])
def test_a_stranger_who_is_a_little_like_a_true_pair_is_not_named_with_it(pair, third, doubt):
    links = np.full((24, 24), -0.2)
    links[:3, :3], links[:2, :2] = third, pair
    np.fill_diagonal(links, np.nan)
    found = same_writer.groupings(links, np.array([-3, -3, doubt] + [2.0] * 21))
    assert [own.partners for own in found] == [[1], [0]] + [[]] * 22
