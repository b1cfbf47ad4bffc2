"""Haskell's callers, from the runtime's own stack."""

import re

import pytest
from harness import percent_of_stacks, report
from languages import stacks_of

FIB = r"Work\.Hidden\.runHidden[^;]*(;Work\.Hidden\.(fun@\w+|fib))+"


def check(stacks, leaf, pattern):
    """Many stacks end in `leaf`. But for a few before the tracer came, they match the pattern."""
    own = {stack: count for stack, count in stacks.items() if re.match(leaf, stack[-1])}
    whole = {stack: count for stack, count in own.items() if stack[0] != "[cut]"}
    assert sum(whole.values()) > max(0.2 * sum(stacks.values()), 0.75 * sum(own.values())), stacks
    pattern = "(_start|clone3?);.*;stg_stop_thread_info;.*" + pattern
    assert [stack for stack in whole if not re.fullmatch(pattern, ";".join(stack))] == []


@pytest.mark.parametrize("way", ["plain", "debug", "dynamic", "llvm"])
def test_recursion(haskell, way):
    stacks = stacks_of(haskell(way), "hidden")
    check(stacks, r"Work\.Hidden\.f", FIB)
    # fib 28 is 28 deep, and a procedure's own frame is not its caller.
    depths = {sum(name.startswith("Work.Hidden.f") for name in stack) for stack in stacks}
    assert 15 < max(depths) <= 28


def test_thunks_are_under_what_forces_them(haskell):
    check(stacks_of(haskell("plain"), "lazy"), r"Work\.Lazy\.",
          r"GHC\.List\.[^;]*(;Work\.Lazy\.[^;]*)+")


def test_deep_stack_across_chunks(haskell):
    stacks = stacks_of(haskell("plain"), "deep")
    depths = {sum(name.startswith("Work.Hidden.descend") for name in stack) for stack in stacks
              if stack[0] == "_start" and stack[-1].startswith("Work.Hidden.fun")}
    assert 400000 <= max(depths) < 400010
    assert any("earlier moment" in note for note in report()["notes"])


@pytest.mark.parametrize("way", ["plain", "threaded"])
@pytest.mark.parametrize("call", ["safe", "unsafe"])
def test_calls_into_c(haskell, way, call):
    check(stacks_of(haskell(way), call), "spin", r"Main\.[^;]*;spin")


@pytest.mark.parametrize("way", ["plain", "threaded"])
def test_calls_back_from_c(haskell, way):
    check(stacks_of(haskell(way), "callback"), r"Work\.Hidden\.fun",
          r"Main\.[^;]*;call_back;.*;stg_stop_thread_info;.*" + FIB)


@pytest.mark.parametrize("way", ["plain", "threaded", "dynamic", "stripped"])
def test_garbage_collection_shows_as_such(haskell, way):
    def collects(stack):
        return "GarbageCollect" in stack or any("[garbage collection]" in name for name in stack)

    stacks = stacks_of(haskell(way), "garbage")
    assert percent_of_stacks(stacks, collects) > 20
    assert percent_of_stacks(stacks, lambda stack: stack[0] == "[cut]") < 25


def test_without_access_to_the_heap_the_stack_is_cut(haskell):
    stacks = stacks_of(haskell("plain"), "hidden", options=["--sampler", "perf"])
    own = {stack for stack in stacks if stack[-1].startswith("Work.Hidden.fun")}
    assert own and all(len(stack) == 2 and stack[0] == "[cut]" for stack in own)
