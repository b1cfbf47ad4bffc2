"""How often `diff` of two real runs is wrong: it reports noise, or misses a slower function."""

import json
from pathlib import Path
from typing import Any, Iterator

from .measure import ROOT, TRUPROF, Row
from .suite_report import call

TRIALS = 20


def record(path: Path, *command: object) -> Path:
    call(TRUPROF, "record", "-q", "-o", path, "--", *command)
    return path


def diff(old: Path, new: Path) -> Any:
    return json.loads(call(TRUPROF, "diff", "--format", "json", old, new))


def grew(result: Any, name: str) -> bool:
    return any(row["name"] == name and row["self"]["significant"] and row["self"]["change"] > 0
               for row in result["functions"])


def errors(job: str, count: int) -> Row:
    return Row(job, "trials", count, "all", TRIALS, 1 / 20)


def run(folder: Path) -> Iterator[Row]:
    program = folder / "fixed_work"
    call("gcc", "-O2", "-o", program, ROOT / "tests" / "programs" / "fixed_work.c")
    alarms = misses = real_alarms = 0
    for trial in range(TRIALS):
        old, same, slower = (record(folder / f"{name}.{trial}.tp", program, 20, 250, solve, 250)
                             for name, solve in [("old", 250), ("same", 250), ("slower", 300)])
        alarms += diff(old, same)["changed"]
        misses += not grew(diff(old, slower), "solve")
        real_alarms += diff(*(record(folder / f"xz-{name}.{trial}.tp", "xz", "-1", "-T1", "-cf",
                                     "/usr/bin/python3") for name in ("old", "new")))["changed"]
    yield errors("diff reports a change between equal runs", alarms)
    yield errors("the same for xz", real_alarms)
    yield errors("diff misses a function made 20% slower", misses)
