"""`truprof where` against the newest llvm-symbolizer at hand.

LLVM_SYMBOLIZER names the peer, and WHERE_BINARIES adds binaries, separated by colons.
"""

import os
import random
import re
import subprocess
from pathlib import Path
from typing import Iterator

from .measure import TRUPROF, Row, compare

BINARIES = ["/usr/lib/*-linux-gnu/libc.so.6", "/usr/bin/python3.*[0-9]d",
            "/usr/lib/*-linux-gnu/ceph/libceph-common.so.2"]


def output(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def version(symbolizer: str) -> tuple[int, ...]:
    match = re.search(r"LLVM version (\d+)\.(\d+)\.(\d+)", output(symbolizer, "--version"))
    return tuple(map(int, match.groups())) if match else (0,)


def newest_symbolizer() -> str:
    found = [str(file) for folder in os.get_exec_path()
             for file in Path(folder).glob("llvm-symbolizer*")]
    newest = max(found, key=version, default="")
    if not (chosen := os.environ.get("LLVM_SYMBOLIZER") or newest):
        raise SystemExit("no llvm-symbolizer: install LLVM or set LLVM_SYMBOLIZER")
    return chosen


def binaries() -> list[Path]:
    usual = [file for pattern in BINARIES for file in sorted(Path("/").glob(pattern[1:]))[:1]]
    return usual + [Path(name) for name in os.environ.get("WHERE_BINARIES", "").split(":") if name]


def write_addresses(binary: Path, count: int, file: Path) -> None:
    """Random addresses of .text, in random order."""
    match = re.search(r"\] \.text +\w+ +(\w+) \w+ (\w+)", output("readelf", "-SW", str(binary)))
    assert match, f"{binary} has no .text"
    start, size = (int(field, 16) for field in match.groups())
    chosen = random.Random(count).choices(range(start, start + size), k=count)
    file.write_text("".join(f"{address:#x}\n" for address in chosen))


def run(folder: Path) -> Iterator[Row]:
    os.environ["DEBUGINFOD_URLS"] = ""  # or the peer would be timed on the network
    symbolizer = newest_symbolizer()
    peer = "llvm-symbolizer " + ".".join(map(str, version(symbolizer)))
    addresses = folder / "addresses"
    for binary in binaries():
        for count in (1, 1_000, 100_000):
            write_addresses(binary, count, addresses)
            ours, theirs = compare([TRUPROF, "where", binary], [symbolizer, "--obj", binary],
                                   stdin=addresses, rounds=3 if count > 1_000 else 5)
            job = f"where, {count:,} of {binary.name}'s addresses"
            yield Row(job, "s", ours.seconds, peer, theirs.seconds, 1 if count == 1 else 0.5)
            yield Row(f"{job}: memory", "MiB", ours.peak_mib, peer, theirs.peak_mib,
                      None if count == 1 else 0.5)
