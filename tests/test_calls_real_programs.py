"""--calls on programs that others wrote, and on each language, with callgrind as the judge."""

import collections
import glob
import os
import re
import shutil
from pathlib import Path

import pytest
from counting import Counts, only_x86_64
from harness import PROGRAMS, build, folded, need, nm, percent_of_stacks, run
from languages import functions_of

pytestmark = only_x86_64

SQL = """with recursive c(x) as (select 1 union all select x + 1 from c where x < 500)
    select x % 7, sum(x) from c group by 1 order by 2"""


def callgrind(binary, *command):
    """How often each instruction of the binary ran."""
    need("valgrind")
    run("valgrind", "--tool=callgrind", "--dump-instr=yes", "--dump-line=no", "--compress-pos=no",
        "--compress-strings=no", "--skip-plt=no", "--callgrind-out-file=truth", *command,
        text=False)
    ran, inside, is_call = collections.Counter(), False, False
    with open("truth", errors="replace") as lines:
        for line in lines:
            if line.startswith("ob="):
                inside = os.path.realpath(line[3:].strip()) == os.path.realpath(binary)
            elif line.startswith("0x") and inside and not is_call:
                address, cost = line.split()
                ran[int(address, 16)] += int(cost)
            is_call = line.startswith("calls=")
    return ran


def loops_to(entry, binary, size):
    limits = f"--start-address={entry}", f"--stop-address={entry + size}"
    code = run("objdump", "-d", *limits, binary)
    return re.search(rf"\tj\w+ +(0x)?{entry:x}\b", code.stdout)


def check_against_callgrind(binary, *command):
    counts = Counts(*command, text=False)
    assert counts.result.stdout == run(*command, text=False).stdout
    ours, truth = counts.by_address(binary), callgrind(binary, *command)
    ran = {entry: row["size"] for row in functions_of(binary)
           if truth[entry := int(row["address"], 16)]}
    assert len(ran) > 5
    for entry, size in ran.items():
        assert ours[entry] == truth[entry] or (
            0 < ours[entry] < truth[entry] and loops_to(entry, binary, size))


@pytest.mark.parametrize("binary, command", [
    ("/*bin/gzip", ["gzip", "-c", __file__]),
    ("/usr/lib/*/liblzma.so.5", ["xz", "-T1", "-1", "-c", __file__]),
    ("/usr/lib/*/libsqlite3.so.0", ["sqlite3", ":memory:", SQL]),
])
def test_stripped_program(binary, command):
    need(command[0])
    check_against_callgrind(glob.glob(binary)[0], *command)


@pytest.mark.parametrize("command", [
    ["gnatmake", "-q", "-O1", "-o", "program", "draw.adb"],
    ["gfortran", "-O1", "-o", "program", "solver.f90"],
    ["rustc", "-Copt-level=s", "-o", "program", "parser.rs"],
], ids=lambda command: command[0])
def test_language(command):
    need(command[0])
    shutil.copytree(PROGRAMS / "languages", ".", dirs_exist_ok=True)
    run(*command)
    check_against_callgrind("program", "./program")


def check_is_sampled_only(counts, prefix):
    rows = [row for row in counts.functions if row["name"].startswith(prefix)]
    assert rows and all(row["calls"] is None for row in rows)
    assert percent_of_stacks(folded(), lambda stack: prefix in ";".join(stack)) > 50
    assert "of a runtime" in counts.notes


def test_go_is_left_alone_and_its_c_is_counted():
    need("go")
    run("go", "build", "-o", "program", *(PROGRAMS / "go").glob("*.go"),
        env={"HOME": os.getcwd(), **os.environ})
    counts = Counts("./program", "foreign")
    check_is_sampled_only(counts, "main.")
    assert counts["in_c"] > 0


def test_haskell_is_left_alone_and_its_c_is_counted(haskell):
    counts = Counts(haskell("plain"), "hidden")
    check_is_sampled_only(counts, "Work.")
    assert counts["hs_main"] == 1


def test_built_ins_of_a_stripped_v8_are_left_alone():
    Path("v8.c").write_text(
        "".join(f"int built_in{i}(void) {{ return {i}; }}\n" for i in range(600))
        + f"int (*volatile all[])(void) = {{{','.join(f'built_in{i}' for i in range(600))}}};\n"
        + 'const char *option = "short_builtin_calls"; int main(void) { return all[0](); }\n')
    program = build(Path("v8.c").resolve(), "-fno-asynchronous-unwind-tables")
    entry = nm(program)["built_in0"][0]
    assert Counts(program).by_address(program)[entry] == 1
    run("strip", program)
    counts = Counts(program)
    assert counts.by_address(program).get(entry) is None and "V8" in counts.notes
