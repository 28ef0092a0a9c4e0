"""Several sets at once, and saved comparisons."""

import json

import pytest

from diarize import InputError, evaluation
from diarize.evaluation import Comparison, MultiSetComparison, compare, compare_sets
from diarize.evaluation.plots import cliques
from diarize.evaluation.saving import FILES

SETS = {name: evaluation.load(name)[:8] for name in ("sample", "sample-c", "sample-changes")}
TRUTHS = {(p.text, p.task): p.truth for problems in SETS.values() for p in problems}


def right(problem):
    return TRUTHS[problem.text, problem.task]


@pytest.fixture(scope="module")
def ranks():
    entries = {"none": lambda problem: [], "right": right, "twin": lambda problem: []}
    return compare_sets(entries | {"=failing": lambda problem: 1 / 0}, SETS)


def test_ranks_and_tests_by_hand(ranks):
    assert ranks.mean_ranks == {"right": 1, "none": 2.5, "twin": 2.5, "=failing": 4}
    # Demšar's Table 5 gives q = 2.569 for four methods.
    assert ranks.critical_difference == pytest.approx(2.569 * (4 * 5 / 18) ** 0.5, abs=1e-3)
    # With the correction for ties, the statistic is 9 on three degrees of freedom.
    assert ranks.p_value == pytest.approx(0.0293, abs=1e-4)
    assert "=failing failed on 8 of 8 in sample-c." in ranks.notes


def test_bars_join_the_longest_runs_within_the_difference():
    assert cliques([1, 1.5, 2.2, 4, 4.1], 1) == [(0, 1), (1, 2), (3, 4)]


def test_the_diagram_draws_those_bars(ranks):
    pytest.importorskip("matplotlib", reason="the extra 'plot' is not installed")
    (ax,) = evaluation.plot_ranks(ranks).axes
    bars = [list(line.get_xdata()) for line in ax.lines if line.get_gid() == "clique"]
    assert bars == [[1, 2.5], [2.5, 4]]
    assert ax.texts[0].get_text().strip() == "right (1.00)"


def test_a_saved_comparison_loads_whole_and_holds_no_text(ranks, tmp_path):
    ranks.save(tmp_path)
    assert MultiSetComparison.load(tmp_path).to_dict() == ranks.to_dict()
    for number, (name, table) in enumerate(ranks.comparisons.items(), 1):
        folder = tmp_path / f"{number}-{name}"
        loaded = Comparison.load(folder)
        assert loaded.rows == table.rows
        loaded.save(tmp_path / "again")
        for file in FILES:
            assert (tmp_path / "again" / file).read_bytes() == (folder / file).read_bytes()
            assert b"allotment," not in (folder / file).read_bytes()


def test_a_loaded_comparison_plots(ranks, tmp_path):
    pytest.importorskip("matplotlib", reason="the extra 'plot' is not installed")
    ranks["sample-c"].save(tmp_path)
    (ax,) = evaluation.plot(Comparison.load(tmp_path), ["problem-1"]).axes
    assert ax.get_xlim() == (0, len(SETS["sample-c"][0].text))


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"rows": [{}]}, "damaged"), ({"format_version": 2}, "upgrade"), ({"type": 1}, "no saved")],
)
def test_a_damaged_file_is_named(ranks, tmp_path, change, cause):
    (tmp_path / "comparison.json").write_text(json.dumps(ranks["sample"].to_dict() | change))
    with pytest.raises(InputError, match=rf"comparison\.json: .*{cause}"):
        Comparison.load(tmp_path)


def test_bad_sets_are_refused(ranks):
    with pytest.raises(InputError, match="two or more"):
        compare_sets([right], ["sample"])
    with pytest.raises(InputError, match="use compare_sets"):
        compare([right], SETS)
    with pytest.raises(InputError, match="the same methods"):
        MultiSetComparison({"a": ranks["sample"], "b": compare([right], SETS["sample"])})
