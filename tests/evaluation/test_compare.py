import csv
import io
import json
import runpy
import subprocess
import sys
from dataclasses import replace

import pytest
import ruptures

from diarize import InputError, evaluation, methods
from diarize.datasets.loading import data_folder
from diarize.datasets.pan import write_answer
from diarize.datasets.problem import borders_of
from diarize.evaluation import Entrant, compare
from diarize.evaluation.comparison import binned
from diarize.evaluation.saving import FILES
from diarize.evaluation.statistics import paired_test
from tests.support.made_problems import made, made_set
from tests.support.paths import ROOT

PROBLEMS = made_set("breaches", 16)
TRUTHS = {problem.name: borders_of(problem.truth) for problem in PROBLEMS}
needs_pan = pytest.mark.skipif(
    not (data_folder() / "patchwork").is_dir(), reason="the PAN corpora are not unpacked"
)


def oracle(problem):
    return TRUTHS[problem.name]


def my_search(signal, n_breaks):
    return ruptures.KernelCPD().fit(signal).predict(pen=2.5)[:-1]


def first_mean(row):
    return next(iter(row.estimates.values())).mean


@pytest.fixture(scope="module")
def table():
    return compare({"none": "no-border", "oracle": oracle, "equal": "equal-parts"}, PROBLEMS)


@pytest.mark.parametrize("task", ["intrusions", "diarization", "breaches"])
def test_every_kind_of_method_beats_a_baseline(task, tmp_path):
    problems = made_set(task)
    for problem in problems:
        write_answer(tmp_path, problem, problem.truth)
    entries = {
        "named": "dynp+l2",
        "wrapped": methods.from_changepoints(my_search),
        "bare": my_search,
        "imported": "tests.evaluation.test_compare:my_search",
        "estimator": ruptures.Pelt(jump=1),
        "folder": tmp_path,
        "baseline": "no-border",
    }
    ranked = compare(entries, problems, folds=2)
    assert [row.failures for row in ranked.rows] == [0] * len(entries)
    assert ranked.rows[-1].method == "baseline"
    assert min(map(first_mean, ranked.rows[:-1])) > 0.85, ranked
    assert (first_mean(ranked["folder"]), ranked["folder"].seconds) == (1, None)
    tuned = [name for name, m in ranked.manifest["methods"].items() if m["cross_validated"]]
    assert tuned == ["named", "estimator"]


def test_no_method_sees_the_truth_or_the_group_of_what_it_answers():
    asked = []

    def fit(training):
        assert all(problem.truth for problem in training)
        groups = {problem.group for problem in training}
        return lambda problem: asked.append((problem, groups)) or []

    spliced = [replace(problem, kind="mixed", seams=(5,)) for problem in PROBLEMS]
    assert compare({"spy": Entrant(fit=fit)}, spliced, folds=4).rows[0].failures == 0
    assert sorted(problem.name for problem, _ in asked) == sorted(TRUTHS)
    for problem, groups in asked:
        assert (problem.truth, problem.seams, problem.kind) == (None, (), "")
        assert problem.group not in groups
        assert len(groups) == 6


def test_splices_are_resampled_by_host_and_folded_by_group():
    spliced = [replace(p, group=f"fold-{i % 2}", host=f"h{i % 8}") for i, p in enumerate(PROBLEMS)]
    ranked = compare([oracle], spliced)
    assert "over 8 groups" in ranked.notes[0]
    assert ranked.manifest["folds"] == 2


def test_rows_are_ranked_and_tested_against_the_best(table):
    assert table.rows[0].method == "oracle"
    assert table["oracle"].estimates["win_f"] == (1, 1, 1)
    assert table["oracle"].p_value is None
    worse = [outcome.scores["win_f"] for outcome in table["none"].outcomes]
    alone = paired_test([1] * 16, worse, [problem.group for problem in PROBLEMS])
    assert table["none"].p_value == pytest.approx(2 * alone)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (lambda problem: 1 / 0, "ZeroDivisionError: division by zero"),
        (lambda problem: sys.exit(3), "SystemExit: 3"),
        (lambda problem: [10**6], "the border 1000000 is not inside"),
        (lambda problem: [1.5], "an answer is a list of offsets"),
        (lambda problem: [1, 1, 2, 2], "looks like a mask or labels"),
        (lambda problem: None, "an answer is a list of offsets"),
        (lambda problem: [(0, 5, 0)], "have no author"),
    ],
)
def test_failures_count_with_the_worst_score(bad, cause):
    def flaky(problem):
        return bad(problem) if problem.name == "problem-3" else oracle(problem)

    ranked = compare([flaky, oracle], PROBLEMS)
    row = ranked["flaky"]
    assert (row.failures, first_mean(row)) == (1, 15 / 16)
    assert row.estimates["window_diff"].mean == 1 / 16
    assert cause in row.outcomes[3].failure
    assert "flaky failed on 1 of 16" in ranked.notes[-1]
    assert ranked["oracle"].failures == 0


