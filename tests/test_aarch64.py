"""The unwinder on aarch64 code, and truprof itself built for aarch64, both under qemu-user."""

from collections import Counter
from pathlib import Path

import pytest
from code_map import MACHINES, objcopy
from harness import ROOT, build, folded, need, nm, record, run, truprof, where
from imports import build_id
from perf_file import REGISTERS, STACK, USUAL, PerfFile
from stepper import LINK, PC, trace

from bench.extents import WITHOUT_TABLES

CROSS_LIBRARIES = "/usr/aarch64-linux-gnu"
CROSS_BUILD = ROOT / "build-aarch64"
GCC, CLANG = ["aarch64-linux-gnu-gcc"], ["clang", "--target=aarch64-linux-gnu"]
SIGNED = "-mbranch-protection=pac-ret+leaf"


def emulated(*arguments, **options):
    need("qemu-aarch64", CROSS_BUILD / "truprof")
    return run("qemu-aarch64", "-L", CROSS_BUILD / "sysroot", CROSS_BUILD / "truprof", *arguments,
               **options)


def write_samples(steps, mappings):
    """A perf.data with a sample at each step."""
    file = PerfFile(fields=USUAL | REGISTERS | STACK, arch="aarch64", registers=(1 << PC + 1) - 1)
    file.comm("stepped")
    for mapping in mappings:
        file.mmap(*mapping)
        file.build_id(mapping[0], build_id(mapping[0]))
    for step in steps:
        size = len(step.stack)
        words = memoryview(step.stack).cast("Q")
        file.sample(step.registers[PC], rest=[2, *step.registers, size, *words, size])
    Path("perf.data").write_bytes(file.as_file())


def true_stacks(steps, mappings):
    places = {place for step in steps for place in step.places}
    names = {}
    for path, start, size, offset in mappings:
        own = [place for place in places if start <= place < start + size]
        answers = where(path, *(place - start + offset for place in own), options=["--offset"])
        names.update(zip(own, (answer["function"]["name"] for answer in answers)))
    return Counter(tuple(names[place] for place in step.places) for step in steps)


def stacks_from_main():
    result = Counter()
    for stack, count in folded("perf.data").items():
        whole = stack[0] == "_start" and "main" in stack
        result[stack[stack.index("main"):] if whole else stack] += count
    return result


@pytest.mark.parametrize("compiler, flags", [
    (GCC, []), (GCC, ["-O0"]), (GCC, ["-fomit-frame-pointer", "-static"]), (GCC, [SIGNED]),
    (GCC, [f"{SIGNED}+b-key"]), (CLANG, []), (CLANG, ["-march=armv8.3-a", SIGNED]),
])
@pytest.mark.parametrize("tables", ["with", "without"])
def test_stack_at_every_instruction(compiler, flags, tables):
    program = build("aarch64/stepped.c", *compiler[1:], "-no-pie", "-Wl,-z,now", *flags,
                    cc=compiler[0])
    steps, mappings = trace(program, CROSS_LIBRARIES, interrupted="leaf")
    assert any(step.registers[LINK] >> 48 for step in steps) == (SIGNED in "".join(flags))
    truth = true_stacks(steps, mappings)
    assert any(stack[-4:] == ("leaf", "from_handler", "handler", "variable_frame")
               for stack in truth)
    if tables == "without":
        objcopy(program, *WITHOUT_TABLES, prefix="aarch64-linux-gnu-").replace(program)
    write_samples(steps, mappings)
    assert stacks_from_main() == truth


def assert_same_output(*arguments, **options):
    native = truprof(*arguments, text=False, **options).stdout
    assert native and emulated(*arguments, text=False, **options).stdout == native


def test_cross_build_unwinds_as_this_one_does():
    program = build("aarch64/stepped.c", "-g", "-no-pie", SIGNED, cc=GCC[0])
    write_samples(*trace(program, CROSS_LIBRARIES, interrupted="leaf"))
    export = ["export", "--format=folded", "-o", "-", "perf.data"]
    native = sorted(truprof(*export).stdout.splitlines())
    assert len(native) > 20 and sorted(emulated(*export).stdout.splitlines()) == native


@pytest.mark.parametrize("prefix", MACHINES.values())
def test_cross_build_maps_code_as_this_one_does(prefix):
    program = build("code_map/functions.c", "-g", cc=f"{prefix}gcc")
    assert_same_output("where", program, *(hex(address) for address, _ in nm(program).values()))
    bare = objcopy(program, "--strip-all", *WITHOUT_TABLES, prefix=prefix)
    assert_same_output("symbols", "--format=json", bare)
    assert_same_output("symbols", "--repair", "-o", "-", bare)


def test_cross_build_reads_a_profile_from_this_one():
    record(build("code_map/functions.c", "-g"), 500)
    assert_same_output("report", "--tree")
    assert_same_output("export", "--format=callgrind", "-o", "-")


@pytest.mark.parametrize("option", ["--sampler=ptrace", "--calls"])
def test_what_needs_x86_64_is_refused(option):
    result = emulated("record", option, "--", "touch", "ran", status=125)
    assert "only on x86-64" in result.stderr
    assert not Path("ran").exists() and not Path("profile.tp").exists()
