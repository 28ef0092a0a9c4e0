import pytest

from tests.support.paths import ROOT


def test_the_notebook_runs_without_the_corpora(tmp_path, monkeypatch):
    for module in ("ipykernel", "matplotlib", "pandas"):
        pytest.importorskip(module, reason="the extra 'dev' is not installed")
    nbclient = pytest.importorskip("nbclient", reason="the extra 'dev' is not installed")
    import nbformat

    monkeypatch.setenv("DIARIZE_DATA", str(tmp_path))
    notebook = nbformat.read(ROOT / "examples" / "bench.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path))
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())
    ]
    tables = [data["text/markdown"] for data in shown if "text/markdown" in data]
    assert ["Covering" in tables[0], "Mean rank" in tables[1]] == [True, True]
    assert not any("failed on" in table for table in tables)
    assert sum("image/png" in data for data in shown) == 2
