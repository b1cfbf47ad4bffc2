"""Debian's own programs, against readelf's account of their functions."""

import functools
import random
import re
from pathlib import Path

import pytest

from harness import folded, need, percent_of_stacks, record, report, run
from recording import needs_ptrace

QUERY = ("with recursive n(i) as (select 1 union all select i + 1 from n where i < 600000) "
         "select count(distinct printf('%x', i * 7919 % 100003)) from n")
COMMANDS = {
    "xz": ["xz", "-9", "-k", "text"],
    "gzip": ["gzip", "-9", "-k", "text", "-c", *["text"] * 3],
    "sqlite3": ["sqlite3", ":memory:", QUERY],
    "python3": ["/usr/bin/python3", "-c", "sorted(str(i * i) for i in range(2000000))"],
    "g++": ["g++", "-O1", "-c", "match.cpp"],
}


@functools.lru_cache(maxsize=None)
def frame_ranges(binary):
    text = run("readelf", "--debug-dump=frames,no-follow-links", binary, status=None).stdout
    return {int(start, 16): int(end, 16) for start, end in re.findall(r"pc=(\w+)\.\.(\w+)", text)}


def is_confirmed(row):
    """Whether an FDE starts where the function does, and lies within it."""
    if not row["address"] or row["binary"].startswith("[") or row["evidence"] == "plt":
        return bool(row["address"])
    start = int(row["address"], 16)
    return frame_ranges(row["binary"]).get(start, 1 << 64) <= start + row["size"]


@pytest.mark.parametrize("name", COMMANDS)
def test_samples_are_in_real_functions_with_whole_stacks(name):
    need(COMMANDS[name][0])
    numbers = random.Random(1)
    Path("text").write_text(" ".join(f"{numbers.randrange(50000):x}" for _ in range(400000)))
    Path("match.cpp").write_text(
        '#include <regex>\nbool match(const char *s) { return regex_match(s, std::regex("a+")); }')
    profile = record(*COMMANDS[name], text=False)
    rows = report("--no-inline")["functions"]
    total = profile["events"][0]["total"]
    assert sum(row["self"] for row in rows if is_confirmed(row)) >= 0.99 * total
    assert percent_of_stacks(folded(), lambda stack: stack[0] != "[cut]") >= 98
    assert profile["quality"]["unsampled_ns"] <= 0.05 * total


@needs_ptrace
def test_rustc_reaches_its_roots():
    need("rustc")
    Path("main.rs").write_text(
        "fn main() { let m: std::collections::BTreeMap<_, _> = std::env::vars().collect();"
        ' let h: std::collections::HashMap<_, _> = m.iter().collect(); println!("{:?}", h); }')
    record("rustc", "-O", "--emit=obj", "main.rs")
    assert percent_of_stacks(folded(), lambda stack: stack[0] != "[cut]") >= 97
