import pytest

import crossdoc
from tests.report.test_browser import browser, visit  # noqa: F401
from tests.support.crossdoc_samples import BEES, FORMAL, NAMES, TEXTS
from tests.support.drawn_results import HOSTILE


@pytest.fixture
def show(visit):  # noqa: F811
    return lambda result, title="Class": visit(result.to_html(title))


def test_the_heat_map_is_in_cluster_order_with_each_group_framed(show):
    result = crossdoc.cluster(TEXTS, names=NAMES)
    page = show(result)
    grouped = [NAMES[text] for group in result.groups for text in group.texts]
    assert page.locator("svg .row").all_text_contents()[:5] == grouped
    assert page.locator("#groups li").all_inner_texts() == grouped
    frames = [frame.bounding_box() for frame in page.locator(".frame").all()]

    def is_framed(cell):
        box = cell.bounding_box()
        return any(
            0 <= box["x"] + 5 - f["x"] < f["width"] and 0 <= box["y"] + 5 - f["y"] < f["height"]
            for f in frames
        )

    dark = [c for c in page.locator(".cell").all() if float(c.get_attribute("fill-opacity")) > 0.5]
    assert len(dark) == 8
    assert all(map(is_framed, dark))
    assert "per 1,000 words in one of these two" in page.inner_text("#links")


def test_hostile_names_stay_text_and_the_page_fits_a_phone(show):
    names = [f"{HOSTILE}{number}" for number in range(9)]
    page = show(crossdoc.cluster([*TEXTS, TEXTS[0]], names=names), HOSTILE)
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.locator("script, img").count() == 0
    assert "<script>" in page.inner_text("#copies")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_verification_page(show):
    result = crossdoc.verify(FORMAL, [BEES, ""], false_alarm_rate=0.15, names=["bees", HOSTILE])
    page = show(result, HOSTILE)
    assert page.locator("script, img").count() == 0
    assert "Different: this reads less like" in page.inner_text(".answer")
    assert str(result.evidence[0]) in page.inner_text("main")
