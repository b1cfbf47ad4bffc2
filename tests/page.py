"""Drives a page in headless Chromium as a user would, and reads what it shows."""

import json
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

from bench.browser import load

FLAME_ROW = 19

READ_TABLE = """
const [list, rows] = [document.querySelector(arguments[0] + ' .rows'), []];
const body = list.firstChild;
for (let top = 0; top < body.offsetHeight; top += Math.max(list.clientHeight, 1)) {
  list.scrollTop = top;
  list.dispatchEvent(new Event('scroll'));
  for (const row of body.children) {
    rows[(row.offsetTop - body.offsetTop) / row.offsetHeight] = Object.fromEntries(
      [...row.children].map((cell) => {
        const exact = cell.querySelector('data');
        const text = (cell.querySelector('.name') ?? cell).textContent;
        return [cell.classList[0].slice(5), exact ? Number(exact.value) : text];
      }).concat([['marks', [...row.classList, row.ariaSelected === 'true' ? 'selected' : '']]]));
  }
}
return rows;
"""


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, path, fragment=""):
        load(self.browser, f"{Path(path).resolve().as_uri()}#{fragment}")

    def check_quiet(self):
        """Nothing was written to the console, and nothing fetched but the page itself."""
        assert self.browser.get_log("browser") == []
        for entry in self.browser.get_log("performance"):
            message = json.loads(entry["message"])["message"]
            if message["method"] == "Network.requestWillBeSent":
                request = message["params"]
                own = request["request"]["url"] == request["documentURL"]
                assert request["request"]["url"].startswith("file:" if own else "data:")

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.find(selector).get_property("textContent")

    def value(self, selector):
        """The exact figure behind the last one that an element shows."""
        return float(self.all(f"{selector} data")[-1].get_property("value"))

    def click(self, selector, text=""):
        next(found for found in self.all(selector) if text in found.text).click()

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    @property
    def fragment(self):
        return dict(parse_qsl(urlsplit(self.browser.current_url).fragment))

    @property
    def selected(self):
        return self.text("#details h2 .name")

    def table(self, selector=".table"):
        return self.browser.execute_script(READ_TABLE, selector)

    def neighbours(self, side):
        """{name: [cost, calls]} of the callers or callees, with whichever figures are shown."""
        return {row.find_element(By.CSS_SELECTOR, ".name").get_property("textContent"):
                [int(data.get_property("value")) for data in row.find_elements(By.TAG_NAME, "data")]
                for row in self.all(f"#{side} .neighbour:enabled")}

    def point(self, actions, selector, share, y):
        """Moves the pointer `share` of the way across an element and `y` pixels down it."""
        box = self.find(selector).rect
        actions.w3c_actions.pointer_action.move_to_location(
            round(box["x"] + share * box["width"]), round(box["y"] + y))
        return actions

    def at_flame(self, share, depth):
        actions = ActionChains(self.browser, duration=0)
        return self.point(actions, ".flame canvas", share, (depth + 0.5) * FLAME_ROW)

    def hover(self, share, depth):
        """What the tooltip says of the box there, or None where there is none."""
        self.at_flame(share, depth).perform()
        if not self.find("#tooltip").is_displayed():
            return None
        facts = zip(self.all("#tooltip dt"), self.all("#tooltip dd"))
        return {"name": self.text("#tooltip .heading"), **{dt.text: dd.text for dt, dd in facts}}

    def flame_colour(self, share, depth):
        return self.browser.execute_script("""
            const canvas = document.querySelector('.flame canvas');
            const pixel = new OffscreenCanvas(1, 1).getContext('2d');
            pixel.drawImage(canvas, -Math.round(arguments[0] * canvas.width), -arguments[1]);
            return [...pixel.getImageData(0, 0, 1, 1).data].slice(0, 3);
        """, share, depth * FLAME_ROW + 2)

    def drag_timeline(self, start, end):
        actions = ActionChains(self.browser, duration=0)
        self.point(actions, ".overlay", start, 30).click_and_hold()
        self.point(actions, ".overlay", end, 30).release().perform()
