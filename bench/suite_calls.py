"""What --calls adds to a run, beside what a rebuild with -pg adds.

Times are CPU times, and truprof's include its start, its sampling and its writing of the profile.
"""

import json
import subprocess
from pathlib import Path
from typing import Iterator, Sequence

from .measure import ROOT, TRUPROF, Command, Row, children_cpu, compare, measure

ROUNDS = 3
PROGRAMS = ROOT / "bench" / "programs"
DUKTAPE = Path("/usr/share/duktape")
SCRIPT = """
function tree(depth) { return depth ? [tree(depth - 1), tree(depth - 1)] : {}; }
var seen = {}, words = [];
for (var round = 0; round < 40; round++) {
    tree(14);
    for (var i = 0; i < 20000; i++) {
        words[i] = (i * 7919 % 10007).toString(36);
        seen[words[i]] = Math.max(seen[words[i]] || 0, words[i].charCodeAt(0));
    }
    JSON.parse(JSON.stringify(words)).join().split(",");
}
"""


def build_both(program: Path, *sources: Path) -> tuple[Path, Path]:
    """An ordinary build, and one with -pg."""
    with_pg = program.with_suffix(".pg")
    for output, flags in (program, ["-O2"]), (with_pg, ["-O2", "-pg"]):
        subprocess.run(["gcc", *flags, "-I", DUKTAPE, "-o", output, *sources, "-pthread", "-lm"],
                       check=True)
    return program, with_pg


def cpu_seconds(command: Command) -> float:
    before = children_cpu()
    measure(command)
    return children_cpu() - before


def added(job: str, builds: tuple[Path, Path], arguments: Sequence[str]) -> Iterator[Row]:
    program, with_pg = builds
    profile = program.with_suffix(".tp")
    commands: list[Command] = [[program], [TRUPROF, "-q", "--calls", "-o", profile, "--", program],
                               [with_pg]]
    rounds = [[cpu_seconds(["env", "-C", program.parent, *command, *arguments])
               for command in commands] for _ in range(ROUNDS)]
    plain, ours, theirs = (min(times[i] for times in rounds) for i in range(len(commands)))
    info = subprocess.run([TRUPROF, "info", "--format", "json", profile], check=True,
                          capture_output=True)
    calls = json.loads(info.stdout)["calls"]
    yield Row(f"added to {job}", "s", ours - plain, "-pg", theirs - plain, 0.25)
    yield Row(f"added to a call, {job}", "ns", 1e9 * (ours - plain) / calls, "the aim", 1, 1)


def patching(folder: Path) -> Iterator[Row]:
    compiler = subprocess.check_output(["g++", "-print-prog-name=cc1plus"], text=True).strip()
    record: Command = [TRUPROF, "-q", "-o", folder / "compiler.tp"]
    command = ["--", compiler, "-quiet", "/dev/null", "-o", "/dev/null"]
    counted, sampled = compare([*record, "--calls", *command], [*record, *command])
    yield Row("patching cc1plus and its libraries", "s", counted.seconds - sampled.seconds,
              "the limit", 0.5, 1)


def run(folder: Path) -> Iterator[Row]:
    fibonacci = build_both(folder / "fibonacci", PROGRAMS / "fibonacci.c")
    yield from added("recursive fib", fibonacci, ["41", "1"])
    yield from added("fib in two threads", fibonacci, ["39", "2"])
    javascript = build_both(folder / "javascript", PROGRAMS / "javascript.c", DUKTAPE / "duktape.c")
    yield from added("the Duktape interpreter", javascript, [SCRIPT])
    yield from patching(folder)
