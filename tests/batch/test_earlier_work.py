import csv
import json
import re
from itertools import compress, product
from pathlib import Path

import pytest

from diarize.batch.inputs import InputFile
from diarize.batch.students import match_students
from diarize.cli import main
from tests.support.crossdoc_samples import BEES, ESSAYS, FORMAL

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


def test_a_row_that_only_earlier_work_flags_comes_first_and_says_so(run):
    _, out, _ = run("check new --known old --false-alarm-rate 0.15 --csv out.csv")
    with open("out.csv", encoding="utf-8-sig", newline="") as file:
        first, *rest = csv.DictReader(file)
    assert (first["student"], first["flagged_by"]) == ("b", "earlier work")
    assert first["earlier_files"] == str(Path("old/b/first.txt"))
    assert not any(row["flagged_by"] for row in rest)
    assert out.startswith("different ")
    assert f"Against earlier work ({first['earlier_files']}): different" in out
    assert "4 documents: 1 flagged" in out
    assert "give --student-pattern" in out


def test_pages_lead_with_the_test_that_flags(run):
    run("check new --known old --false-alarm-rate 0.15 --csv out.csv --html pages")
    with open("out.csv", encoding="utf-8-sig", newline="") as file:
        reports = {row["student"]: row["report"] for row in csv.DictReader(file)}
    index, flagged, passed = (
        Path("pages", name).read_text(encoding="utf-8")
        for name in ("index.html", reports["b"], reports["a"])
    )
    assert "Flagged first" in index
    assert ">Within the document<" in index
    assert flagged.count('id="earlier"') == passed.count('id="earlier"') == 1
    assert flagged.index('id="earlier"') == flagged.index("<section ") + len("<section ")
    assert passed.index('id="earlier"') > passed.index("</section>")


def test_a_section_is_not_compared_and_the_row_says_why(run):
    for name in ("now/red/ann.txt", "now/red/bo.txt", "then/red/cy.txt"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(FORMAL if "now" in name else BEES, encoding="utf-8")
    code, out, _ = run("check now --known then --false-alarm-rate 0.15")
    assert code == 0
    assert out.count("Not compared, since the folder 'red' may hold the work of several") == 2


def test_a_name_in_html_is_a_page_and_never_a_folder(run):
    code, _, err = run("check new --html report.html")
    assert (code, Path("report.html").exists()) == (2, False)
    assert "name a folder, without .html" in err
    for _ in range(2):
        run("check new/b/essay.txt --known old --html report.html")
        page = Path("report.html").read_text(encoding="utf-8")
        assert "Against earlier work" in page
        assert "index.html" not in page
    Path("mine.html").write_text("<p>My page</p>")
    assert "no report that this command wrote" in run("check new/b/essay.txt --html mine.html")[2]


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
        # Only one student has earlier work.
        ("n/ann/essay n/bo/essay", "o/ann/hamlet", None, ["o/ann/hamlet", ""]),
        ("n/ann/lear n/bo/lear", "o/ann/term1/x", None, ["o/ann/term1/x", ""]),
        ("n/ann n/bo", "o/ann/1 o/ann/2", None, ["o/ann/1 o/ann/2", ""]),
        # Terms, on one side or both.
        ("n/ann n/bo", "o/term1/ann o/term2/ann", None, ["o/term1/ann o/term2/ann", ""]),
        ("n/ann/1 n/bo/1", "o/term1/ann o/term1/bo", None, ["o/term1/ann", "o/term1/bo"]),
        ("n/ann n/bo", "o/lent/ann o/trinity/bo", None, ["o/lent/ann", "o/trinity/bo"]),
        # A folder for each student, and titles for names.
        ("n/ann/lear n/bo/rome", "o/ann/x o/bo/y", None, ["o/ann/x", "o/bo/y"]),
        ("n/ann/lear n/bo/rome", "o/ann/rome o/bo/lear", None, ["o/ann/rome", "o/bo/lear"]),
        ("n/ann/lear n/bo/rome", "o/cy/lear", None, ["", ""]),
        ("n/ann/lear", "o/cy/lear o/di/x", None, [""]),
        ("n/ann/essay", "o/cy/essay", None, [""]),
        ("n/essay n/bo", "o/essay", None, ["", ""]),
        # Sections.
        ("n/groupA/ann", "o/groupA/bo o/groupB/cy", None, [""]),
        ("n/3b/ann n/3c/di", "o/3b/bo o/3c/cy", None, ["", ""]),
        ("n/red/ann", "o/red/bo o/red/cy", None, [""]),
        ("n/red/1 n/red/2 n/tan/3", "o/red/4", None, ["", "", ""]),
        ("n/red/ann n/red/bo n/tan/cy", "o/red/ann o/tan/di", None, ["o/red/ann", "", ""]),
        ("n/red/ann n/tan/cy", "o/red/ann o/red/bo o/tan/di", None, ["o/red/ann", ""]),
        ("n/red/ann/1 n/tan/cy/1", "o/red/bo/1 o/tan/cy/1", None, ["", "o/tan/cy/1"]),
        ("n/ann", "n/bo n/cy", None, [""]),
        # Namesakes.
        ("n/red/ann n/tan/ann", "o/red/ann o/tan/ann o/tan/bo", None, ["o/red/ann", "o/tan/ann"]),
        ("n/groupA/ann n/groupB/ann", "o/ann", None, ["", ""]),
        ("n/groupA/ann n/groupB/bo", "o/groupB/ann", None, ["", ""]),
        ("n/ann n/bo", "o/groupA/ann o/groupB/ann", None, ["", ""]),
        ("n/ann_lee n/ann_roy", "o/ann_lee", "^([^_]+)_", ["", ""]),
        ("n/essay_ann", "o/essay_bo", "^([^_]+)_", [""]),
    ],
)
def test_matching(new, old, pattern, expected):
    files = [[InputFile(name, name) for name in names.split()] for names in (new, old)]
    students, _ = match_students(*files, pattern and re.compile(pattern))
    assert [" ".join(file.name for file in student.earlier) for student in students] == expected


@pytest.mark.parametrize("sections", [("groupA", "groupB"), ("smith", "jones"), ("1", "2")])
def test_nobody_in_a_section_is_compared_with_another(sections):
    names = [f"{sections[n // 2]}/{name}.docx" for n, name in enumerate(["ann", "bo", "cy", "di"])]
    for submitted, kept in product(product([0, 1], repeat=4), repeat=2):
        # With one submission in each folder, nothing but its name shows it to be a section.
        if sections[0] == "smith" and sum(submitted) < 3:
            continue
        new = [InputFile(f"n/{name}", f"n/{name}") for name in compress(names, submitted)]
        old = [InputFile(f"o/{name}", f"o/{name}") for name in compress(names, kept)]
        for file, student in zip(new, match_students(new, old, None)[0], strict=True):
            assert student.earlier == tuple(own for own in old if own.name[1:] == file.name[1:])
