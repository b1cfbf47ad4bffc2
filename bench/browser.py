"""Headless Chromium, for the benchmark and the tests of the HTML page."""

import os
import shutil
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--disable-dev-shm-usage", "--no-first-run",
    "--disable-background-networking", "--disable-component-update", "--disable-sync",
    "--window-size=1440,900",
]

UNTIL_DRAWN = """
const done = arguments[0];
(function check() {
  if (document.body?.ariaBusy === 'true') setTimeout(check, 2);
  else requestAnimationFrame(() => setTimeout(() => done(performance.now())));
})();
"""


def start_browser() -> Any:
    options: Any = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    browser = webdriver.Chrome(service=Service("chromedriver"), options=options)
    browser.set_script_timeout(60)
    return browser


def load(browser: Any, url: str) -> float:
    """Opens a page afresh, and gives the milliseconds until it was drawn."""
    browser.get("about:blank")
    browser.get(url)
    return float(browser.execute_async_script(UNTIL_DRAWN))
