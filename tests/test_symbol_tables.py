"""symbols --check and --repair, with perf, gdb, gprof and binutils as the judges."""

import json
import os
import re
import struct
from pathlib import Path

import pytest
from code_map import (MACHINES, build_freestanding, build_routines, functions, objcopy,
                      without_section_headers)
from harness import build, need, nm, run, truprof
from imports import perf_record

SOURCE = "code_map/functions.c"


def check(binary, status):
    return json.loads(truprof("symbols", "--check", "--format=json", binary, status=status).stdout)


def assert_flawless(binary):
    result = check(binary, status=0)
    assert result["defects"] == [] and result["code_bytes"] > 0
    assert result["perf"] == result["gprof"] == {"raw_bytes": 0, "misnamed_bytes": 0}


def repair(binary):
    before = Path(binary).read_bytes()
    truprof("symbols", "--repair", "-o", "mended", binary)
    assert Path(binary).read_bytes() == before
    complaints = run("readelf", "-sSW", "mended").stderr.splitlines()
    assert all("no .dynamic section" in line for line in complaints)
    assert_flawless("mended")
    return Path("mended").resolve()


def loaded_bytes(binary):
    """Of a 64-bit file, without the ELF header's account of the section headers."""
    contents = bytearray(binary.read_bytes())
    contents[0x28:0x30], contents[0x3a:0x40] = bytes(8), bytes(6)
    start, count = struct.unpack_from("Q16xH", contents, 32)
    headers = [struct.unpack_from("IIQQQQ", contents, start + 56 * i) for i in range(count)]
    return [contents[offset:offset + size] for kind, _, offset, _, _, size in headers if kind == 1]


def perf_shares(program, *arguments):
    """Percent by symbol, of the samples in the program's own code."""
    perf_record("-BN", "--", program, *arguments)
    report = run("perf", "report", "-i", "perf.data", "--stdio", "--sort=sym",
                 f"--dsos={program.name}", "--percentage=relative",
                 env={**os.environ, "HOME": os.getcwd()}).stdout
    return {name: float(share) for share, name in re.findall(r"([\d.]+)%\s+\[\.\] (\S+)", report)}


def test_compiled_program_has_no_defects():
    program = build(SOURCE)
    result = check(program, status=0)
    dropped = sum(nm(program)[name][1]
                  for name in ("split.cold", "split_with_frame.cold", "cloned.constprop.0"))
    assert result["perf"] == {"raw_bytes": 0, "misnamed_bytes": 0}
    assert result["gprof"]["misnamed_bytes"] == dropped > 0
    assert truprof("symbols", "--check", program).stdout.startswith("No defects")


@pytest.mark.parametrize("machine", MACHINES)
def test_each_kind_of_defect(machine):
    program, labels = build_routines(prefix=MACHINES[machine])
    found = {}
    for defect in check(program, status=1)["defects"]:
        found.setdefault(defect["kind"], set()).add(int(defect["address"], 16))
    untyped = "spin_untyped with_local_label exported spin_far_away"
    truth = {
        "no_type": f"{untyped} typed_as_data",
        "no_size": f"{untyped} spin_unsized before_data first_in_entry second_in_entry",
        "overlap": "inner",
        "inner_label": "first_loop second_loop local_label one_byte_label",
        "no_symbol": "at_helper at_called at_taken at_pointed at_unreferenced at_computed "
                     "at_beyond_size",
    }
    assert found == {kind: {labels[name] for name in names.split()}
                     for kind, names in truth.items()}
    text = truprof("symbols", "--check", program, status=1).stdout
    assert "inner overlaps outer" in text and "first_loop in spin_in_loops" in text


def test_shares_of_a_stripped_program():
    program = build(SOURCE)
    result = check(objcopy(program, "--strip-all"), status=1)
    total = sum(each["size"] for each in functions(program) if each["evidence"] != "plt")
    assert result["code_bytes"] == total
    assert result["perf"] == result["gprof"] == {"raw_bytes": total, "misnamed_bytes": 0}


