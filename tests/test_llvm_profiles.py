"""LLVM's instrumentation profiles, against llvm-profdata."""

import hashlib
import re
import struct
from collections import Counter
from pathlib import Path

import pytest

from gmon_file import column, counts, flat_counts, gnu_gprof, our_gprof, pack
from harness import build, corpus, need, report, run, truprof

FRONT_END = ["-fprofile-instr-generate"]
ENTRY_FIRST = ["-fprofile-generate", "-mllvm", "-pgo-instrument-entry"]
COUNTS = {"main": 1, "leaf": 17, "helper": 7, "ping": 5, "pong": 5, "descend": 5, "guard": 1,
          "even": 3, "odd": 2}


def instrumented(*flags, source="pg/graph.c", **options):
    need("llvm-profdata")
    program = build(source, *flags, cc="clang", **options)
    run(program, env={"LLVM_PROFILE_FILE": "default.profraw"})
    return program


def shown(path):
    """The entry counts that llvm-profdata shows, or None if it cannot read the file."""
    result = run("llvm-profdata", "show", "--all-functions", path, status=None)
    found = Counter()
    for name, count in re.findall(r"^  (\S+):\n.*\n.*\n    Function count: (\d+)", result.stdout,
                                  re.M):
        found[re.split("[:;]", name)[-1]] += int(count)
    return None if result.returncode else +found


def summed(path):
    found = Counter()
    for row in report(path)["functions"]:
        found[row["symbol"]] += row["calls"]
    return +found


@pytest.mark.parametrize("flags", [FRONT_END, ENTRY_FIRST])
def test_entry_counts(flags):
    instrumented(*flags)
    run("llvm-profdata", "merge", "default.profraw", "default.profraw", "-o", "twice.profdata")
    assert counts("default.profraw") == COUNTS
    assert counts("twice.profdata") == {name: 2 * count for name, count in COUNTS.items()}
    assert column("calls", "twice.profdata")["never"] == 0
    assert flags != FRONT_END or shown("default.profraw") == COUNTS


@pytest.mark.parametrize("indexed", [False, True])
def test_gprof_shows_the_converted_counts(indexed):
    program = instrumented(*FRONT_END)
    run("llvm-profdata", "merge", "default.profraw", "-o", "default.profdata")
    path = "default.profdata" if indexed else "default.profraw"
    result = truprof("export", path, "--exe", program, "--format", "gmon", "-o", "gmon.out")
    assert "_start" in result.stderr
    assert flat_counts(gnu_gprof("-b", program)) == COUNTS
    assert flat_counts(our_gprof(program, path)) == COUNTS


def test_static_namesakes_stay_apart():
    for name, calls in ("one", 3), ("two", 40):
        Path(f"{name}.c").write_text(
            f"static void step(void) {{}}\n"
            f"void {name}(void) {{ for (int i = 0; i < {calls}; i++) step(); }}\n")
    Path("main.c").write_text("void one(void), two(void); int main(void) { one(); two(); }\n")
    program = instrumented(*FRONT_END, "-O0", "one.c", "two.c", source=Path("main.c").resolve())
    truprof("export", "default.profraw", "--exe", program, "--format", "gmon", "-o", "gmon.out")
    for arguments in ["default.profraw"], ["--exe", program, "gmon.out"]:
        assert {(row["module"], row["calls"]) for row in report(*arguments)["functions"]
                if row["symbol"] == "step"} == {("one.c", 3), ("two.c", 40)}


def test_without_entry_counts_the_flag_is_named():
    program = instrumented("-fprofile-generate")
    assert report("default.profraw")["calls"] is None
    assert "-fprofile-instr-generate" in truprof("report", "default.profraw").stdout
    result = truprof("export", "default.profraw", "--exe", program, "--format", "gmon", "-o", "x",
                     status=1)
    assert "-pgo-instrument-entry" in result.stderr


def test_another_build_is_refused():
    instrumented(*FRONT_END, "-Wl,--build-id")
    other = build("pg/graph.c", "-Wl,--build-id", output="other")
    assert "does not fit" in truprof("report", "--exe", other, "default.profraw", status=1).stderr


