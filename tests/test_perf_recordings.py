"""Files that perf has just recorded, checked against perf and against the program's source."""

import os
import shutil
from pathlib import Path

import pytest

from harness import folded, need, percent_of_stacks, report, run, shares, truprof
from imports import HOT_STACK, build_layers, column, info, notes, perf_record, totals, write

STEPS = 600_000


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("PERF_BUILDID_DIR", raising=False)


@pytest.fixture(scope="module")
def layers(tmp_path_factory):
    return build_layers("-fno-omit-frame-pointer", output=tmp_path_factory.mktemp("bin") / "layers")


def perf_totals(file="perf.data"):
    """{event: (samples, total)}, as perf script has them."""
    result = {}
    for line in run("perf", "script", "-G", "-F", "period,event", "-i", file).stdout.splitlines():
        period, event = line.split()
        samples, total = result.get(event[:-1], (0, 0))
        result[event[:-1]] = (samples + 1, total + int(period))
    return result


def assert_callers_are_right(*arguments):
    """perf's own walk of frame pointers has no middle() above heavy()."""
    stacks = folded(*arguments)
    in_heavy = {stack: count for stack, count in stacks.items() if "heavy" in stack}
    assert percent_of_stacks(stacks, lambda stack: "heavy" in stack) > 35
    assert percent_of_stacks(in_heavy, lambda stack: stack[-4:] == HOT_STACK) > 90
    assert percent_of_stacks(in_heavy, lambda stack: stack[0] == "[cut]") < 10


@pytest.mark.parametrize("options", ["-g", "--call-graph dwarf", "--call-graph dwarf -z",
                                     "--call-graph dwarf --buildid-mmap"])
def test_stacks_and_totals(layers, options):
    perf_record(*options.split(), "--", layers, STEPS)
    assert totals("perf.data") == perf_totals()
    assert_callers_are_right("perf.data")
    assert info("perf.data")["command"] == [str(layers), str(STEPS)]


def test_pipe(layers):
    stream = perf_record("--call-graph", "dwarf", layers, STEPS, output="-")
    stacks = truprof("export", "--format", "folded", "-o", "-", "-", input=stream, text=False)
    assert ";".join(HOT_STACK).encode() in stacks.stdout
    assert totals(write(stream)) == perf_totals("input")


@pytest.mark.parametrize("events", ["cpu-clock:u,page-faults:u", "{cpu-clock:u,page-faults:u}:S"])
def test_several_events(layers, events):
    perf_record(layers, STEPS, events=("-e", events))
    assert len(totals("perf.data")) == 2
    assert {name: pair for name, pair in totals("perf.data").items() if pair[0]} == perf_totals()


def test_each_process_has_its_own_program(layers):
    other = build_layers("-DHEAVY=weighty", output="other")
    perf_record("sh", "-c", f"{layers} {STEPS} & {other} {STEPS}; wait")
    for process, name, absent in ("layers", "heavy", "weighty"), ("other", "weighty", "heavy"):
        costs = column("self", "--no-inline", "--process", process, "perf.data")
        assert costs[name] > 0 and absent not in costs


def test_stripped_program_has_no_raw_addresses():
    write(os.urandom(200_000).hex())
    perf_record("xz", "input")
    profile = report("perf.data")
    assert profile["quality"]["unplaced_samples"] < profile["events"][0]["samples"] / 50
    assert sum(sorted(shares(profile).values())[-8:]) > 70


@pytest.mark.parametrize("options", [[], ["-G"], ["-F", "+pid,+srcline"], ["--header", "--ns"],
                                     ["-F", "+insn,+uregs"], ["-G", "-F", "+insn"],
                                     ["--show-mmap-events", "--show-task-events"]])
