import csv
import json
import re
from pathlib import Path

import pytest
from crossdoc_samples import BEES, ESSAYS, FORMAL

from diarize.batch.inputs import InputFile
from diarize.batch.students import match_students
from diarize.cli import main

FILES = {
    "new/a/essay.txt": ESSAYS["allotments"],
    "new/b/essay.txt": FORMAL,
    "new/c/essay.txt": ESSAYS["cycling"],
    "new/d/essay.txt": ESSAYS["flooding"],
    "old/A/first.txt": BEES,
    "old/A/broken.docx": "not a document",
    "old/b/first.txt": BEES,
    "old/d/empty.txt": "",
    "old/e/first.txt": ESSAYS["railways"],
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
    return lambda line: (main(line.split()), *capsys.readouterr())


def test_each_student_is_compared_and_the_unmatched_are_listed(run):
    code, out, _ = run("check new --known old --false-alarm-rate 0.15 --csv out.csv --html pages")
    with open("out.csv", encoding="utf-8-sig", newline="") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    verdicts = {student: row["earlier_verdict"] for student, row in rows.items()}
    assert verdicts == {"a": "same", "b": "different", "c": "unmatched", "d": "inconclusive"}
    assert code == 1
    assert list(rows).index("b") < list(rows).index("d")
    assert "broken.docx" in rows["a"]["earlier_notes"]
    assert "No earlier work was found for: c/essay.txt." in out
    assert f"No submission was found for: {Path('old/e/first.txt')}." in out
    assert ">different<" in Path("pages/index.html").read_text(encoding="utf-8")
    page = Path("pages", rows["b"]["report"]).read_text(encoding="utf-8")
    assert "less like the known writing" in page


def test_json_holds_the_comparison(run):
    record = json.loads(run("check new/a/essay.txt --known old --json")[1])
    assert (record["student"], record["earlier_work"]["verdict"]) == ("a", "same")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--known nowhere", "does not exist"),
        ("--student-pattern x", "needs --known"),
        ("--known old --student-pattern (", "no regular expression"),
        ("--known old --csv old/b/first.txt", "overwrite the input"),
    ],
)
def test_bad_options(run, options, message):
    code, _, err = run(f"check new {options}")
    assert (code, err.count("\n")) == (2, 1)
    assert message in err


@pytest.mark.parametrize(
    ("new", "old", "pattern", "expected"),
    [
        ("n.zip/x/a/1 n.zip/x/b/1", "o/b/t/1 o/b/2 o/c/1", None, ["", "o/b/t/1 o/b/2"]),
        ("n/a.docx n/b.docx", "o/a/1 o/b.pdf", None, ["o/a/1", "o/b.pdf"]),
        ("n/a/1 n/b/1", "o/b/1 o/b/2", None, ["", "o/b/1 o/b/2"]),
        ("n/a/essay", "o/a/essay o/b/essay", None, ["o/a/essay"]),
        ("n/a/new", "o/a/1 o/a/2", None, ["o/a/1 o/a/2"]),
        # A folder that both years happen to have is no student.
        ("n/work/a n/work/b", "o/work/b o/work/c", None, ["", "o/work/b"]),
        ("n/work/a n/work/b", "o/work/c o/work/d", None, ["", ""]),
        ("n/work/a", "o/work/a o/work/b", None, ["o/work/a"]),
        ("n/e\u0301/1 n/b/1", "o/É/1 o/c/1", None, ["o/É/1", ""]),
        ("n/a_3 n/note", "n/a_3 n/a_1 n/b_1 n/memo", "^([^_]+)_", ["n/a_1", ""]),
        ("n/s12/x", "o/s12-y o/s13-y", r"s\d+", ["o/s12-y"]),
    ],
)
def test_matching(new, old, pattern, expected):
    files = [[InputFile(name, name) for name in names.split()] for names in (new, old)]
    students, _ = match_students(*files, pattern and re.compile(pattern))
    assert [" ".join(file.name for file in student.earlier) for student in students] == expected
