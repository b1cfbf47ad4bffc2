"""--calls gives the counts that the source says, whatever the code looks like."""

from pathlib import Path

import pytest
from counting import Counts, built_once, only_x86_64
from harness import PROGRAMS, build, folded, nm, percent_of_stacks, report, run, truprof

pytestmark = only_x86_64
shapes = built_once("calls/shapes.c")

CALLERS = {
    "empty": {"round_of_calls": 600},
    "also_empty": {"round_of_calls": 600},
    "zero": {"starts_with_call": 600, "starts_with_pointer_call": 600},
    "same": {"jumps_by_table": 300, "switches": 100},
    "successor": {"jumps_by_table": 300, "switches": 100},
    "leaf": {"jumps": 600, "jumps_if_odd": 300, "jumps_through": 600},
    "jumps": {"jumps_twice": 600},
    "starts_with_call": {"round_of_calls": 600},
    "starts_with_pointer_call": {"round_of_calls": 600},
    "counts_down": {"round_of_calls": 600},
    "has_cold_part": {"round_of_calls": 600},
    "rarely": {"has_cold_part": 60},
    "switches": {"round_of_calls": 600},
    "leaps": {"round_of_calls": 600, "leaps": 1200},
}


def is_fixed(program):
    return "EXEC" in run("readelf", "-h", program).stdout


@pytest.mark.parametrize("cc, flags", [
    ("gcc", "-O0"), ("gcc", "-O1"), ("gcc", "-O2"), ("gcc", "-Os"), ("gcc", "-Os -no-pie -fno-pie"),
    ("gcc", "-O1 -static"), ("gcc", "-static-pie"), ("gcc", "-fno-plt"),
    ("gcc", "-fcf-protection -Wl,-z,ibtplt"), ("clang", "-O2"), ("clang", "-Oz"),
    ("musl-gcc", "-O2"),
])
def test_each_shape_of_call(cc, flags):
    program = build("calls/shapes.c", *flags.split(), cc=cc)
    counts = Counts(program)
    assert counts.result.stdout == run(program).stdout
    # At a low address, one byte that a pointer leads to may be too little.
    absent = {"also_empty": {}} if "no room" in counts.notes and is_fixed(program) else {}
    assert {name: counts.callers(name) for name in CALLERS} in [CALLERS, CALLERS | absent]
    assert counts["compares"] == int(counts.result.stdout.split()[1])
    assert counts.callers("getenv")["jumps_to_library"] == 600


@pytest.mark.parametrize("tables", [True, False])
def test_stripped_program_has_the_same_counts(tables):
    program = build("calls/shapes.c", f"-f{'' if tables else 'no-'}asynchronous-unwind-tables")
    symbols = nm(program)
    run("strip", program)
    counts = Counts(program).by_address(program)
    assert {name: counts[symbols[name][0]] for name in CALLERS} == {
        name: sum(callers.values()) for name, callers in CALLERS.items()}
    assert not (tables and counts.get(symbols["has_cold_part.cold"][0]))


@pytest.mark.parametrize("alarms", [0, 600])
@pytest.mark.parametrize("layout", ["-pie", "-no-pie"])
def test_odd_entries_keep_registers_flags_and_red_zone(alarms, layout):
    counts = Counts(build("calls/entries.c", PROGRAMS / "calls/entries.S", layout), alarms)
    rounds, alarms = map(int, counts.result.stdout.split())
    once = """gives_flags keeps_registers sums_red_zone loops_to_entry
        loops_to_second_byte loops_from_afar loops_by_instruction loops_by_table runs_into_next
        is_run_into reads_nearby has_two_entries""".split()
    assert {name: counts[name] for name in once} == dict.fromkeys(once, rounds)
    assert counts.callers("changes_nothing") == {
        "flags_after_calls": rounds, "loops_to_second_byte": 3 * rounds}
    assert counts.callers("also_changes_nothing") == {
        "keeps_registers": rounds, "only_calls": rounds, "only_jumps": rounds}
    assert counts["is_pointed_to"] in [2 * rounds, *[None] * (layout == "-no-pie")]
    assert counts.callers("gives_flags") == {"flags_after_calls": rounds}
    assert counts.callers("sums_red_zone") == {"fills_red_zone": rounds}
    assert counts.callers("on_alarm") == ({None: alarms} if alarms else {})
    assert counts["loads_second"] == 2
    assert counts["starts_with_system_call"] is None
    assert "with a first instruction that cannot move" in counts.notes


