"""The extents of compiled functions and of stubs, against binutils' account of them."""

import re
from pathlib import Path

import pytest
from code_map import (MACHINES, build_freestanding, entries_at, function_at, functions, objcopy,
                      without_section_headers)
from harness import build, need, nm, record, run, shares, truprof

from bench.extents import WITHOUT_TABLES

SOURCE = "code_map/functions.c"
OWN = re.compile(r"(small_export|hidden|cloned|complain|split|choose|tail_call|gives_up|compare"
                 r"|twin_|pick$|far_away|main$)")
LINKERS = ["bfd", "gold", "lld", "mold"]
KINDS = {"pie": ["-pie"], "fixed": ["-no-pie", "-fno-pie"], "shared": ["-shared", "-fPIC"]}


def link(linker, *flags):
    need(f"ld.{linker}")
    return build(SOURCE, f"-fuse-ld={linker}", *flags)


def assert_functions_as_in(original, binary, but=None):
    """Each byte of each of the source's functions is in that function."""
    symbols = nm(original)
    truth = {byte: symbols[name.removesuffix(".cold")][0]
             for name, (address, size) in symbols.items() if OWN.match(name) and name != but
             for byte in range(address, address + size)}
    assert len(set(truth.values())) >= 13
    assert dict(zip(truth, entries_at(binary, truth))) == truth


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("linker", LINKERS)
def test_any_linker_with_symbols_tables_or_neither(linker, kind):
    program = link(linker, *KINDS[kind])
    assert {"split.cold", "split_with_frame.cold"} <= nm(program).keys()
    assert_functions_as_in(program, program)
    # Where a linker does not set cold code apart, this part looks like a conditional tail call's.
    unprovable = "split.cold" if linker in ("lld", "mold") else None
    assert_functions_as_in(program, objcopy(program, "--strip-all"), but=unprovable)
    assert_functions_as_in(program, objcopy(program, "--strip-all", *WITHOUT_TABLES))


@pytest.mark.parametrize("cc, flags", [
    ("gcc", ["-O0"]), ("gcc", ["-Os"]), ("gcc", ["-O1", "-no-pie", "-fno-pie"]),
    ("clang", []), ("clang", ["-O0"]),
    ("aarch64-linux-gnu-gcc", []), ("aarch64-linux-gnu-gcc", ["-O0"]),
    ("aarch64-linux-gnu-gcc", ["-mbranch-protection=standard"]),
    ("clang", ["--target=aarch64-linux-gnu"]),
])
def test_control_flow_of_any_compiler(cc, flags):
    program = build(SOURCE, *flags, cc=cc)
    prefix = MACHINES["aarch64" if "aarch64" in cc + "".join(flags) else "x86-64"]
    assert_functions_as_in(program, objcopy(program, "-S", *WITHOUT_TABLES, prefix=prefix))


@pytest.mark.parametrize("where", ["code", "data"])
def test_numbers_that_look_like_addresses(where):
    """The start-up code has no unwind tables, so chance references to it are all that is known."""
    names = ["deregister_tm_clones", "register_tm_clones", "__do_global_dtors_aux", "frame_dummy"]
    symbols = nm(build(SOURCE, "-pie"))
    entries = [symbols[name][0] for name in names]
    padding = [int(address, 16) - symbols["_start"][0] for address in re.findall(
        r"\tret\s*\n +(\w+):\t.*\tnop", run("objdump", "-d", "functions").stdout)]
    Path("numbers.s").write_text("\n".join({
        "code": [".cfi_startproc", *(f"lea _start{offset:+}(%rip), %rax" for offset in padding),
                 "ret", ".cfi_endproc"],
        "data": [".section .rodata", ".balign 8",
                 *(f".quad {number}" for number in range(entries[0], entries[-1], 4))],
    }[where]) + "\n")
    program = build(SOURCE, "-pie", "numbers.s", "-Wa,--noexecstack")
    found = {row["address"] for row in functions(objcopy(program, "--strip-all"))}
    assert sorted(found & set(range(entries[0], entries[-1] + 1))) == entries


def test_without_section_headers():
    program = build(SOURCE, "-rdynamic")
    headless = without_section_headers(program)
    assert_functions_as_in(program, headless)
    assert function_at(headless, nm(program)["split"][0])["name"] == "split"


