"""Go: names, lines and stacks from the runtime's own table, which stripping leaves."""

import functools
import os
import random

import pytest
from harness import PROGRAMS, marked_line, need, nm, percent_of_stacks, run, truprof, where
from languages import functions_of, has_chain, stacks_of, through

MAIN, FOREIGN = PROGRAMS / "go" / "main.go", PROGRAMS / "go" / "foreign.go"
WAYS = {
    "plain": [MAIN],
    "stripped": ["-ldflags=-s -w", MAIN],
    "cgo": [MAIN, FOREIGN],
    "cgo-stripped": ["-ldflags=-s -w", MAIN, FOREIGN],
}
HOT = "main.(*counter).hot"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    need("go")
    folder = tmp_path_factory.mktemp("go")
    environment = {"HOME": str(folder), **os.environ}

    @functools.cache
    def build(way):
        run("go", "build", "-o", folder / way, *WAYS[way], cwd=folder, env=environment)
        return folder / way

    return build


def go_functions(binary):
    return {function["name"]: function for function in functions_of(binary)
            if function["evidence"] == "runtime"}


@pytest.mark.parametrize("whole, stripped", [("plain", "stripped"), ("cgo", "cgo-stripped")])
def test_functions_agree_with_the_symbols(program, whole, stripped):
    symbols, found = nm(program(whole)), go_functions(program(stripped))
    shift = int(found["runtime.main"]["address"], 16) - symbols["runtime.main"][0]
    common = [name for name in found if "." in name and name in symbols
              and name + ".abi0" not in symbols]
    assert len(common) > 800
    for name in common:
        assert (int(found[name]["address"], 16) - shift, found[name]["size"]) == symbols[name]
    assert found[HOT]["module"] == "main"
    assert found["internal/cpu.doinit"]["module"] == "internal/cpu"


def test_lines_and_inlined_calls(program):
    hot = go_functions(program("stripped"))[HOT]
    entry = int(hot["address"], 16)
    places = where(program("stripped"), *range(entry, entry + hot["size"]))
    file = str(MAIN)
    assert [
        {"name": "main.mix", "file": file, "line": marked_line("go/main.go", "INLINED")},
        {"name": HOT, "file": file, "line": marked_line("go/main.go", "CALL")},
    ] in [place["frames"] for place in places]


def test_lines_agree_with_addr2line(program):
    binary, choice = program("plain"), random.Random(1)
    functions = choice.sample(list(go_functions(binary).values()), 300)
    addresses = [int(each["address"], 16) + choice.randrange(each["size"]) for each in functions]
    lines = run("addr2line", "-e", binary, *map(hex, addresses)).stdout.splitlines()
    ours = [str(place["frames"][0]["line"]) for place in where(binary, *addresses)]
    assert sum(line.rsplit(":", 1)[1] == our for line, our in zip(lines, ours)) >= 297


def test_unknown_table_is_reported(program, tmp_path):
    contents = program("plain").read_bytes()
    older = contents.replace(b"\xf0\xff\xff\xff\0\0\1\x08", b"\xfa\xff\xff\xff\0\0\1\x08")
    (tmp_path / "older").write_bytes(older.replace(b"\xf1\xff\xff\xff\0\0\1", b"\xfa" * 7))
    result = truprof("symbols", "older")
    assert "before Go 1.18" in result.stderr and HOT in result.stdout


@pytest.mark.parametrize("way, work, chain", [
    ("plain", "hot", ("main.descend",) * 4 + (HOT,)),
    ("stripped", "hot", ("main.descend",) * 4 + (HOT,)),
    ("stripped", "system", ("main.system", "runtime.Stack", "runtime.systemstack")),
    ("stripped", "clock", ("main.outer", "main.clock", "time.Now")),
    ("cgo", "foreign", ("runtime.cgocall", "runtime.asmcgocall", "in_c")),
])
def test_stacks_reach_the_goroutine(program, way, work, chain):
    stacks = stacks_of(program(way), work)
    own = through(stacks, "main.outer")
    assert {stack[0] for stack in own} == {"runtime.goexit"}
    assert percent_of_stacks(own, lambda stack: has_chain(stack, *chain)) > 50
    assert percent_of_stacks(stacks, lambda stack: stack[0] == "[cut]") < 25
