"""Compares the functions found in a stripped program with the symbols that it had, as nm lists."""

import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import Union

from .measure import ROOT

# Each of the library's several thousand functions is kept, whether or not anything calls it.
WHOLE_LIBRARY = ["-static", "-nodefaultlibs", "-Wl,--whole-archive", "-lstdc++",
                 "-Wl,--no-whole-archive", "-Wl,--start-group", "-lm", "-lgcc", "-lgcc_eh", "-lc",
                 "-Wl,--end-group"]
SOURCE = ROOT / "tests" / "programs" / "code_map" / "libraries.cpp"
WITHOUT_TABLES = ["-R", ".eh_frame", "-R", ".eh_frame_hdr"]


def output_of(*command: Union[str, Path], given: str = "") -> str:
    return subprocess.run(command, input=given, check=True, capture_output=True, text=True).stdout


def true_entries(binary: Path) -> dict[int, set[int]]:
    """For the middle of each function and cold part, the entries that would be right."""
    rows = [line.split() for line in output_of("nm", "-S", "--defined-only", binary).splitlines()]
    functions = [(int(row[0], 16), int(row[1], 16), row[3]) for row in rows
                 if len(row) == 4 and row[2] in "tTwWi"]
    entries: dict[str, set[int]] = {}
    for address, _, name in functions:
        entries.setdefault(name, set()).add(address)
    return {address + size // 2: entries[name.removesuffix(".cold")]
            for address, size, name in functions}


def score(truprof: Union[str, Path], binary: Path, stripped: Path) -> dict[str, float]:
    """The percentages that are "right", "wrong" and "unknown"."""
    truth = true_entries(binary)
    answers = output_of(truprof, "where", "--format", "json", stripped,
                        given="".join(f"{address:#x}\n" for address in truth))
    verdicts: Counter[str] = Counter()
    for line, entries in zip(answers.splitlines(), truth.values()):
        function = json.loads(line)["function"]
        right = function and int(function["address"], 16) in entries
        verdicts["right" if right else "wrong" if function else "unknown"] += 1
    return {key: 100 * verdicts[key] / len(truth) for key in ("right", "wrong", "unknown")}
