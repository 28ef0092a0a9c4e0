"""Each job and each error, by the labels and roles that a teacher sees."""

import re
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import openpyxl
import pytest

import diarize
from diarize.report import wording
from diarize.web import limits
from tests.support.browsers import browser, sync_api  # noqa: F401
from tests.support.sample_class import EARLIER, ESSAYS, PROMPT
from tests.support.served import is_running, wait_until, zipped

expect = sync_api.expect
WORK, FOLDER = "Students' work as a zip or files", "Students' work as a folder"
MARKUP = "<img src=x onerror=alert(1)>"
TERMINAL_WORDS = re.compile(r"`| --\w|Traceback|Error\(|timeout|diarize-\w{8}")
PATIENCE = 60_000


@pytest.fixture
def open_page(browser, server):  # noqa: F811
    """Fails the test if a page asks another address for anything, or logs an error."""
    contexts, events = [], []

    def opened(**options):
        contexts.append(context := browser.new_context(**options))
        context.set_default_timeout(PATIENCE)
        context.on("request", lambda r: r.url.startswith(server.address) or events.append(r.url))
        context.on("console", lambda m: "status of 404" in m.text or events.append(m.text))
        context.on("weberror", lambda error: events.append(error.error.message))
        page = context.new_page()
        page.goto(server.address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert events == []


@pytest.fixture
def page(open_page):
    return open_page()


def file(name, content):
    data = content if isinstance(content, bytes) else content.encode()
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def press(page, name):
    page.get_by_role("button", name=name).click()
    page.wait_for_load_state()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_load_state()


def wait_for_report(page):
    link = page.get_by_role("link", name="Download the report")
    link.or_(page.get_by_role("button", name=re.compile("^Check th"))).wait_for()
    assert link.count(), page.inner_text("main")
    page.wait_for_load_state()
    assert not TERMINAL_WORDS.search(page.inner_text("body"))


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    return started.value


def expect_problem(page, label, words):
    field = page.get_by_label(label)
    expect(field).to_have_accessible_description(re.compile(words), timeout=PATIENCE)
    expect(field).to_have_attribute("aria-invalid", "true")
    assert not TERMINAL_WORDS.search(page.inner_text("body"))


def expect_usable(page):
    """Every control has a name, and the page fits a phone and a small window at 200%."""
    unnamed = r"^\s*- (button|textbox|combobox|checkbox|spinbutton|link|progressbar)(:|$| \[)"
    assert not re.search(unnamed, page.locator("body").aria_snapshot(), re.MULTILINE)
    for width in 320, 640, 1280:
        page.set_viewport_size({"width": width, "height": 720})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def student_names(page):
    heading = page.get_by_role("heading", level=1)
    expect(heading).to_have_text("Are these your students?", timeout=PATIENCE)
    return page.get_by_role("rowheader").all_inner_texts()


def drop(page, target, paths):
    """As from a file manager, which Playwright has no call for."""
    target.scroll_into_view_if_needed()
    box, session = target.bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in "dragEnter", "dragOver", "drop":
        event = {"type": kind, "x": box["x"] + 20, "y": box["y"] + box["height"] / 2, "data": data}
        session.send("Input.dispatchDragEvent", event)


def test_a_class_from_its_zip_to_its_deletion(page, server):
    before = server.files()
    moodle = {
        f"Student {own}_{n}_assignsubmission_file/essay.txt": ESSAYS[own]
        for n, own in enumerate("ABCH", 101)
    }
    earlier = [file("Student A.txt", EARLIER["A"]), file("unsigned.txt", EARLIER["B"])]
    expect_usable(page)
    page.get_by_label(WORK).set_input_files(file("Year 9.zip", zipped(moodle)))
    page.get_by_label("Earlier work as a zip or files").set_input_files(earlier)
    page.get_by_label("Assignment as a file").set_input_files(file("task.txt", PROMPT))
    press(page, "Continue")

    assert student_names(page) == [f"Student {own}" for own in "ABCH"]
    expect(page.get_by_label("Student A.txt")).to_have_value("0")
    expect_usable(page)
    with page.expect_response("**/corrections"):
        page.get_by_label("unsigned.txt").select_option(label="Student B")
    page.reload()
    expect(page.get_by_label("unsigned.txt")).to_have_value("1")
    page.get_by_label("Correct the name of Student A").fill(MARKUP)
    press(page, "Check the class")

    wait_for_report(page)
    expect(page.get_by_role("heading", level=1)).to_have_text("Year 9")
    expect(page.get_by_role("row", name=re.compile("^Student C"))).to_contain_text("Student H")
    expect(page.get_by_role("rowheader", name=MARKUP)).to_be_visible()
    page.get_by_label("Find").fill("Student B")
    expect(page.get_by_role("rowheader")).to_have_count(1)
    follow(page, "Student B")
    expect(page.get_by_role("main")).to_contain_text("unsigned.txt")
    assert str(server.temporary) not in page.content()
    with zipfile.ZipFile(download(page, "Download the report").path()) as archive:
        assert {"index.html", "Student-B.html", "Student-B.case.html", "class.xlsx"} <= set(
            archive.namelist()
        )
        for data in map(archive.read, archive.namelist()):
            assert server.root.encode() not in data
            assert bytes(server.temporary) not in data
    spreadsheet = download(page, "Download the spreadsheet")
    assert spreadsheet.suggested_filename == "Year 9 report.xlsx"
    with open(spreadsheet.path(), "rb") as stream:
        assert "Student H" in [row[0] for row in openpyxl.load_workbook(stream).active.values]

    page.go_back()
    page.go_back()
    expect(page.get_by_label("Correct the name of Student A")).to_have_value(MARKUP)
    second = page.context.new_page()
    second.goto(server.address)
    follow(second, "Year 9")
    report = second.url
    follow(second, "Delete the whole class…")
    expect_usable(second)
    press(second, "Delete Year 9")
    expect(second.get_by_text("The check was deleted")).to_be_visible()
    assert server.files() == before
    assert page.goto(report).status == 404
    expect(page.get_by_role("alert")).to_contain_text("was deleted")


def test_the_sample_class_takes_one_key(page):
    for _ in range(3):
        page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Try the sample class")).to_be_focused()
    page.keyboard.press("Enter")
    wait_for_report(page)
    expect(page.get_by_role("rowheader")).to_have_count(12)
    expect(page.get_by_role("row", name=re.compile("^Student H flagged"))).to_be_visible()
    expect_usable(page)


def test_the_sample_text_works_without_scripts(open_page):
    page = open_page(java_script_enabled=False)
    follow(page, "Look at one text")
    press(page, "Try the sample text")
    wait_for_report(page)
    expect(page.get_by_role("heading", name="Who wrote which part")).to_be_visible()


def test_a_pasted_text_gets_the_librarys_answers(page, two_voices):
    text = f"{two_voices.strip()} It said {MARKUP} there."
    follow(page, "Look at one text")
    expect_usable(page)
    page.get_by_label("Paste the text").fill(text)
    page.reload()
    page.get_by_label("Number of authors").fill("3")
    press(page, "Check this text")
    wait_for_report(page)
    check, shown = diarize.find_intrusions(text), page.get_by_role("main")
    expect(shown).to_contain_text(wording.segmentation_headline(diarize.segment(text, 3)))
    expect(shown).to_contain_text("Suspicious:")
    expect(shown).to_contain_text(check.passages[0].evidence[0].description)
    marked = "".join(page.locator("mark").all_text_contents())
    flagged = "".join(text[passage.start : passage.end] for passage in check.passages)
    assert "".join(marked.split()) == "".join(flagged.split())
    expect(shown).to_contain_text(MARKUP)
    for link in shown.locator("[href^='#']").all():
        expect(page.locator(link.get_attribute("href"))).to_have_count(1)
    expect_usable(page)
    assert "Who wrote which part" in download(page, "Download the report").path().read_text("utf-8")
    follow(page, "Change what you entered")
    expect(page.get_by_label("Paste the text")).to_have_value(text)


def test_a_folder_is_chosen_or_dropped_and_its_students_are_regrouped(page, tmp_path):
    for name in "Student A/essay.txt", "Student A/notes.txt", "Student B/essay.txt", ".DS_Store":
        (path := tmp_path / "Year 8" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(name)
    page.get_by_label(FOLDER).set_input_files(tmp_path / "Year 8")
    press(page, "Continue")
    assert student_names(page) == ["Student A", "Student B"]
    follow(page, "Check a class")
    drop(page, page.get_by_role("group", name="Students' work"), [tmp_path / "Year 8"])
    expect(page.get_by_text("files chosen: Year 8")).to_be_visible()
    press(page, "Continue")
    assert student_names(page) == ["Student A", "Student B"]

    page.get_by_label("Correct the name of Student B").fill("")
    page.get_by_label("Leave out Student A").check()
    page.get_by_label("Leave out Student B").check()
    press(page, "Check the class")
    expect_problem(page, "Correct the name of Student B", "Type a name")
    expect(page.get_by_text("Keep at least one")).to_be_visible()
    page.get_by_label("Leave out Student A").uncheck()
    page.get_by_label("Leave out Student B").uncheck()
    page.get_by_label("Correct the name of Student B").fill("Student A")
    press(page, "Check the class")
    assert student_names(page) == ["Student A"]
    page.get_by_label("These are by different students").check()
    press(page, "Check the class")
    assert student_names(page) == ["Student A", "Student B"]
    page.get_by_label("These are by different students").check()
    press(page, "Check the class")
    assert student_names(page) == ["essay", "notes", "Student B"]


def test_nothing_is_lost_between_drops_choices_clicks_and_tabs(page, tmp_path):
    work = {"Zoë Student.txt": ESSAYS["A"], "Student B.txt": ESSAYS["B"]}
    (tmp_path / "Year 7.zip").write_bytes(zipped(work))
    drop(page, page.get_by_role("group", name="Students' work"), [tmp_path / "Year 7.zip"])
    expect(page.get_by_text("1 file chosen")).to_be_visible()
    page.get_by_label(WORK).set_input_files(file("Student D.txt", ""))
    # As when the dialogue is cancelled.
    page.get_by_label(WORK).set_input_files([])
    page.get_by_label("Earlier work as a zip").set_input_files(file("zoe_student.txt", "Words."))
    page.get_by_role("button", name="Continue").dblclick()
    assert set(student_names(page)) == {"Student B", "Student D", "Zoë Student"}
    expect(page.get_by_role("row", name="Student D")).to_contain_text("empty", timeout=PATIENCE)

    second = page.context.new_page()
    second.goto(page.url)
    second.get_by_label("Correct the name of Student B").press_sequentially("The ")
    follow(second, "Check a class")
    expect(second.get_by_role("rowheader", name="Year 7")).to_have_count(1)
    expect_usable(second)
    page.get_by_role("button", name="Yes, it is by Zoë Student").click()
    press(page, "Add or remove files")
    page.get_by_text("Remove single files").click()
    expect_usable(page)
    page.get_by_label("File to replace").select_option(label="Student D: Student D.txt")
    page.get_by_label("New file").set_input_files(file("mended.txt", ESSAYS["D"]))
    press(page, "Continue")
    expect(page.get_by_label("Correct the name of Student B")).to_have_value("The Student B")
    expect(page.get_by_role("row", name=re.compile("^Zoë"))).to_contain_text("zoe_student.txt")
    expect(page.get_by_role("row", name=re.compile("^Student D"))).not_to_contain_text("empty")


def test_earlier_work_is_corrected_in_a_large_class(page):
    work = zipped({f"Student {n:03}x.txt": "Words." for n in range(101)})
    page.get_by_label(WORK).set_input_files(file("now.zip", work))
    page.get_by_label("Earlier work as a zip or files").set_input_files(file("then.zip", work))
    press(page, "Continue")
    owner = page.get_by_label("Student 000x.txt")
    expect(owner.get_by_role("option")).to_have_count(2)
    owner.focus()
    expect(owner.get_by_role("option")).to_have_count(102)
    expect(owner).to_have_value("0")


def test_a_classs_errors_stand_beside_their_causes_and_lose_nothing(page):
    page.get_by_label("Assignment as pasted text").fill(PROMPT)
    press(page, "Continue")
    expect_problem(page, WORK, "Choose the students' work first")
    expect(page.get_by_label(WORK)).to_be_focused()
    for content, words in (b"PK", "damaged.*download it again"), (zipped({}), "no documents"):
        page.get_by_label(WORK).set_input_files(file(f"{MARKUP}.zip", content))
        press(page, "Continue")
        expect_problem(page, WORK, f"{re.escape(MARKUP)}.*{words}")
    page.get_by_label(WORK).set_input_files(file("Student A.txt", ESSAYS["A"]))
    page.get_by_label("Earlier work as a zip or files").set_input_files(file("old.zip", b"PK"))
    page.get_by_label("Assignment as a file").set_input_files(file("task.docx", "No Word file."))
    press(page, "Continue")
    page.reload()
    expect_problem(page, "Earlier work as a zip or files", "old.zip: the zip is damaged")
    expect_problem(page, "Assignment as a file", "task.docx: .*ask for a new copy")
    expect(page.get_by_label("Assignment as pasted text")).to_have_value(PROMPT)
    press(page, "Continue")
    assert student_names(page) == ["Student A"]
    press(page, "Add or remove files")
    page.get_by_label("Remove it").check()
    page.get_by_label(WORK).set_input_files(file("Student B.txt", ESSAYS["B"]))
    press(page, "Continue")
    assert student_names(page) == ["Student B"]


def test_a_texts_errors_stand_beside_their_causes_and_lose_nothing(page, tmp_path):
    follow(page, "Look at one text")
    press(page, "Check this text")
    expect_problem(page, "Paste the text", "Paste a text here")
    for name, content, words in (
        ("a.zip", "PK", "Choose one file"),
        ("empty.txt", "", "empty.txt: the file is empty"),
        ("crash.txt", "Crash now.", "crash.txt: it could not be read; save it"),
    ):
        page.get_by_label("Choose a file").set_input_files(file(name, content))
        press(page, "Check this text")
        expect_problem(page, "Choose a file", words)
    text = "\nIt rained all day. We stayed in."
    page.get_by_label("Paste the text").fill(text)
    for number, words in ("0", "from 1 to 20"), ("2.5", "whole number"), ("5", "a smaller number"):
        page.get_by_label("Number of authors").fill(number)
        press(page, "Check this text")
        expect_problem(page, "Number of authors", words)
        expect(page.get_by_label("Paste the text")).to_have_value(text)
    page.get_by_label("Number of authors").fill("")
    (tmp_path / "short.txt").write_text(text)
    drop(page, page.get_by_label("Paste the text"), [tmp_path / "short.txt"])
    expect(page.get_by_text("1 file chosen")).to_be_visible()
    press(page, "Check this text")
    expect_problem(page, "Choose a file", "both a pasted text and a file")
    page.get_by_label("Paste the text").fill("")
    press(page, "Check this text")
    wait_for_report(page)
    expect(page.get_by_role("heading", level=1)).to_have_text("short.txt")
    expect(page.get_by_role("main")).to_contain_text("Inconclusive")


def test_a_file_past_the_limit_is_never_sent(page, tmp_path):
    with open(tmp_path / "Student A.pdf", "wb") as large:
        large.truncate(limits.MAX_BYTES + 1)
    (tmp_path / "Student B.txt").write_text(ESSAYS["B"], encoding="utf-8")
    page.get_by_label(WORK).set_input_files(sorted(tmp_path.iterdir()))
    expect_problem(page, WORK, "Student A.pdf is over the limit of 100 MB")
    press(page, "Continue")
    assert student_names(page) == ["Student B"]


def test_a_run_is_cancelled_and_a_hang_or_a_crash_costs_one_row(page, server):
    work = {"Student A": ESSAYS["A"], "Student X": "Crash now.", "Student Y": "Hold on."}
    page.get_by_label(WORK).set_input_files([file(f"{n}.txt", text) for n, text in work.items()])
    held = len(server.held_readers())
    press(page, "Continue")
    crashed = page.get_by_role("row", name="Student X")
    expect(crashed).to_contain_text("could not be read", timeout=PATIENCE)
    wait_until(lambda: len(server.held_readers()) > held)
    press(page, "Check the class")
    wait_until(lambda: len(server.held_readers()) > held + 1)
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("Reading the files")
    expect_usable(page)
    press(page, "Cancel")
    expect(page.get_by_text("The check was cancelled")).to_be_visible()
    assert student_names(page) == list(work)
    wait_until(lambda: not is_running(server.held_readers()[-1]))
    press(page, "Check the class")

    second = page.context.new_page()
    second.goto(server.address + "text")
    second.get_by_label("Choose a file").set_input_files(file("slow.txt", "Hold on."))
    press(second, "Check this text")
    expect_problem(second, "Choose a file", "slow.txt: it was not done after 8 seconds; save it")
    wait_for_report(page)
    expect(page.get_by_role("row", name="Student X")).to_contain_text("could not be read")
    expect(page.get_by_role("row", name="Student Y")).to_contain_text("not done after 8 seconds")
    expect(page.get_by_role("row", name="Student A")).not_to_contain_text("error")


def test_another_site_can_start_and_read_nothing_even_with_the_address(browser, server):  # noqa: F811
    class OtherSite(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            form = f'<form method="post" action="{server.address}class/sample"><button>Go</button>'
            self.wfile.write(f'<iframe src="{server.address}"></iframe>{form}'.encode())

    before = server.files()
    with ThreadingHTTPServer(("127.0.0.1", 0), OtherSite) as site, browser.new_page() as page:
        Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        assert "Check a class" not in page.frames[1].content()
        read = "address => fetch(address).then(() => 'read', () => 'refused')"
        assert page.evaluate(read, server.address) == "refused"
        press(page, "Go")
        expect(page.get_by_text("came from another site")).to_be_visible()
        site.shutdown()
    assert server.files() == before
