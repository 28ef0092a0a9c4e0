"""PAN's nested folders and zips, the sample, and sets that are missing."""

import json
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from diarize import InputError
from diarize.cli import main
from diarize.datasets import folders
from diarize.datasets.pan import write_problem
from diarize.datasets.sample import SAMPLE_NAMES
from diarize.evaluation import compare, load, score
from tests.support.made_problems import made

TEXT = "This is the first line.\nAnd here is another.\nThe third ends it.\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DIARIZE_DATA", "nowhere")


def lay_out(*paths, truth=True):
    for folder in (Path("in", path) for path in paths):
        folder.mkdir(parents=True)
        (folder / "problem-1.txt").write_text(TEXT)
        if truth:
            (folder / "truth-problem-1.json").write_text('{"authors": 2, "changes": [0, 1]}')


def zipped(members):
    with zipfile.ZipFile("set.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return "set.zip"


def pan(*options):
    return main(["pan", "-o", "out", "--method", "no-border", "--language", "en", *options])


def answers():
    return sorted(path.relative_to("out").as_posix() for path in Path("out").rglob("*.json"))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["easy", "medium", "hard"], ["easy/", "hard/", "medium/"]),
        (["easy/test", "hard/validation"], ["easy/", "hard/"]),
        (["easy/train"], ["easy/"]),
        (["dataset1/test", "dataset3"], ["dataset1/", "dataset3/"]),
        (["release/pan23-dataset2/pan23-dataset2-test"], ["pan23-dataset2/"]),
    ],
)
@pytest.mark.parametrize("source", ["in", "in.zip"])
def test_answers_go_under_the_level_without_the_split(given, expected, source):
    lay_out(*given, truth=False)
    shutil.make_archive("in", "zip", "in")
    assert pan("-i", source) == 0
    assert answers() == [f"{folder}solution-problem-1.json" for folder in expected]
    assert json.loads(Path("out", answers()[0]).read_text()) == {"changes": [0, 0]}


def test_a_level_given_itself_implies_the_task():
    lay_out("hard/test", truth=False)
    assert (pan("-i", "in/hard"), answers()) == (0, ["solution-problem-1.json"])


def test_where_nothing_tells_the_task_it_is_asked_for(capsys):
    lay_out("hard-cases", truth=False)
    assert (pan("-i", "in/hard-cases"), Path("out").exists()) == (2, False)
    assert "--task" in capsys.readouterr().err


def test_two_splits_never_share_an_answer_and_each_level_is_scored_apart(capsys):
    lay_out("easy/train", "easy/validation", "hard/train", "hard/validation")
    assert pan("-i", "in") == 2
    assert "--split" in capsys.readouterr().err
    assert pan("-i", "in", "--split", "validation") == 0
    assert main(["evaluate", "in", "out"]) == 2
    capsys.readouterr()
    assert main(["evaluate", "in", "out", "--split", "validation", "--metrics", "pk"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[2] for line in lines[::2]] == ["easy/validation:", "hard/validation:"]
    assert lines[1].split() == ["Pk", "0.500"]


def test_a_zip_loads_like_its_folder():
    lay_out("pan25/easy/train", "pan25/easy/validation", "pan25/hard/train", "__MACOSX/easy")
    lay_out("pan25/hard/test", truth=False)
    Path("in/README.txt").write_text("About this set.")
    problems = load(shutil.make_archive("set", "zip", "in"))
    assert problems == load("in")
    names = ["easy/train/problem-1", "easy/validation/problem-1", "hard/train/problem-1"]
    assert [(p.name, p.group, p.task) for p in problems] == [(n, n, "changes") for n in names]
    assert [p.name for p in load("set.zip/pan25/easy/train")] == ["problem-1"]
    assert [p.name for p in load("set.zip", split="train")] == names[::2]
    assert len(compare([lambda problem: []], problems).breakdown("folder")) == 3
    with pytest.raises(InputError, match="no folder of the zip"):
        load("set.zip/easy")


def test_a_zip_of_2016_keeps_its_metadata():
    problem = replace(made([0, 1], given=True), group="problem-0")
    write_problem("in/training-2016", problem)
    assert load(shutil.make_archive("set", "zip", "in")) == [problem]


@pytest.mark.parametrize("name", ["../easy/problem-1.txt", "/easy/problem-1.txt", "..\\a\\b.txt"])
def test_a_zip_cannot_name_a_place_outside_itself(name):
    with pytest.raises(InputError, match="outside itself"):
        load(zipped({name: TEXT}))


@pytest.mark.parametrize("limit", ["MAX_ZIP_FILES", "MAX_UNPACKED_BYTES", "MAX_FILE_BYTES"])
def test_a_zip_past_a_limit_is_refused(limit, monkeypatch):
    monkeypatch.setattr(folders, limit, 1 if limit == "MAX_ZIP_FILES" else 1000)
    with pytest.raises(InputError, match="over"):
        load(zipped({"problem-1.txt": TEXT * 50, "problem-1.truth": '{"borders": []}'}))


def test_faults_in_a_zip_are_named():
    with pytest.raises(InputError, match=r"set\.zip.a.problem-1\.truth: not valid JSON"):
        load(zipped({"a/problem-1.txt": TEXT, "a/problem-1.truth": "{"}))
    Path("set.zip").write_bytes(Path("set.zip").read_bytes()[:-30])
    with pytest.raises(InputError, match="download it again"):
        load("set.zip")


@pytest.mark.parametrize("name", ["pan17-breach", "pan25-hard", "pan26", "pan25.zip"])
def test_a_missing_set_says_where_to_get_it(name):
    with pytest.raises(InputError, match=r"pan\.webis\.de.*14891299 \(2025\).*sample"):
        load(name)


def test_splices_serve_the_breach_task():
    returning = replace(made([0, 1, 0], "intrusions", 1), kind="intruded")
    for problem in (returning, replace(made([0, 0], seed=2), kind="patched")):
        write_problem("splices", problem)
    first, second = load("splices", task="breaches")
    assert (first.task, first.truth, len(second.truth)) == ("breaches", returning.truth, 1)
    assert load("splices", task="intrusions") == [returning]


@pytest.mark.parametrize(("name", "task"), SAMPLE_NAMES.items())
def test_the_sample_has_every_task_in_groups_that_share_no_paragraph(name, task):
    problems, groups = load(name), {}
    assert {p.task for p in problems} == {p.task for p in load("sample", task=task)} == {task}
    assert all((problem.n_authors is not None) == (name == "sample-b") for problem in problems)
    for problem in problems:
        assert next(iter(score(problem, problem.truth).values())) == 1
        for paragraph in filter(None, problem.text.split("\n")):
            assert groups.setdefault(paragraph, problem.group) == problem.group
    assert len(set(groups.values())) == 5


def test_on_few_threads_the_forum_preset_stands_in_for_the_default():
    table = compare(["default"], load("sample-changes")[:8])
    assert (table["default"].failures, table["default"].fit_seconds) == (0, None)
    assert "the preset forum stands in" in table.to_markdown()
