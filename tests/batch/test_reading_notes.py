"""What reading found reaches every output, also from worker processes."""

import shutil

import pytest

import crossdoc
import crossdoc.cli
import diarize
import diarize.cli
from tests.support.paths import ORDINARY_FILES

FOUND = {
    "picture_page.pdf": "little or no text on page 2",
    "white_filler.docx": "cannot be seen",
    "lookalike_e.txt": "Look-alike letters",
}


@pytest.fixture
def run(capsys):
    def run(program, *arguments):
        code = {"diarize": diarize.cli, "crossdoc": crossdoc.cli}[program].main(arguments)
        printed = capsys.readouterr()
        assert code in (0, 1), printed.err
        return printed.out + printed.err

    return run


def has_every_note(output):
    return all(words in " ".join(output.split()) for words in FOUND.values())


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "class").mkdir()
    for name in FOUND:
        shutil.copy(ORDINARY_FILES / name, tmp_path / "class")
    return tmp_path


def test_check(folder, run):
    command = "diarize", "check", "class", "--jobs", "2"
    assert has_every_note(run(*command, "--json", "--csv", "a.csv", "--html", "pages"))
    assert has_every_note((folder / "a.csv").read_text(encoding="utf-8"))
    pages = (page.read_text(encoding="utf-8") for page in (folder / "pages").rglob("*.html"))
    assert has_every_note(" ".join(pages))
    assert has_every_note(run(*command))


def test_cluster(folder, run):
    command = "crossdoc", "cluster", "class", "--jobs", "2", "--csv", "a.csv", "--html", "a.html"
    assert has_every_note(run(*command))
    for name in ("a.csv", "a.html"):
        assert has_every_note((folder / name).read_text(encoding="utf-8"))
    texts = [diarize.read(ORDINARY_FILES / name) for name in FOUND]
    assert has_every_note(" ".join(crossdoc.cluster(texts).notes))


def test_verify_names_the_known_text():
    first, *others = (diarize.read(ORDINARY_FILES / name) for name in FOUND)
    result = crossdoc.verify(first, others, names=["white", "disguised"])
    assert has_every_note(" ".join(result.notes))
    assert has_every_note(result.to_html())
    assert any(note.startswith("disguised: Look-alike") for note in result.notes)
