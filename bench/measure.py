"""Times commands, and pairs truprof's figure with a peer's from the same run."""

import resource
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence, Union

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


def measure(command: Command, stdin: Optional[Path] = None) -> Cost:
    """One run, with its output thrown away.

    GNU time measures the memory: a child of this process would start with this process's peak.
    """
    with tempfile.NamedTemporaryFile("r") as peak, open(stdin or "/dev/null", "rb") as source:
        start = time.perf_counter()
        subprocess.run(["/usr/bin/time", "-f", "%M", "-o", peak.name, *command], check=True,
                       stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return Cost(time.perf_counter() - start, int(peak.read().split()[-1]) / 1024)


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
