"""The annotate command, against objdump, the reports and marks in the source."""

import json
import os
import platform
import re
import shutil
import struct
import time
from pathlib import Path

import pytest
from harness import PROGRAMS, build, marked_line, need, nm, report, run, truprof


def line_of(mark):
    return marked_line("annotated.c", f"/* {mark} */")


def annotate(*arguments):
    output = truprof("annotate", "--format", "json", *arguments).stdout
    (function,) = json.loads(output)["functions"]
    return function


def objdump(binary, function, tool="objdump"):
    """Each instruction's address and text."""
    start = int(function["address"], 16)
    text = run(tool, "-d", "--no-show-raw-insn", f"--start-address={start}",
               f"--stop-address={start + function['size']}", binary).stdout
    return {int(address, 16): rest for address, rest in re.findall(r"\n +(\w+):\t(.*)", text)}


def addresses(function):
    return [int(row["address"], 16) for row in function["instructions"]]


def lines_of(source):
    return {line["line"]: line for line in source["lines"]}


def write_profile(binary, *places):
    """A gperftools profile with a sample at each address, for code that need not run here."""
    words = [0, 3, 0, 1000, 0, *(word for place in places for word in (1, 1, place)), 0, 1, 0]
    load = re.search(r"LOAD +(\w+) (\w+) .* R E", run("readelf", "-lW", binary).stdout)
    offset, start = (int(field, 16) & ~0xfff for field in load.groups())
    path = Path(binary).resolve()
    mapping = f"{start:x}-{start + (1 << 26):x} r-xp {offset:x} 0:0 {path.stat().st_ino} {path}\n"
    Path("profile.tp").write_bytes(struct.pack(f"<{len(words)}Q", *words) + mapping.encode())
    truprof("merge", "profile.tp", "-o", "profile.tp")


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("annotated")
    binary = build("annotated.c", "-g", output=folder / "annotated")
    truprof("record", "-q", "-o", folder / "profile.tp", "--", binary)
    return folder


@pytest.fixture
def profile(recorded):
    shutil.copy(recorded / "profile.tp", ".")
    return recorded / "annotated"


def copied_program(*flags, cc="gcc", newline="\n"):
    """A build of a copy of the source, with a sample at every address of `work`."""
    Path("copy.c").write_text((PROGRAMS / "annotated.c").read_text(), newline=newline)
    binary = build(Path("copy.c").resolve(), "-g", *flags, cc=cc)
    start, size = nm(binary)["work"]
    write_profile(binary, *range(start, start + size))
    return binary


def test_costs_equal_the_reports(profile):
    work = annotate()
    (row,) = [row for row in report("--no-inline")["functions"] if row["name"] == "work"]
    assert (work["name"], work["self"], work["total"]) == ("work", row["self"], row["total"])
    assert sum(row["self"] for row in work["instructions"]) == work["self"]
    assert ({(source["name"], line["line"]): line["self"] for source in work["sources"]
             for line in source["lines"] if line["self"]}
            == {(row["name"], row["line"]): row["self"] for row in report("--by", "line")["rows"]
                if row["self"] and row["name"] in ("work", "mix")})


def test_source_lines_and_inlining(profile):
    own, inlined = annotate("--function", "work")["sources"]
    text = (PROGRAMS / "annotated.c").read_text().splitlines()
    assert all(line["text"] == text[line["line"] - 1] for line in own["lines"] + inlined["lines"])
    assert own["lines"][0]["line"] == line_of("WORK")
    assert (inlined["name"], inlined["inlined"]) == ("mix", True)
    call = lines_of(own)[line_of("CALLS MIX")]
    assert call["total"] - call["self"] == lines_of(inlined)[line_of("MIX")]["total"] > 0


def test_instructions_and_their_targets(profile):
    work = annotate()
    theirs = objdump(profile, work)
    assert addresses(work) == list(theirs)
    assert [row["target_name"] for row in work["instructions"] if row["target_name"]] == [
        "strtoul@plt", "helper"]
    for row in work["instructions"]:
        if row["target"] is not None:
            assert f"{addresses(work)[row['target']]:x} <" in theirs[int(row["address"], 16)]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="x86-64 only")