def test_300_callers_by_300_callees():
    Path("many.c").write_text(
        "".join(f"void callee{i}(void) {{}}\n" for i in range(300))
        + f"void (*volatile all[])(void) = {{{','.join(f'callee{i}' for i in range(300))}}};\n"
        + "".join(f"void caller{i}(void) {{ for (int i = 0; i < 300 * {i % 3 + 1}; i++)"
                  " all[i % 300](); }\n" for i in range(300))
        + f"int main(void) {{ {''.join(f'caller{i}();' for i in range(300))} }}\n")
    counts = Counts(build(Path("many.c").resolve(), "-O0"))
    names = {row["id"]: row["name"] for row in counts.functions}
    arcs = {(names[arc["caller"]], names[arc["callee"]]): arc["calls"]
            for arc in counts.profile["arcs"] if names[arc["callee"]].startswith("callee")}
    assert arcs == {(f"caller{i}", f"callee{j}"): i % 3 + 1 for i in range(300) for j in range(300)}


def test_narrowing_to_functions_keeps_their_callers(shapes):
    counts = Counts(shapes, options=["--calls-function=leaf", "--calls-function=*empty",
                                     "--calls-function=nothing"])
    assert counts.callers("leaf") == CALLERS["leaf"]
    assert counts.profile["calls"] == 1500 + 600 + 600
    assert counts["round_of_calls"] is None
    assert "no function matches 'nothing'" in counts.notes


def test_narrowing_to_binaries(shapes):
    counts = Counts(shapes, options=["--calls-binary=libc", "--calls-binary=ld-*"])
    assert {Path(row["binary"]).name for row in counts.functions if row["calls"]} == {
        "libc.so.6", "ld-linux-x86-64.so.2"}
    assert counts["qsort"] == 1


def test_loader_is_left_out_and_the_report_says_so(shapes):
    counts = Counts(shapes)
    assert all(row["calls"] is None for row in counts.functions if "/ld-" in (row["binary"] or ""))
    assert "dynamic loader" in truprof("report").stdout


@pytest.mark.parametrize("sampler", ["perf", "ptrace"])
def test_samples_in_stubs_keep_whole_stacks(sampler):
    counts = Counts(build("calls/lives.c", "-g"), "threads", 1, 4, 15_000_000,
                    options=["-F4000", "--sampler", sampler])
    assert counts.callers("tiny") == {"call_often": 60_000_000}
    stacks = {stack: count for stack, count in folded().items() if "call_often" in stack}
    assert sum(stacks.values()) > 0.8 * sum(folded().values())
    assert percent_of_stacks(stacks, lambda stack: stack[0].startswith("clone")) == 100
    assert percent_of_stacks(
        stacks, lambda stack: stack[-3:] == ("call_often", "tiny", "[counting calls]")) > 5
    assert not any(row["binary"] == "[jit]" for row in counts.functions)


def test_setting_up_is_not_charged_to_the_program():
    Counts("sh", "-c", "for i in $(seq 60); do /bin/true; done", options=["-F10000"])
    assert not [stack for stack in folded()
                if stack[0] == "[cut]" and stack[1].startswith("[unknown in ld-")]


def test_inlined_function_has_no_count():
    Counts(build("calls/lives.c", "-g"), "ends", 0)
    rows = [row for row in report()["functions"] if row["name"] == "atoi"]
    assert [(row["inlined"], row["calls"]) for row in rows] == [(True, None)]


def test_attaching_is_refused():
    assert "cannot go with -p" in truprof("--calls", "-p", 1, status=None).stderr
