import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from diarize.cli import main
from diarize.datasets.pan import write_problem
from tests.support.made_problems import made, made_set


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line beside `data`, which holds breach problems, and `mixed`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    for problem in made_set("breaches", 6):
        write_problem("data", problem)
    for path in Path("data").glob("*.meta"):
        path.unlink()
    write_problem("mixed", made([0, 0, 1, 0, 0], "intrusions", 1))
    write_problem("mixed", made([0, 1, 2], seed=2, given=True))
    write_problem("mixed", made([0, 0, 1, 1], seed=4))
    return lambda line: (main(line.split()), *capsys.readouterr())


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_pan_answers_each_task_in_its_format_and_evaluate_scores_them(run):
    assert run("pan -i mixed -o out")[0] == 0
    answers = {name: json.loads(data) for name, data in contents("out").items()}
    assert sorted(answers) == ["problem-1.truth", "problem-2.truth", "problem-4.truth"]
    assert len(answers["problem-2.truth"]["authors"]) == 3
    code, out, _ = run("evaluate mixed out --json")
    tasks = [json.loads(line)["manifest"]["options"]["task"] for line in out.splitlines()]
    assert (code, tasks) == (0, ["intrusions", "diarization"])
    assert run("pan -i mixed -o borders --task breaches")[0] == 0
    assert list(json.loads(contents("borders")["problem-2.truth"])) == ["borders"]


def test_pan_never_reads_a_truth(run):
    run("pan -i data -o before --method pelt")
    for path in Path("data").glob("*.truth"):
        path.write_text("not JSON")
    assert run("pan -i data -o after --method pelt --jobs 2")[0] == 0
    assert contents("before") == contents("after") != {}


@pytest.mark.parametrize("output", ["data", "mixed/../data", "mixed", "linked"])
def test_pan_overwrites_no_truth(run, output):
    Path("linked").mkdir()
    Path("linked/problem-1.truth").symlink_to("../data/problem-1.truth")
    before = contents("data"), contents("mixed")
    code, _, err = run(f"pan -i data -o {output}")
    assert (code, "overwrite" in err) == (2, True)
    assert (contents("data"), contents("mixed")) == before


def test_pan_goes_on_after_a_problem_that_it_cannot_answer(run):
    write_problem("mixed", replace(made([0], seed=3), text="1 2 3", truth=None))
    code, out, err = run("pan -i mixed -o out --method pelt")
    assert (code, len(contents("out"))) == (2, 3)
    assert "problem-3: the text has no words" in err
    assert "3 of 4" in out


def test_evaluate_counts_a_missing_answer(run):
    Path("out").mkdir()
    for path in sorted(Path("data").glob("*.truth"))[:3]:
        Path("out", path.name).write_bytes(path.read_bytes())
    code, out, err = run("evaluate data out")
    assert code == 2
    assert "3 without a usable answer" in out
    assert "WinF         0.500" in out
    assert "problem-5.truth" in err


def test_compare_takes_a_module_in_the_current_folder(run):
    Path("noisy_search.py").write_text(
        "def half(signal, n):\n    print('noise')\n    return [15]\n"
    )
    code, out, _ = run("compare data --methods mine=noisy_search:half pelt --format json -o out")
    rows = json.loads(out)["rows"]
    assert (code, [(row["method"], row["failures"]) for row in rows]) == (
        0,
        [("pelt", 0), ("mine", 0)],
    )
    assert "manifest.json" in contents("out")


def test_notes_go_beside_a_csv_table(run):
    code, out, err = run("compare data --methods prose --format csv")
    assert (code, len(out.splitlines())) == (0, 2)
    assert "Note: prose: A model used as it is" in err


def test_compare_plots(run):
    pytest.importorskip("matplotlib", reason="the extra 'plot' is not installed")
    code, out, _ = run("compare data --methods karas --plot b.png --documents problem-2")
    assert (code, out[:8]) == (0, "| Method")
    assert Path("b.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("pan -i nowhere -o out", "nowhere"),
        ("pan -i data -o out --method plet", "unknown method"),
        ("pan -i data -o out --preset nothing", "preset"),
        ("evaluate data nowhere", "holds answers"),
        ("compare nowhere", "neither a folder"),
        ("compare mixed", "choose --task"),
        ("compare data --task intrusions", "no problems"),
        ("compare data --methods pelt pelt", "given twice"),
        ("compare data --methods a=pelt a=karas", "as in a2=karas"),
        ("compare data --methods pelt --plot b.txt", "must end in"),
        ("compare data --methods pelt -o data/problem-1.txt", "not a folder"),
    ],
)
def test_bad_input_is_one_line(run, line, cause):
    code, out, err = run(line)
    assert (code, out, len(err.splitlines())) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize("command", ["compare data --methods pelt", "evaluate data data"])
@pytest.mark.parametrize("truth", [None, "{", '{"borders": [999999]}'])
def test_a_bad_truth_is_named(run, command, truth):
    path = Path("data/problem-2.truth")
    path.write_text(truth) if truth else path.unlink()
    code, _, err = run(command)
    assert (code, "problem-2.truth" in err) == (2, True)


def test_compare_ranks_several_sets_and_replaces_its_own_files(run):
    pytest.importorskip("matplotlib", reason="the extra 'plot' is not installed")
    Path("own_measure.py").write_text("def turns(problem, answer):\n    return len(answer)\n")
    line = "compare data --also mixed --task breaches --methods no-border equal-parts"
    for _ in range(2):
        code, out, _ = run(f"{line} --metrics own_measure:turns -o out --plot ranks.svg")
        assert code == 0
    assert [cell.strip() for cell in out.splitlines()[2].split("|")][1::4] == [
        "equal-parts",
        "**1.00**",
    ]
    assert Path("out/2-mixed/table.tex").exists()