def test_mnemonics_are_those_of_objdump():
    code = ["jg main", "setae %al", "cmove %eax, %ebx", "movzbl (%rdi), %eax", "movslq %eax, %rax",
            "cltq", "movsd (%rdi), %xmm0", "vmovdqu64 (%rdi), %ymm17", "lock incl (%rdi)",
            "movq $1, (%rdi)", "fldt (%rdi)", "call *%rax", "call *8(%rax)", "ret"]
    Path("code.s").write_text("\n".join([".globl main", ".type main, @function", "main:", *code,
                                         ".size main, . - main", ""]))
    run("gcc", "-no-pie", "-Wa,--noexecstack", "-o", "code", "code.s")
    write_profile("code", nm("code")["main"][0])
    main = annotate()
    assert ([row["text"].replace(" ", "") for row in main["instructions"][1:]]
            == [text.replace(" ", "") for text in objdump("code", main).values()][1:])
    assert main["instructions"][0]["text"].startswith("jg ")


def test_a_clone_is_found_by_its_source_name():
    run("objcopy", "--redefine-sym", "work=work.constprop.0", build("annotated.c", "-no-pie"))
    write_profile("annotated", nm("annotated")["work.constprop.0"][0])
    assert annotate("--function", "work")["symbol"] == "work.constprop.0"


def test_the_hot_loop_is_the_inner_one(profile):
    work = annotate()
    loop = work["loops"][work["hot_loop"]]
    assert len(work["loops"]) == 2 and loop["outer"] is not None
    assert {row["frames"][-1]["line"] for row in work["instructions"]
            if row["loop"] == work["hot_loop"]} == {line_of("INNER"), line_of("CALLS MIX")}
    text = truprof("annotate", env={"LC_ALL": "C"}).stdout
    assert re.search(f"Hottest loop .*annotated.c:{line_of('INNER')}-{line_of('CALLS MIX')}", text)
    assert re.search(rf"\|# annotated.c:{line_of('CALLS MIX')} > annotated.c:{line_of('MIX')} "
                     r" return value \* value", text)


def test_recursion_counts_a_sample_once(profile):
    recurse = annotate("-f", "recurse")
    (row,) = [row for row in report()["functions"] if row["name"] == "recurse"]
    assert lines_of(recurse["sources"][0])[line_of("RECURSES")]["total"] == row["total"]
    assert max(row["total"] for row in recurse["instructions"]) == row["total"]


def test_an_inlined_function(profile):
    mix = annotate("-f", "mix")
    assert mix["inlined"] and mix["self"] == annotate()["sources"][1]["self"]
    assert {row["frames"][0]["line"] for row in mix["instructions"]} == {line_of("MIX")}


def test_options(profile):
    assert "Instructions" not in truprof("annotate", "--show", "source").stdout
    assert "/* WORK */" not in truprof("annotate", "--show", "source", "-f", "helper").stdout
    assert "%r" not in truprof("annotate", "--intel").stdout
    assert "work" in truprof("annotate", "-f", "wrok", status=1).stderr
    assert "--function" in truprof("annotate", "work", status=1).stderr


