"""Reports on a saved profile against `perf report` on the same samples, and merging at scale."""

import subprocess
from pathlib import Path
from typing import Iterator

from .measure import ROOT, TRUPROF, Command, Row, compare

SAMPLES = 1_000_000
RATE = 40_000


def call(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True, stderr=subprocess.DEVNULL)


def against_perf(job: str, ours: Command, theirs: Command) -> Iterator[Row]:
    truprof, perf = compare([TRUPROF, "report", *ours], ["perf", "report", "--stdio", *theirs],
                            rounds=3)
    yield Row(job, "s", truprof.seconds, "perf report", perf.seconds, 1 / 10)
    yield Row(job, "MiB", truprof.peak_mib, "perf report", perf.peak_mib, 1 / 2)


def reports(folder: Path, program: Path) -> Iterator[Row]:
    data, profile = folder / "perf.data", folder / "large.tp"
    call("perf", "record", "-q", "--no-bpf-event", "-N", "-e", "cpu-clock:u", "-F", RATE, "-g",
         "-o", data, "--", program, SAMPLES / RATE)
    call(TRUPROF, "merge", data, "-o", profile)
    yield from against_perf("table of a million samples in 100,000 stacks", [profile],
                            ["--no-children", "-g", "none", "-i", data])
    yield from against_perf("call tree of the same", ["--tree", profile], ["-i", data])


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
    call("gcc", "-O0", "-g", "-o", program, ROOT / "bench" / "many_stacks.c")
    yield from reports(folder, program)
    yield from merges(folder, program)
