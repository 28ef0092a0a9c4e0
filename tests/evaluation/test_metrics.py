import math
from dataclasses import astuple

import numpy as np
import pytest

import diarize
from diarize.datasets.problem import Problem, turns_between
from diarize.errors import InputError
from diarize.evaluation import metrics, score
from diarize.spans import Turn

# What the official evaluators return. Spans are listed by author, with inclusive ends.
BCUBED = [
    ([[(0, 229)], [(230, 599)]], [[(0, 544)], [(545, 599)]], (0.556880734, 0.843918919)),
    (
        [[(0, 131), (440, 502)], [(132, 348), (503, 558)], [(349, 439), (559, 599)]],
        [[(0, 75), (538, 558)], [(76, 537), (559, 599)]],
        (0.421894202, 0.780786325),
    ),
    (
        [
            [(0, 26), (251, 439)],
            [(27, 187), (440, 509)],
            [(188, 222), (510, 565)],
            [(223, 250), (566, 599)],
        ],
        [[(0, 599)]],
        (0.311505556, 1.0),
    ),
    (
        [[(0, 599)]],
        [[(0, 369), (503, 509)], [(370, 439), (510, 599)], [(440, 502)]],
        (1.0, 0.476938889),
    ),
    (
        [
            [(0, 26), (160, 222)],
            [(27, 54), (223, 362)],
            [(55, 75), (363, 481)],
            [(76, 152), (482, 572)],
            [(153, 159), (573, 599)],
        ],
        [
            [(0, 40), (398, 411)],
            [(41, 257), (412, 439)],
            [(258, 285), (440, 599)],
            [(286, 362)],
            [(363, 369)],
            [(370, 397)],
        ],
        (0.423434236, 0.420303922),
    ),
]
PLAGIARISM = [
    (
        [[(0, 103), (139, 341), (402, 599)], [(104, 138), (342, 401)]],
        [[(0, 47), (108, 460), (521, 599)], [(48, 107), (461, 520)]],
        (0.044117647, 0.025423729, 0.032258065, 0.025423729, 1.0),
    ),
    (
        [[(0, 208), (251, 285), (346, 404), (465, 599)], [(209, 250), (286, 345), (405, 464)]],
        [[(0, 362), (423, 530), (591, 599)], [(363, 422), (531, 590)]],
        (0.096045198, 0.144067797, 0.106918239, 0.144067797, 1.0),
    ),
    (
        [[(0, 327), (388, 599)], [(328, 387)]],
        [[(0, 40), (101, 320), (381, 537), (598, 599)], [(41, 100), (321, 380), (538, 597)]],
        (0.881355932, 0.293785311, 0.881355932, 0.293785311, 1.0),
    ),
    (
        [[(0, 159), (220, 306), (367, 599)], [(160, 219), (307, 366)]],
        [[(0, 110), (171, 523), (531, 599)], [(111, 170), (524, 530)]],
        (0.084745763, 0.084745763, 0.084745763, 0.153846154, 1.0),
    ),
    (
        [[(0, 208), (258, 530), (591, 599)], [(209, 257), (531, 590)]],
        [[(0, 599)]],
        (0.0, 0.0, 0.0, 0.0, 1.0),
    ),
    ([[(0, 599)]], [[(0, 599)]], (1.0, 1.0, 1.0, 1.0, 1.0)),
]
WINDOWS = [
    (40, [40, 100], [40, 100], (0.0, 1.0, 1.0, 1.0)),
    (40, [40, 100], [48, 132], (0.484848485, 0.384615385, 0.384615385, 0.384615385)),
    (41, [], [], (0.0, 1.0, 1.0, 1.0)),
    (50, [], [80], (0.8, 0.047619048, 1.0, 0.090909091)),
    (60, [120], [], (0.318181818, 1.0, 0.066666667, 0.125)),
    (90, [32, 160, 176, 280], [36, 168, 320], (0.333333333, 0.64, 0.484848485, 0.551724138)),
]


def from_spans(authors):
    return sorted(Turn(a, b + 1, author) for author, spans in enumerate(authors) for a, b in spans)


def words(count):
    return "".join(f"w{i:02}" + ("\n" if i % 17 == 16 else " ") for i in range(count))


@pytest.mark.parametrize(("truth", "answer", "expected"), BCUBED)
def test_bcubed_agrees_with_the_evaluator(truth, answer, expected):
    got = metrics.bcubed(from_spans(truth), from_spans(answer))
    assert (got.precision, got.recall) == pytest.approx(expected, abs=1e-8)
    assert got.f == pytest.approx(2 / (1 / expected[0] + 1 / expected[1]))