def test_perf_script(layers, options):
    perf_record("--call-graph", "dwarf,1024", layers, STEPS // 20)
    write(run("perf", "script", *options).stdout)
    assert totals("input") == totals("perf.data")
    assert column("self", "--no-inline", "input")["heavy"] == \
        column("self", "--no-inline", "perf.data")["heavy"]


def test_a_report_that_skips_lines_has_the_same_names():
    need("gfortran")
    write("subroutine spin(n)\nvolatile k\ndo i = 1, n\nk = k + i\nend do\nend\n"
          "call spin(100000000)\nend\n", "spin.f90")
    run("gfortran", "-g", "spin.f90", "-o", "program")
    perf_record("./program")
    assert "spin" in names()
    assert "spin" in truprof("report", "--no-inline", "perf.data").stdout.split()


@pytest.mark.parametrize("flags", [[], ["-flto"]])
def test_a_report_that_skips_lines_knows_ada_without_its_runtime(flags):
    need("gnatmake")
    write("package Busy is procedure Spin; end Busy;\n", "busy.ads")
    write("package body Busy is K : Integer with Volatile;\n"
          "procedure Spin is begin for I in 1 .. 100_000_000 loop K := I; end loop; end Spin;\n"
          "end Busy;\n", "busy.adb")
    write("void busy__spin(void);\nint main(void) { busy__spin(); }\n", "main.c")
    run("gcc", "-g", *flags, "-c", "busy.adb")
    run("gcc", "-g", *flags, "main.c", "busy.o", "-o", "program")
    perf_record("./program")
    assert "busy.spin" in names()
    assert "busy.spin" in truprof("report", "--no-inline", "perf.data").stdout.split()


def test_a_report_by_function_keeps_inlined_functions():
    write("static volatile int k;\n"
          "static inline void spin(void) { for (int i = 0; i < 100000000; i++) k = i; }\n"
          "int main(void) { spin(); }\n", "main.c")
    run("gcc", "-g", "-O2", "main.c", "-o", "program")
    perf_record("./program")
    assert "spin (inlined)" in truprof("report", "perf.data").stdout
    assert "main.c:2" in truprof("report", "--by", "line", "perf.data").stdout


def test_truncated_file_keeps_its_names(layers):
    perf_record("--call-graph", "dwarf", layers, STEPS)
    whole = info("perf.data")["events"][0]["samples"]
    os.truncate("perf.data", os.path.getsize("perf.data") // 2)
    assert 0.3 < info("perf.data")["events"][0]["samples"] / whole < 0.6
    assert "truncated" in notes("perf.data")
    assert_callers_are_right("perf.data")


def names(*arguments):
    return set(column("self", "--no-inline", *arguments, "perf.data"))


def test_rebuilt_program_is_found_by_its_build_id():
    perf_record(build_layers(), STEPS)
    shutil.copy("layers", "kept")
    build_layers("-DHEAVY=weighty")
    assert "heavy" in names() and "weighty" not in names()

    shutil.rmtree(".debug")
    assert not {"heavy", "weighty"} & names()
    assert "changed since the run" in notes("perf.data")
    assert not {"heavy", "weighty"} & names("--exe", "layers", "--sysroot", "/")
    assert "heavy" in names("--exe", "kept")

    copy = Path("root" + os.getcwd())
    copy.mkdir(parents=True)
    shutil.move("kept", copy / "layers")
    assert "heavy" in names("--sysroot", "root")


@pytest.mark.parametrize("how", ["relink", "overwrite"])
def test_program_without_build_id_must_be_unchanged(how):
    build_layers("-Wl,--build-id=none", "-DHEAVY=weighty", output="other")
    perf_record(build_layers("-Wl,--build-id=none"), STEPS)
    assert "heavy" in names()
    (os.replace if how == "relink" else shutil.copyfile)("other", "layers")
    assert not {"heavy", "weighty"} & names()
    assert "layers: changed since the run" in notes("perf.data")


def test_program_replaced_during_the_run():
    """perf reads build ids when the run ends, so it lists the new file's for both."""
    build_layers()
    os.utime(build_layers("-DHEAVY=weighty", output="other"), (0, 0))
    perf_record("sh", "-c", f"./layers {STEPS}; mv other layers")
    assert "weighty" not in names()
    assert "heavy" in names() or "changed during the run" in notes("perf.data")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may sample the kernel")
def test_kernel_names_agree_with_perf():
    perf_record("dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=50",
                events=("-e", "cpu-clock:k"))
    symbols = run("perf", "script", "-F", "ip,sym").stdout.split()[1::2]
    hottest = max(set(symbols), key=symbols.count)
    if hottest == "[unknown]":
        pytest.skip("the kernel hides its symbols")
    (row,) = [row for row in report("perf.data")["functions"]
              if hottest in [row["symbol"], *row["aliases"]]]
    assert row["samples"] == symbols.count(hottest)
