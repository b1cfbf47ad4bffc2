"""Builds the Haskell test program, once for each way."""

import functools
import shutil

import pytest
from harness import PROGRAMS, need, run

WAYS = {
    "plain": [],
    # The same code, with a symbol kept for every label.
    "labelled": ["-opta-Wa,-L", "-optl-Wl,--discard-none"],
    "debug": ["-g"],
    "dynamic": ["-dynamic"],
    "llvm": ["-fllvm"],
    "threaded": ["-threaded"],
}


@functools.cache
def build_under(base, way):
    need("ghc", *(["opt-13", "llc-13"] if way == "llvm" else []))
    folder = base / f"haskell-{way}"
    if way == "stripped":
        folder.mkdir()
        run("strip", build_under(base, "plain"), "-o", folder / "main")
    else:
        shutil.copytree(PROGRAMS / "haskell", folder)
        run("ghc", "-O", "Main.hs", "foreign.c", "-o", "main", *WAYS[way], cwd=folder)
    return folder / "main"


@pytest.fixture
def haskell(tmp_path_factory):
    """Gives the program for one of WAYS, or for "stripped"."""
    return functools.partial(build_under, tmp_path_factory.getbasetemp())
