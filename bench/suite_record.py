"""Recording: what it adds to a run, beside perf with its slow extras turned off."""

import json
import random
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from .measure import ROOT, TRUPROF, Command, Row, children_cpu, compare, measure
from .suite_import import WORK

ROUNDS = 5
PROGRAMS = ROOT / "bench" / "programs"
USES_REGEX = '#include <regex>\nbool f(const char *s) { return regex_match(s, std::regex("a+")); }'


def python_for(seconds: int) -> Command:
    return ["python3.11-dbg", "-c", WORK, str(seconds)]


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
            subprocess.run(["gcc", "-O2", "-o", folder / name, PROGRAMS / f"{name}.c"], check=True)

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

    def call_graph(self, name: str, program: Command, inlines: bool,
                   rounds: int = 3) -> Iterator[Row]:
        """Without `inlines` the program has no DWARF, and perf is spared its slow search for it."""
        our_report: Command = [TRUPROF, "report", "--tree", self.ours]
        their_report: Command = ["perf", "report", "--stdio", "-i", self.theirs,
                                 "--inline" if inlines else "--no-inline"]
        pairs = [(self.added(self.truprof(), program, our_report),
                  self.added(self.perf(), program, their_report)) for _ in range(rounds)]
        # Peak memory is the largest of any process, and xz or g++ would hide the profiler's.
        for job, field, unit, peer, target in [
                ("command to call graph", "seconds", "s", "perf record, report",
                 0.1 if inlines else 0.2),
                ("recorder's CPU", "cpu_seconds", "s", "perf record", 0.5),
                ("peak memory", "peak_mib", "MiB", "perf record, report", 0.5)][:2 + inlines]:
            ours, theirs = (statistics.median(getattr(pair[side], field) for pair in pairs)
                            for side in (0, 1))
            yield Row(f"{job}, {name}", unit, ours, peer, theirs, target)

    def file_size(self, name: str, program: Command) -> Row:
        """Our file is the one that the program's latest run left."""
        measure([*self.perf("-z"), *program])
        return Row(f"file size, {name}", "KiB", self.ours.stat().st_size / 1024, "perf record -z",
                   self.theirs.stat().st_size / 1024, 0.2)

    def by_line(self, name: str, program: Command) -> Iterator[Row]:
        """truprof finds lines while it records, so its time is all that it adds to the run."""
        ours = self.added(self.truprof(), program, [TRUPROF, "report", "--by", "line", self.ours])
        measure([*self.perf(stacks=False), *program])
        theirs = measure(["perf", "report", "--stdio", "--sort", "srcline", "-i", self.theirs])
        job = f"command to report by line, {name}"
        yield Row(job, "s", ours.seconds, "perf report", theirs.seconds, 1 / 50)
        yield Row(job, "MiB", ours.peak_mib, "perf report", theirs.peak_mib, 0.5)

    def slowdowns(self, depth: int, *recorders: Command) -> list[float]:
        """For each recorder, the median percentage, less that of a run without any."""
        def stalled(recorder: Command) -> float:
            measure(["prlimit", f"--stack={1 << 26}", *recorder, self.folder / "stalls", self.own,
                     str(depth)])
            return float(self.own.read_text())
        rounds = [[stalled(recorder) for recorder in [[], *recorders]] for _ in range(ROUNDS)]
        alone, *others = (statistics.median(column) for column in zip(*rounds))
        return [other - alone for other in others]


def real_programs(bench: Bench) -> Iterator[Row]:
    numbers = random.Random(1)
    text, source, ceph = (bench.folder / name for name in ["text", "match.cpp", "ceph_options"])
    text.write_text(" ".join(f"{numbers.randrange(50000):x}" for _ in range(2000000)))
    source.write_text(USES_REGEX)
    script = bench.folder / "script.sh"
    script.write_text("#!/bin/sh\n" + 'for name in ./*; do echo "$name"; done\n' * 1500)
    go = subprocess.check_output(["go", "env", "GOROOT"], text=True).strip()
    programs: list[tuple[str, Command, bool]] = [
        ("xz", ["xz", "-3", "-c", text], False),
        ("g++", ["g++", "-O2", "-S", "-o", "-", source], False),
        ("shellcheck", ["shellcheck", script], False),
        ("gofmt", [f"{go}/bin/gofmt", "-l", f"{go}/src/net/", f"{go}/src/crypto/"], False),
        ("CPython", python_for(3), True)]
    for name, program, inlines in programs:
        yield from bench.call_graph(name, program, inlines)
        yield bench.file_size(name, program)

    subprocess.run(["gcc", "-O2", "-o", ceph, PROGRAMS / "ceph_options.c", "-l:librados.so.2"],
                   check=True)
    yield from bench.call_graph("Ceph", [ceph], inlines=True, rounds=1)
    yield from bench.by_line("Ceph", [ceph])


def long_run(bench: Bench) -> Iterator[Row]:
    short, long = (measure([*bench.truprof(), *python_for(seconds)]) for seconds in (3, 30))
    yield Row("peak memory, CPython for 30 s", "MiB", long.peak_mib, "for 3 s", short.peak_mib,
              None)
    info = subprocess.check_output([TRUPROF, "info", "--format", "json", bench.ours])
    samples = json.loads(info)["events"][0]["samples"]
    yield Row("file size a sample, CPython for 30 s", "bytes", bench.ours.stat().st_size / samples,
              "the limit", 8, 1)


def attaching(bench: Bench) -> Iterator[Row]:
    with subprocess.Popen(python_for(60)) as target:
        try:
            pid = ["-p", str(target.pid)]
            ours, theirs = compare(bench.truprof(*pid, "--duration", "1"),
                                   [*bench.perf(*pid), "sleep", "1"], rounds=3)
        finally:
            target.kill()
    yield Row("attach to CPython for 1 s, beyond that second", "s", ours.seconds - 1,
              "perf record", theirs.seconds - 1, 0.5)


def slowdowns(bench: Bench) -> Iterator[Row]:
    for rate in ["997", "9973"]:
        own, dwarf, bare = bench.slowdowns(20, bench.truprof("-F", rate), bench.perf("-F", rate),
                                           bench.perf("-F", rate, stacks=False))
        yield Row(f"slowdown at {rate} Hz", "%", own, "perf record", dwarf, 1)
        yield Row(f"slowdown at {rate} Hz", "%", own, "the bare timer", bare, 1.25)
    wall, plain = bench.slowdowns(20, bench.truprof("--wall"), bench.truprof())
    yield Row("slowdown with --wall", "%", wall, "without", plain, None)
    for depth, limit in [(20, 5), (400000, 20)]:
        (own,) = bench.slowdowns(depth, bench.truprof("--sampler", "ptrace"))
        yield Row(f"slowdown by ptrace, {depth:,} frames", "%", own, "the limit", limit, 1)


def run(folder: Path) -> Iterator[Row]:
    bench = Bench(folder)
    ours, theirs = compare([*bench.truprof(), "true"], [*bench.perf(), "true"], rounds=11)
    yield Row("record true", "s", ours.seconds, "perf record", theirs.seconds, 0.1)
    listing = ["ls", "-R", "/usr/share/doc"]
    ours, theirs = compare([*bench.truprof(), *listing], [*bench.perf(), *listing], rounds=11)
    yield Row("record ls -R", "s", ours.seconds, "perf record", theirs.seconds, 0.5)
    yield from attaching(bench)
    yield from real_programs(bench)
    yield from long_run(bench)
    yield from slowdowns(bench)
