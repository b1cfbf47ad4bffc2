"""Times commands, and pairs truprof's figure with a peer's from the same run."""

import os
import re
import resource
import select
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Optional, Sequence, Union

ROOT = Path(__file__).resolve().parent.parent
TRUPROF = ROOT / "build" / "truprof"

Command = Sequence[Union[str, Path]]


@dataclass
class Cost:
    seconds: float
    peak_mib: float


@dataclass
class Row:
    job: str
    unit: str
    ours: float
    peer: str
    theirs: float
    target: Optional[float]  # the highest ratio of ours to theirs that meets it


def descendants(pid: int) -> list[int]:
    try:
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return []
    return [each for child in map(int, children) for each in [child, *descendants(child)]]


def peak_kib(pid: int) -> int:
    try:
        match = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    except OSError:
        return 0
    return int(match[1]) if match else 0


def measure(command: Command, stdin: Optional[Path] = None) -> Cost:
    """One run, with its output thrown away.

    GNU time measures the memory: a child of this process would start with this process's peak. It
    misses the addr2line processes that `perf report` keeps beside it, so those are watched.
    """
    watched = 0
    with tempfile.NamedTemporaryFile("r") as peak, open(stdin or "/dev/null", "rb") as source:
        start = time.perf_counter()
        with subprocess.Popen(["/usr/bin/time", "-f", "%M", "-o", peak.name, *command],
                              stdin=source, stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as process:
            if list(command[:2]) == ["perf", "report"]:
                ended = os.pidfd_open(process.pid)
                while not select.select([ended], [], [], 0.05)[0]:
                    watched = max(watched, sum(map(peak_kib, descendants(process.pid))))
                os.close(ended)
        seconds = time.perf_counter() - start
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return Cost(seconds, max(int(peak.read().split()[-1]), watched) / 1024)


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs),
                statistics.median(cost.peak_mib for cost in costs))


def compare(ours: Command, theirs: Command, stdin: Optional[Path] = None,
            rounds: int = 5) -> tuple[Cost, Cost]:
    """The median costs of two commands, which take turns so that noise hits both."""
    pairs = [(measure(ours, stdin), measure(theirs, stdin)) for _ in range(rounds)]
    return median([pair[0] for pair in pairs]), median([pair[1] for pair in pairs])


def against(job: str, ours: Command, peer: str, theirs: Command,
            target: float = 0.5) -> Iterator[Row]:
    """The rows for time and memory. `ours` holds truprof's arguments."""
    own, other = compare([TRUPROF, *ours], theirs, rounds=3)
    yield Row(job, "s", own.seconds, peer, other.seconds, target)
    yield Row(job, "MiB", own.peak_mib, peer, other.peak_mib, 0.5)
