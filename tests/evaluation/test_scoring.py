"""The field's measures against other libraries, `metrics=`, and `score`."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from ruptures.metrics import precision_recall
from sklearn.metrics import jaccard_score, rand_score

from diarize import InputError
from diarize.datasets.problem import turns_from
from diarize.evaluation import Measure, Problem, Turn, compare, metrics, score
from diarize.evaluation.metrics import diarization_error_rate

SENTENCE = "Ten of these are here. "
SIZE = len(SENTENCE)


def problem_with(*runs, task="diarization", name="p"):
    """Each run is an author and a number of sentences."""
    edges = pairwise(SIZE * np.cumsum([0, *(count for _, count in runs)]))
    truth = tuple(Turn(*edge, author) for edge, (author, _) in zip(edges, runs, strict=True))
    return Problem(name, SENTENCE * (truth[-1].end // SIZE), task, truth, "en")


def random_pairs(length=40):
    rng = np.random.default_rng(0)
    for _ in range(15):
        counts = rng.integers(6, size=2)
        yield [[*sorted(1 + rng.choice(length - 1, n, replace=False)), length] for n in counts]


def labels(ends):
    return np.repeat(np.arange(len(ends)), np.diff([0, *ends]))


def test_covering_and_the_rand_index_agree_with_scikit_learn():
    for true, found in random_pairs():
        first, second = labels(true), labels(found)
        best = [
            max(jaccard_score(first == a, second == b) for b in set(second)) for a in set(first)
        ]
        assert metrics.covering(true, found) == pytest.approx(np.take(best, first).mean())
        assert metrics.rand_index(true, found) == pytest.approx(rand_score(first, second))


def test_pk_agrees_with_nltk():
    nltk = pytest.importorskip("nltk.metrics.segmentation", reason="nltk is not installed")
    for true, found in random_pairs():
        gaps = ["".join(map(str, np.diff(labels(ends)))) for ends in (true, found)]
        expected = nltk.pk(*gaps, k=round(40 / len(true) / 2))
        assert metrics.pk(true, found) == pytest.approx(expected)


def test_the_error_rate_agrees_with_pyannote():
    metrics = pytest.importorskip("pyannote.metrics.diarization", reason="pyannote is absent")
    from pyannote.core import Annotation, Segment

    for pair in random_pairs():
        both = [
            [Turn(a, b, n % 3) for n, (a, b) in enumerate(pairwise([0, *ends]))] for ends in pair
        ]
        annotations = [Annotation(), Annotation()]
        for annotation, turns in zip(annotations, both, strict=True):
            for start, end, author in turns:
                annotation[Segment(start, end)] = str(author)
        expected = metrics.DiarizationErrorRate()(*annotations, uem=annotations[0].get_timeline())
        assert diarization_error_rate(*both) == pytest.approx(expected)


@pytest.mark.parametrize("found", [[20, 50, 80], [25, 56, 80], [3, 18, 21, 47, 70, 80], [80]])
def test_f1_agrees_with_ruptures_once_the_start_counts(found):
    true = [20, 50, 80]
    # ruptures leaves out a point at exactly the margin.
    precision, recall = precision_recall([0, *true], [0, *found], margin=6)
    expected = 2 * precision * recall / (precision + recall)
    assert metrics.f1_with_margin(true, found, 5) == pytest.approx(expected)


def test_one_found_point_serves_one_true_point():
    assert metrics.f1_with_margin([20, 22, 80], [21, 80], 5) == pytest.approx(0.8)


def test_the_measures_count_sentences():
    problem = problem_with((0, 4), (1, 4), (0, 2))
    names = ["f1@1", "f1@2", "covering", "hausdorff", "der", "rand_index"]
    assert score(problem, [6 * SIZE], names) == pytest.approx(
        {
            "f1@1": 2 / 5,
            "f1@2": 4 / 5,
            "covering": (4 * 4 / 6 + 4 * 2 / 6 + 2 * 2 / 4) / 10,
            "hausdorff": 2,
            "der": 0.4,
            "rand_index": rand_score([0] * 4 + [1] * 4 + [0] * 2, [0] * 6 + [1] * 4),
        }
    )
    assert score(problem, [], "hausdorff") == {"hausdorff": 10}
    single = score(problem_with((0, 1)), [], ["hausdorff", "pk", "f1", "rand_index"])
    assert list(single.values()) == [0, 0, 1, 1]


def test_forum_answers_may_be_in_pans_form():
    text = "One line.\n" * 4
    problem = Problem("p", text, "changes", turns_from([1, 1, 1], text))
    assert score(problem, [1, 1, 1], ["macro_f1", "covering"]) == {"macro_f1": 1, "covering": 1}
    assert score(replace(problem, task="any-change"), False) == {"accuracy": 0}


def test_metrics_choose_the_columns_and_the_order():
    problems = [problem_with((0, 5), (1, 5), name=name) for name in "abc"]
    entries = {"far": lambda problem: [SIZE], "near": lambda problem: [4 * SIZE]}
    entries["failing"] = lambda problem: 1 / 0

    def first_border(problem, answer):
        return -answer[0].end

    table = compare(entries, problems, metrics=["hausdorff", first_border])
    found = [(row.method, *(one.mean for one in row.estimates.values())) for row in table.rows]
    assert found == [("near", 1, -4 * SIZE), ("far", 4, -SIZE), ("failing", 10, -4 * SIZE)]
    own = Measure("end", lambda problem, answer: answer[0].end, lower_is_better=True)
    assert [r.method for r in compare(entries, problems, metrics=own).rows] == list(entries)


@pytest.mark.parametrize(
    ("metrics", "cause"),
    [
        ("der", "has no measure 'der'"),
        ([], "at least one"),
        (["pk", "pk"], "pk is taken"),
        ({"seconds": "pk"}, "seconds is taken"),
        ({"own": lambda problem, answer: 1 / 0}, "the measure own failed on p: ZeroDivision"),
        ({"own": lambda problem, answer: float("nan")}, "it gave nan"),
    ],
)
def test_a_bad_measure_stops_the_run(metrics, cause):
    with pytest.raises(InputError, match=cause):
        compare(["no-border"], [problem_with((0, 2), task="breaches")], metrics=metrics)


@pytest.mark.parametrize(
    "truth",
    [[SIZE], [(0, SIZE)], "01", 3, [], [(0, 2.0 * SIZE, 0)], [(0, SIZE, 0)], {"borders": 1}],
)
def test_a_wrong_truth_is_an_input_error(truth):
    problem = replace(problem_with((0, 2)), truth=truth)
    for call in (lambda: score(problem, []), lambda: compare(["no-border"], [problem])):
        with pytest.raises(InputError, match="the truth of p"):
            call()


def test_a_truth_may_be_a_list_of_triples():
    truth = [[0, 4 * SIZE, 0], [4 * SIZE, 8 * SIZE, 1]]
    problems = [Problem(name, SENTENCE * 8, "breaches", truth, "en") for name in "ab"]
    assert compare(["pelt"], problems).rows[0].failures == 0
