"""The where command: its input, its output and its errors."""

import json
import subprocess
from pathlib import Path

import pytest
from debug_fixtures import LANDMARK_FRAMES, build_walk, landmark, section_span
from harness import TRUPROF, nm, run, truprof, where


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("where"))
        return build_walk("-no-pie")


def test_json(walk):
    entry, size = nm(walk)["walk"]
    inside, outside = where(walk, landmark(walk), 0x10)
    assert inside["address"] == hex(landmark(walk))
    assert inside["offset"] == landmark(walk) - entry
    assert inside["frames"] == LANDMARK_FRAMES
    assert inside["function"].items() >= {
        "name": "walk", "symbol": "walk", "binary": str(walk), "address": hex(entry), "size": size,
        "evidence": "symbol", "inlined": False}.items()
    assert inside["function"]["module"].endswith("walk.c")
    assert outside == {"address": "0x10", "function": None, "offset": None, "frames": []}


def test_text(walk):
    address = landmark(walk)
    lines = truprof("where", walk, f"{address:X}").stdout.splitlines()
    assert lines[0].startswith(f"{address:#x}  walk + {address - nm(walk)['walk'][0]:#x}")
    assert "evidence symbol" in lines[0]
    assert [line.strip().removesuffix(", inlined into") for line in lines[1:]] == [
        *("{name} at {file}:{line}".format(**frame) for frame in LANDMARK_FRAMES), ""]


def test_padding_has_a_line_but_no_function():
    Path("two.c").write_text("int first(void) { return 1; }\nint second(void) { return 2; }\n")
    run("gcc", "-O2", "-g", "-falign-functions=64", "-shared", "-o", "two", "two.c")
    (padding,) = where("two", nm("two")["second"][0] - 1)
    assert padding["function"] is None
    assert padding["frames"] == [{"name": None, "file": str(Path("two.c").resolve()), "line": 1}]
    assert "no known function, after " in truprof("where", "two", padding["address"]).stdout


def test_file_offsets(walk):
    start = min(address for name, (address, _) in nm(walk).items() if name in ("main", "unused"))
    offset = section_span(walk, ".text").start + landmark(walk) - start
    inside, outside = where(walk, offset, 1 << 40, options=["--offset"])
    assert offset != landmark(walk) == int(inside["address"], 16)
    assert outside["function"] is None


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_coprocess_gets_each_answer_before_it_asks_again(walk, form):
    with subprocess.Popen(["timeout", "60", TRUPROF, "where", "--format", form, walk], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for name in ("walk", "main", "walk"):
            print(hex(nm(walk)[name][0]), file=process.stdin, flush=True)
            answer = process.stdout.readline()
            assert name == (json.loads(answer)["function"]["name"] if form == "json"
                            else answer.split()[1])
            while form == "text" and process.stdout.readline().strip():
                pass
    assert process.returncode == 0


@pytest.mark.parametrize("text", ["\ufeff{0}\r\n{0}\r\n", "\n  {0}\t\n\n{0}", "{0}\r{0}\r"])
def test_input_however_it_was_saved(walk, text):
    address = hex(landmark(walk))
    assert (truprof("where", walk, input=text.format(address)).stdout
            == truprof("where", walk, address, address).stdout)


def test_a_bad_line_keeps_answers_in_step(walk):
    result = truprof("where", "--format", "json", walk, status=1,
                     input=f"main\n-1\n1{'0' * 16}\n{landmark(walk):x}\n")
    assert [bool(json.loads(line)["function"]) for line in result.stdout.splitlines()] == [
        False, False, False, True]
    assert "line 1: 'main' is not a hexadecimal address" in result.stderr


def test_names_stay_text(walk):
    run("objcopy", "--redefine-sym", "walk=long\x1b[2Jname\udcff</b>", walk, "odd")
    address = landmark(walk)
    assert "long\\x1b[2Jname\\xff</b> + " in truprof("where", "odd", hex(address)).stdout
    assert where("odd", address)[0]["function"]["name"] == "long\x1b[2Jname\ufffd</b>"


@pytest.mark.parametrize("size, cause", [(0, "not an ELF file"), (20, "damaged"), (100, "damaged")])
def test_a_file_that_is_cut_short(walk, size, cause):
    Path("short").write_bytes(walk.read_bytes()[:size])
    assert cause in truprof("where", "short", "0", status=1).stderr


def test_wrong_usage(walk):
    assert "needs a binary" in truprof("where", status=2).stderr
    assert "'0xg' is not" in truprof("where", walk, "0xg", status=2).stderr
    assert "No such file" in truprof("where", "absent", "0", status=1).stderr
