"""Writes truprof's own files from docs/profile-format.md alone, so that every figure is known."""

import struct
from pathlib import Path

MAGIC = b"\x89truprof\r\n\x1a\n"
MS = 1_000_000
EXE, LIBC = "/opt/demo/main", "/lib/libc.so.6"
CPU = ("cpu-clock", "nanoseconds")

# For each table after the strings, its columns: plain, or as differences.
TABLES = {"command": "d", "notes": "d", "events": "ppppp", "binaries": "ddpp",
          "functions": "pddpddpppppp", "frames": "ddpd", "locations": "pdd", "stacks": "dp",
          "threads": "ddppp", "samples": "ddpppp", "arcs": "dpdpp", "run": "ppppppppp"}
EVIDENCE = ["symbol", "label", "debug", "unwind", "plt", "runtime", "flow", "imported"]


def number(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7f | 0x80]) + number(value >> 7)


def column(values, coding):
    values = [-1 if value is None else value for value in values]
    if coding == "p":
        return b"".join(number(value + 1) for value in values)
    steps = (value - before for value, before in zip(values, [0, *values]))
    return b"".join(number(2 * step if step >= 0 else -2 * step - 1) for step in steps)


def section(tag, body):
    return number(tag) + number(len(body)) + body


def table(name, rows, ids=None, more=""):
    codings = TABLES[name] + more
    body = number(len(rows)) + number(len(codings))
    if name != "samples":
        body += column(ids or range(len(rows)), "d")
    body += b"".join(column([row[i] for row in rows], coding) for i, coding in enumerate(codings))
    return section(list(TABLES).index(name) + 1, body)


def piece(content):
    """A Zstandard frame of stored blocks, behind its length."""
    frame, limit = struct.pack("<IBI", 0xfd2fb528, 0xa0, len(content)), 1 << 16
    for start in range(0, len(content), limit):
        block = content[start:start + limit]
        frame += (len(block) << 3 | (start + limit >= len(content))).to_bytes(3, "little") + block
    return struct.pack("<Ii", len(frame), ~len(frame)) + frame


def header(version=1):
    return MAGIC + struct.pack("<I", version)


class Profile:
    def __init__(self, events=(CPU,), parts=0, exact=False, command=("./main", "two words"),
                 notes=(), build="aa"):
        self.strings, self.functions, self.build = {}, {}, build
        self.tables = {name: [] for name in TABLES}
        self.tables["command"] = [(self.text(word),) for word in command]
        self.tables["notes"] = [(self.text(note),) for note in notes]
        self.tables["events"] = [
            (self.text(name), self.text(unit), exact, 0 if i else parts, None if exact else MS)
            for i, (name, unit) in enumerate(events)]
        self.tables["run"] = [(self.text("host"), 0, 0, 10**18, 1000 * MS, 4, 0, 5 * MS, None)]

    def text(self, text):
        return None if text is None else self.strings.setdefault(text, len(self.strings))

    def row(self, name, *row):
        if row not in self.tables[name]:
            self.tables[name].append(row)
        return self.tables[name].index(row)

    def binary(self, path):
        return self.row("binaries", self.text(path), self.text(self.build + path.encode(
            errors="surrogateescape").hex()), None, None)

    def function(self, key, name=None, binary=EXE, file=None, module=None, symbol=True,
                 aliases=None, evidence="symbol", inlined=False, counted=False, address=None,
                 size=41):
        """Declares the function that `key` stands for in stacks. Others are declared when used."""
        if key not in self.functions:
            place = address or 0x401000 + 0x100 * len(self.functions)
            self.functions[key] = self.row(
                "functions", self.binary(binary), self.text(name or key),
                self.text(key if symbol else None), self.text(aliases), self.text(module),
                self.text(file), 0, EVIDENCE.index(evidence), inlined, counted,
                *((None, None) if inlined else (place, size)))
        return self.functions[key]

    def stack(self, frames):
        """Frames are "key", "key@line", "[cut]", or "?" for no function of libc."""
        locations = []
        for word in frames.split(";") if isinstance(frames, str) else frames:
            if word in ("[cut]", "?"):
                locations.append(None if word == "[cut]" else (self.binary(LIBC), None, 0x10))
                continue
            key, _, line = word.rpartition("@") if word[1:].count("@") else (word, "", 0)
            function = self.function(key)
            binary, _, _, _, _, file, _, _, inlined, _, address, _ = (
                self.tables["functions"][function])
            _, outer, address = locations.pop() if inlined else (binary, None, address)
            frame = self.row("frames", function, file, int(line), outer)
            locations.append((binary, frame, address + int(line)))
        stack = None
        for location in locations:
            stack = self.row("stacks", stack, location and self.row("locations", *location))
        return stack

    def add(self, frames, count=1, thread=(100, 100, "main", "demo"), event=0, weight=MS):
        """Samples a millisecond apart. A thread is (pid, tid, name, process)."""
        pid, tid, name, process = thread
        thread = self.row("threads", pid, tid, self.text(name), self.text(process), None)
        stack, samples = self.stack(frames), self.tables["samples"]
        for _ in range(count):
            samples.append((1000 * len(samples), weight, 1, event, thread, stack))
        return self

    def call(self, caller, callee, count):
        caller = caller and self.function(caller)
        self.tables["arcs"].append((caller, self.function(callee), None, None, count))
        return self

    def sections(self):
        strings = b"".join(text.encode(errors="surrogateescape") + b"\0" for text in self.strings)
        return {"strings": section(0, strings),
                **{name: table(name, rows) for name, rows in self.tables.items()}}

    def save(self, path="profile.tp"):
        Path(path).write_bytes(header() + piece(b"".join(self.sections().values())))
        return path


def costs(path, samples, **options):
    """Saves a profile of functions below main, with so many samples each."""
    profile = Profile(**options)
    for name, count in samples.items():
        profile.add(["main", name], count)
    return profile.save(path)


def demo():
    """A second of samples with inlining, recursion, threads, a cut stack and counted calls."""
    profile = Profile()
    for name in ("main", "parse", "walk", "idle"):
        profile.function(name, file="src/main.c", module="front", counted=True)
    profile.function("_Z5solvei", name="solve(int)", file="src/solve.c", module="back",
                     aliases="solve_alias\nsolve_too", counted=True, address=0x401a30)
    profile.function("step", file="src/step.h", module="back", symbol=False, evidence="debug",
                     inlined=True)
    profile.function("work", name="main+0x4a10", symbol=False, evidence="unwind", address=0x4a10)
    profile.function("memcpy", binary=LIBC)
    worker, helper = (100, 101, "worker", "demo"), (200, 200, "helper", "helper")
    profile.add("main@1;parse@10", 100).add("main@1;parse@11;memcpy", 50)
    profile.add("main@2;_Z5solvei@20;step@5", 400).add("main@2;_Z5solvei@21", 100)
    profile.add("main@3;walk@31;walk@31;walk@30", 200)
    profile.add("work;_Z5solvei@21", 100, worker).add("[cut];_Z5solvei@21", 30, worker)
    profile.add("main@4;?", 20, helper)
    for arc in [(None, "main", 1), ("main", "parse", 3), ("main", "_Z5solvei", 7),
                ("work", "_Z5solvei", 2), ("main", "walk", 1), ("walk", "walk", 2),
                ("main", "idle", 5)]:
        profile.call(*arc)
    return profile