def test_second_executable_segment():
    program = build(SOURCE, "-no-pie", "-Wl,--section-start=far_code=0x10000000")
    assert len(re.findall(r"LOAD.* R E ", run("readelf", "-lW", program).stdout)) == 2
    assert function_at(program, 0x10000001)["name"] == "far_away"
    assert_functions_as_in(program, objcopy(program, "--strip-all", *WITHOUT_TABLES))


@pytest.mark.parametrize("flags, options, evidence", [
    ([], [], "symbol"),
    (["-g"], ["--strip-all", "--keep-section=.debug_*"], "debug"),
    (["-g"], ["--discard-all", "--keep-section=.debug_*"], "debug"),
    ([], ["--strip-all"], "unwind"),
    (["-g", "-fno-asynchronous-unwind-tables"], ["-S", "--keep-section=.debug_frame"], "unwind"),
    (["-fno-asynchronous-unwind-tables"], ["--strip-all"], "flow"),
])
def test_evidence(flags, options, evidence):
    program = build(SOURCE, *flags)
    changed = objcopy(program, *options)
    assert_functions_as_in(program, changed)
    address, size = nm(program)["hidden"]
    found = function_at(changed, address + size - 1)
    name = "hidden" if evidence in ("symbol", "debug") else f"{changed.name}+{address:#x}"
    assert (found["name"], found["size"], found["evidence"]) == (name, size, evidence)


def test_cold_part_is_a_range_of_its_function():
    program = build(SOURCE)
    symbols = nm(program)
    (split,) = [function for function in functions(program) if function["name"] == "split"]
    parts = sorted(symbols[name] for name in ("split", "split.cold"))
    assert not any("cold" in function["name"] for function in functions(program))
    assert split["ranges"] == [range(start, start + size) for start, size in parts]
    assert (split["address"], split["aliases"]) == (symbols["split"][0], [])
    assert split["size"] == sum(size for _, size in parts)


@pytest.mark.parametrize("linker", LINKERS)
def test_cold_parts_of_functions_with_one_name(linker):
    need(f"ld.{linker}")
    for unit in "ab":
        Path(f"{unit}.c").write_text(f"""
            __attribute__((cold)) int puts(const char *);
            static __attribute__((noipa)) int same(int n) {{ return n ? n : 2 + puts("{unit}"); }}
            int {unit}(int n) {{ return same(n) + 1; }}""")
    run("gcc", "-O2", "-shared", "-fPIC", f"-fuse-ld={linker}", "a.c", "b.c", "-o", "both")
    listed = [line.split() for line in run("nm", "-n", "both").stdout.splitlines()]
    wholes, parts = ([int(row[0], 16) for row in listed if row[-1] == name]
                     for name in ("same", "same.cold"))
    assert len(parts) == 2 and entries_at("both", parts) == wholes


@pytest.mark.parametrize("linker", ["gold", "lld", "mold"])
def test_folded_functions_show_both_names(linker):
    program = link(linker, "-ffunction-sections", "-Wl,--icf=all")
    symbols = nm(program)
    twin = function_at(program, symbols["twin_called"][0])
    kept = {name for name in symbols if name.startswith("twin_")}
    assert {twin["symbol"], *twin["aliases"]} == kept
    assert len(kept) == 2 or linker == "mold"


@pytest.mark.parametrize("cc, flags, suffix", [
    ("gcc", ["-flto", "-flto-partition=max"], ".lto_priv."),
    ("gcc", ["-fopenmp"], "._omp_fn."),
    ("clang", ["-flto=thin", "-fuse-ld=lld"], ".llvm."),
])
def test_each_clone_is_a_function(cc, flags, suffix):
    need("ld.lld")
    other = build("code_map/clones.c", "-c", "-DOTHER", *flags, cc=cc, output="other.o")
    program = build("code_map/clones.c", other, *flags, cc=cc)
    clones = {name: place for name, place in nm(program).items()
              if name.startswith((f"local{suffix}", f"main{suffix}"))}
    assert clones
    for symbol, (address, size) in clones.items():
        found, cut = function_at(program, address + size - 1), symbol.index(suffix)
        assert (found["address"], found["size"]) == (hex(address), size)
        assert found["name"] == f"{symbol[:cut]} [clone {symbol[cut:]}]"


def test_aliases():
    program = build(SOURCE, "-rdynamic")
    symbols = nm(program)
    export, resolver = (function_at(program, symbols[name][0]) for name in ("other_name", "picked"))
    assert (export["symbol"], export["aliases"]) == ("small_export", ["other_name"])
    assert (resolver["symbol"], resolver["aliases"]) == ("pick", ["picked"])


