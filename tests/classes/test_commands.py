"""`diarize class`, and what `check` has in common with it."""

import json
import os
from pathlib import Path

import openpyxl
import pytest

import crossdoc.cli
from diarize.batch.inputs import InputFile
from diarize.classes import reading
from diarize.classes.documents import CheckedFile, RankedRows
from diarize.classes.essays import Essay
from diarize.classes.examining import Job
from diarize.classes.running import checked_file
from diarize.classes.summary import check_summary
from diarize.cli import main
from diarize.report.excerpts import flagged
from diarize.results import Passage
from tests.support import drawn_results as drawn
from tests.support.archive_runs import table
from tests.support.paths import ORDINARY_FILES
from tests.support.sample_class import ESSAYS, PROMPT


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line beside the folder `essays`, where three students have the prompt."""
    monkeypatch.chdir(tmp_path)
    for student in "ACDFH":
        hand_in(student)
    return lambda line: (main(line.split()), *capsys.readouterr())


def hand_in(student, name=None, folder="essays"):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, f"{name or student}.txt").write_text(ESSAYS[student], encoding="utf-8")


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*")}


def test_one_command_writes_pages_and_three_tables_that_agree(run):
    hand_in("B", "=1+1")
    code, out, _ = run("class essays --false-alarm-rate 0.01")
    assert code == 1
    assert "shared wording: Shares 124 words with H." in out
    rows = table("essays-report/class.csv")
    stored = json.loads(Path("essays-report/class.json").read_text())["submissions"]
    header, *cells = openpyxl.load_workbook("essays-report/class.xlsx")["Students"].rows
    headings = dict(zip(rows[0], (cell.value for cell in header), strict=True))
    assert (headings["flagged_by"], headings["author_kind"]) == ("Flagged by", "Reads like")
    assert "_" not in "".join(headings.values())
    assert (rows[0]["language"], cells[0][list(headings).index("language")].value) == (
        "en",
        "English",
    )
    assert [row[0].value for row in cells] == [own["student"] for own in stored]
    assert [row["student"] for row in rows] == ["C", "H", "'=1+1", "A", "D", "F"]
    assert {cell.data_type for row in cells for cell in row} == {"s", "n"}
    assert (rows[0]["verdict"], rows[0]["flagged_by"], rows[0]["others"]) == (
        "flagged",
        "shared wording",
        "H",
    )
    assert all(Path("essays-report", row["report"]).exists() for row in rows)


def test_a_resumed_run_equals_a_plain_one_after_a_late_submission(run):
    line = "class essays -o out --resume"
    run(line)
    assert "5 of 5 submissions were done" in run(line)[2]
    # The fourth student with the prompt makes it the assignment's, for everyone.
    hand_in("I")
    assert PROMPT in run(line)[1]
    run("class essays -o plain --jobs 2")
    assert contents("out") == contents("plain")


def test_marks_in_the_spreadsheet_and_another_class_are_not_replaced(run):
    run("class essays -o out")
    hand_in("B", "A", "other")
    before = contents("out")
    assert "outside this run" in run("class other -o out")[2]
    assert "does not exist" in run("class essay -o out --force")[2]
    assert contents("out") == before
    book = openpyxl.load_workbook("out/class.xlsx")
    book["Students"]["Z2"] = 8
    book.save("out/class.xlsx")
    assert "--force" in run("class essays -o out")[2]
    run("class other -o out --force")
    assert sorted(contents("out")) == [
        "A.case.html",
        "A.html",
        "class.csv",
        "class.json",
        "class.xlsx",
        "index.html",
    ]


def test_a_report_among_the_essays_is_no_submission(run):
    Path("essays/broken.docx").write_text("Not a document.")
    run("class essays -o essays/first")
    code, out, err = run("class essays -o essays/second --json")
    assert (code, len(json.loads(out)["submissions"])) == (2, 6)
    assert err.endswith("1 of 6 submissions could not be checked\n")


def test_check_reports_shared_wording_and_sets_the_assignment_aside(run):
    hand_in("I")
    code, out, _ = run("check essays --csv out.csv --html pages")
    first, second, *rest = table("out.csv")
    assert (code, out.split()[0]) == (1, "shared")
    assert (first["shared_with"], second["shared_with"]) == ("H.txt", "C.txt")
    assert (first["flagged_by"], first["shared_words"]) == ("shared wording", "124")
    assert all("the assignment's text" in row["notes"] for row in rest)
    assert PROMPT in out
    assert 'class="pair"' in Path("pages/C.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("limit", ["MAX_TEXTS", "MAX_CHARACTERS"])
def test_past_the_limit_check_goes_on_without_the_index_and_says_so(run, monkeypatch, limit):
    monkeypatch.setattr(reading, limit, 2)
    _, out, _ = run("check essays --csv out.csv")
    assert "were not looked for" in out
    assert [row["shared_with"] for row in table("out.csv")] == [""] * 5


def test_attempts_of_one_student_are_no_copies(run):
    for day in (1, 2):
        hand_in("B", f"T_ann_attempt_2026-02-0{day}-10-07-30_essay", "now")
    hand_in("G", "T_bo_attempt_2026-02-01-10-07-30_essay", "now")
    assert "shared" not in run("check now")[1]
    run("check now --known essays --csv out.csv")
    assert sorted(row["file"].split("_")[3][:10] for row in table("out.csv")) == [
        "2026-02-01",
        "2026-02-02",
    ]


def test_crossdoc_skips_receipts(capsys):
    crossdoc.cli.main(["cluster", os.fspath(ORDINARY_FILES / "receipts.zip"), "--json"])
    found = json.loads(capsys.readouterr().out)
    assert (len(found["files"]), found["copies"]) == (3, [])


def row(name, check):
    return checked_file(
        Job("", (InputFile(name, name),), 0), Essay(name, check, 1, tuple(flagged(check)))
    )


def test_rows_are_ranked_and_only_judged_ones_can_be_false_alarms():
    checks = [
        *map(drawn.check, ("inconclusive", "consistent")),
        drawn.check(),
        drawn.check(p_value=0.001),
    ]
    rows = [CheckedFile("", ("0",)), *(row(str(n), check) for n, check in enumerate(checks, 1))]
    ranked = RankedRows(enumerate(rows))
    assert [own.file for own in ranked] == ["4", "3", "2", "1", "0"]
    counts, expectation = check_summary(ranked.tally, 0.05)
    assert counts == "5 documents: 2 suspicious, 1 consistent, 1 inconclusive, 1 error."
    assert "up to 0.15 false alarms on average among 3 judged" in expectation


def test_the_table_gives_the_kind_of_each_passage():
    passages = Passage(50, 90, 0.6), Passage(drawn.START, drawn.END, 0.9, (), "language model")
    assert (
        row("", drawn.check(passages=passages)).cells()["author_kinds"] == "unknown, language model"
    )
