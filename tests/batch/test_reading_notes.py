"""What reading found reaches every output, also from worker processes."""

import shutil
import subprocess
import sys

import pytest

import crossdoc
import diarize
from tests.support.paths import ORDINARY_FILES

FOUND = {
    "picture_page.pdf": "little or no text on page 2",
    "white_filler.docx": "cannot be seen",
    "lookalike_e.txt": "Look-alike letters",
}


def run(folder, *command):
    done = subprocess.run(
        [sys.executable, "-m", *command], cwd=folder, capture_output=True, encoding="utf-8"
    )
    assert done.returncode in (0, 1), done.stderr
    return done.stdout + done.stderr


def has_every_note(output):
    return all(words in " ".join(output.split()) for words in FOUND.values())


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "class").mkdir()
    for name in FOUND:
        shutil.copy(ORDINARY_FILES / name, tmp_path / "class")
    return tmp_path


def test_check(folder):
    command = "diarize", "check", "class", "--jobs", "2"
    assert has_every_note(run(folder, *command, "--json", "--csv", "a.csv", "--html", "pages"))
    assert has_every_note((folder / "a.csv").read_text(encoding="utf-8"))
    pages = (page.read_text(encoding="utf-8") for page in (folder / "pages").rglob("*.html"))
    assert has_every_note(" ".join(pages))
    assert has_every_note(run(folder, *command))


def test_cluster(folder):
    command = "crossdoc", "cluster", "class", "--jobs", "2", "--csv", "a.csv", "--html", "a.html"
    assert has_every_note(run(folder, *command))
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
