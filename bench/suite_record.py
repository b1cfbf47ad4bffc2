"""Recording: what it adds to a run, beside perf with its slow extras turned off."""

import json
import random
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from .measure import ROOT, TRUPROF, Command, Row, children_cpu, compare, measure

ROUNDS = 5
PYTHON_WORK = "for _ in range({}): sorted(str(i * i) for i in range(20000))"


@dataclass
class Added:
    """What profiling costs, beyond the program's own time."""
    seconds: float
    cpu_seconds: float
    peak_mib: float


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.ours, self.theirs, self.own = (folder / name for name in ["p.tp", "perf.data", "own"])
        for name in ["timed", "stalls"]:
            subprocess.run(["gcc", "-O2", "-o", folder / name, ROOT / f"bench/programs/{name}.c"],
                           check=True)

    def truprof(self, *options: str) -> Command:
        return [TRUPROF, "record", "-o", self.ours, *options, "--"]

    def perf(self, *options: str, stacks: bool = True) -> Command:
        return ["perf", "record", "--no-bpf-event", "-B", "-N", "-e", "cpu-clock", "-F", "997",
                *(["--call-graph", "dwarf"] if stacks else []), "-o", self.theirs, *options, "--"]

    def added(self, recorder: Command, program: Command, reporter: Command) -> Added:
        before = children_cpu()
        cost = measure([*recorder, self.folder / "timed", self.own, *program])
        elapsed, cpu = map(float, self.own.read_text().split())
        added = Added(cost.seconds - elapsed, children_cpu() - before - cpu, cost.peak_mib)
        cost = measure(reporter)
        return Added(added.seconds + cost.seconds, added.cpu_seconds,
                     max(added.peak_mib, cost.peak_mib))

    def call_graph(self, name: str, program: Command, small: bool) -> Iterator[Row]:
        """Peak memory is the largest of any process, so it counts only if the program is small."""
        our_report: Command = [TRUPROF, "report", "--tree", self.ours]
        their_report: Command = ["perf", "report", "--stdio", "-i", self.theirs]
        pairs = [(self.added(self.truprof(), program, our_report),
                  self.added(self.perf(), program, their_report)) for _ in range(3)]
        for job, field, unit, peer, target in [
                ("command to call graph", "seconds", "s", "perf record, report", 0.1),
                ("recorder's CPU", "cpu_seconds", "s", "perf record", 0.5),
                ("peak memory", "peak_mib", "MiB", "perf record, report", 0.5)][:3 if small else 2]:
            ours, theirs = (statistics.median(getattr(pair[side], field) for pair in pairs)
                            for side in (0, 1))
            yield Row(f"{job}, {name}", unit, ours, peer, theirs, target)
        measure([*self.perf("-z"), *program])
        yield Row(f"file size, {name}", "KiB", self.ours.stat().st_size / 1024, "perf record -z",
                  self.theirs.stat().st_size / 1024, 0.2)

    def slowdowns(self, depth: int, *recorders: Command) -> list[float]:
        """For each recorder, the median percentage, less that of a run without any."""
        def stalled(recorder: Command) -> float:
            measure([*recorder, self.folder / "stalls", self.own, str(depth)])
            return float(self.own.read_text())
        rounds = [[stalled(recorder) for recorder in [[], *recorders]] for _ in range(ROUNDS)]
        alone, *others = (statistics.median(column) for column in zip(*rounds))
        return [other - alone for other in others]


def run(folder: Path) -> Iterator[Row]:
    bench = Bench(folder)
    ours, theirs = compare([*bench.truprof(), "true"], [*bench.perf(), "true"], rounds=11)
    yield Row("record true", "s", ours.seconds, "perf record", theirs.seconds, 0.1)

    numbers = random.Random(1)
    text, source = folder / "text", folder / "match.cpp"
    text.write_text(" ".join(f"{numbers.randrange(50000):x}" for _ in range(2000000)))
    source.write_text(
        '#include <regex>\nbool match(const char *s) { return regex_match(s, std::regex("a+")); }')
    yield from bench.call_graph("xz", ["xz", "-3", "-c", text], small=False)
    yield from bench.call_graph("CPython with DWARF",
                                ["python3.11-dbg", "-c", PYTHON_WORK.format(200)], small=True)
    yield from bench.call_graph("g++", ["g++", "-O2", "-S", "-o", "-", source], small=False)

    measure([*bench.truprof(), "python3.11-dbg", "-c", PYTHON_WORK.format(2000)])
    info = subprocess.run([TRUPROF, "info", "--format", "json", bench.ours], check=True,
                          capture_output=True)
    samples = json.loads(info.stdout)["events"][0]["samples"]
    yield Row("file size a sample, long CPython run", "bytes", bench.ours.stat().st_size / samples,
              "the limit", 8, 1)

    for rate in ["997", "9973"]:
        own, dwarf, bare = bench.slowdowns(20, bench.truprof("-F", rate), bench.perf("-F", rate),
                                           bench.perf("-F", rate, stacks=False))
        yield Row(f"slowdown at {rate} Hz", "%", own, "perf record", dwarf, 1)
        yield Row(f"slowdown at {rate} Hz", "%", own, "the bare timer", bare, 1.25)
    for depth, limit in [(20, 5), (400000, 20)]:
        (own,) = bench.slowdowns(depth, bench.truprof("--sampler", "ptrace"))
        yield Row(f"slowdown by ptrace, {depth:,} frames", "%", own, "the limit", limit, 1)
