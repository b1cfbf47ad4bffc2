"""Reading callgrind, gperftools, pprof, perf script and pmcstat files."""

import gzip
import os
import re
import struct
import time
from pathlib import Path

import pytest

from harness import folded, need, nm, percent_of_stacks, report, run, truprof
from imports import (HOT_STACK, build_id, build_layers, column, info, notes, refusal, totals,
                     write)

CALLGRIND = """\
positions: instr line
events: Ir Dr

ob=(1) /absent/prog
fl=(1) a.c
fn=(1) main
0x10 5 10 1
cfi=(2) b.c
cfn=(2) work
calls=3 0x40 20
+4 * 70 7
fl=(2)
fn=(2)
0x40 20 60
fi=(1)
+2 -11 10 7
fl=(1)
fn=(3) work
0x80 30 5
totals: 85 8
"""
SCRIPT = """\
Web [1] 2:  10/11 [001]  5.000001:       1000 cpu-clock:u:
\t  4010 _Z4worki+0x10 (/opt/my (old) app/prog)
\t  4020 main+0x5 (/opt/my (old) app/prog)

dd    12 [000]  5.000002:          7 cycles:
\t  4030 step(void (*)())+0x3 (inlined)
\t  4030 copy+0x3 (/bin/dd (deleted))
\t  4040 [unknown] (/bin/dd (deleted))

dd    12 [000]  5.000003: sched:sched_switch: prev_comm=dd prev_pid=12 ==> next_pid=0
\t  ffff schedule ([kernel.kallsyms])
"""
PMCSTAT = """\
@ unhalted-cycles [10 samples]

70.00%  [7]        copy @ /lib/libc.so.7
 57.14%  [4]         save @ /bin/prog
  100.0%  [4]          main
 28.57%  [2]         load

30.00%  [3]        main @ /bin/prog
"""
SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "blank lines": lambda text: "\n\n" + text.replace("\n", " \n\n"),
    "comments": lambda text: "# from: the lab\n" + text + "# the end\n",
    "no final newline": str.rstrip,
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("text", [CALLGRIND, SCRIPT, PMCSTAT], ids=["callgrind", "script", "pmc"])
def test_text_however_saved(text, saving):
    assert report(write(SAVINGS[saving](text), "saved")) == report(write(text))


@pytest.mark.parametrize("text", [CALLGRIND, SCRIPT, PMCSTAT], ids=["callgrind", "script", "pmc"])
def test_text_that_is_refused(text):
    lines = text.splitlines(keepends=True)
    assert "line 5:" in refusal(write("".join(lines[:4] + ["%$!\n"] + lines[4:])))
    assert "UTF-16" in refusal(write(text.encode("utf-16")))


@pytest.mark.parametrize("text, end", [(CALLGRIND, "+2 -"), (SCRIPT, "4020 ma"),
                                       (PMCSTAT, "30.00%  [")], ids=["callgrind", "script", "pmc"])
def test_truncated_text(text, end):
    write(text[:text.index(end) + len(end)])
    assert "truncated" in notes("input") and info("input")["unfinished"]
    assert info("input")["events"][0]["total"] in (70, 1000, 7)


def test_perf_script():
    write(SCRIPT)
    assert totals("input") == {"cpu-clock:u": (1, 1000), "cycles": (1, 7),
                               "sched:sched_switch": (1, 1)}
    assert folded("input") == {("main", "work(int)"): 1}
    assert {row["binary"] for row in report("input")["functions"]} == {"/opt/my (old) app/prog"}
    (thread,) = report("--by", "thread", "input")["rows"]
    assert (thread["name"], thread["pid"], thread["tid"]) == ("Web [1] 2:", 10, 11)
    ((stack, _),) = folded("--event", "cycles", "input").items()
    assert stack[1:] == ("copy", "step(void (*)())")
    assert column("self", "--event", "cycles", "--no-inline", "input")["copy"] == 7


def test_perf_script_with_addresses_of_data():
    write("ls 1 1.0: 3 page-faults:     7f052ab0c800 [unknown] (//anon)     7f052ade0426"
          " fill+0x56 (/lib/ld.so)\n")
    assert folded("input") == {("fill",): 1}


def test_pmcstat():
    assert folded(write(PMCSTAT)) == {("main", "save", "copy"): 4, ("load", "copy"): 2,
                                      ("copy",): 1, ("main",): 3}
    assert {row["name"]: row["binary"] for row in report("input")["functions"]} == {
        "copy": "/lib/libc.so.7", "save": "/bin/prog", "load": "/bin/prog", "main": "/bin/prog"}


def test_callgrind_compression_and_namesakes():
    write(CALLGRIND)
    rows = [(row["name"], row["self"], row["total"], row["calls"])
            for row in report("input")["functions"]]
    assert rows == [("work", 70, 70, 3), ("main", 10, 80, 0), ("work", 5, 5, 0)]
    lines = report("--by", "line", "input")["rows"]
    assert {(row["file"], row["line"]): row["self"] for row in lines} == {
        ("a.c", 5): 10, ("b.c", 20): 60, ("a.c", 9): 10, ("a.c", 30): 5}


def test_negative_costs():
    assert "difference of two profiles" in refusal(write("events: Ir\nfn=f\n1 -5\n"))
    write("events: Time Memory\nfn=f\n1 5 -64\n")
    assert totals("input") == {"Time": (None, 5)}
    assert "Memory is left out" in notes("input")


def valgrind(program, *options):
    need("valgrind")
    tool = "cachegrind" if "--tool=cachegrind" in options else "callgrind"
    run("valgrind", f"--tool={tool}", f"--{tool}-out-file=input", *options, program)
    pattern = r"^(?:totals|summary): (\d+)"
    return int(re.findall(pattern, Path("input").read_text(), re.M)[-1])