@pytest.mark.parametrize(("truth", "answer", "expected"), PLAGIARISM)
def test_plagiarism_agrees_with_the_evaluator(truth, answer, expected):
    got = metrics.plagiarism(from_spans(truth), from_spans(answer))
    macro, micro = (got.macro_recall, got.macro_precision), (got.micro_recall, got.micro_precision)
    assert (*macro, *micro, got.granularity) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(("count", "truth", "answer", "expected"), WINDOWS)
def test_windows_agree_with_the_evaluator(count, truth, answer, expected):
    assert astuple(metrics.windows(words(count), truth, answer)) == pytest.approx(
        expected, abs=1e-8
    )


def test_bcubed_equals_its_definition_over_characters():
    rng = np.random.default_rng(0)
    for _ in range(20):
        labels = rng.integers(3, size=(2, 30))
        truth, answer = ([Turn(i, i + 1, a) for i, a in enumerate(row)] for row in labels)
        true, given = (row[:, None] == row for row in labels)
        both = (true & given).sum(axis=1)
        got = metrics.bcubed(truth, answer)
        assert got.precision == pytest.approx(np.mean(both / given.sum(axis=1)))
        assert got.recall == pytest.approx(np.mean(both / true.sum(axis=1)))


def test_a_case_found_in_two_pieces_costs_granularity():
    truth = from_spans([[(0, 899)], [(900, 1000)]])
    answer = from_spans([[(900, 925), (975, 1000)], [(0, 899), (926, 974)]])
    got = metrics.plagiarism(truth, answer)
    assert (got.macro_precision, got.macro_recall, got.granularity) == (1, 0.5, 2)
    assert got.macro_f == got.micro_f == pytest.approx(2 / 3)
    assert got.plagdet == pytest.approx(2 / 3 / math.log2(3))


def test_the_smallest_inputs_have_scores():
    turns = [Turn(0, 9, 0), Turn(9, 10, 1)]
    assert metrics.plagiarism(turns, turns).plagdet == 1
    assert metrics.windows("word", [], [2]).win_f == 1


@pytest.mark.parametrize(
    ("task", "key", "expected"),
    [
        ("diarization", "bcubed_precision", 5 / 9),
        ("intrusions", "macro_f", 0),
        ("breaches", "win_recall", 1 / 15),
    ],
)
def test_score_uses_the_measures_of_the_task(task, key, expected):
    problem = Problem("p", words(60), task, turns_between([160], 240))
    assert score(problem, [Turn(0, 240, 0)])[key] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ([], "0 to 9 have no author"),
        ([Turn(0, 4, 0), Turn(5, 10, 1)], "4 to 4 have no author"),
        ([Turn(0, 6, 0), Turn(5, 10, 1)], "overlap"),
        ([Turn(0, 11, 0)], "outside"),
        ([Turn(0, 0, 0), Turn(0, 10, 1)], "empty"),
    ],
)
def test_an_answer_must_cover_the_text(answer, cause):
    truth = (Turn(0, 10, 0),)
    # To `score`, an empty list is a list of no borders.
    if answer:
        with pytest.raises(InputError, match=cause):
            score(Problem("p", "a b c d e.", "breaches", truth), answer)
    for measure in (metrics.bcubed, metrics.plagiarism):
        with pytest.raises(InputError, match=cause):
            measure(truth, answer)


def test_what_cannot_be_scored_is_refused():
    with pytest.raises(InputError, match="no truth"):
        score(Problem("p", "a", "breaches"), [Turn(0, 1, 0)])
    with pytest.raises(InputError, match="border -1"):
        metrics.windows("a b", [], [-1])


def test_calibration_error_and_brier_by_hand():
    probabilities, outcomes = [0.25, 0.25, 1.0, 0.9], [0, 1, 1, 1]
    assert metrics.calibration_error(probabilities, outcomes) == pytest.approx(0.6 / 4)
    assert metrics.calibration_error(probabilities, outcomes, [3, 1, 1, 0]) == pytest.approx(0)
    assert metrics.calibration_error([0.2, 0.8], [1, 0]) == pytest.approx(0.8)
    assert metrics.calibration_error([0.2, 0.8], [1, 0], bins=1) == pytest.approx(0)
    assert metrics.brier([0.5, 0.9], [True, False], [3, 1]) == pytest.approx((0.75 + 0.81) / 4)


@pytest.mark.parametrize(
    "arguments", [([], []), ([0.5], [1, 0]), ([1.5], [1]), ([np.nan], [1]), ([0.5], [1], [0])]
)
@pytest.mark.parametrize("measure", [metrics.brier, metrics.calibration_error])
def test_bad_forecasts_are_refused(measure, arguments):
    with pytest.raises(InputError):
        measure(*arguments)


def test_a_result_of_another_text_is_not_scored():
    problem = diarize.evaluation.load("sample")[0]
    with pytest.raises(diarize.InputError, match="another text"):
        diarize.evaluation.score(problem, diarize.find_breaches(problem.text[:1500]))