def test_failed_training_and_nan_fail_their_own_rows():
    nan = methods.from_changepoints(ruptures.Pelt(), signal=lambda rows: [float("nan")] * len(rows))
    ranked = compare({"nan": nan, "fit": Entrant(fit=lambda _: [][0]), "ok": "pelt"}, PROBLEMS[:6])
    assert [row.failures for row in ranked.rows] == [0, 6, 6]
    assert "NaN" in ranked["nan"].outcomes[0].failure
    assert ranked["fit"].outcomes[0].failure.startswith("training failed: IndexError")


def test_an_unusable_document_does_not_stop_tuning():
    wordless = replace(PROBLEMS[0], text="7" * len(PROBLEMS[0].text))
    ranked = compare(["pelt", "kuznetsov"], [wordless, *PROBLEMS[1:6]])
    assert [row.failures for row in ranked.rows] == [1, 1]


def test_one_group_cannot_be_cross_validated():
    ranked = compare(["pelt", "karas"], PROBLEMS[:2])
    assert "no other group" in ranked["pelt"].outcomes[0].failure
    assert ranked["karas"].failures == 0
    json.dumps(ranked.to_dict(), allow_nan=False)


def test_an_answer_by_sentences_has_borders_only_where_the_author_changes():
    problem = PROBLEMS[0]
    halves = [
        (a, b, t.author)
        for t in problem.truth
        for a, b in ((t.start, t.start + 90), (t.start + 90, t.end))
    ]
    assert compare({"m": lambda _: halves}, [problem]).rows[0].outcomes[0].answer == problem.truth


def test_breakdowns_follow_the_papers_classes():
    inside = made([0, 0, 0, 0, 1], "intrusions", 1)
    inside = replace(inside, text=inside.text.replace("\n\n", "  "))
    ranked = compare(["no-border"], [inside, made([0, 0], "intrusions", 2)])
    assert ranked.breakdown("kind of border") == {
        "none": {"no-border": 1},
        "sentence": {"no-border": 0},
    }
    assert list(ranked.breakdown("authors")) == ["1", "2-4"]
    assert list(ranked.breakdown("intruding text")) == ["0-9%", "20% or more"]
    assert [binned(value, (0, 10, 20)) for value in (9.9, 10, 20)] == ["0-9", "10-19", "20 or more"]
    with pytest.raises(InputError, match="no breakdown"):
        ranked.breakdown("colour")


