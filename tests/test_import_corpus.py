"""Other projects' profiles, against what those projects expect of them."""

import csv
import re
from collections import Counter

import pytest

from harness import corpus, folded, report
from imports import info, refusal

KINDS = ("callgrind/", "perf-script/", "perf.data/", "pmcstat/", "pprof/")
with open(corpus("MANIFEST.tsv")) as manifest:
    FILES = {row["path"]: row["expect"] for row in csv.DictReader(manifest, delimiter="\t")
             if row["path"].startswith(KINDS) and "EXPECTED" not in row["notes"]}
REFUSED = {
    "callgrind/valgrind/ann2.cgout": "difference of two profiles",
    "pprof/pprof/cppbench.heap": "heap profile",
    "pprof/pprofutils/avg.in.pprof": "contention profile",
    "pprof/pprofutils/heapage.in.pprof": "heap profile",
}


@pytest.mark.parametrize("path", FILES)
def test_file(path):
    if path in REFUSED:
        assert REFUSED[path] in refusal(corpus(path))
        return
    profile = report(corpus(path))
    events = profile["events"]
    found = [f"samples={sum(event['samples'] or 0 for event in events)}",
             f"total={events[0]['total']}", ""]
    assert FILES[path] in found
    total = next(event["total"] for event in events if event["name"] == profile["event"])
    assert sum(row["self"] for row in profile["functions"]) == total
    assert all((row["total"] or 0) <= total for row in profile["functions"])


def by_depth(stacks):
    depths = Counter()
    for stack, count in stacks:
        depths[len(stack)] += count
    return depths


# Those whose expected stacks have a frame for each of perf's, below the thread's name.
@pytest.mark.parametrize("name", ["cycles-instructions-01", "funcab-cmd-01", "funcab-pid-01",
                                  "iperf-stacks-pidtid-01", "java-stacks-01", "java-stacks-02",
                                  "js-stacks-01", "mirageos-stacks-01", "numa-stacks-01"])
def test_perf_script_stacks(name):
    folder = corpus("perf-script/FlameGraph")
    lines = (folder / f"expected/perf-{name}-collapsed-all.txt").read_text().splitlines()
    pairs = (line.rsplit(" ", 1) for line in lines)
    expected = by_depth((stack.split(";")[1:], int(count)) for stack, count in pairs)
    found = by_depth(folded(folder / f"perf-{name}.txt").items())
    # Their script drops a last stack that no blank line follows.
    dropped = not (folder / f"perf-{name}.txt").read_text().endswith("\n\n")
    assert not expected - found and sum((found - expected).values()) == dropped


@pytest.mark.parametrize("name", ["cppbench", "go.crc32", "gobench", "java"])
def test_gperftools_totals(name):
    dump = corpus(f"pprof/pprof/{name}.cpu.string").read_text()
    rows = [(int(count), int(time)) for count, time in re.findall(r"^ +(\d+) +(\d+):", dump, re.M)]
    (event,) = info(corpus(f"pprof/pprof/{name}.cpu"))["events"]
    assert (event["samples"], event["total"]) == tuple(map(sum, zip(*rows)))


def test_pprof_stacks():
    lines = corpus("pprof/pprofutils/folded.out.txt").read_text().splitlines()
    assert folded(corpus("pprof/pprofutils/folded.in.pprof")) == {
        tuple(line.split()[0].split(";")): int(line.split()[1]) for line in lines}


def test_child_keeps_the_library_that_its_parent_replaced():
    rows = report("--by", "binary", corpus("perf.data/quipper/perf.data.remmap-3.2"))["rows"]
    assert rows[0]["name"].endswith("libfoo.so")
    assert not any(row["name"].endswith("libbar.so") for row in rows)
