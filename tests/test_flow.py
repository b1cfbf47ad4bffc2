"""Hand-written code, large stripped programs, and what must hold of any map."""

import random
from pathlib import Path

import pytest
from code_map import MACHINES, build_routines, entries_at, function_at, functions, objcopy
from harness import TRUPROF, build, record, run, shares, where

from bench.extents import SOURCE, WHOLE_LIBRARY, WITHOUT_TABLES, score

# For a label of routines.S: that of its function's entry, and the evidence.
PLACES = {
    "at_untyped_last": ("spin_untyped", "label"),
    "spin_unsized": ("spin_unsized", "label"),
    "at_helper": ("at_helper", "flow"),
    "first_loop": ("spin_in_loops", "symbol"),
    "second_loop": ("spin_in_loops", "symbol"),
    "local_label": ("with_local_label", "label"),
    "one_byte_label": ("with_local_label", "label"),
    "at_after_labels": ("with_local_label", "label"),
    "at_computed": ("at_computed", "flow"),
    "exported": ("exported", "label"),
    "at_called": ("at_called", "flow"),
    "at_taken": ("at_taken", "flow"),
    "at_pointed": ("at_pointed", "flow"),
    "at_unreferenced": ("at_unreferenced", "flow"),
    "before_data": ("before_data", "label"),
    "typed_as_data": ("typed_as_data", "symbol"),
    "inner": ("inner", "symbol"),
    "at_outer_again": ("outer", "symbol"),
    "at_beyond_size": ("too_short", "symbol"),
    "first_in_entry": ("first_in_entry", "label"),
    "second_in_entry": ("second_in_entry", "label"),
    "at_far": ("spin_far_away", "label"),
}


@pytest.mark.parametrize("flags", [[], ["-no-pie"]])
@pytest.mark.parametrize("machine", MACHINES)
def test_hand_written_code(machine, flags):
    program, labels = build_routines(*flags, prefix=MACHINES[machine])
    answers = where(program, *(labels[place] for place in PLACES))
    found = [answer["function"] or {} for answer in answers]
    assert {place: (function.get("address"), function.get("evidence"))
            for place, function in zip(PLACES, found)} == {
        place: (hex(labels[entry]), evidence) for place, (entry, evidence) in PLACES.items()}


@pytest.mark.parametrize("options", [[], ["--strip-all"]])
@pytest.mark.parametrize("machine", MACHINES)
def test_padding_and_data_belong_to_no_function(machine, options):
    program, labels = build_routines("-rdynamic", prefix=MACHINES[machine])
    program = objcopy(program, *options, prefix=MACHINES[machine])
    addresses = [*range(labels["at_padding"], labels["spin_unsized"]),
                 *range(labels["at_table"], labels["at_data_end"]),
                 *range(labels["at_filler"], labels["at_far"], 97)]
    assert set(entries_at(program, addresses)) == {None}


@pytest.mark.parametrize("machine", MACHINES)
def test_exported_label_does_not_take_what_follows_it(machine):
    program, labels = build_routines("-rdynamic", prefix=MACHINES[machine])
    stripped = objcopy(program, "--strip-all", prefix=MACHINES[machine])
    export, follower = (function_at(stripped, labels[name]) for name in ("exported", "at_called"))
    assert export["name"] == "exported"
    assert export["size"] == labels["at_called"] - labels["exported"]
    assert (follower["name"], follower["symbol"]) == (
        f"{stripped.name}+{labels['at_called']:#x}", None)


def test_five_routines_get_a_fifth_each():
    program, labels = build_routines()
    found = shares(record(program, 2500, options=["-F", "4000"]))
    helper = f"{program.name}+{labels['at_helper']:#x}"
    for name in "spin_untyped", "spin_unsized", helper, "spin_in_loops", "spin_far_away":
        assert 12 < found[name] < 28


@pytest.mark.parametrize("machine, linker", [
    ("x86-64", "bfd"), ("x86-64", "lld"), ("x86-64", "mold"), ("aarch64", "bfd")])
def test_large_stripped_program(machine, linker):
    prefix = MACHINES[machine]
    program = build(SOURCE, f"-fuse-ld={linker}", *WHOLE_LIBRARY, cc=f"{prefix}g++")
    assert score(TRUPROF, program, objcopy(program, "-S", prefix=prefix))["right"] >= 99.5
    verdicts = score(TRUPROF, program, objcopy(program, "-S", *WITHOUT_TABLES, prefix=prefix))
    assert verdicts["right"] >= 98 and verdicts["wrong"] < 1


def random_piece(dice, number, count):
    """Assembly with any mix of symbols, sizes, unwind entries, jumps elsewhere and data."""
    name = dice.choice([f"f{number}", f"f{dice.randrange(count)}.cold.{number}"])

    def elsewhere():
        return f".L{dice.randrange(count)}"

    lines = [dice.choice(["nop", "inc %rax", "push %rbx", "pop %rbx", "ret", "ud2", "jmp *%rax",
                          f"call {elsewhere()}", f"jmp {elsewhere()}", f"jne {elsewhere()}",
                          f"lea {elsewhere()}(%rip), %rax", f".long {dice.getrandbits(32)}"])
             for _ in range(dice.randrange(1, 9))]
    if dice.random() < 0.3:
        frame = dice.choice(["", ".cfi_def_cfa_offset 32"])
        lines = [".cfi_startproc", frame, *lines, ".cfi_endproc"]
    if dice.random() < 0.4:
        size = dice.choice([0, f". - {name}", dice.randrange(60)])
        kind = dice.choice(["function", "object", "notype"])
        lines = [f".type {name}, @{kind}", f"{name}:", *lines, f".size {name}, {size}"]
    section = dice.choice([".text", ".text", ".section .text.unlikely"])
    return [section, f".p2align {dice.choice([0, 4])}", f".L{number}:", *lines]


def random_library(dice, count=300):
    lines = [line for number in range(count) for line in random_piece(dice, number, count)]
    Path("random.s").write_text("\n".join([*lines, ""]))
    run("gcc", "-shared", "-nostdlib", "-o", "random.so", "random.s")
    return "random.so"


@pytest.mark.parametrize("seed", range(12))
def test_map_is_a_partition_whatever_is_asked_first(seed):
    dice = random.Random(seed)
    library = random_library(dice)
    listed = functions(library)
    assert {"symbol", "label", "unwind", "flow"} <= {function["evidence"] for function in listed}
    assert len({function["address"] for function in listed}) == len(listed)
    owners = {}
    for function in listed:
        own = [address for part in function["ranges"] for address in part]
        assert function["address"] in own and len(own) == function["size"]
        assert not owners.keys() & own
        owners.update(dict.fromkeys(own, function))

    addresses = list(range(min(owners) - 16, max(owners) + 16))
    for count in 3, 40, len(addresses):
        asked = dice.sample(addresses, count)
        for address, answer in zip(asked, where(library, *asked)):
            found, owner = answer["function"], owners.get(address)
            assert (found and (int(found["address"], 16), found["size"], found["name"])) == (
                owner and (owner["address"], owner["size"], owner["name"]))
