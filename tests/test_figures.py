"""The page of figures is what the benchmarks' results make."""

import argparse
import json

import pytest

from benchmarks import figures, reporting
from diarize.evaluation.tables import Best, Grid
from diarize.models.presets import load_model


def test_the_page_is_current():
    assert figures.PAGE.read_text(encoding="utf-8") == figures.page(), (
        "run `python -m benchmarks.figures`"
    )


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
