import json
from dataclasses import replace

import pytest

from diarize.datasets.loading import data_folder, load
from diarize.datasets.pan import read_answer, read_problems, write_answer, write_problem
from diarize.datasets.problem import Problem
from diarize.errors import InputError
from diarize.spans import Turn

TEXT = "\ufeffOne 😀.\r\nTwo. Three."
TURNS = (Turn(0, 9, 1), Turn(9, 14, 0), Turn(14, 20, 1))
PIECES = (Turn(0, 9, 0), Turn(9, 14, 1), Turn(14, 20, 2))
PROBLEM = Problem("problem-1", TEXT, "diarization", TURNS, group="problem-1")


def spans(*pairs):
    return json.dumps({"authors": [[{"from": a, "to": b}] for a, b in pairs]})


@pytest.fixture
def folder(tmp_path):
    write_problem(tmp_path / "set", PROBLEM)
    return tmp_path / "set"


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"task": "intrusions", "language": "el", "name": "splice.1"},
        {"task": "breaches", "truth": PIECES},
        {"n_authors": 2, "kind": "mixed", "corpus": "c", "host": "h", "group": "g", "seams": (9,)},
    ],
)
def test_problems_and_answers_round_trip(tmp_path, changes):
    problem = replace(PROBLEM, **changes)
    write_problem(tmp_path / "in", problem)
    assert load(tmp_path / "in") == [problem]
    write_answer(tmp_path / "out", problem, problem.truth)
    assert read_answer(tmp_path / "out", problem) == problem.truth


def test_answers_are_in_the_official_formats(tmp_path):
    path = tmp_path / "problem-1.truth"
    write_answer(tmp_path, PROBLEM, [Turn(0, 9, 0), Turn(9, 20, 1)])
    assert json.loads(path.read_text()) == json.loads(spans((0, 8), (9, 19)))
    write_answer(tmp_path, replace(PROBLEM, task="breaches"), TURNS)
    assert json.loads(path.read_text()) == {"borders": [9, 14]}
    with pytest.raises(InputError, match="no author"):
        write_answer(tmp_path, PROBLEM, TURNS[:1])
    with pytest.raises(InputError, match="no plain file name"):
        write_answer(tmp_path, replace(PROBLEM, name="../b"), TURNS)


def test_the_task_comes_from_the_meta_file_or_else_the_truth(folder):
    (folder / "problem-1.meta").write_text('{"language": "en"}', encoding="utf-8-sig")
    assert read_problems(folder)[0].task == "intrusions"
    assert read_problems(folder, task="diarization")[0].task == "intrusions"
    assert read_problems(folder, task="breaches")[0].truth == PIECES
    (folder / "problem-1.meta").unlink()
    assert read_problems(folder) == [PROBLEM]
    (folder / "problem-1.truth").write_text('{"borders": [14, 9]}')
    assert read_problems(folder) == [replace(PROBLEM, task="breaches", truth=PIECES)]
    (folder / "problem-1.truth").unlink()
    assert read_problems(folder, task="breaches", with_truth=False)[0].truth is None
    with pytest.raises(InputError, match="Add --task"):
        read_problems(folder, with_truth=False)


def test_order_is_natural_and_groups_come_from_the_parent(folder):
    (folder / "README.txt").write_text("About this set.")
    for number in (10, 2):
        write_problem(folder, replace(PROBLEM, name=f"problem-{number}", group=""))
    groups = [["other/problem-2.txt", "set/problem-10.txt"]]
    (folder.parent / "groups.json").write_text(json.dumps(groups))
    assert [(problem.name, problem.group) for problem in read_problems(folder)] == [
        ("problem-1", "problem-1"),
        ("problem-2", "problem-2"),
        ("problem-10", "other/problem-2.txt"),
    ]


def test_blank_space_between_spans_needs_no_author(folder):
    (folder / "problem-1.truth").write_text(spans((0, 6), (9, 12), (14, 19)))
    assert read_answer(folder, PROBLEM) == PIECES


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("problem-1.truth", None, "No such file"),
        ("problem-1.truth", "{", "not valid JSON"),
        ("problem-1.truth", "[]", "JSON object"),
        ("problem-1.truth", '{"borders": [9]}', '"authors"'),
        ("problem-1.truth", spans((0, 19.0)), '"authors"'),
        ("problem-1.truth", spans(), "no author"),
        ("problem-1.truth", spans((0, 20)), "outside"),
        ("problem-1.truth", spans((0, 17)), "no author"),
        ("problem-1.truth", spans((0, 9), (9, 19)), "overlap"),
        ("problem-1.meta", None, "No such file"),
        ("problem-1.meta", '{"type": "other"}', '"type"'),
        ("problem-1.meta", '{"language": 1}', '"language"'),
        ("problem-1.meta", '{"numAuthors": true}', '"numAuthors"'),
        ("problem-1.meta", '{"seams": [21]}', '"seams"'),
        ("problem-1.txt", None, "No such file"),
        ("problem-1.txt", "café", "not UTF-8"),
        ("problem-1.txt", "\n", "blank"),
        ("groups.json", '["problem-1.txt"]', "lists of file names"),
    ],
)
def test_a_bad_file_is_named(folder, name, content, cause):
    write_problem(folder, replace(PROBLEM, name="problem-2"))
    if content is None:
        (folder / name).unlink()
    else:
        (folder / name).write_text(content, encoding="cp1252")
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read_problems(folder)


@pytest.mark.parametrize("borders", ["[0]", "[20]", '["9"]', "null"])
def test_bad_borders_are_named(folder, borders):
    (folder / "problem-1.truth").write_text(f'{{"borders": {borders}}}')
    with pytest.raises(InputError, match=r"problem-1\.truth: .*border"):
        read_answer(folder, replace(PROBLEM, task="breaches"))


def test_absent_data_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("DIARIZE_DATA", str(tmp_path))
    for source, cause in [("pan16-a", "DIARIZE_DATA"), ("pan99", "pan16-a"), (tmp_path, "no PAN")]:
        with pytest.raises(InputError, match=cause):
            load(source)


@pytest.mark.skipif(not (data_folder() / "patchwork").is_dir(), reason="the corpora are absent")
@pytest.mark.parametrize(
    ("name", "count", "task"),
    [
        ("pan16-a", 47, "intrusions"),
        ("pan16-b", 37, "diarization"),
        ("pan16-c", 34, "diarization"),
        ("pan17-breach", 135, "breaches"),
    ],
)
def test_the_real_corpora_load(name, count, task):
    problems = load(name)
    assert len(problems) == count
    for problem in problems:
        assert problem.task == task
        assert (problem.n_authors is not None) == (name == "pan16-b")
        assert problem.group.startswith("pan1")