def calls_of(program, function, prefix=""):
    listing = run(f"{prefix}objdump", f"--disassemble={function}", program).stdout
    return [int(target, 16) for target in re.findall(r"\t(?:call|bl)\s+([0-9a-f]+) ", listing)]


@pytest.mark.parametrize("machine, flags", [
    *(("x86-64", [f"-fuse-ld={linker}"]) for linker in LINKERS),
    *(("x86-64", [f"-fuse-ld={linker}", "-Wl,-z,now", "-no-pie"]) for linker in LINKERS),
    ("x86-64", ["-fcf-protection", "-Wl,-z,ibtplt"]),
    ("x86-64", ["-fcf-protection", "-fuse-ld=lld", "-Wl,-z,force-ibt"]),
    ("aarch64", []),
    ("aarch64", ["-Wl,-z,force-bti,-z,pac-plt", "-no-pie"]),
])
def test_stubs(machine, flags):
    program = build(SOURCE, "-fno-builtin", "-D__NO_INLINE__", *flags, cc=f"{MACHINES[machine]}gcc")
    called = [function_at(program, target)
              for target in calls_of(program, "main", MACHINES[machine])]
    stubs = {function["name"] for function in called if function["evidence"] == "plt"}
    assert stubs == {"atol@plt", "picked@plt", "printf@plt", "qsort@plt"}


def test_stubs_of_a_static_program():
    program = build(SOURCE, "-static")
    stubs = {function["name"] for function in functions(program) if function["evidence"] == "plt"}
    assert {"picked@plt", "strcmp@plt", "memcpy@plt"} <= stubs


def test_stubs_of_a_32_bit_library():
    need("/usr/lib32/libc.so.6")
    listing = run("objdump", "-d", "-j.plt", "-j.plt.got", "/usr/lib32/libm.so.6").stdout
    truth = {int(address, 16): name
             for address, name in re.findall(r"^(\w+) <(\w+@plt)>:", listing, re.MULTILINE)}
    found = {each["address"]: each["name"] for each in functions("/usr/lib32/libm.so.6")}
    assert truth and {address: found.get(address) for address in truth} == truth


@pytest.mark.parametrize("target", [
    "i686-linux-gnu", "armv7-linux-gnueabihf", "thumbv7-linux-gnueabihf", "powerpc-linux-gnu",
    "powerpc64le-linux-gnu", "aarch64_be-linux-gnu", "mips-linux-gnu",
])
def test_either_width_and_byte_order(target):
    need("llvm-nm")
    library = build_freestanding(target)
    listed = [line.split() for line in run("llvm-nm", "-S", library).stdout.splitlines()]
    truth = {row[3]: (int(row[0], 16) & ~1, int(row[1], 16))
             for row in listed if row[-1] in ("entry", "step")}
    found = {each["name"]: (each["address"], each["size"])
             for each in functions(library) if each["evidence"] == "symbol"}
    assert len(truth) == 2 and found == truth


@pytest.mark.parametrize("options", [[], ["--strip-all"], ["--strip-all", *WITHOUT_TABLES]])
def test_samples_go_to_the_function_that_ran(options):
    program = build(SOURCE, "-rdynamic", "-fno-toplevel-reorder")
    names = {address: name.split(".")[0] for name, (address, _) in nm(program).items()}
    profile = record(objcopy(program, *options), 6000, options=["-F", "4000"])
    for function in profile["functions"]:
        function["name"] = names.get(int(function["address"] or "0", 16))
    found = shares(profile)
    assert found["hidden"] > 40
    assert found["cloned"] > 10 and found["split"] > 10
    assert found["hidden"] + found["cloned"] + found["split"] > 90


@pytest.mark.parametrize("command", [["symbols"], ["symbols", "--check"], ["where"]])
def test_what_is_no_program_is_refused(command):
    Path("text").write_text("#!/bin/sh\n")
    Path("short").write_bytes(build(SOURCE).read_bytes()[:5000])
    build(SOURCE, "-c", output="object")
    causes = {"text": "not an ELF file", "short": "cut short", "object": "object file",
              "absent": "No such file"}
    for name, cause in causes.items():
        result = truprof(*command, name, status=1, input="")
        assert cause in result.stderr and not result.stdout


def test_damaged_section_headers_cost_only_names():
    program = build(SOURCE)
    Path("damaged").write_bytes(program.read_bytes()[:-500])
    assert "symbol table cannot be read" in truprof("symbols", "damaged").stderr
    assert_functions_as_in(program, "damaged")
