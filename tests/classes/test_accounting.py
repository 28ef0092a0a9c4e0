"""No file is lost or cleared unread, and nobody is flagged for how a download is laid out."""

import html
import json
import shutil

import pytest

import diarize
from diarize.classes.reading import unread_pages
from diarize.classes.report.pages import ClassPages
from diarize.cli import main
from diarize.text.source import SourceText
from tests.support.made_downloads import essay, random_class, revised, write_files, write_zip
from tests.support.paths import ORDINARY_FILES
from tests.support.sample_class import ESSAYS, PROMPT, SHARED, by_student, finding

EXPECTED = json.loads((ORDINARY_FILES / "expected_downloads.json").read_text(encoding="utf-8"))


def check(*arguments, **options):
    return diarize.check_class(*arguments, language="en", **options)


def sharing(report):
    return sorted(own.student for own in report.submissions if own.shared)


def moodle(texts):
    return {f"{n}_{ord(n)}_assignsubmission_file/essay.txt": text for n, text in texts.items()}


@pytest.mark.parametrize("seed", range(8))
def test_every_file_is_on_the_class_page_as_judged_replaced_or_unread(tmp_path, seed):
    students = random_class(seed, tmp_path)
    report = check(tmp_path)
    lines = html.unescape(ClassPages(report).index()).splitlines()
    assert (len(report.submissions), sharing(report)) == (len(students), [])
    for fates in students:
        (row,) = (own for own in report.submissions if own.files[0] in fates)
        found = dict.fromkeys(row.files, "judged") | dict.fromkeys(row.unread, "unread")
        assert found | dict.fromkeys(row.replaced, "replaced") == fates
        assert all(any(f.endswith(later) for f in row.files) for later in row.replaced.values())
        assert (row.verdict == "not flagged") == ("unread" not in fates.values())
        for name, fate in fates.items():
            shown = name.partition(".zip/")[2] + "</bdi>, " + fate.replace("unread", "not read: ")
            assert any(shown in line and row.student in line for line in lines)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_platforms_download_gives_its_students_and_no_false_flag(name):
    expected, rows = EXPECTED[name], by_student(report := check(ORDINARY_FILES / name))
    assert len(rows) == expected.get("rows", len(expected.get("students", ())))
    assert rows.keys() >= set(expected.get("students", ()))
    for part in expected.get("students_contain", ()):
        assert sum(part in student for student in rows) == 1
    for student, size in expected.get("files", {}).items():
        assert len(rows[student].files) == size
    assert sharing(report) == []


@pytest.mark.parametrize("copied_in", ["final.txt", "rough draft.txt"])
def test_wording_in_either_version_is_checked(tmp_path, copied_in):
    files = dict.fromkeys(["Ann/final.txt", "Ann/rough draft.txt"], ESSAYS["B"])
    files |= {f"Ann/{copied_in}": f"{ESSAYS['B']}\n{SHARED}", "Cy/essay.txt": ESSAYS["C"]}
    report = check(write_files(tmp_path, files))
    (passage,) = (ann := by_student(report)["Ann"]).shared
    assert (sharing(report), ann.text[slice(*passage.span)]) == (["Ann", "Cy"], SHARED[:-1])


def test_an_essay_that_was_not_read_is_never_cleared(tmp_path, capsys):
    files = {"Ann/essay.docx": "Damaged.", "Ann/note.txt": essay(0), "Bo/essay.txt": essay(1)}
    files |= {"Cy/essay.txt": "I will send it on Friday, I am sorry."}
    folder = write_files(tmp_path / "class", files)
    assert main(["class", str(folder), "-o", str(tmp_path / "out")]) == 2
    out = capsys.readouterr().out
    assert "3 students: 1 not flagged, 2 inconclusive." in out
    assert "Not read: essay.docx: this is no .docx file" in out
    assert "4 files: 3 judged, 1 not read." in out
    assert "not flagged" not in (tmp_path / "out/Ann.html").read_text(encoding="utf-8").lower()


def test_a_scan_behind_a_typed_cover_is_unread_and_one_figure_is_not():
    note = "There is a picture and little or no text on page 2."
    assert unread_pages(SourceText("Cover", (), (0, 5), [note]))
    assert not unread_pages(SourceText("Essay", (), (0, 2, 5), [note]))


def test_an_essay_in_quotation_marks_is_flagged_if_a_classmates_and_else_not_cleared():
    def quoted(text):
        return "\n\n".join(f"“{paragraph}”" for paragraph in text.strip().split("\n\n"))

    texts = {"A": quoted(ESSAYS["B"]), "B": ESSAYS["B"]} | dict.fromkeys("CD", quoted(ESSAYS["G"]))
    rows = by_student(check(texts))
    assert [finding(rows[own], "shared wording").others for own in "AB"] == [("B",), ("A",)]
    assert [rows[own].verdict for own in "CD"] == ["inconclusive"] * 2
    assert "Most of the text was set aside" in rows["C"].incomplete


def test_with_a_template_nothing_else_is_the_assignments():
    other = "Explain in your essay what the bus drivers would say. " + essay("scene", 60)
    report = check({own: f"{other}\n\n{essay(own)}" for own in "ABCD"}, template=PROMPT)
    assert (report.assignment, sharing(report)) == ((), list("ABCD"))


@pytest.mark.parametrize("downloaded", ["ABCDE", "AB"])
def test_this_terms_zip_among_the_earlier_work_flags_nobody(tmp_path, downloaded):
    now = write_zip(tmp_path / "now.zip", moodle({own: revised(essay(own)) for own in "ABCDE"}))
    write_zip(tmp_path / "old/now.zip", moodle({own: essay(own) for own in downloaded}))
    write_files(tmp_path / "old", {"Z.txt": essay("C")})
    report = check(now, tmp_path / "old")
    assert sharing(report) == ["C"]
    assert not any(own.earlier_files for own in report.submissions)
    assert "These very submissions are among the earlier work" in " ".join(report.notes)


def test_check_does_not_flag_one_students_files_or_this_terms_zip(tmp_path, capsys):
    now = shutil.copy(ORDINARY_FILES / "moodle_groups.zip", tmp_path)
    others = {"Seth/final.txt": essay(0), "Seth/rough draft.txt": essay(0), "Bo/a.txt": essay(1)}
    # Only the version that was replaced is a copy.
    others |= {"Cy.txt": essay(2) + essay(1), "Cy (1).txt": essay(2)}
    main(["check", str(write_files(tmp_path, others)), "--json"])
    main(["check", now, "--known", str(ORDINARY_FILES / "moodle_groups.zip"), "--json"])
    out, err = capsys.readouterr()
    assert [json.loads(line)["shared"] for line in out.splitlines()] == [[]] * 17
    assert "Cy.txt (by Cy (1).txt)" in err
    assert "Seth (2 files)" in err