def test_a_long_function_is_shortened_around_its_costs():
    binary = build("annotated.c", "-static")
    start, size = nm(binary)["_int_malloc"]
    write_profile(binary, start + size // 2)
    short, whole = (truprof("annotate", *more).stdout.splitlines() for more in ([], ["--min", "0"]))
    assert len(short) < 200 < len(annotate()["instructions"]) < len(whole)
    assert any(line.startswith(" 100.0%") for line in short)


def test_a_stripped_function():
    binary = build("annotated.c", "-fno-plt")
    symbols = nm(binary)
    run("strip", binary)
    write_profile(binary, symbols["work"][0])
    work = annotate("-f", f"annotated+{symbols['work'][0]:#x}")
    assert addresses(work) == list(objdump(binary, work)) and not work["sources"]
    assert f"annotated+{symbols['helper'][0]:#x}" in [
        row["target_name"] for row in work["instructions"]]
    if os.uname().machine == "x86_64":
        assert "*strtoul" in [row["target_name"] for row in work["instructions"]]


def test_aarch64():
    binary = copied_program(cc="aarch64-linux-gnu-gcc")
    work = annotate()
    theirs = objdump(binary, work, "aarch64-linux-gnu-objdump")
    assert addresses(work) == list(theirs) and len(work["loops"]) == 2
    assert [(row["text"].split()[0], row["target_name"]) for row in work["instructions"]
            if row["target_name"]] == [("bl", "strtoul@plt"), ("bl", "helper")]
    assert work["instructions"][0]["text"].split()[0] == theirs[addresses(work)[0]].split()[0]


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="info tables are read on x86-64")
def test_info_tables_are_stepped_over():
    need("ghc")
    Path("Main.hs").write_text("module Main (main, count) where\n"
                               "count :: [Maybe Int] -> Int\n"
                               "count (Just n : rest) = n + count rest\n"
                               "count _ = 0\n"
                               "main = print (count [])\n")
    run("ghc", "-O", "-dynamic", "-keep-s-files", "Main.hs")
    symbol = "Main_zdwcount_info"
    write_profile("Main", nm("Main")[symbol][0])
    rows = annotate()["instructions"]
    written = Path("Main.s").read_text().split(f"\n{symbol}:")[1].split(".size")[0]
    assert [row["size"] for row in rows if row["text"] == "(info table)"] == [16] * written.count(
        "\t.long\t30")
    assert (sum(not row["data"] and not re.match("nop|xchg", row["text"]) for row in rows)
            == len(re.findall(r"^\t[a-z]", written, re.MULTILINE)))


@pytest.mark.parametrize("identity", ["sha1", "none"])
def test_a_rebuilt_binary_gets_no_instructions(identity):
    binary = copied_program(f"-Wl,--build-id={identity}")
    before = annotate()
    binary.rename("kept")
    build(Path("copy.c").resolve(), "-g", "-O1", f"-Wl,--build-id={identity}")
    after = annotate()
    assert not after["instructions"] and "copy has changed since the run" in after["notes"][0]
    assert (lines_of(after["sources"][1])[line_of("MIX")]
            == lines_of(before["sources"][1])[line_of("MIX")])
    assert annotate("--exe", "kept")["instructions"] == before["instructions"]


def rewrite_source(text, seconds_later):
    Path("copy.c").write_text(text)
    os.utime("copy.c", (time.time() + seconds_later,) * 2)


def source_state(*options):
    sources = annotate(*options)["sources"]
    (state,) = {source["state"] for source in sources}
    assert all((line["text"] is not None) == (state == "shown")
               for source in sources for line in source["lines"] if line["line"])
    return state


@pytest.mark.parametrize("flags", [[], ["-fno-integrated-as"]])
def test_a_checksum_decides_whatever_the_times(flags):
    copied_program("-gdwarf-5", *flags, cc="clang")
    text = Path("copy.c").read_text()
    rewrite_source(text, 100)
    assert source_state() == "shown"
    rewrite_source("\n" + text, -100)
    assert source_state("--trust-source") == "changed"
    assert "has changed since it was compiled" in " ".join(truprof("annotate").stdout.split())


def test_without_a_checksum_the_times_decide():
    copied_program()
    assert source_state() == "shown"
    rewrite_source(Path("copy.c").read_text(), 100)
    assert source_state() == "newer"
    assert "--trust-source" in truprof("annotate").stdout
    assert source_state("--trust-source") == "shown"
    rewrite_source("too short\n", -100)
    assert source_state() == "changed"


def test_an_older_source_put_in_place_after_the_run():
    shutil.copy(PROGRAMS / "annotated.c", "copy.c")
    truprof("record", "-q", "--", build(Path("copy.c").resolve(), "-g"))
    assert source_state() == "shown"
    rewrite_source("\n" + Path("copy.c").read_text(), -100)
    assert source_state() == "newer"


def test_source_that_has_moved():
    copied_program()
    Path("elsewhere").mkdir()
    Path("copy.c").rename("elsewhere/copy.c")
    assert source_state() == "missing"
    assert source_state("--source-dir", "elsewhere") == "shown"


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_line_endings(newline):
    copied_program(newline=newline)
    assert lines_of(annotate()["sources"][1])[line_of("MIX")]["text"].endswith("/* MIX */")


def test_source_text_stays_text():
    copied_program()
    rewrite_source(Path("copy.c").read_text().replace("WORK", "\x1b[2J"), -100)
    text = truprof("annotate").stdout
    assert "\x1b" not in text and "\\x1b[2J" in text
