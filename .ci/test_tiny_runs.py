"""Every recipe and benchmark runs on a sliver of the corpora.

They need the corpora and every extra, so they are not among the tests in tests/.
"""

import json
from importlib import import_module
from pathlib import Path

import pytest

import diarize
from diarize.datasets.loading import data_folder
from recipes.__main__ import main as rebuild
from recipes.catalogue import RECIPES
from recipes.sliver import use_sliver

ROOT = Path(__file__).parents[1]
BENCHMARKS = [
    path.stem
    for path in sorted(ROOT.glob("benchmarks/*.py"))
    if "__main__" in path.read_text(encoding="utf-8") and path.stem != "figures"
]


@pytest.fixture(scope="module", autouse=True)
def sliver():
    """One for all runs, which then share the models that they train."""
    use_sliver()


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_writes_its_file(name):
    folder, shipped = data_folder() / "rebuilt", RECIPES[name].shipped
    rebuild([name, "--tiny", "-o", str(folder)])
    path = folder / shipped.name
    assert path.read_bytes() not in (b"", shipped.read_bytes())
    if name in ("prose", "open", "patchwork", "forum", "forum-neural"):
        text = diarize.read(ROOT / "examples" / "essays" / "two-voices.txt")
        assert diarize.segment(text, 2, preset=path).model.startswith(f"{name}-")


@pytest.mark.parametrize("name", BENCHMARKS)
def test_a_benchmark_saves_tables_that_its_section_shows(name, monkeypatch):
    monkeypatch.setattr("sys.argv", [name, "--tiny"])
    import_module(f"benchmarks.{name}").main()
    tables = json.loads((data_folder() / "results" / f"{name}.json").read_bytes())
    (section,) = ROOT.glob(f"benchmarks/sections/*-{name}.md")
    assert any(table["rows"] for table in tables.values())
    shown = section.read_text(encoding="utf-8")
    assert [title for title in tables if f'table("{title}")' not in shown] == []