@pytest.mark.parametrize("flags, change", [
    ([], lambda program: program),
    (["-Wl,--emit-relocs"], lambda program: program),
    (["-static"], lambda program: objcopy(program, "--strip-all")),
    (["-fuse-ld=lld", "-rdynamic"], lambda program: objcopy(program, "--strip-all")),
    (["-rdynamic"], without_section_headers),
])
def test_copy_runs_and_maps_as_the_original(flags, change):
    original = change(build(SOURCE, *flags))
    mended = repair(original)
    assert loaded_bytes(mended) == loaded_bytes(original)
    assert run(mended).stdout == run(original).stdout
    assert ([(each["address"], each["ranges"]) for each in functions(mended)] ==
            [(each["address"], each["ranges"]) for each in functions(original)])


def test_other_symbols_and_the_header_are_kept():
    program = build(SOURCE, "-g")
    mended = repair(program)
    assert {item for item in nm(program).items() if item[1][1]} <= nm(mended).items()
    assert mended.read_bytes()[:64] == program.read_bytes()[:64]


@pytest.mark.parametrize("target", ["i686-linux-gnu", "powerpc-linux-gnu", "aarch64_be-linux-gnu"])
def test_either_width_and_byte_order(target):
    need("llvm-strip")
    library = build_freestanding(target)
    run("llvm-strip", library, "-o", "stripped")
    symbols = nm(repair("stripped"))
    truth = nm(library)
    assert symbols["entry"] == truth["entry"]
    assert symbols[f"stripped+{truth['step'][0]:#x}"] == truth["step"]


def test_perf_and_gdb_name_hand_written_code():
    need("gdb")
    program, labels = build_routines()
    mended = repair(program)
    helper = f"{program.name}+{labels['at_helper']:#x}"
    truth = {"at_helper": helper, "second_loop": "spin_in_loops", "at_far": "spin_far_away"}
    for label, name in truth.items():
        answer = run("gdb", "-batch", "-nx", "-ex", f"info symbol {labels[label]}", mended).stdout
        assert answer.split()[0] == name
    found = perf_shares(mended, 2000)
    for name in "spin_untyped", "spin_unsized", *truth.values():
        assert 12 < found[name] < 28


def test_gprof_counts_clones():
    need("gprof")
    program = build(SOURCE, "-pg")
    run(program, 37)

    def called_37_times(binary):
        rows = [line.split() for line in run("gprof", "-bp", binary).stdout.splitlines()]
        return {row[-1] for row in rows if row[3:4] == ["37"]}

    assert "cloned.constprop.0" not in called_37_times(program)
    assert called_37_times(repair(program)) == {"hidden", "cloned.constprop.0", "split", "complain"}


def test_haskell(haskell):
    program = haskell("plain")
    before = check(program, status=1)
    assert before["perf"]["raw_bytes"] > before["code_bytes"] / 10
    assert {"no_type", "no_symbol"} <= {defect["kind"] for defect in before["defects"]}
    repair(haskell("stripped"))
    mended = repair(program)
    assert [each["ranges"] for each in functions(mended)] == [
        each["ranges"] for each in functions(program)]
    found = perf_shares(mended, "hidden")
    assert sum(share for name, share in found.items()
               if name.startswith("0x") or name == "frame_dummy") < 0.5
    assert sum(share for name, share in found.items() if "@0x" in name) > 10


def test_perf_cache():
    need("perf")
    program = build(SOURCE, "-Wl,--build-id")
    home = {"env": {**os.environ, "HOME": os.getcwd()}}
    mend = ["symbols", "--repair", "-o", "the copy", program]
    assert "buildid-cache" not in truprof(*mend, **home).stderr
    run("perf", "buildid-cache", "-a", program, **home)
    (command,) = re.findall(r"perf buildid-cache .*", truprof(*mend, **home).stderr)
    run("sh", "-c", command, **home)
    (cached,) = Path(".debug/.build-id").glob("*/*/elf")
    assert cached.read_bytes() == Path("the copy").read_bytes()


def test_input_is_never_the_output():
    program = build(SOURCE)
    before = program.read_bytes()
    os.link(program, "hard")
    os.symlink(program, "soft")
    for name in program, "hard", "soft":
        assert "never changes" in truprof("symbols", "--repair", "-o", name, program,
                                          status=2).stderr
    assert program.read_bytes() == before


@pytest.mark.parametrize("arguments", [
    [], ["a", "b"], ["--repair", "a"], ["-o", "b", "a"], ["--repair", "--check", "-o", "b", "a"],
    ["--format", "xml", "a"],
])
def test_wrong_usage(arguments):
    assert truprof("symbols", *arguments, status=2).stderr.startswith("truprof: ")
