"""Writes and reads gmon.out files, and reads gprof's listings."""

import re
import struct
from pathlib import Path

from harness import build, nm, report, run, truprof


def pack(order, width, layout, *values):
    """As struct.pack, with P for an address."""
    return struct.pack(order + layout.replace("P", "Q" if width == 8 else "I"), *values)


def gnu(histograms=(), arcs=(), width=8, order="<", rate=100):
    """Each histogram is (low, high, bins), and each arc (from, to, count)."""
    data = b"gmon" + pack(order, width, "I12x", 1)
    for low, high, bins in histograms:
        data += pack(order, width, f"BPPII15sc{len(bins)}H", 0, low, high, len(bins), rate,
                     b"seconds", b"s", *bins)
    return data + b"".join(pack(order, width, "BPPI", 1, *arc) for arc in arcs)


def bsd(histograms, arcs=(), width=8, order="<", rate=100, versioned=True):
    ((low, high, bins),) = histograms
    rest = pack(order, width, "II12x", 0x51879, rate) if versioned else b""
    rest += pack(order, width, f"{len(bins)}H", *bins)
    data = pack(order, width, "PPI", low, high, 2 * width + 4 + len(rest)) + rest
    return data + b"".join(pack(order, width, "PPP", *arc) for arc in arcs)


def read(path="gmon.out", width=8):
    """The histograms and arcs of a little-endian file in the GNU layout."""
    data, histograms, arcs = Path(path).read_bytes()[20:], [], []
    address = "Q" if width == 8 else "I"
    while data:
        first, second, count = struct.unpack_from(f"<{address}{address}I", data, 1)
        size = 5 + 2 * width
        if data[0] == 0:
            histograms.append((first, second, struct.unpack_from(f"<{count}H", data, size + 20)))
            size += 20 + 2 * count
        else:
            arcs.append((first, second, count))
        data = data[size:]
    return histograms, arcs


def histogram(program, samples):
    """Bins of four bytes, with so many samples in the middle of each function."""
    symbols = nm(program)
    low = min(symbols[name][0] for name in samples) // 64 * 64
    bins = [0] * ((max(sum(symbols[name]) for name in samples) - low) // 64 * 16 + 16)
    for name, count in samples.items():
        address, size = symbols[name]
        bins[(address + size // 2 - low) // 4] = count
    return low, low + 4 * len(bins), bins


def profiled(source, *flags, **options):
    """Builds a program with -pg, and runs it for its gmon.out."""
    program = build(f"pg/{source}", "-pg", *flags, **options)
    run(program)
    return program


def column(key, *arguments):
    """A field of each function of a report, by its symbol."""
    return {row["symbol"] or row["name"]: row[key] for row in report(*arguments)["functions"]}


def counts(*arguments):
    return {name: calls for name, calls in column("calls", *arguments).items() if calls}


def arcs_of(*arguments):
    profile = report("--no-inline", *arguments)
    names = {row["id"]: row["symbol"] for row in profile["functions"]}
    return {(names.get(arc["caller"]), names[arc["callee"]]): arc["calls"]
            for arc in profile["arcs"]}


def our_gprof(*arguments, **options):
    return truprof("gprof", *arguments, **options).stdout


def gnu_gprof(*arguments):
    return run("gprof", *arguments).stdout


def flat(listing):
    """The rows of a flat profile, as {name: (self, calls)}."""
    pattern = r"^ *[\d.]+ +[\d.]+ +([\d.]+) (?: *(\d+) +[\d.]+ +[\d.]+| {26})  (.+)$"
    rows = re.findall(pattern, listing.split("\f")[0], re.M)
    return {name: (float(self), int(calls) if calls else None) for self, calls, name in rows}


def flat_counts(listing):
    return {name: calls for name, (_, calls) in flat(listing).items() if calls}
