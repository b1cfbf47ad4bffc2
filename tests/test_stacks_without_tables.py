"""Stacks through code that has no unwind tables: whole, or marked cut, but never invented."""

import platform
import shutil

import pytest
from harness import PROGRAMS, build, need, nm, percent_of_stacks, run
from languages import has_chain, stacks_of, through

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the programs are x86-64's")

NO_TABLES = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-pthread"]
CHAIN = ("outer", "middle", "hot")


def check_whole(stacks, *chain):
    """Every stack through the chain's last function has those callers, and a root."""
    for stack in through(stacks, chain[-1]):
        assert stack[0] != "[cut]" and has_chain(stack, *chain), stack


@pytest.mark.parametrize("cc, flags", [
    ("gcc", []),
    ("gcc", ["-g"]),
    ("gcc", ["-O0"]),
    ("gcc", ["-fno-omit-frame-pointer"]),
    ("clang", []),
    ("musl-gcc", []),
    ("musl-gcc", ["-static", "-Wl,--strip-debug"]),
])
def test_compiled_code(cc, flags):
    check_whole(stacks_of(build("tableless/chain.c", *NO_TABLES, *flags, cc=cc)), "main", *CHAIN)


@pytest.mark.parametrize("way, caller", [
    ("thread", "worker"), ("signal", "handler"), ("noreturn", "finish"),
])
def test_musl(way, caller):
    program = build("tableless/chain.c", *NO_TABLES, "-static", "-Wl,--strip-debug", cc="musl-gcc")
    stacks = stacks_of(program, way)
    check_whole(stacks, caller, *CHAIN)
    assert all(("main" in stack) == (way != "thread") for stack in through(stacks, "hot"))


def test_stripped():
    program = build("tableless/chain.c", *NO_TABLES, "-static", cc="musl-gcc")
    run("strip", program, "-o", "stripped")
    symbols = nm(program)
    chain = [f"stripped+{symbols[name][0]:#x}" for name in ("main", *CHAIN)]
    check_whole(stacks_of("./stripped"), *chain)


@pytest.mark.parametrize("flags", [[], NO_TABLES], ids=["tables", "none"])
def test_coroutine_ends_at_its_entry(flags):
    stacks = stacks_of(build("tableless/chain.c", *flags), "coroutine")
    for stack in through(stacks, "hot"):
        assert stack[0] != "[cut]" and stack[1:5] == ("coroutine", *CHAIN), stack


@pytest.mark.parametrize("routine", ["pushes", "aligns", "endless", "trusts"])
def test_assembly(routine):
    program = build("tableless/routines.c", PROGRAMS / "tableless" / "routines.s")
    check_whole(stacks_of(program, routine), "main", "run", routine)


def test_lost_caller_is_not_invented():
    program = build("tableless/routines.c", PROGRAMS / "tableless" / "routines.s", "-O0")
    stacks = through(stacks_of(program, "hides"), "hides")
    assert {stack[:2] for stack in stacks} == {("[cut]", "hides")}


@pytest.mark.parametrize("optimisation", ["-O0", "-O2"])
@pytest.mark.parametrize("kind", ["frameless", "framed", "framed-caller", "frameless-caller"])
def test_generated_code(kind, optimisation):
    stacks = stacks_of(build("tableless/generated.c", optimisation), kind)
    depth = 2 if kind.endswith("caller") else 1
    whole = percent_of_stacks(
        stacks, lambda stack: stack[0] != "[cut]" and stack[-2 - depth:-depth] == ("main", "run"))
    assert whole > 50 or kind == "frameless-caller"
    # What main's frame pointer leads to is not the caller of generated code.
    assert not [stack for stack in stacks if "main" in stack and "run" not in stack
                and any(name.startswith("[jit") for name in stack)]


@pytest.mark.parametrize("source, command, chain", [
    ("busy.ml", ["ocamlopt", "-o", "busy"], ("Busy.entry", "Busy.outer", "Busy.hot")),
    ("busy.pas", ["fpc", "-O2", "-Xs-"], ("main", "BUSY.OUTER", "BUSY.HOT")),
])
def test_other_compilers(source, command, chain):
    need(command[0])
    shutil.copy(PROGRAMS / "tableless" / source, ".")
    run(*command, source)
    check_whole(stacks_of("./busy"), *chain)
    run("objcopy", "--strip-debug", "--remove-section=.eh_frame*", "busy")
    check_whole(stacks_of("./busy"), *chain)
