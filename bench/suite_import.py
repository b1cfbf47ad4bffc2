"""Reading perf.data, against `perf report` and `samply import`.

SAMPLY names samply, which Debian lacks; without it, its row is left out.
"""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Iterator

from .measure import TRUPROF, Command, Row, against, compare

# Mixed work for an interpreter, for as many seconds of CPU time as it is told.
WORK = """
import json, re, sys, time
rows = [{"id": i, "name": f"row {i}", "tags": list(range(i % 7))} for i in range(300)]
while time.process_time() < float(sys.argv[1]):
    text = json.dumps(rows)
    re.findall(r"row (\\\\d+)", text)
    sorted(json.loads(text), key=lambda row: row["name"])
    compile("def f(x):\\n" + "    x = x * 2 + 1\\n" * 50, "made", "exec")
"""


def record(file: Path, python: str, samples: int, rate: int, *options: str) -> Path:
    subprocess.run(["perf", "record", "-q", "--no-bpf-event", "-e", "cpu-clock:u", "-F", str(rate),
                    "-o", file, *options, "--", python, "-c", WORK, str(samples / rate)],
                   check=True)
    return file


def against_perf(job: str, ours: Command, theirs: Command, target: float) -> Iterator[Row]:
    return against(job, ["report", *ours], "perf report", ["perf", "report", "--stdio", *theirs],
                   target)


def run(folder: Path) -> Iterator[Row]:
    os.environ["PERF_BUILDID_DIR"] = str(folder / "cache")
    file = record(folder / "small.data", "python3.11-dbg", 3000, 1000, "--call-graph", "dwarf")
    yield from against_perf("call graph of 3,000 DWARF stacks", ["--tree", "--no-inline", file],
                            ["--no-inline", "-i", file], 1 / 5)
    yield from against_perf("the same with inlines", ["--tree", file], ["--inline", "-i", file],
                            1 / 10)

    # samply leaves names to its viewer, so this program has few to find.
    if samply := shutil.which(os.environ.get("SAMPLY", "samply")):
        file = record(folder / "large.data", "/usr/bin/python3", 40_000, 10_000, "--call-graph",
                      "dwarf")
        ours, theirs = compare([TRUPROF, "info", file],
                               [samply, "import", "--save-only", "-o", folder / "out.json", file])
        yield Row("unwinding 40,000 stacks", "s", ours.seconds, "samply import", theirs.seconds,
                  0.5)

    file = record(folder / "flat.data", "python3.11-dbg", 1_000_000, 40_000)
    yield from against_perf("flat report of a million samples", [file], ["-i", file], 1 / 5)
    yield from against_perf("the same without inlined functions, as perf's is",
                            ["--no-inline", file], ["-i", file], 1 / 5)
    hottest = "_PyEval_EvalFrameDefault"
    yield from against("annotate its hottest function", ["annotate", "-f", hottest, file],
                       "perf annotate", ["perf", "annotate", "--stdio", "-s", hottest, "-i", file])
    small = record(folder / "short.data", "python3.11-dbg", 2000, 1000)
    yield from against("diff of it and a short run", ["diff", small, file],
                       "perf diff", ["perf", "diff", small, file])
    yield from against_perf("flat report of 2,000 samples", [small], ["-i", small], 1 / 2)
