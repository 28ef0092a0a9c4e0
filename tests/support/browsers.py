"""Fixtures that open pages in Chromium."""

import shutil

import pytest

sync_api = pytest.importorskip("playwright.sync_api", reason="needs Playwright")


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs chromium on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, and fails the test if it asks for anything else or logs an error."""
    page, events = browser.new_page(viewport={"width": 1000, "height": 600}), []
    page.on("request", lambda r: r.url.startswith(tmp_path.as_uri()) or events.append(r.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(error.message))

    def show(html, name="page.html"):
        (tmp_path / name).write_text(html, encoding="utf-8")
        page.goto((tmp_path / name).as_uri())
        return page

    yield show
    page.close()
    assert events == []
