"""Nothing that a teacher enters is lost, and no old report passes for the current one."""

import csv
import io
import zipfile
from threading import Semaphore

import pytest

import diarize
from diarize.models.presets import load_model
from diarize.web import jobs
from diarize.web.runs import Runs
from diarize.web.server import create_app
from diarize.web.tasks.classes import find_roster
from diarize.web.views import class_files
from tests.support.sample_class import EARLIER, ESSAYS
from tests.support.served import zipped
from tests.support.tabs import Tab

WORK, OLD_WORK = "Students' work as a zip or files", "Earlier work as a zip or files"
NAMES = {"A": "Student A", "B": "Student B", "D": "Student D"}
OUTDATED = "This report is out of date"


def moodle(name, number, file="essay.txt"):
    return f"{name}_{number}_assignsubmission_file/{file}"


DOWNLOAD = {moodle(name, ord(own)): ESSAYS[own] for own, name in NAMES.items()}


@pytest.fixture
def home(tmp_path):
    runs = Runs(tmp_path, 60)
    yield Tab(create_app(runs).test_client())
    runs.delete_all()


@pytest.fixture
def students(home):
    home.attach(WORK, {"Year 9.zip": zipped(DOWNLOAD)})
    home.attach(OLD_WORK, {"Student A.txt": EARLIER["A"], "unsigned.txt": EARLIER["B"]})
    return home.press("Continue")


@pytest.fixture
def corrected(students):
    students.fill("name of Student A", "Renamed").fill("Leave out Student D", True)
    return students.fill("unsigned.txt", "Student B")


@pytest.fixture
def slots(monkeypatch):
    """No check gets beyond waiting for its turn, until this is released."""
    monkeypatch.setattr(jobs, "_SLOTS", none_free := Semaphore(0))
    return none_free


def assert_corrections_stand(tab):
    assert tab.field("name of Student A").value == "Renamed"
    assert tab.field("Leave out Student D").checked
    assert (tab.chosen("unsigned.txt"), tab.chosen("Student A.txt")) == ("Student B", "Renamed")
    assert tab.field("Name of this check").value == "Year 9"


def table(report):
    text = report.client.get(report.path.replace("index.html", "class.csv")).data
    return {row["student"]: row for row in csv.DictReader(io.StringIO(text.decode("utf-8-sig")))}


def checks(tab):
    return Tab(tab.client).rows


def test_corrections_stay_when_files_are_added_or_left_as_they_are(corrected):
    assert_corrections_stand(corrected.press("Add or remove").press("Continue"))
    corrected.press("Add or remove").attach(WORK, {"Late Student.txt": ESSAYS["E"]})
    corrected.attach(OLD_WORK, {"A first one.txt": ESSAYS["F"]}).press("Continue")
    assert set(corrected.rows) == {"Late Student", *NAMES.values()}
    assert_corrections_stand(corrected)
    report = corrected.press("Check the class").wait()
    assert {name: row["earlier_files"] for name, row in table(report).items()} == {
        "Late Student": "",
        "Renamed": "earlier/Student A.txt",
        "Student B": "earlier/unsigned.txt",
    }
    assert "Left out as you asked, and not checked: Student D (essay.txt)." in report.text


def test_a_new_download_keeps_the_corrections_of_unchanged_students_only(corrected):
    def exchange(download):
        corrected.press("Add or remove").fill("Remove it", True)
        return corrected.attach(WORK, {"again.zip": zipped(download)}).press("Continue")

    assert_corrections_stand(exchange({moodle("Late Student", 1): ESSAYS["E"]} | DOWNLOAD))
    exchange(DOWNLOAD | {moodle("Student B", ord("B")): ESSAYS["F"]})
    assert "The files of Student B have changed or gone" in corrected.text
    assert corrected.chosen("unsigned.txt") == "Nobody in this class"
    assert corrected.field("name of Student A").value == "Renamed"


