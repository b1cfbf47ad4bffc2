"""Reports on a saved profile against `perf report` on the same samples, and merging at scale."""

import json
import subprocess
from pathlib import Path
from typing import Iterator

from .measure import ROOT, TRUPROF, Row, compare
from .suite_import import against_perf

SAMPLES = 1_000_000
RATE = 40_000


def call(*command: object) -> bytes:
    return subprocess.check_output([str(word) for word in command], stderr=subprocess.DEVNULL)


def reports(folder: Path, program: Path) -> Iterator[Row]:
    data, profile = folder / "perf.data", folder / "large.tp"
    call("perf", "record", "-q", "--no-bpf-event", "-N", "-e", "cpu-clock:u", "-F", RATE, "-g",
         "-m", 4096, "-o", data, "--", program, SAMPLES / RATE)
    call(TRUPROF, "merge", data, "-o", profile)
    samples = json.loads(call(TRUPROF, "info", "--format", "json", profile))["events"][0]["samples"]
    yield from against_perf(f"self and total of {samples:,} saved samples in 100,000 stacks",
                            [profile], ["--children", "-g", "none", "-i", data], 1 / 10)
    yield from against_perf("call tree of the same", ["--tree", profile], ["-i", data], 1 / 10)


def merges(folder: Path, program: Path) -> Iterator[Row]:
    first = folder / "rank.tp"
    call(TRUPROF, "record", "-q", "-o", first, "--", program, 2)
    ranks = [folder / f"rank.{rank}.tp" for rank in range(1000)]
    for rank in ranks:
        rank.hardlink_to(first)
    output = ["-o", str(folder / "all.tp")]
    many, few = compare([TRUPROF, "merge", *ranks, *output],
                        [TRUPROF, "merge", *ranks[:100], *output], rounds=3)
    yield Row("merging 1,000 profiles", "s", many.seconds, "100, ten times", 10 * few.seconds, 1.25)
    yield Row("merging 1,000 profiles", "MiB", many.peak_mib, "100", few.peak_mib, 1.25)


def run(folder: Path) -> Iterator[Row]:
    program = folder / "many_stacks"
    call("gcc", "-O0", "-g", "-o", program, ROOT / "bench" / "programs" / "many_stacks.c")
    yield from reports(folder, program)
    yield from merges(folder, program)
