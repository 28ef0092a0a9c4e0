import io
from dataclasses import replace

import pytest
from pdfminer.high_level import extract_text

import diarize
from diarize.classes.report.pages import ClassPages
from tests.support import browsers
from tests.support.drawn_results import HOSTILE
from tests.support.sample_class import ESSAYS, sample_report

browser, visit, expect = browsers.browser, browsers.visit, browsers.sync_api.expect


@pytest.fixture
def page(visit, tmp_path):
    sample_report().save(tmp_path)
    return visit(ClassPages(sample_report()).index(), "index.html")


def shown(page):
    return "".join(name[-1] for name in page.locator("tbody tr:visible th").all_inner_texts())


def test_thirty_students_fit_a_laptops_screen(visit):
    report = sample_report()
    rows = [
        replace(own, student=f"{own.student} {n}") for n in range(3) for own in report.submissions
    ]
    rows = [replace(own, shared=()) for own in rows[:30]]
    page = visit(ClassPages(replace(report, submissions=tuple(rows))).index())
    page.set_viewport_size({"width": 1366, "height": 730})
    expect(page.locator("tbody tr").last).to_be_in_viewport(ratio=1)


def test_the_table_is_filtered_and_sorted_by_keyboard(page):
    assert sorted(shown(page)[:4]) == list("CEHJ")
    page.keyboard.press("Tab")
    page.keyboard.type("ent b")
    assert (shown(page), page.inner_text("[role=status]")) == ("B", "1 of 12 shown")
    page.fill("#search", "")
    page.select_option("#show", label="flagged by shared wording")
    assert shown(page) == "CH"
    page.select_option("#show", label="everyone")
    page.focus("nav a:last-child")
    page.keyboard.press("Tab")
    for order in ("ABCDEFGHIJKL", "LKJIHGFEDCBA"):
        page.keyboard.press("Enter")
        assert shown(page) == order


def test_the_picture_leads_to_the_passages_side_by_side_and_back(page):
    assert page.locator("svg a").all_text_contents() == ["Student C", "Student H"]
    page.click("svg a text")
    here, there = (side.bounding_box() for side in page.locator(".pair p").all())
    assert here["x"] + here["width"] <= there["x"]
    page.click("text=See it in the text")
    expect(page.locator(".text mark")).to_be_in_viewport()
    page.click("text=The whole class")
    expect(page.locator("#students")).to_be_visible()


def test_the_view_is_kept_on_the_way_back_and_a_printed_table_names_its_filter(page):
    page.select_option("#show", label="flagged by shared wording")
    for _ in range(2):
        page.click("thead >> text=Student")
    for go_back in (page.go_back, lambda: page.click("text=The whole class")):
        page.click("tbody >> text=Student H >> nth=0")
        expect(page.locator("h1")).to_have_text("Student H")
        go_back()
        expect(page.locator("#shown")).to_have_text("2 of 12 shown")
        assert shown(page) == "HC"
    expect(page.locator("#filtered")).to_be_hidden()
    page.emulate_media(media="print")
    expect(page.locator("#filtered")).to_be_visible()
    assert page.inner_text("#filtered") == "Filtered: 2 of 12 students, flagged by shared wording."
    expect(page.locator("#files")).to_be_hidden()


def test_why_is_shown_whole_at_any_width_and_the_focus_moves_no_row(page):
    why, last = page.locator("tr.flagged .why").first, page.locator("tbody tr").last
    for width in (1366, 1200, 850, 360):
        page.set_viewport_size({"width": width, "height": 2000})
        assert 300 <= why.bounding_box()["width"] <= width - why.bounding_box()["x"]
        assert why.evaluate("cell => cell.scrollWidth <= cell.clientWidth")
        before = last.bounding_box()
        page.focus("tbody a")
        assert last.bounding_box() == before
        page.focus("#search")


def test_the_picture_has_room_for_a_large_number(visit):
    report = sample_report()
    rows = tuple(
        replace(own, shared=tuple(replace(passage, words=22_155) for passage in own.shared))
        for own in report.submissions
    )
    label = visit(ClassPages(replace(report, submissions=rows)).index()).locator("svg .words")
    assert label.text_content() == "22,155 words"
    assert label.evaluate("text => text.getBBox().x") >= 0


def test_in_print_and_without_colour_every_mark_is_a_shape_and_a_word(page):
    page.emulate_media(media="print", forced_colors="active")
    expect(page.locator("#controls")).to_be_hidden()
    marks = set(page.locator("td.mark").all_text_contents())
    assert marks == {"●flagged", "○not flagged", "–not run"}
    expect(page.locator("tr.flagged .why").first).to_have_css("white-space", "normal")


def test_names_and_essays_stay_text_and_fit_a_phone(visit):
    texts = {f"{own}{HOSTILE}": ESSAYS[own].replace("brothers", HOSTILE) for own in "CH"}
    pages = ClassPages(replace(diarize.check_class(texts), title=HOSTILE, assignment=(HOSTILE,)))
    for html, scripts in ((pages.index(), 1), (pages.student(0), 0)):
        page = visit(html)
        page.set_viewport_size({"width": 360, "height": 640})
        assert (page.locator("script").count(), page.locator("img").count()) == (scripts, 0)
        assert "<script>alert(1)</script>" in page.inner_text("main")
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_each_printed_sheet_has_the_headings_and_room_for_why(visit):
    report = sample_report()
    rows = tuple(
        replace(own, student=f"{own.student} {n}") for n in range(6) for own in report.submissions
    )
    rows = tuple(replace(own, shared=()) for own in rows)
    page = visit(ClassPages(replace(report, submissions=rows)).index())
    assert "Verdict" in extract_text(io.BytesIO(page.pdf(format="A4")), page_numbers=[1])
    page.emulate_media(media="print")
    # The width of A4 between its margins.
    page.set_viewport_size({"width": 658, "height": 900})
    assert page.locator("tr.flagged .why").first.bounding_box()["width"] >= 280


def test_on_a_phone_a_students_findings_and_files_have_the_whole_width(visit):
    report = sample_report()
    for html in ClassPages(report).student(0), report.case_file(report.submissions[0].student):
        page = visit(html)
        page.set_viewport_size({"width": 360, "height": 640})
        cells = page.locator("td:last-child").all()
        assert min(cell.bounding_box()["width"] for cell in cells) >= 300
