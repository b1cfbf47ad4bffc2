"""The HTML page of a million samples with 100,000 distinct stacks, against fixed budgets."""

import random
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any, Iterator

from .browser import load, start_browser
from .measure import TRUPROF, Row

SAMPLES, STACKS, FUNCTIONS, THREADS = 1_000_000, 100_000, 10_000, 8
ROUNDS = 5

# Gives the milliseconds from a click until the frame that shows its result.
CLICK = """
const [selector, share, y, done] = arguments;
const target = document.querySelector(selector);
const box = target.getBoundingClientRect();
const place = { clientX: box.left + share * box.width, clientY: box.top + y, bubbles: true };
const start = performance.now();
target.dispatchEvent(new MouseEvent('click', place));
requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
"""

# What is clicked, in turn, on a freshly loaded page.
CLICKS = {
    "zoom in the flame graph": (".flame canvas", 0.05, 70),
    "invert": ("#invert", 0.5, 5),
    "show the table": ("#tab-functions", 0.5, 5),
    "select a function": (".table .rows-body", 0.5, 50),
    "select a thread": (".lane:nth-child(2) .thread", 0.5, 5),
}


def distinct_stacks(chance: random.Random) -> list[bytes]:
    """As perf script prints them. Each branches off an earlier one, as in a real program."""
    stacks: list[tuple[int, ...]] = [(0,)]
    seen = set(stacks)
    while len(stacks) < STACKS:
        trunk = chance.choice(stacks)[:chance.randrange(4, 40)]
        stack = trunk + tuple(chance.choices(range(FUNCTIONS), k=chance.randrange(1, 6)))
        if stack not in seen:
            seen.add(stack)
            stacks.append(stack)
    frames = [f"\t{i + 1:x}0 function_{i} (/app)\n".encode() for i in range(FUNCTIONS)]
    return [b"".join(frames[i] for i in reversed(stack)) + b"\n" for stack in stacks]


def make_page(page: Path) -> None:
    """Stacks are picked evenly and at random, which is the worst case for compression."""
    chance = random.Random(1)
    stacks = distinct_stacks(chance)
    samples = b"".join(
        b"app 1/%d %.6f: 1000000 cpu-clock:\n%s"
        % (1 + i % THREADS, 1 + (i + chance.random()) / THREADS / 1000,
           stacks[i] if i < STACKS else chance.choice(stacks))
        for i in range(SAMPLES))
    subprocess.run([TRUPROF, "export", "-", "--format", "html", "-o", page], input=samples,
                   check=True)


def time_page(browser: Any, page: Path) -> dict[str, float]:
    times = {"first draw": load(browser, page.as_uri())}
    for job, click in CLICKS.items():
        time.sleep(0.5)
        times[job] = browser.execute_async_script(CLICK, *click)
    return times


def run(folder: Path) -> Iterator[Row]:
    page = folder / "page.html"
    make_page(page)
    yield Row("page of a million samples", "MB", page.stat().st_size / 1e6, "budget", 10, 1)
    browser = start_browser()
    try:
        rounds = [time_page(browser, page) for _ in range(ROUNDS)]
    finally:
        browser.quit()
    for job in rounds[0]:
        yield Row(f"page: {job}", "ms", statistics.median(times[job] for times in rounds),
                  "budget", 100 if job in CLICKS else 1000, 1)
