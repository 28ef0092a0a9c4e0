"""The formats and measures of PAN 2018, and 2022 and later."""

import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score, precision_score, recall_score

import diarize
from diarize import evaluation
from diarize.cli import main
from diarize.datasets.loading import data_folder
from diarize.datasets.pan import read_answer, read_problems, write_problem
from diarize.datasets.problem import Problem, changes_of, lines_of, turns_between, turns_from
from diarize.evaluation.metrics import macro_f1
from diarize.evaluation.statistics import paired_test
from diarize.models.seen import has_seen

TRUTHS = ([0, 1, 0, 0], [1], [0, 0, 0, 0, 0, 1, 1], [], [0, 0])
ANSWERS = ([0, 1, 1, 0], [0], [0, 1, 0, 0, 0, 1, 1], [], [1, 0])


def problem_with(changes, number=0):
    text = "".join(f"This is line {index} of the text.\n" for index in range(len(changes) + 1))
    return Problem(f"problem-{number}", text, "changes", turns_from(changes, text))


@pytest.fixture
def folders(tmp_path):
    data, answers = tmp_path / "data", tmp_path / "answers"
    data.mkdir()
    answers.mkdir()
    for n, (truth, answer) in enumerate(zip(TRUTHS, ANSWERS, strict=True)):
        (data / f"problem-{n}.txt").write_text(problem_with(truth).text)
        (data / f"truth-problem-{n}.json").write_text(json.dumps({"authors": 2, "changes": truth}))
        (answers / f"solution-problem-{n}.json").write_text(json.dumps({"changes": answer}))
    return data, answers


def evaluated(capsys, *paths):
    code = main(["evaluate", *map(str, paths), "--json"])
    out, err = capsys.readouterr()
    measures = json.loads(out)["rows"][0]["measures"]
    return code, {name: value["mean"] for name, value in measures.items()}, err


def test_only_a_line_feed_ends_a_line():
    assert lines_of("a\rb\u2028c\n\nd\n") == ["a\rb\u2028c", "", "d"]
    assert changes_of(turns_from([0, 1], "a\nb\n\n"), "a\nb\n\n") == [0, 1]


def test_a_border_inside_a_line_goes_to_the_nearest_gap():
    text = "123456789\n" * 4
    assert changes_of(turns_between([2, 26], 40), text) == [1, 0, 1]
    assert changes_of(turns_between([3], 9), text[:9]) == []


def test_the_measures_are_pooled_over_all_gaps(folders, capsys):
    true, given = np.concatenate(TRUTHS), np.concatenate(ANSWERS)
    expected = {
        "macro_f1": f1_score(true, given, average="macro"),
        "change_precision": precision_score(true, given),
        "change_recall": recall_score(true, given),
    }
    assert evaluated(capsys, *folders) == (0, pytest.approx(expected), "")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"changes": [0, 1]}', "has 2 entries, but the text has 5 lines"),
        ('{"changes": [0, 1, 0.4, 0]}', "a list of 0 and 1"),
        ('{"changes": true}', "a list of 0 and 1"),
        ("{", "not valid JSON"),
    ],
)
def test_an_unusable_answer_is_wrong_at_every_gap(folders, capsys, content, cause):
    (folders[1] / "solution-problem-0.json").write_text(content)
    code, measures, err = evaluated(capsys, *folders)
    given = np.concatenate([1 - np.array(TRUTHS[0]), *ANSWERS[1:]])
    expected = f1_score(np.concatenate(TRUTHS), given, average="macro")
    assert (code, measures["macro_f1"]) == (2, pytest.approx(expected))
    assert cause in err
    assert "solution-problem-0.json" in err


def test_a_truth_without_its_text_is_reported(folders):
    (folders[0] / "problem-2.txt").unlink()
    with pytest.raises(diarize.InputError, match=r"problem-2\.txt"):
        read_problems(folders[0])


@pytest.mark.parametrize("task", ["changes", "any-change"])
def test_a_written_problem_is_read_back(tmp_path, task):
    problem = replace(problem_with([0, 1, 1]), task=task, group="g")
    write_problem(tmp_path, problem)
    assert read_problems(tmp_path) == [problem]


def test_pan_2018_is_scored_on_whether_alone(tmp_path, capsys):
    for n, (positions, answer) in enumerate([([27], True), ([], True), ([], False), ([5], True)]):
        files = {
            f"data/problem-{n}.txt": problem_with([0, 0]).text,
            f"data/problem-{n}.truth": json.dumps(
                {"changes": bool(positions), "positions": positions}
            ),
            f"out/problem-{n}.truth": json.dumps({"changes": answer}),
        }
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content)
    assert evaluated(capsys, tmp_path / "data", tmp_path / "out")[1] == {"accuracy": 0.75}


@pytest.mark.parametrize("options", ["", "--preset patchwork", "--method pelt"])
def test_pan_answers_every_gap_without_reading_a_truth(folders, tmp_path, options):
    data = folders[0]
    problems = read_problems(data)
    for truth in data.glob("truth-*"):
        truth.unlink()
    line = ["pan", "-i", str(data), "-o", str(tmp_path / "out"), "--task", "changes"]
    assert main(line + options.split()) == 0
    for problem, truth in zip(problems, TRUTHS, strict=True):
        answer = json.loads((tmp_path / f"out/solution-{problem.name}.json").read_text())
        assert len(answer["changes"]) == len(truth)
        assert changes_of(read_answer(tmp_path / "out", problem), problem.text) == answer["changes"]


def test_the_bench_ranks_by_the_pooled_measure():
    problems = [problem_with(TRUTHS[n % 3], n) for n in range(30)]
    truths = {problem.name: problem.truth for problem in problems}
    methods = {"never": "no-border", "right": lambda problem: truths[problem.name], "pelt": "pelt"}
    table = evaluation.compare(methods, problems, folds=2)
    assert table.rows[0].method == "right"
    assert table["right"].estimates["macro_f1"] == (1, 1, 1)
    assert table["never"].estimates["macro_f1"].mean == pytest.approx(0.4)
    assert table["never"].p_value < 0.01
    assert not table["pelt"].failures
    assert table.breakdown("words")["0-999"]["never"] == pytest.approx(0.4)


def test_equal_pooled_scores_do_not_differ():
    first, second = [[5, 0, 0, 2], [3, 2, 1, 1]] * 10, [[3, 2, 1, 1], [5, 0, 0, 2]] * 10
    assert paired_test(first, second, range(20), pooled=macro_f1) == 1


@pytest.mark.skipif(not (data_folder() / "forum").is_dir(), reason="the forum corpus is absent")
def test_the_held_out_part_of_a_set_has_a_name():
    whole, held_out = evaluation.load("pan22"), evaluation.load("pan22-test")
    names = {problem.name for problem in held_out}
    assert 0.1 < len(held_out) / len(whole) < 0.2
    assert {p.group for p in held_out}.isdisjoint(p.group for p in whole if p.name not in names)


@pytest.mark.skipif(not (data_folder() / "forum").is_dir(), reason="the forum corpus is absent")
def test_the_threads_that_forum_learned_from_are_recognised():
    whole, held_out = evaluation.load("pan22"), evaluation.load("pan22-test")
    assert has_seen("forum", (problem.text for problem in whole[:20]))
    assert not has_seen("forum", (problem.text for problem in held_out))
