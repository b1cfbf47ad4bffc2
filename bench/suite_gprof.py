"""The gprof command against GNU gprof, and the -pg runtime against glibc's."""

import subprocess
from pathlib import Path
from typing import Iterator, Optional

from .measure import ROOT, TRUPROF, Command, Row, compare, measure

FUNCTIONS = 20_000
FIBONACCI_CALLS = 78_176_337


def build(program: Path, source: str, *flags: str) -> Path:
    subprocess.run(["gcc", "-o", program, "-x", "c", "-", "-x", "none", *flags], input=source,
                   text=True, check=True)
    return program


def tree_of_functions() -> str:
    """Each function spins a little, and calls two others and a shared one."""
    lines = ["volatile long sink;", "void shared(void) { sink++; }"]
    for i in reversed(range(FUNCTIONS)):
        calls = "".join(f"f{j}();" for j in (2 * i + 1, 2 * i + 2) if j < FUNCTIONS)
        lines.append(f"void f{i}(void) {{ for (int i = 0; i < 500; i++) sink++; "
                     f"shared(); {calls} }}")
    return "\n".join([*lines, "int main(void) { for (int i = 0; i < 50; i++) f0(); }"])


def reports(folder: Path, debug: str, target: Optional[float]) -> Iterator[Row]:
    program = build(folder / "tree", tree_of_functions(), "-pg", debug)
    subprocess.run([program], cwd=folder, check=True)
    operands = [program, folder / "gmon.out"]
    ours, theirs = compare([TRUPROF, "gprof", *operands], ["gprof", *operands], rounds=3)
    job = f"gprof listing of {FUNCTIONS:,} functions, {debug}"
    yield Row(job, "s", ours.seconds, "gprof", theirs.seconds, target)
    yield Row(job, "MiB", ours.peak_mib, "gprof", theirs.peak_mib, 0.5)


def runtimes(folder: Path) -> Iterator[Row]:
    library = TRUPROF.with_name("libtruprof-pg.so")
    source = (ROOT / "bench" / "programs" / "fibonacci.c").read_text()
    counted = build(folder / "counted", source, "-O2", "-pg")
    commands: dict[str, Command] = {
        "plain": [build(folder / "plain", source, "-O2")],
        "glibc": [counted],
        "linked": [build(folder / "linked", source, "-O2", "-pg",
                         str(library.with_suffix(".a")))],
        "preloaded": [f"LD_PRELOAD={library}", counted],
    }
    rounds = [{name: measure(["env", "-C", folder, *command, "37", "1"]).seconds
               for name, command in commands.items()} for _ in range(5)]
    best = {name: min(times[name] for times in rounds) for name in commands}
    added = {name: 1e9 * (best[name] - best["plain"]) / FIBONACCI_CALLS for name in commands}
    for name in "linked", "preloaded":
        yield Row(f"-pg runtime, {name}: added to a call", "ns", added[name], "glibc",
                  added["glibc"], 0.5)


def run(folder: Path) -> Iterator[Row]:
    yield from reports(folder, "-g0", 0.1)
    yield from reports(folder, "-g", None)
    yield from runtimes(folder)
