import csv
import json
from pathlib import Path

import pytest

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
    "old/e/first.txt": ESSAYS["skating"],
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
    texts = {"now/red/ann.txt": FORMAL, "now/red/bo.txt": ESSAYS["park"], "then/red/cy.txt": BEES}
    for name, text in texts.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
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
        ("--known old --student-pattern (", "no regular expression"),
        ("--known old --csv old/b/first.txt", "overwrite the input"),
    ],
)
def test_bad_options(run, options, message):
    code, _, err = run(f"check new {options}")
    assert (code, err.count("\n")) == (2, 1)
    assert message in err
