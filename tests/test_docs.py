"""The code in the README and the guides runs as it is printed, and the links lead somewhere."""

import json
import re
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import docx
import pytest
from markdown_it import MarkdownIt

import crossdoc.cli
import diarize.cli
from diarize.datasets import loading
from diarize.datasets.pan import write_problem
from diarize.datasets.sample import sample_problems
from tests.support.made_problems import made_set

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
GUIDES = [
    "README",
    "tutorial",
    "teachers",
    "library",
    "researchers",
    "crossdoc",
    "commands",
    "files",
    "archives",
    "books",
]
PROGRAMS = {"diarize": diarize.cli.main, "crossdoc": crossdoc.cli.main}
# These need a cluster, the trained folds or a transformer. Other tests run them.
NEEDS_MORE = re.compile(r"^serve|diarize serve|--scheduler|--models|--encoder|encoder=")


def blocks(page):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [
        (token.info, token.content) for token in tokens if token.type in ("fence", "code_block")
    ]


def commands(block):
    """Ours only, without the options that a synopsis puts in brackets."""
    lines = re.split(r"\n| && ", re.sub(r"\\\n| \[--[^]]*\]", "", block))
    return [shlex.split(line, comments=True) for line in lines if line.startswith(tuple(PROGRAMS))]


def save_as_word(text, path):
    document = docx.Document()
    for paragraph in text.split("\n\n"):
        document.add_paragraph(paragraph)
    path.parent.mkdir(parents=True, exist_ok=True)
    document.save(path)


@pytest.fixture(scope="module")
def furnished(tmp_path_factory, one_voice, two_voices):
    """A folder with every file that the guides name."""
    home = tmp_path_factory.mktemp("reader")
    shutil.copytree(ROOT / "examples", home / "examples")
    for name in ("last-year", "archive"):
        shutil.copytree(ROOT / "examples" / "essays", home / name)
    for name, text in {
        "essay": two_voices,
        "thesis": two_voices,
        "assignment": "Write about a place in your town that matters to you.",
        "submissions/ann": two_voices,
        "submissions/bo": one_voice,
        "earlier/ann/first": one_voice,
    }.items():
        save_as_word(text, home / f"{name}.docx")
    shutil.make_archive(home / "submissions", "zip", home / "submissions")
    for problem in made_set("breaches", 4):
        write_problem(home / "problems", problem)
    shutil.copytree(home / "problems", home / "data" / "patchwork" / "pan17-breach")
    (home / "mine.py").write_text("def my_search(signal, n_breaks):\n    return [6]\n")
    collection = home / "collections"
    texts = shutil.copytree(ROOT / "examples" / "crossdoc-class", collection / "problem001")
    (collection / "info.json").write_text(json.dumps([{"folder": texts.name, "language": "en"}]))
    groups = [[{"document": path.name} for path in sorted(texts.iterdir())[n::2]] for n in (0, 1)]
    (collection / "truth" / texts.name).mkdir(parents=True)
    (collection / "truth" / texts.name / "clustering.json").write_text(json.dumps(groups))
    return home


@pytest.mark.parametrize("guide", GUIDES)
def test_the_code_of_a_guide_runs(guide, furnished, tmp_path, monkeypatch, capsys, two_voices):
    (page,) = (page for page in PAGES if page.stem == guide)
    if "--plot" in page.read_text(encoding="utf-8") and not find_spec("matplotlib"):
        pytest.skip("needs the extra plot")
    monkeypatch.chdir(shutil.copytree(furnished, tmp_path / "home"))
    monkeypatch.setenv("DIARIZE_DATA", str(furnished / "data"))
    monkeypatch.setattr(sys, "path", [*sys.path])
    # On the whole sample, training the default in each fold takes too long for a test.
    monkeypatch.setattr(loading, "sample_problems", lambda *asked: sample_problems(*asked)[:18:2])
    texts = [diarize.read(path) for path in sorted(Path("examples/crossdoc-class").iterdir())]
    names, ran = {"text": two_voices, "texts": texts, "known_texts": texts[:2]}, 0
    folders = {"PROBLEMS": "collections", "ANSWERS": "answers"}
    for language, block in blocks(page):
        if language == "python" and not NEEDS_MORE.search(block):
            exec(compile(block, page.name, "exec"), names)
            ran += 1
        for program, *arguments in commands(block) if language != "python" else ():
            if not NEEDS_MORE.search(" ".join(arguments)):
                code = PROGRAMS[program]([folders.get(word, word) for word in arguments])
                # With 1, a check says that something is suspicious.
                assert code in (0, 1), (arguments, capsys.readouterr().err)
                ran += 1
    assert ran


def anchors(page):
    titles = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "benchmarks/tables.md"], ids=lambda p: p.name)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8"))
    targets = [(page.parent / name if name else page, anchor) for name, anchor in links]
    assert not [
        f"{target.name}#{anchor}"
        for target, anchor in targets
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


def test_the_index_leads_to_every_page():
    index = (ROOT / "docs" / "index.md").read_text(encoding="utf-8")
    pages = [page.name for page in PAGES[1:] if page.name != "index.md"]
    assert [name for name in pages if f"{name})" not in index] == []


def test_the_contributors_page_names_only_code_that_exists():
    page = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")
    folders = ("benchmarks", "crossdoc", "diarize", "recipes", "tests")
    paths = [path for name in folders for path in (ROOT / name, *(ROOT / name).rglob("*"))]
    known = "\n".join(path.as_posix() + "/" * path.is_dir() for path in paths) + "\n"
    named = set(re.findall(r"`([\w/]+(?:\.py|/))`", page))
    in_data_folder = {"stages/", "encodings/"}
    assert {name for name in named if f"/{name}\n" not in known} == in_data_folder
    packages = {f"{path.parent.name}/" for path in ROOT.glob("diarize/*/__init__.py")}
    assert packages <= named
