import json
import pickle
import shutil
import zipfile

import pytest

import diarize
from diarize.classes import inputs
from tests.support.paths import ROOT
from tests.support.sample_class import (
    EARLIER,
    ESSAYS,
    PROMPT,
    SHARED,
    by_student,
    finding,
    sample_report,
)

TESTS = ["own style", "language model", "shared wording", "earlier work", "same writer"]


def marked(submission, test):
    return " ".join(submission.text[start:end] for start, end in finding(submission, test).spans)


def test_in_the_sample_just_what_was_planted_is_flagged_and_comes_first():
    report = sample_report()
    assert {own.student[-1] for own in report.submissions[:4]} == set("CEHJ")
    assert [own.flagged for own in report.submissions] == [True] * 4 + [False] * 8
    assert report.assignment == (PROMPT,)
    assert report.expected_false_alarms == pytest.approx(0.6)
    assert "0.6 false alarms" in report.notes[1]


def test_each_finding_points_at_its_text_and_has_evidence():
    students = by_student(sample_report())
    assert marked(students["Student C"], "shared wording") == SHARED.rstrip(".")
    assert finding(students["Student H"], "shared wording").others == ("Student C",)
    assert marked(students["Student E"], "language model").startswith("Furthermore, a later")
    assert finding(students["Student J"], "language model").is_whole
    for submission in students.values():
        assert sorted([*(f.test for f in submission.findings), *submission.not_run]) == sorted(
            TESTS
        )
        for own in submission.findings:
            assert bool(own.spans) == bool(own.evidence) == own.flagged
            assert own.p_value <= own.threshold or not own.flagged


def test_a_report_is_stored_without_the_essays_and_cannot_be_changed():
    report = sample_report()
    stored = json.dumps(report.to_dict(), allow_nan=False)
    assert diarize.ClassReport.from_dict(json.loads(stored)) == report
    assert pickle.loads(pickle.dumps(report)) == report
    assert SHARED[:40] not in stored
    with pytest.raises(TypeError):
        report.submissions[0].not_run["own style"] = ""


def test_one_student_is_compared_with_earlier_work_and_told_what_could_not_run():
    report = diarize.check_class({"J": ESSAYS["J"]}, {"J": [EARLIER["J"]], "B": [EARLIER["B"]]})
    (submission,) = report.submissions
    assert finding(submission, "earlier work").p_value < 0.2
    assert list(submission.not_run) == ["language model", "same writer"]
    assert report.notes[-1] == "Earlier work that matches no student: B."
    assert submission.text == ESSAYS["J"]


def test_wording_is_sought_in_earlier_work_and_in_sources():
    texts = {own: ESSAYS[own] for own in "BCG"}
    report = diarize.check_class(
        texts, {"Z": ESSAYS["H"], "B": ESSAYS["B"]}, sources={"book": ESSAYS["G"]}
    )
    found = {
        own.student: (own.shared[0].relation, finding(own, "shared wording").others)
        for own in report.submissions
    }
    assert found == {
        "B": ("own earlier work", ()),
        "C": ("earlier work", ("Z",)),
        "G": ("source", ()),
    }


def test_a_given_template_is_no_shared_wording():
    texts = {own: ESSAYS[own] for own in "CH"}
    assert not diarize.check_class(texts, template=SHARED).submissions[0].flagged


def test_every_student_of_an_untidy_download_gets_a_row(tmp_path):
    first, second = ESSAYS["B"].split("And it's not just us.")
    files = {
        "Ann_1/part1.txt": first,
        "Ann_1/part2.md": second,
        "Ann_1/scan.pdf": "Not a PDF.",
        "Ann_2/essay.txt": ESSAYS["G"],
        "Ann_2/essay again.txt": ESSAYS["G"],
        "Bo_3/essay.docx": "Not a document.",
        "Cy_4/ensayo.txt": (ROOT / "tests/stored/spanish.txt").read_text(encoding="utf-8"),
        "Di_5/essay.txt": "123",
    }
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name.replace("/", "_assignsubmission_file/"), text)
    steps = []
    report = diarize.check_class(tmp_path / "class.zip", progress=lambda *step: steps.append(step))
    students = by_student(report)
    assert sorted(students) == ["Ann (1)", "Ann (2)", "Bo", "Cy", "Di"]
    assert students["Ann (1)"].text.split() == (first + second).split()
    assert "Not read: scan.pdf" in " ".join(students["Ann (1)"].notes)
    assert students["Ann (2)"].text == ESSAYS["G"]
    assert "same name" in students["Ann (2)"].notes[0]
    assert students["Cy"].language == "es"
    assert students["Bo"].error.startswith("this is no .docx file")
    assert students["Di"].error == "the text has no words"
    assert {("Reading", 8, 8), ("Checking", 5, 5)} <= set(steps)


def test_an_empty_zip_is_a_row_that_says_so(tmp_path):
    (tmp_path / "none").mkdir()
    report = diarize.check_class(shutil.make_archive(tmp_path / "empty", "zip", tmp_path / "none"))
    assert [own.error for own in report.submissions] == ["holds no documents"]
    report.save(tmp_path / "out")
    assert "holds no documents" in (tmp_path / "out/index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"submissions": {}}, "no submissions"),
        ({"submissions": "missing.zip"}, "does not exist"),
        ({"submissions": ESSAYS["B"]}, "does not exist"),
        ({"submissions": 3}, "must be a folder"),
        ({"submissions": {1: "Words."}}, "must be names"),
        ({"submissions": {"A": ROOT}}, "diarize.read"),
        ({"submissions": {f"s{n}": "Hi." for n in range(inputs.MAX_STUDENTS + 1)}}, "limit"),
        ({"known": "missing"}, "does not exist"),
        ({"false_alarm_rate": 5}, "between 0 and 1"),
        ({"template": ROOT}, "not a path"),
        ({"student_pattern": "("}, "no regular expression"),
        ({"jobs": 0}, "1 or more"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(diarize.InputError, match=cause):
        diarize.check_class(**{"submissions": {"A": "Some words."}} | arguments)
