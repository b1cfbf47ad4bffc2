"""Runs that keep truprof's own threads busy. `make test` also makes them under ThreadSanitizer."""

import sys

import pytest

from harness import need, record, run, shares, truprof
from recording import needs_ptrace

WORK = [sys.executable, "-c", """
import hashlib, json, lzma, zlib
for _ in range(3):
    text = json.dumps(list(range(100000))).encode()
    lzma.compress(text, preset=1), zlib.compress(text), hashlib.sha256(text * 20)
"""]


@pytest.mark.parametrize("options", [
    [], *(pytest.param(options, marks=needs_ptrace)
          for options in [["--sampler", "ptrace"], ["--wall"], ["--calls"]])])
def test_many_binaries_are_named_while_recording(options):
    found = shares(record(*WORK, options=options), "total")
    assert found["lzma_code"] > 0 and found["deflate"] > 0


def test_an_import_gives_the_same_report_each_time():
    need("perf")
    run("perf", "record", "--no-bpf-event", "-N", "-e", "cpu-clock", "-F", "2000",
        "--call-graph", "dwarf", "-o", "perf.data", *WORK)
    (report,) = {truprof("report", "--format", "json", "perf.data").stdout for _ in range(4)}
    assert '"lzma_code"' in report
