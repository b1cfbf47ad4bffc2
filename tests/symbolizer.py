"""Compares truprof's source lines and inlined frames with llvm-symbolizer's."""

import json
import os
import random

from harness import need, run, where

SYMBOLIZER = os.environ.get("LLVM_SYMBOLIZER", "llvm-symbolizer")


def text_addresses(binary, count=None):
    """Every address of .text, or a fixed random choice of them."""
    lines = run("readelf", "-SW", binary, status=None).stdout.splitlines()
    (fields,) = [line.split("]")[1].split() for line in lines if "] .text " in line]
    start, size = int(fields[2], 16), int(fields[4], 16)
    addresses = range(start, start + size)
    return random.Random(1).sample(addresses, count) if count else list(addresses)


def place(file, line):
    return (os.path.normpath(file), line) if file and line else None


def their_frames(binary, addresses, options=()):
    need(SYMBOLIZER)
    output = run(SYMBOLIZER, "--output-style=JSON", "--functions=short", "--obj", binary, *options,
                 input="".join(f"{address:#x}\n" for address in addresses),
                 env={**os.environ, "DEBUGINFOD_URLS": ""}).stdout
    return [[(frame["FunctionName"], place(frame["FileName"], frame["Line"]))
             for frame in json.loads(line)["Symbol"]] for line in output.splitlines()]


def same_place(ours, theirs):
    """LLVM repeats a relative compilation folder, as in malloc/malloc/malloc.c."""
    if not ours or not theirs or os.path.isabs(ours[0]):
        return ours == theirs
    return ours[1] == theirs[1] and f"/{theirs[0]}".endswith(f"/{ours[0]}")


def same_name(ours, theirs):
    """LLVM's are unqualified, and spell conversions and closures as the source does."""
    if theirs.startswith("{closure"):
        return "closure" in ours
    return ("operator" if theirs.startswith("operator ") else theirs.split("<")[0].strip()) in ours


def agree(ours, theirs):
    """The same places, and the same inlined functions; the outermost is named by its symbol."""
    ours = [(frame["name"], place(frame["file"], frame["line"])) for frame in ours] or [("", None)]
    return (len(ours) == len(theirs)
            and all(same_place(a[1], b[1]) for a, b in zip(ours, theirs))
            and all(same_name(a[0], b[0]) for a, b in zip(ours[:-1], theirs)))


def compare(binary, addresses, reference=None):
    """truprof's answers within functions, and those of them from which LLVM's differ."""
    pairs = zip(where(binary, *addresses), their_frames(reference or binary, addresses),
                strict=True)
    pairs = [(ours, theirs) for ours, theirs in pairs if ours["function"]]
    return ([ours for ours, _ in pairs],
            [(ours, theirs) for ours, theirs in pairs if not agree(ours["frames"], theirs)])
