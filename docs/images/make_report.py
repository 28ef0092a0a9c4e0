"""Redraw report.png from the sample essay: python docs/images/make_report.py

Needs Playwright, and chromium on PATH.
"""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import diarize

here = Path(__file__).resolve().parent
sample = here.parents[1] / "examples" / "essays" / "two-voices.txt"
html = diarize.find_intrusions(diarize.read(sample)).to_html(sample.name)

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 960, "height": 600}, device_scale_factor=1.5)
    page.set_content(html)
    height = page.evaluate("document.getElementById('text').offsetTop")
    clip = {"x": 0, "y": 0, "width": 960, "height": height}
    page.screenshot(path=here / "report.png", full_page=True, clip=clip)
