"""Redraw report.png and class.png from the samples: python docs/images/make_report.py

Needs Playwright, and chromium on PATH.
"""

import shutil
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

import diarize
from diarize.classes.report.pages import ClassPages

here = Path(__file__).resolve().parent
examples = here.parents[1] / "examples"
essay = examples / "essays" / "two-voices.txt"
report = diarize.check_class(examples / "class" / "submissions", examples / "class" / "earlier")
# Each picture's page, its width, and the element above which it is cut.
PICTURES = {
    "report.png": (diarize.find_intrusions(diarize.read(essay)).to_html(essay.name), 960, "#text"),
    "class.png": (ClassPages(replace(report, title="Sample class")).index(), 1366, "footer"),
}

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    for name, (html, width, end) in PICTURES.items():
        page = browser.new_page(viewport={"width": width, "height": 600}, device_scale_factor=1.5)
        page.set_content(html)
        height = page.evaluate("end => document.querySelector(end).offsetTop", end)
        clip = {"x": 0, "y": 0, "width": width, "height": height}
        page.screenshot(path=here / name, full_page=True, clip=clip)
