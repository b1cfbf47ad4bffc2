"""Haskell procedures, their names and their modules."""

import json
import re

import pytest
from harness import PROGRAMS, marked_line, need, nm, record, run, truprof, where
from languages import functions_of

MODULES = {"Main": "Main.o", "Work.Hidden": "Work/Hidden.o", "Work.Lazy": "Work/Lazy.o"}


def by_address(binary):
    return {int(function["address"], 16): function for function in functions_of(binary)}


def local_labels(binary):
    """GHC calls a local procedure .LrNAME_info or .LsNAME_info, and a return point .LcNAME."""
    symbols = nm(binary)
    return {name: symbols[name][0] for name in symbols if re.fullmatch(r"\.L[rs]\w+_info", name)}


def test_local_procedures_are_found_and_put_in_their_modules(haskell):
    labelled, found = haskell("labelled"), by_address(haskell("plain"))
    addresses, checked = local_labels(labelled), 0
    for module, path in MODULES.items():
        for label in local_labels(labelled.parent / path):
            function = found[addresses[label]]
            assert (function["symbol"], function["evidence"]) == (None, "runtime")
            assert function["module"] in (module, module + "?")
            assert function["name"].startswith(function["module"] + ".")
            checked += 1
    assert checked > 15


def test_no_procedure_is_invented(haskell):
    labelled = haskell("labelled")
    labels = {address for address, _ in nm(labelled).values()}
    own = [address for address, function in by_address(haskell("plain")).items()
           if (function["module"] or "").rstrip("?") in MODULES]
    assert len(own) > 20 and set(own) <= labels


@pytest.mark.parametrize("way", ["plain", "debug", "dynamic", "llvm"])
def test_exported_names_are_decoded(haskell, way):
    names = {function["name"]: function["module"] for function in functions_of(haskell(way))}
    assert names["Work.Hidden.<+>"] == "Work.Hidden"
    assert any(re.fullmatch(r"Work\.Lazy\.nthPrime( \[worker\])?", name) for name in names)
    assert not [name for name in names if "Workzi" in name]


def test_library_names_have_their_marks(haskell):
    names = {function["name"] for function in functions_of(haskell("plain"))}
    assert "Data.Map.Internal.balanceR" in names
    assert "Control.Exception.Base.show [instance ExceptionNonTermination]" in names
    assert [name for name in names if name.endswith("[worker, specialised]")]


@pytest.mark.parametrize("way", ["plain", "debug", "dynamic", "llvm"])
@pytest.mark.parametrize("work, module", [("hidden", "Work.Hidden"), ("lazy", "Work.Lazy")])
def test_samples_go_to_local_procedures(haskell, way, work, module):
    profile = record(haskell(way), work, options=["--sampler", "perf"])
    own = [function for function in profile["functions"] if function["self"]
           and (function["module"] or "").rstrip("?") in MODULES]
    hottest = max(own, key=lambda function: function["self"])
    assert hottest["module"] == module and hottest["name"].startswith(module + ".")
    assert profile["quality"]["unplaced_samples"] <= 3


def test_a_diff_follows_local_procedures_to_their_new_addresses(haskell):
    for way in ("plain", "dynamic", "llvm"):
        truprof("record", "-q", "--sampler", "perf", "-o", way, "--", haskell(way), "hidden")
    for way in ("dynamic", "llvm"):
        rows = json.loads(truprof("diff", "--format", "json", "plain", way).stdout)["functions"]
        assert len([row for row in rows if "Work.Hidden.fun" in row["name"]]) == 1


def test_debug_information_names_local_procedures(haskell):
    binary = haskell("debug")
    (fib,) = [each for each in functions_of(binary) if each["name"] == "Work.Hidden.fib"]
    (plain,) = [function for function in functions_of(haskell("plain"))
                if function["name"].startswith("Work.Hidden.fun@")]
    # DWARF's own range ends with the first block. -g puts a no-op before each return point.
    assert plain["size"] <= fib["size"] < plain["size"] + 32
    entry = int(fib["address"], 16)
    for place in where(binary, entry, entry + fib["size"] - 3):
        assert place["function"]["name"] == "Work.Hidden.fib"
        assert place["frames"][0]["line"] == marked_line("haskell/Work/Hidden.hs", "FIB")


def test_info_tables_belong_to_no_function(haskell):
    entry = nm(haskell("plain"))["WorkziHidden_zlzpzg_info"][0]
    inside, table = where(haskell("plain"), entry, entry - 8)
    assert inside["function"]["name"] == "Work.Hidden.<+>" and table["function"] is None


def test_stripped_program_has_the_same_procedures(haskell):
    plain, stripped = by_address(haskell("plain")), by_address(haskell("stripped"))
    compiled = {address for address, function in plain.items()
                if re.match(r"[A-Z]\w*\??\.", function["name"])}
    assert len(compiled) > 1000 and compiled <= stripped.keys()
    assert {stripped[address]["module"] for address in compiled} == {None}
    assert len(plain.keys() ^ stripped.keys()) < 0.02 * len(plain)
    assert "build it unstripped" in truprof("symbols", haskell("stripped")).stderr
    assert truprof("symbols", haskell("plain")).stderr == ""


def test_collector_is_marked_without_symbols(haskell):
    plain = by_address(haskell("plain"))
    marked = {plain[address]["name"] for address, each in by_address(haskell("stripped")).items()
              if each["name"].endswith("[garbage collection]")}
    assert {"GarbageCollect", "evacuate", "scavenge_block"} <= marked
    assert all(re.match("GarbageCollect|evacuate|scavenge", name) for name in marked)


def test_shellcheck_has_no_raw_addresses(tmp_path):
    need("shellcheck")
    (tmp_path / "script.sh").write_text("#!/bin/sh\n" + 'for f in $(ls); do echo "$f"; done\n' * 60)
    profile = record("shellcheck", "script.sh", options=["--sampler", "perf"], status=1)
    assert profile["events"][0]["samples"] > 30
    assert profile["quality"]["unplaced_samples"] <= 1


def test_unknown_layout_is_not_guessed_at():
    run("gcc", "-o", "other", PROGRAMS / "haskell" / "other_layout.s")
    result = truprof("symbols", "other")
    assert "layout of its GHC info tables is not recognised" in result.stderr
    assert " runtime " not in result.stdout


def test_names_from_newer_compilers():
    run("gcc", "-no-pie", "-o", "newer", PROGRAMS / "haskell" / "newer.s")
    run("strip", "newer", "-o", "stripped")
    whole, stripped = ({re.sub("@0x.*", "", function["name"]) for function in functions_of(binary)}
                       for binary in ("newer", "stripped"))
    assert {"Old.go [worker]", "New.outer.thunk"} <= whole & stripped
    assert "Lazy.sieve" in whole
