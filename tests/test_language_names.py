"""Names and modules in each language, from its real compiler."""

import shutil

import pytest
from harness import PROGRAMS, need, run
from languages import functions_of


@pytest.fixture(autouse=True)
def sources(tmp_path):
    shutil.copytree(PROGRAMS / "languages", tmp_path, dirs_exist_ok=True)


def check(command, binary, expected):
    """Builds a program, which must have the `expected` names, each with its module."""
    need(command[0])
    run(*command)
    found = {function["name"]: function["module"] for function in functions_of(binary)}
    assert {name: found.get(name, "absent") for name in expected} == expected
    return found


@pytest.mark.parametrize("flags", [[], ["-g"]])
def test_ada(flags):
    names = [
        "shapes'Elab_Spec", "shapes'Elab_Body", 'shapes."+"', "shapes.area",
        "shapes.area [overload 2]", "shapes.inner.twice", "shapes.worker [task body]",
        "shapes.counter.add", "shapes.counter.add [locking]", "shapes.counter.wait [entry]",
    ]
    expected = {"draw": "draw", **dict.fromkeys(names, "shapes")}
    found = check(["gnatmake", "-q", *flags, "draw.adb"], "draw", expected)
    assert [name for name in found if name.startswith("shapes.area.step")]


def test_c_that_looks_like_another_language_keeps_its_names():
    names = ["list__append", "solve_", "camlList__iter_12", "Main_loop_info", "stg_spin"]
    check(["gcc", "-o", "lookalikes", "lookalikes.c"], "lookalikes", dict.fromkeys(names))


def test_clones_show_their_source_function():
    check(["g++", "-o", "clones", "clones.cpp"], "clones", dict.fromkeys([
        "scan [clone .part.0]",
        "scan [clone .constprop.0] [clone .isra.0]",
        "scan [clone .lto_priv.1]",
        "scan [clone .llvm.123456]",
        "scan [clone ._omp_fn.0]",
        "scan [local .3]",
        "text::scan(int) [clone .isra.0]",
    ]))


def test_fortran():
    command = ["gfortran", "-o", "solver", "solver.f90"]
    check(command, "solver", {"grid_tools::relax": "grid_tools", "plain_": None})
    # Only debug information shows that a name with an underscore after it is not C's.
    check([*command, "-g"], "solver", {"grid_tools::relax": "grid_tools", "plain": "solver.f90"})


def test_d():
    names = ["store.queue.Ring.push(int)", "store.queue.twice!(int).twice(int)"]
    check(["gdc", "-o", "queue", "queue.d"], "queue", dict.fromkeys(names, "store.queue"))


def test_ocaml():
    expected = {"Trees.tree_depth": "Trees", "Trees.+|": "Trees", "Stdlib.List.iter": "Stdlib.List"}
    check(["ocamlopt", "-o", "trees", "trees.ml"], "trees", expected)


def test_free_pascal():
    names = ["TSTACK.PUSH(LONGINT)", "SUM(LONGINT, LONGINT)", "SUM(DOUBLE)", "SUM.HALF"]
    check(["fpc", "-Xs-", "stacks.pas"], "stacks", {f"STACKS.{name}": "STACKS" for name in names})


TOKENS = "parser::syntax::tokens"
NEXT = f"<{TOKENS}::Lexer as core::iter::traits::iterator::Iterator>::next"


@pytest.mark.parametrize("flags, names", [
    ([], [f"{TOKENS}::Lexer::advance", f"{TOKENS}::count", NEXT + "::{{closure}}"]),
    (["-C", "symbol-mangling-version=v0"],
     [f"<{TOKENS}::Lexer>::advance", f"{TOKENS}::count::<{TOKENS}::Lexer>",
      NEXT + "::{closure#0}"]),
], ids=["legacy", "v0"])
def test_rust(flags, names):
    expected = {"parser::main": "parser", **dict.fromkeys([NEXT, *names], TOKENS)}
    check(["rustc", *flags, "parser.rs"], "parser", expected)