def test_every_file_of_two_downloads_is_accounted_for_before_and_after_the_run(corrected):
    revised = {moodle("Student A", ord("A")): f"{ESSAYS['A']} One more sentence."}
    damaged = {moodle("Student B", ord("B"), "part two.docx"): b"No Word file."}
    corrected.press("Add or remove").attach(
        WORK, {"Year 9.zip": zipped(DOWNLOAD | revised | damaged)}
    )
    assert_corrections_stand(corrected.press("Continue").wait())
    assert "essay.txt is replaced by Year 9 (2).zip/" in corrected.rows["Student A"]
    assert "part two.docxCannot be read" in corrected.rows["Student B"]
    report = corrected.press("Check the class").wait()
    fates = [own.split(", ")[1].split()[0] for own in report.texts("//*[@id='files']//li")]
    assert fates == ["judged", "replaced", "judged", "not", "replaced"]
    assert "Student D (essay.txt, essay.txt)" in report.text
    assert table(report)["Student B"]["verdict"] == "inconclusive"


@pytest.mark.parametrize("packed", [True, False], ids=["zip", "folder"])
def test_one_file_is_removed_and_one_replaced(home, packed):
    files = DOWNLOAD | {moodle("Student B", ord("B")): b"", moodle("Zoë", 7): ESSAYS["E"]}
    upload = {"9.zip": zipped(files)} if packed else {f"9/{n}": own for n, own in files.items()}
    tab = home.attach(WORK, upload).press("Continue").wait()
    assert "Cannot be read: the file is empty" in tab.rows["Student B"]
    tab.fill("name of Student B", "Renamed").press("Add or remove")
    tab.attach("New file", {"mended.md": ESSAYS["B"]}).press("Continue")
    assert "Choose both the file to replace" in tab.text
    tab.fill("Remove Student A:", True).fill("File to replace", "Renamed")
    tab.attach("New file", {"mended.md": ESSAYS["B"]}).press("Continue").wait()
    assert list(tab.rows) == ["Student B", "Student D", "Zoë"]
    assert "essay.md" in tab.rows["Student B"]
    assert "annot be read" not in tab.text
    report = tab.press("Check the class").wait()
    for name, own in ("Renamed", "B"), ("Student D", "D"), ("Zoë", "E"):
        assert " ".join(ESSAYS[own].split()[-8:]) in report.copy().follow(name).text


def test_listing_the_students_may_wait_for_every_file(home, monkeypatch):
    limits = {}

    def timed(function, item, seconds):
        limits[function] = seconds
        return jobs.in_child(function, item, seconds)

    monkeypatch.setattr(class_files, "in_child", timed)
    home.attach(WORK, {"a.zip": zipped({f"{n}.txt": "A note." for n in range(30)})})
    assert len(home.press("Continue").rows) == 30
    assert limits[find_roster] > 30 * 60


def test_a_zip_that_cannot_be_changed_stays_whole(home):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("Student A.txt", ESSAYS["A"])
        archive.writestr("Student B.txt", ESSAYS["B"], zipfile.ZIP_BZIP2)
    tab = home.attach(WORK, {"9.zip": buffer.getvalue()}).press("Continue").press("Add or remove")
    assert "zip cannot be changed" in tab.fill("Remove Student A:", True).press("Continue").text
    assert list(tab.press("Continue").rows) == ["Student A", "Student B"]


def test_a_run_restarts_with_corrections_and_files_that_come_during_it(students, slots):
    progress = students.copy().press("Check the class", times=2)
    students.fill("name of Student A", "Renamed").save()
    assert "lacks your last corrections" in progress.reload().text
    assert students.press("Check the class").texts("//h1") == ["Checking Year 9"]
    assert "lacks your last corrections" not in students.text
    late = Tab(students.client, "/class/1/files").attach(WORK, {"Late Student.txt": ESSAYS["E"]})
    assert "stopped, since its files have changed" in late.press("Continue").text
    late.copy().press("Check the class")
    late.fill("name of Student B", "Also renamed").press("Check the class")
    slots.release()
    assert set(table(late.wait())) == {"Renamed", "Also renamed", "Student D", "Late Student"}
    assert OUTDATED not in late.text


