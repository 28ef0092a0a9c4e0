"""Redraw serve.png: python docs/images/serve.py

Needs Playwright, and chromium on PATH.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

command = [sys.executable, "-m", "diarize", "serve", "--no-browser"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 960, "height": 600}, device_scale_factor=1.5)
            page.goto(server.stdout.readline().strip())
            page.screenshot(path=Path(__file__).with_suffix(".png"), full_page=True)
    finally:
        server.terminate()
