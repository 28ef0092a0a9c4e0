import re

import pytest

from diarize.classes.documents import CheckedFile
from diarize.report.documents import check_page
from diarize.report.pages import render
from diarize.results import Evidence, Passage, Reference
from diarize.spans import Span
from tests.support import browsers
from tests.support import drawn_results as drawn
from tests.support.drawn_results import HOSTILE, TEXT

browser, visit, sync_api = browsers.browser, browsers.visit, browsers.sync_api
each_kind = pytest.mark.parametrize("build", drawn.ALL)


def assert_stays_text(page, times):
    shown = HOSTILE.replace("\x1b", "\ufffd").replace("\u202e", "\ufffd")
    assert page.locator("script, img").count() == 0
    assert page.inner_text("body").count(shown) == times


@each_kind
def test_hostile_text_stays_text(visit, build):
    result = build(text=TEXT + HOSTILE + " \ud800", notes=(HOSTILE,), model=HOSTILE)
    assert_stays_text(visit(result.to_html(HOSTILE)), times=4)


def test_hostile_evidence_and_references_stay_text(visit):
    passage = Passage(drawn.START, drawn.END, 0.9, (Evidence("topic", "x", 1, 0, HOSTILE),))
    result = drawn.check(passages=(passage,), reference=Reference(30, HOSTILE))
    assert_stays_text(visit(result.to_html()), times=2)


def test_the_keyboard_leads_from_the_strip_to_the_evidence_to_the_text(visit):
    page = visit(drawn.check().to_html())
    for target in ("#evidence-1", "#text-1"):
        page.keyboard.press("Tab")
        sync_api.expect(page.locator(":focus")).to_have_css("outline-style", "solid")
        page.keyboard.press("Enter")
        sync_api.expect(page.locator(target)).to_be_in_viewport()
        assert page.url.endswith(target)


def test_marks_need_no_colour_and_survive_print(visit):
    page = visit(drawn.check().to_html())
    page.emulate_media(media="print", forced_colors="active")
    for selector, line in (("mark", "solid"), (".text .aside", "dotted")):
        sync_api.expect(page.locator(selector).first).to_have_css(
            "text-decoration-line", "underline"
        )
        sync_api.expect(page.locator(selector).first).to_have_css("text-decoration-style", line)
    assert page.locator(".text .tag:visible").all_inner_texts() == ["Passage 1", "end of 1"]
    page = visit(drawn.segmentation().to_html())
    assert page.locator(".text .tag").all_inner_texts() == ["Author A", "Author B", "Author A"]


def test_the_flag_on_the_strip_lies_where_the_passage_does(visit):
    page = visit(drawn.check().to_html())
    track, flag = (page.locator(name).bounding_box() for name in (".track", ".flag"))
    left = (flag["x"] - track["x"]) / track["width"]
    assert left == pytest.approx(drawn.START / len(TEXT), abs=0.01)


@each_kind
def test_a_narrow_screen_needs_no_sideways_scrolling(visit, build):
    page = visit(build(text=TEXT + "x" * 500).to_html("y" * 200))
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_index_leads_to_a_report_and_back(visit):
    name = "δοκίμιο.html"
    visit(check_page(drawn.check(), "Essay", index="index.html"), name)
    rows = [
        CheckedFile(HOSTILE, ("a",), check=drawn.check(), page=name),
        CheckedFile("b.doc", ("b",), error=HOSTILE),
    ]
    page = visit(render("index.html", title="Class", rows=rows, summary=["Two."]), "index.html")
    assert_stays_text(page, times=2)
    page.click("tbody a")
    sync_api.expect(page.locator("h1")).to_have_text("Essay")
    page.click("text=All documents")
    sync_api.expect(page.locator("h1")).to_have_text("Class")


def test_in_a_notebook_links_and_styles_stay_in_the_cell(visit):
    page = visit(f"<meta charset=utf-8><mark>notebook</mark>{drawn.check()._repr_html_()}")
    cell = page.frame_locator("iframe")
    cell.locator(".opening a").click()
    sync_api.expect(cell.locator("#text-1")).to_be_in_viewport()
    sync_api.expect(page.locator("mark")).to_have_css("text-decoration-line", "none")


def test_choosing_a_reason_marks_its_occurrences_and_no_others(visit):
    def reason(word):
        matches = re.compile(word).finditer(drawn.TEXT, drawn.START, drawn.END)
        spans = tuple(Span(*match.span()) for match in matches)
        return Evidence("style", word, 1, 0, f"many of {word!r}", len(spans), spans)

    reasons = reason(","), reason(" the "), reason("the library")
    page = visit(drawn.check(passages=(Passage(drawn.START, drawn.END, 0.9, reasons),)).to_html())
    outlined = """spans => spans.filter(span => getComputedStyle(span).outlineStyle === "solid")
        .map(span => span.textContent).join("")"""
    assert page.locator(".text span").evaluate_all(outlined) == ""
    for number, piece in enumerate(reasons[:2], 1):
        page.click(f"#reason-{number} a")
        assert page.locator(".text span").evaluate_all(outlined) == piece.feature * piece.count
        assert piece.description in page.inner_text(".chosen:visible")