@pytest.mark.parametrize("options", [[], ["--dump-instr=yes", "--collect-jumps=yes"],
                                     ["--separate-callers=2", "--compress-strings=no"]])
def test_callgrind(options):
    total = valgrind(build_layers(), *options)
    assert sum(column("self", "input").values()) == total
    calls, costs = column("calls", "input"), column("total", "input")
    assert [calls[name] for name in ("middle", "heavy", "descend", "light")] == [50, 150, 200, 50]
    assert costs["heavy"] == 3 * costs["light"]
    assert costs["light"] < costs["descend"] < 1.01 * costs["light"]
    assert max(row["total"] for row in report("input")["functions"]) <= total


def test_callgrind_of_mutual_recursion():
    write("void b(int); void work(int n) { while (n--) continue; }"
          "void a(int n) { work(n == 9 ? 90000 : 1000); if (n) b(n - 1); }"
          "void b(int n) { work(1000); a(n); } int main(void) { a(9); }", "circle.c")
    run("gcc", "circle.c", "-o", "circle")
    valgrind("./circle")
    listing = run("callgrind_annotate", "--inclusive=yes", "--threshold=100", "input").stdout
    outermost = {name: int(cost.replace(",", ""))
                 for cost, name in re.findall(r"^ *([\d,]+) .*:([ab]) \[", listing, re.M)}
    assert outermost["b"] < outermost["a"] / 4
    truprof("export", "input", "--format", "callgrind", "-o", "again")
    for file in "input", "again":
        assert {name: column("total", file)[name] for name in "ab"} == outermost


def test_cachegrind():
    total = valgrind(build_layers(), "--tool=cachegrind")
    costs = column("self", "input")
    assert sum(costs.values()) == total and costs["heavy"] == 3 * costs["light"]
    assert info("input")["calls"] is None


def test_callgrind_of_a_stripped_program_is_named_from_its_debug_file():
    program = build_layers()
    entry = nm(program)["heavy"][0]
    run("objcopy", "--only-keep-debug", program, "hidden")
    os.rename("hidden", "layers.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=layers.debug", program)
    os.rename("layers.debug", "hidden")
    valgrind(program)
    assert column("calls", "input")[f"layers+{entry:#x}"] == 150
    os.rename("hidden", "layers.debug")
    assert column("calls", "input")["heavy"] == 150
    assert "no build id" in notes("input")

    build_layers("-O0", "-DHEAVY=weighty")
    assert "changed since the run" in notes("input")
    os.utime("input", (time.time() + 5,) * 2)
    assert "do not start where" in notes("input")
    assert column("calls", "input")[f"layers+{entry:#x}"] == 150


def test_gperftools():
    library = next(Path("/usr/lib").glob("*/libprofiler.so.0"), "libprofiler.so.0")
    need(str(library))
    environment = {"CPUPROFILE": "input", "CPUPROFILE_FREQUENCY": "250", "LD_PRELOAD": library}
    messages = run(build_layers(), 3_000_000, env=environment).stderr
    samples = int(re.search(r"= (\d+)/", messages)[1])
    assert totals("input") == {"cpu": (samples, samples * 4_000_000)}
    assert percent_of_stacks(folded("input"), lambda stack: stack[-4:] == HOT_STACK) > 30

    os.rename("layers", "kept")
    build_layers("-DHEAVY=weighty")
    assert not {"heavy", "weighty"} & set(column("total", "input"))
    assert "heavy" in column("total", "--exe", "kept", "input")
    assert "may not be those that ran" in notes("--exe", "kept", "input")


@pytest.mark.parametrize("words", ["<{}Q", ">{}Q", "<{}I", ">{}I"])
def test_gperftools_of_other_machines(words):
    values = [0, 3, 0, 100, 0, 7, 2, 0x1010, 0x2010, 0, 1, 0]
    binary = struct.pack(words.format(len(values)), *values)
    maps = b"1000-2000 r-xp 00000000 08:01 5 /absent/a b\n2000-3000 r-xp 0 08:01 6 /absent/c\n"
    assert folded(write(binary + maps)) == {("[unknown in c]", "[unknown in a b]"): 7}
    assert totals(write(binary[:-5])) == {"cpu": (7, 700_000)}
    assert "truncated" in notes("input")


def message(*fields):
    """A protocol buffer of (number, integer or bytes) pairs."""
    def varint(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)
    return b"".join(varint(number << 3) + varint(value) if isinstance(value, int) else
                    varint(number << 3 | 2) + varint(len(value)) + value
                    for number, value in fields)


def pprof_of_addresses(program, its_id, kind=b"cpu"):
    base, address = 0x555500000000, nm(program)["heavy"][0]
    strings = [b"", kind, b"nanoseconds", bytes(program), its_id.encode()]
    return message(
        (1, message((1, 1), (2, 2))), (2, message((1, 9), (2, 500))),
        (3, message((1, 4), (2, base + 0x1000), (3, base + 0x2000), (4, 0x1000), (5, 3), (6, 4))),
        (4, message((1, 9), (2, 4), (3, base + address))), *((6, text) for text in strings))


def test_pprof_without_names():
    program = build_layers("-pie", "-fPIE")
    whole = pprof_of_addresses(program, build_id(program))
    assert column("total", write(gzip.compress(whole)))["heavy"] == 500
    assert "truncated" in refusal(write(whole[:-5]))
    assert "heap profile" in refusal(write(pprof_of_addresses(program, "", b"inuse_space")))
    for other_id, reason in ("00" * 19 + "01", "changed since"), ("", "no build id"):
        assert "heavy" not in column("total", write(pprof_of_addresses(program, other_id)))
        assert reason in notes("input")