def test_profiles_of_several_binaries_with_values():
    library = build("pg/plugin.c", *ENTRY_FIRST, "-shared", "-fPIC", cc="clang", output="lib.so")
    Path("main.c").write_text("void library_work(long), (*volatile work)(long) = library_work;\n"
                              "int main(void) { work(1); work(1); }\n")
    instrumented(*ENTRY_FIRST, library, source=Path("main.c").resolve())
    assert counts("default.profraw") == {"main": 1, "library_work": 2}


def raw_profile(version, width, order, functions):
    """Each function has two counters, of which the first is given."""
    names = b"\x01".join(name.encode() for name in functions)
    names = bytes([len(names), 0]) + names
    layout = "QQPPPI2H" if version == 8 else "QQPPPPI4HI" if version == 10 else "QQPPPPI2HI"
    size = struct.calcsize("<" + layout.replace("P", "Q" if width == 8 else "I"))
    size += -size % 8
    distance = 0x4000
    body = b""
    for i, name in enumerate(functions):
        digest = int.from_bytes(hashlib.md5(name.encode()).digest()[:8], "little")
        start = pack(order, width, "QQP", digest, 0, distance + 16 * i - size * i)
        body += start.ljust(size, b"\0")
    body += b"".join(pack(order, width, "QQ", count, 99) for count in functions.values())
    bitmaps = [0, 0] if version > 8 else []
    header = [0xff6c70726f667281 if width == 8 else 0xff6c70726f665281, version, 0, len(functions),
              0, 2 * len(functions), 0, *bitmaps, len(names), distance, 0, *bitmaps[1:],
              *([0, 0, 2] if version == 10 else [1])]
    return pack(order, width, f"{len(header)}Q", *header) + body + names + bytes(-len(names) % 8)


@pytest.mark.parametrize("version", [8, 9, 10])
@pytest.mark.parametrize("width, order", [(8, "<"), (4, "<"), (8, ">"), (4, ">")])
def test_versions_and_targets(version, width, order):
    Path("raw").write_bytes(raw_profile(version, width, order, {"a.c;f": 7, "_Z1gv": 2**40}))
    assert [(row["name"], row["calls"]) for row in report("raw")["functions"]] == [
        ("g()", 2**40), ("f", 7)]


def test_unknown_versions_name_the_way_out():
    Path("raw").write_bytes(raw_profile(77, 8, "<", {"f": 1}))
    assert "llvm-profdata merge" in truprof("report", "raw", status=1).stderr


def test_a_truncated_file_gives_its_whole_profiles():
    instrumented(*FRONT_END)
    whole = Path("default.profraw").read_bytes()
    Path("cut").write_bytes(whole + whole[:len(whole) // 2])
    assert summed("cut") == summed("default.profraw") and report("cut")["unfinished"]


def test_damage_is_an_error_and_never_a_crash():
    instrumented(*FRONT_END)
    run("llvm-profdata", "merge", "default.profraw", "-o", "default.profdata")
    for whole in (Path(f"default.{kind}").read_bytes() for kind in ("profraw", "profdata")):
        Path("bad").write_bytes(whole[:len(whole) // 2])
        assert re.search(r"offset \d+: it ends", truprof("report", "bad", status=1).stderr)
        for at in [*range(8, 160, 8), *range(160, len(whole), 56)]:
            Path("bad").write_bytes(whole[:at] + b"\xff" * 7 + whole[at + 7:])
            assert truprof("info", "bad", status=None).returncode in (0, 1)


def test_corpus():
    need("llvm-profdata")
    folder = corpus("llvm-prof/llvm-profparser")
    general = shown(folder / "llvm-14.c-general.profraw")
    compared = 0
    for path in sorted(folder.iterdir()):
        ours = summed(path)
        expected = general if re.search("c-general|compressed", path.name) else shown(path)
        compared += bool(expected)
        assert expected is None or ours == expected, path.name
    assert compared >= 25