def download_name(report):
    response = report.client.get(report.link("Download the report"))
    response.close()
    return response.headers["Content-Disposition"].partition("=")[2].strip('"')


def test_a_report_is_out_of_date_for_as_long_as_its_inputs_differ(students):
    report = students.copy().press("Check the class").wait()
    students.fill("Name of this check", "Term 2").save()
    students.copy().press("Add or remove").press("Continue")
    assert OUTDATED not in report.reload().text
    assert download_name(report) == "Term 2 report.zip"
    students.fill("unsigned.txt", "Student B").save()
    assert OUTDATED in report.reload().text
    assert OUTDATED in report.copy().follow("Student A").text
    assert download_name(report) == "Year 9 report (out of date).zip"
    assert "Report out of date" in checks(report)["Term 2"]
    assert "report on Year 9 is out of date" in Tab(report.client).follow("Term 2").text
    students.fill("unsigned.txt", "Nobody").save()
    assert OUTDATED not in report.reload().text
    files = students.press("Add or remove").fill("Remove it", True)
    files.attach(WORK, {"Year 9.zip": zipped(dict.fromkeys(DOWNLOAD, "Other words."))})
    files.press("Continue")
    assert OUTDATED in report.reload().text


@pytest.mark.parametrize("files", [{"empty.txt": b""}, {"a.zip": b"PK"}])
def test_a_refused_text_leaves_the_old_report_under_its_own_name(home, files):
    form = home.follow("Look at one text").attach("Choose a file", {"first.txt": "It rained."})
    report = form.press("Check this text").wait()
    form = report.copy().follow("Change what").attach("Choose a file", files)
    assert "report on first.txt is out of date" in form.press("Check this text").wait().text
    assert OUTDATED in report.reload().text
    assert download_name(report) == "first txt report (out of date).html"


def test_deleting_asks_first_and_names_the_class(students):
    page = students.press("Check the class").wait().follow("Student A")
    assert not page.page.forms
    question = page.follow("Delete the whole class")
    assert "the whole check Year 9 (3 students, added" in question.text
    assert "Year 9" in question.copy().follow("Keep it").texts("//h1")
    assert not question.press("Delete Year 9").rows


def test_checks_have_names_of_their_own_and_a_double_click_makes_one(home, slots):
    work = {"Student A.txt": "Some words.", "Student B.txt": "Other words."}
    assert len(home.copy().attach(WORK, work).press("Continue", times=2).rows) == 2
    home.copy().attach(WORK, {"Student C.txt": "Words."}).press("Continue")
    home.copy().press("Try the sample class", times=2)
    home.copy().follow("Look at one").fill("Paste", "It rained.").press("Check this", times=2)
    listed = checks(home)
    assert list(listed) == ["It rained.", "Sample class", "Class (2)", "Class"]
    created = home.client.application.extensions["runs"].get(1).created
    assert f"2 students {created.day} {created:%B, %H:%M}" in listed["Class"]
    home.reload().fill("New name of It rained.", " <b>Weather ").press("Save")
    assert next(iter(home.rows)) == "<b>Weather"


def test_a_form_that_is_sent_again_with_other_files_is_another_check(home):
    form = home.page
    for text in "Some words.", "More words.":
        home.page = form
        home.attach(WORK, {"Student A.txt": text}).press("Continue")
    assert len(checks(home)) == 2


def test_undoing_a_join_brings_back_the_names_and_the_earlier_work(students):
    students.fill("name of Student B", "Student A").save().press("Check the class")
    assert list(students.rows) == ["Student A", "Student D"]
    students.fill("by different students", True).press("Check the class")
    assert list(students.rows) == list(NAMES.values())
    assert students.field("name of Student B").value == "Student B"
    assert students.chosen("Student A.txt") == "Student A"


