"""The pages of figures are what the benchmarks' results make."""

import argparse
import json

import pytest

from benchmarks import figures, reporting
from benchmarks.results_reader import MissingFigure, read_table
from diarize.evaluation.tables import Best, Grid
from diarize.models.presets import load_model


def test_the_pages_and_the_readme_are_current():
    stale = [path.name for path, text in figures.pages().items() if path.read_text("utf-8") != text]
    assert not stale, "run `python -m benchmarks.figures`"


def test_every_file_of_results_has_a_section():
    shown = {path.stem.partition("-")[2] for path in figures.SECTIONS.glob("*.md")}
    assert {path.stem for path in reporting.RESULTS.glob("*.json")} <= shown


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(reporting, "RESULTS", tmp_path)
    monkeypatch.setattr(figures, "RESULTS", tmp_path)
    monkeypatch.setattr("sys.argv", ["trial.py", "--model", str(tmp_path / "own.model")])
    parser = argparse.ArgumentParser()
    parser.add_argument("--model")
    return reporting.start("benchmarks/trial.py", parser)


def test_a_saved_table_is_shown_with_its_command_model_and_hardware(run, tmp_path):
    model, section = load_model("patchwork"), tmp_path / "10-trial.md"
    run.save({"Time": Grid(["Call", "Takes"], [["a", Best("1 s")]])}, models=[model], timed=True)
    section.write_text('{{ table("Time") }}')
    shown = " ".join(figures.render(section).replace(">", "").split())
    assert f"`python -m benchmarks.trial --model own.model`, on `{model.identity}`" in shown
    assert reporting.hardware() in shown
    assert "| a | **1 s** |" in shown


def test_saving_a_table_keeps_the_others_and_none_may_go_unshown(run, tmp_path):
    for name, cell in (("First", "old"), ("Second", "kept"), ("First", "new")):
        run.save({name: Grid(["Text"], [[cell]])}, models=[])
    stored = json.loads(run.path.read_bytes())
    assert {name: table["rows"] for name, table in stored.items()} == {
        "First": [["new"]],
        "Second": [["kept"]],
    }
    (section := tmp_path / "10-trial.md").write_text('{{ table("First") }}')
    with pytest.raises(ValueError, match="does not show these tables: Second"):
        figures.render(section)


@pytest.fixture
def shares(run):
    rows = [
        ["Small, left out", "50.0% (19%, 81%), 5/10", "0.500 (0.400, 0.600)"],
        ["Large", "0.5% (0%, 1%), 5/990", Best("0.900 (0.800, 0.950)")],
        ["Not measured", "", ""],
        ["All", "1.0% (0%, 2%), 10/1000", "0.896 (0.800, 0.950)"],
    ]
    run.save({"Shares": Grid(["Texts", "Accused", "F"], rows)}, models=[])
    return read_table("trial", "Shares")


def test_groups_are_pooled_by_their_counts_and_the_worst_is_named(shares):
    assert shares("Accused").pooled == shares("Accused")("All") == "1.0%"
    assert shares("Accused").highest == "50% (Small)"
    assert shares("F").lowest == "0.500 (Small)"
    assert shares("F").mean == "0.700"


def test_a_missing_figure_is_an_error_that_says_what_there_is(shares):
    with pytest.raises(MissingFigure, match=r"trial\.json has no table 'Other'.*'Shares'"):
        read_table("trial", "Other")
    with pytest.raises(MissingFigure, match=r"no column 'Caught'.*'Accused'"):
        shares("Caught")
    with pytest.raises(MissingFigure, match=r"'Shares' in trial\.json.* no row 'Medium'.*'Large'"):
        shares("Accused")("Medium")
    with pytest.raises(MissingFigure, match="no counts"):
        _ = shares("F").pooled
