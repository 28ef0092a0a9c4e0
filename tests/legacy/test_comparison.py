"""Comparisons that earlier releases saved."""

import csv
import io
import shutil

import pytest

import diarize
from diarize.evaluation import Comparison, plot
from tests.support.stored_samples import STORED

FOLDERS = ["0.1.0/comparison", "0.1.0/comparison-of-changes", "0.2.0/comparison"]


def saved(folder, name):
    return (STORED / folder / name).read_text(encoding="utf-8")


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_saved_comparison_gives_its_tables_again(folder, tmp_path):
    Comparison.load(STORED / folder).save(tmp_path)
    for name in ("table.csv", "documents.csv"):
        now, then = records(saved(tmp_path, name)), records(saved(folder, name))
        assert all(old.items() <= new.items() for old, new in zip(then, now, strict=True))
    notes = [line for line in saved(folder, "table.md").splitlines() if line.startswith("- ")]
    assert notes
    assert all(note in Comparison.load(tmp_path).to_markdown() for note in notes)


def test_the_json_and_the_folder_of_0_1_give_one_comparison():
    loaded = Comparison.load(STORED / "0.1.0" / "comparison.json")
    assert loaded.to_dict() == Comparison.load(STORED / FOLDERS[0]).to_dict()
    assert loaded.breakdowns_markdown() == saved(FOLDERS[0], "breakdowns.md")


def test_a_comparison_of_0_1_has_no_borders_to_plot():
    pytest.importorskip("matplotlib")
    with pytest.raises(diarize.InputError, match="saved no borders"):
        plot(Comparison.load(STORED / FOLDERS[0]))


@pytest.mark.parametrize("name", ["documents.csv", "manifest.json"])
def test_a_damaged_folder_of_0_1_is_refused(name, tmp_path):
    folder = shutil.copytree(STORED / FOLDERS[0], tmp_path / "old")
    (folder / name).write_text("method,document\nrandom\n")
    with pytest.raises(diarize.InputError, match="damaged"):
        Comparison.load(folder)