def test_saved_files_agree(table, tmp_path):
    table.save(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(FILES)
    rows = list(csv.DictReader(io.StringIO(table.to_csv())))
    documents = list(csv.DictReader((tmp_path / "documents.csv").read_text().splitlines()))
    for row in rows:
        own = [float(record["win_f"]) for record in documents if record["method"] == row["method"]]
        assert float(row["win_f"]) == pytest.approx(sum(own) / 16)
        assert f"{float(row['win_f']):.3f}" in table.to_markdown()
    assert r"oracle & \textbf{1.000 (1.000, 1.000)} & \textbf{0.000" in table.to_latex()
    assert "paragraph (16)" in (tmp_path / "breakdowns.md").read_text()
    assert json.loads((tmp_path / "manifest.json").read_text())["versions"]["ruptures"]


def test_the_hash_follows_text_and_truth(table):
    def digest(first):
        return compare([oracle], [first, *PROBLEMS[1:]]).manifest["data"]["sha256"]

    first = PROBLEMS[0]
    merged = (first.truth[0]._replace(end=len(first.text)),)
    assert digest(first) == table.manifest["data"]["sha256"]
    others = replace(first, text=first.text.swapcase()), replace(first, truth=merged)
    assert len({digest(first), *map(digest, others)}) == 3


def test_labels_stay_text():
    ranked = compare({"=a|<b>\\input{x}_1%\x1b[0m": oracle}, PROBLEMS[:4])
    assert "=a\\|\\<b\\>\\\\input{x}\\_1%\ufffd" in ranked.to_markdown()
    assert r"\textbackslash{}input\{x\}\_1\%" in ranked.to_latex()
    assert ranked.to_csv().splitlines()[1].startswith("'=a")


def test_the_plot_draws_each_methods_borders(table):
    pytest.importorskip("matplotlib", reason="the extra 'plot' is not installed")
    (ax,) = evaluation.plot(table, ["problem-1"]).axes
    assert [label.get_text() for label in ax.get_yticklabels()][:2] == ["truth", "oracle"]
    assert [line[0, 0] for line in ax.collections[3].get_segments()] == TRUTHS["problem-1"]
    with pytest.raises(InputError, match="no document 'x'"):
        evaluation.plot(table, ["x"])


@pytest.mark.parametrize(
    ("entries", "problems", "options", "cause"),
    [
        ([], PROBLEMS, {}, "at least one method"),
        ("pelt", PROBLEMS, {}, "must be a list"),
        (["pelt", "pelt"], PROBLEMS, {}, "two methods are called pelt"),
        (["plet"], PROBLEMS, {}, "unknown method"),
        ([3], PROBLEMS, {}, "is no method"),
        (["nowhere:search"], PROBLEMS, {}, "cannot be imported"),
        (["no/answers"], PROBLEMS, {}, "no/answers does not exist"),
        (["pelt"], [], {}, "one or more"),
        (["pelt"], PROBLEMS * 2, {}, "name of its own"),
        (["pelt"], [PROBLEMS[1], made([0, 1])], {}, "mix tasks"),
        (["pelt"], [replace(PROBLEMS[0], truth=None)], {}, "problem-0 has no truth"),
        (["pelt"], [replace(PROBLEMS[0], text="Short.")], {}, "problem-0 does not fit"),
        (["pelt"], PROBLEMS, {"folds": 1}, "folds must be"),
        (["pelt"], PROBLEMS, {"seed": -1}, "seed must be"),
        (["pelt"], PROBLEMS, {"annotator": "spacy"}, "annotator must be"),
    ],
)
def test_bad_input(entries, problems, options, cause):
    with pytest.raises(InputError, match=cause):
        compare(entries, problems, **options)


def test_a_search_that_lacks_n_breaks_is_not_taken_for_a_function_of_a_problem():
    with pytest.raises(InputError, match="add n_breaks"):
        compare({"mine": lambda signal: [5]}, PROBLEMS)
    assert "offsets in the text" in compare({"mine": lambda x: [5]}, PROBLEMS).notes[-1]


def test_problems_import_without_the_bench():
    code = "import sys, diarize.datasets.problem; print('ruptures' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@needs_pan
def test_a_shipped_model_is_marked_on_its_training_data():
    copies = [replace(p, group=p.name) for p in evaluation.load("pan17-breach")[:3]]
    seen = compare(["patchwork"], copies)
    unseen = compare(["patchwork"], PROBLEMS[:3])
    assert seen.rows[0].failures == unseen.rows[0].failures == 0
    assert "WARNING" in seen.notes[-1]
    assert [table.rows[0].seen_test_texts for table in (seen, unseen)] == [True, False]
    assert unseen.notes[-1].startswith("patchwork: A model used as it is")


@needs_pan
def test_karas_comes_near_the_papers_figure():
    # Table 3 of the paper, for the submitted features X1, X3 and X4.
    assert first_mean(compare(["karas"], "pan17-breach").rows[0]) == pytest.approx(0.3336, abs=0.04)


def test_the_ten_lines_run(monkeypatch, capsys):
    # Two subjects are the least on which the default can train, and a third is left to test it.
    problems = evaluation.load("sample")[:18]
    monkeypatch.setattr(evaluation, "load", lambda name: problems[::2], raising=False)
    ranked = runpy.run_path(ROOT / "examples" / "compare.py")["table"]
    found = {row.method: (row.failures, row.tuned) for row in ranked.rows}
    assert found == {"mine": (0, True), "pelt": (0, True), "default": (0, False)}
    assert ranked.manifest["methods"]["default"]["cross_validated"]
    assert "model-written" in capsys.readouterr().out


def test_progress_is_told_the_method_its_count_and_the_total():
    calls, problems = [], made_set("breaches", 2)
    compare(["no-border"], problems, progress=lambda *call: calls.append(call))
    assert calls == [("no-border", 1, 2), ("no-border", 2, 2)]
