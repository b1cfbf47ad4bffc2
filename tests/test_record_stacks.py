"""Stacks are whole at any depth, with either sampler, or are marked as cut."""

import os

import pytest

from harness import (PROGRAMS, TRUPROF, build, folded, percent_of_stacks, record, report, run,
                     truprof)
from recording import about, denying, each_sampler, needs_ptrace, program, seconds_in


def user_part(stack, first, last):
    return list(stack[stack.index(first):stack.index(last) + 1])


def percent_with(path):
    """The share of profile.tp's stacks that are whole and run through `path`, with no gaps."""
    def holds(stack):
        return (stack[0] != "[cut]" and {path[0], path[-1]} <= set(stack)
                and user_part(stack, path[0], path[-1]) == path)
    return percent_of_stacks(folded(), holds)


@needs_ptrace
@pytest.mark.parametrize("sampler", ["auto", "ptrace"])
@pytest.mark.parametrize("kind, number, path", [
    ("recurse", 40, ["main", *["recurse"] * 40, "leaf"]),
    ("recurse", 300, ["main", *["recurse"] * 300, "leaf"]),
    ("recurse", 4200, ["main", *["recurse"] * 4200, "leaf"]),
    ("thread", 4200, ["thread_main", *["recurse"] * 4200, "leaf"]),
    ("frame", 20000, ["main", "large_frame", "leaf"]),
    ("frame", 300000, ["main", "large_frame", "leaf"]),
], ids=lambda value: "" if isinstance(value, list) else None)
def test_any_depth(sampler, kind, number, path):
    profile = record(program("stacks"), kind, number, options=["--sampler", sampler])
    assert percent_with(path) > 97 and seconds_in(profile, "leaf") == about(0.4)


@pytest.mark.parametrize("sampler, own_stack", [
    ("perf", 0), *(pytest.param(*case, marks=needs_ptrace) for case in [("auto", 1), ("ptrace", 1)])
])
def test_signal_handler(sampler, own_stack):
    record(program("stacks"), "signal", own_stack, options=["--sampler", sampler])
    assert percent_with(["handler", "leaf"]) > 97 and percent_with(["main", "get_signal"]) > 97


@pytest.mark.parametrize("cc, flags", [
    ("gcc", ["-O0"]), ("gcc", ["-fno-omit-frame-pointer"]), ("clang", []), ("gcc", ["-m32"]),
    ("gcc", ["-g", "-fno-asynchronous-unwind-tables"]), ("gcc", ["-static-pie"]),
])
@each_sampler
def test_ways_to_build(cc, flags, sampler):
    record(program("stacks", *flags, cc=cc), "recurse", 3, options=["--sampler", sampler])
    assert percent_with(["main", "recurse", "recurse", "recurse", "leaf"]) > 97


@pytest.mark.parametrize("sampler", ["auto", "perf"])
def test_time_under_an_untouched_buffer_stays_there(sampler):
    """The kernel's copy of a stack ends at a page that has never been touched."""
    record(program("stacks"), "buffers", options=["--sampler", sampler])
    for name in ["untouched_buffer", "touched_buffer"]:
        assert 35 < percent_with(["main", "two_buffers", name, "spin"]) < 65


@needs_ptrace
def test_rule_that_reads_below_the_stack_pointer():
    record(build("tableless/routines.c", PROGRAMS / "tableless" / "routines.s"), "in_red_zone")
    assert percent_with(["main", "run", "in_red_zone"]) > 80


def test_call_that_never_returns():
    record(program("stacks"), "noreturn")
    assert percent_with(["main", "ends_in_call", "finish", "leaf"]) > 97


@each_sampler
def test_vdso_and_stubs(sampler):
    profile = record(program("stacks"), "clock", options=["--sampler", sampler])
    assert percent_with(["main", "read_clock"]) > 97
    in_vdso = [row for row in profile["functions"] if row["binary"] == "[vdso]"]
    assert in_vdso and all(row["address"] for row in in_vdso)


@needs_ptrace
def test_time_is_kept_when_stacks_turn_deep():
    profile = record(program("stacks"), "mixed", 4200)
    assert seconds_in(profile, "shallow_part") == about(0.4)
    assert seconds_in(profile, "leaf") == about(0.4) and percent_with(["main", "mixed"]) > 97


@needs_ptrace
@pytest.mark.parametrize("sampler", ["auto", "ptrace"])
def test_a_very_deep_stack_takes_no_time_from_what_follows_it(sampler):
    profile = record(program("stacks"), "alternate", 200000, options=["--sampler", sampler])
    brief, long = (seconds_in(profile, name) for name in ("brief_leaf", "long_leaf"))
    assert 0.08 < brief / (brief + long) < 0.35


def test_return_from_a_signal_handler():
    record(program("stacks"), "storm")
    stacks = folded()
    assert percent_of_stacks(stacks, lambda stack: "[unknown in libc.so.6]" in stack) < 1
    assert percent_of_stacks(stacks, lambda stack: "signal_storm" in stack) > 80


def test_cut_stacks_are_marked_and_counted():
    profile = record(program("stacks"), "recurse", 4200, options=["--sampler", "perf"])
    assert profile["quality"]["cut_stacks"] > 0.97 * profile["events"][0]["samples"]
    assert percent_of_stacks(folded(), lambda stack: stack[0] == "[cut]" and "leaf" in stack) > 95
    assert "cut" in truprof("report").stdout


@needs_ptrace
def test_says_so_where_it_may_not_trace():
    result = run(*denying("ptrace"), TRUPROF, "--", program("stacks"), "recurse", 4200,
                 env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
    assert "ptrace is not permitted" in result.stderr
    assert seconds_in(report(), "leaf") == about(0.4)