def test_two_tabs_lose_none_of_each_others_corrections(students, slots):
    other = students.copy()
    students.fill("name of Student A", "First try").fill("Leave out Student D", True).save()
    other.fill("name of Student A", "Renamed").save()
    students.copy().press("Add or remove").attach(WORK, {"A Late One.txt": "Words."}).press("Cont")
    students.fill("unsigned.txt", "Student B").press("Check the class")
    assert "had changed since you opened that page" in students.text
    assert_corrections_stand(students)
    assert_corrections_stand(other.save().reload())


def test_two_tabs_lose_none_of_each_others_files_or_texts(students):
    first = students.press("Add or remove")
    second, third = first.copy(), first.copy()
    first.fill("as pasted text", "Question one.").attach(WORK, {"Late Student.txt": "Words."})
    first.press("Continue")
    assert list(second.fill("Remove it", True).press("Continue").rows) == ["Late Student"]
    assert "Both texts were kept" in third.fill("as pasted", "Question two.").press("Cont").text
    pasted = third.press("Add or remove").field("as pasted text").value
    assert pasted.split() == ["Question", "one.", "Question", "two."]


def test_a_text_from_an_old_tab_becomes_a_check_of_its_own(home, slots):
    home.follow("Look at one").fill("Paste", "It rained.").press("Check this")
    first, second = Tab(home.client, "/text/1"), Tab(home.client, "/text/1")
    first.fill("Paste", "It snowed.").press("Check this", times=2)
    second.fill("Paste", "It hailed.").press("Check this", times=2)
    assert list(checks(home)) == ["It hailed.", "It snowed."]


def test_the_students_step_shows_unreadable_files_names_and_suggestions(home):
    now = {moodle("José García", 1): ESSAYS["A"], moodle("Student B", 2, "scan.pdf"): b"%PDF-1.4"}
    then = {moodle("Garcia Jose", 8): EARLIER["A"], moodle("Student B", 9, "old.docx"): b"No."}
    home.attach(WORK, {"now.zip": zipped(now)}).attach(OLD_WORK, {"then.zip": zipped(then)})
    tab = home.press("Continue").wait()
    assert "2 files cannot be read" in tab.text
    assert tab.rows["Student B"].count("Cannot be read: ") == 2
    assert "Earlier work Garcia Jose: essay.txt in then.zip is by" in tab.texts("//label")
    assert "Perhaps José García" in tab.text
    assert tab.chosen("Garcia Jose") == "Nobody in this class"
    assert "assignsubmission" not in tab.text


def test_a_case_file_is_downloaded_without_the_servers_links(students):
    report = students.press("Check the class").wait()
    assert (
        'href="Student-A.case.html"'
        in report.client.get(report.path.replace("index", "Student-A")).text
    )
    answer = report.client.get(report.path.replace("index", "Student-A.case"))
    assert (
        answer.headers["Content-Disposition"] == 'attachment; filename="Student A case file.html"'
    )
    assert ("SHA-256: " in answer.text, "/checks/" in answer.text) == (True, False)
    answer.close()


def test_the_chosen_preset_checks_both_a_class_and_a_text(tmp_path, home):
    assert "non-commercial" in home.text
    runs = Runs(tmp_path / "open", 60, "open")
    try:
        first = Tab(create_app(runs).test_client())
        assert "The model is open." in first.text
        students = first.copy().attach(WORK, {"Year 9.zip": zipped(DOWNLOAD)}).press("Continue")
        of_class = students.press("Check the class").wait()
        of_text = first.follow("Look at one").press("Try the sample").wait()
    finally:
        runs.delete_all()
    assert (
        diarize.check_class({own: ESSAYS[own] for own in NAMES}, preset="open").model
        in of_class.text
    )
    assert f"the model {load_model('open').identity}" in of_text.text


def test_the_advice_on_a_picture_is_given_once(home):
    files = DOWNLOAD | {moodle("Student E", 5, "photo.jpg"): b"\xff\xd8\xff\xe0" + bytes(100)}
    row = home.attach(WORK, {"now.zip": zipped(files)}).press("Continue").wait().rows["Student E"]
    assert "no text to read; ask for the original, or have its text recognised (OCR)" in row
