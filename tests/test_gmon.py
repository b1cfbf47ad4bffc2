"""Reading and writing gmon.out."""

import csv
import json
import random
import re
from pathlib import Path

import pytest

import gmon_file
from gmon_file import (arcs_of, bsd, column, counts, flat, gnu, gnu_gprof, histogram,
                       our_gprof, profiled)
from harness import build, corpus, need, nm, report, run, truprof

GRAPH_COUNTS = {"leaf": 17, "helper": 7, "ping": 5, "pong": 5, "descend": 5, "guard": 1,
                "even": 3, "odd": 2}
SYMBOLS = "00001000 00000022 T first\n00001022 0000001c T second\n00001040 00000040 T third\n"


def info(*arguments):
    return json.loads(truprof("info", "--format", "json", *arguments).stdout)


def listed(data, symbols=SYMBOLS):
    """The arguments with which to report on a file whose functions are in a list."""
    Path("gmon.out").write_bytes(data)
    Path("symbols").write_text(symbols)
    return "--exe", "symbols", "gmon.out"


def bins_with(samples):
    return [(0x1000, 0x1080, [samples.get(0x1000 + 4 * i, 0) for i in range(32)])]


def test_clones_keep_their_calls_and_a_tail_call_its_caller():
    program = profiled("clones.c")
    assert arcs_of("--exe", program, "gmon.out") == {
        ("main", "bystander"): 1, ("main", "by_value.isra.0"): 1000, ("main", "jumper"): 1000,
        ("main", "by_constant.constprop.0"): 1000, ("jumper", "target"): 1000}
    assert column("calls", "--exe", program, "gmon.out")["main"] is None


@pytest.mark.parametrize("flags", ["-O0", "-Os"])
@pytest.mark.parametrize("stripped", [False, True])
def test_callers_are_found_although_their_addresses_are_rounded(flags, stripped):
    program = profiled("graph.c", flags)
    names = {f"{address:#x}": name for name, (address, size) in nm(program).items() if size}
    if stripped:
        run("strip", program)
    profile = report("--exe", program, "gmon.out")
    name = {row["id"]: names.get(row["address"]) for row in profile["functions"]}
    assert {(name[arc["caller"]], arc["calls"]) for arc in profile["arcs"]
            if name[arc["callee"]] == "leaf"} == {("helper", 7), ("ping", 5), ("descend", 5)}


@pytest.mark.parametrize("machine, emulator", [("powerpc", "ppc"), ("aarch64", "aarch64")])
def test_other_architectures(machine, emulator):
    need(f"qemu-{emulator}")
    program = build("pg/graph.c", "-pg", "-O0", "-static", cc=f"{machine}-linux-gnu-gcc")
    run(f"qemu-{emulator}", program)
    assert counts("--exe", program, "gmon.out") == {**GRAPH_COUNTS, "main": 1}
    truprof("export", "--exe", program, "gmon.out", "--format", "gmon", "-o", "again")
    assert arcs_of("--exe", program, "again") == arcs_of("--exe", program, "gmon.out")
    other = build("pg/graph.c", output="other")
    assert "does not fit" in truprof("report", "--exe", other, "gmon.out", status=1).stderr


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("width", [4, 8])
@pytest.mark.parametrize("layout, options", [(gnu, {}), (bsd, {}), (bsd, {"versioned": False})])
def test_layouts(layout, options, width, order):
    arguments = listed(layout(bins_with({0x1004: 3, 0x1044: 5}), [(0x1008, 0x1048, 70000)],
                              width=width, order=order, **options))
    assert column("self", *arguments) == {"first": 30_000_000, "third": 50_000_000}
    assert arcs_of(*arguments) == {("first", "third"): 70000}
    assert info("gmon.out")["calls"] == 70000


def test_a_bin_is_shared_by_its_bytes_of_code():
    arguments = listed(gnu(bins_with({0x1020: 1, 0x103c: 4})))
    assert column("self", *arguments) == {"first": 5_000_000, "second": 45_000_000}
    assert report(*arguments)["events"][0]["samples"] == 5


def test_glibcs_spare_bins_shift_nothing():
    size = 0x100004
    bins = [0] * (size // 4 + 3)
    bins[size // 4 - 1] = 1
    symbols = f"0 {size - 4:x} T long\n{size - 4:x} 04 T last\n"
    assert column("self", *listed(gnu([(0, size, bins)]), symbols)) == {"last": 10_000_000}


def test_histograms_and_files_add_up():
    parts = [(0x1000, 0x1008, [1, 2]), (0x1040, 0x1044, [4]), (0x1000, 0x1008, [8, 0])]
    arguments = listed(gnu(parts, [(0x1008, 0x1048, 2**32 - 1)] * 2))
    assert column("self", *arguments, "gmon.out") == {"first": 220_000_000, "third": 80_000_000}
    assert counts(*arguments, "gmon.out") == {"third": 4 * (2**32 - 1)}


def test_totals_are_marked_as_estimates():
    arguments = listed(gnu(bins_with({0x1044: 4}), [(0x1008, 0x1048, 3), (0x1028, 0x1048, 1)]))
    assert set(column("total", *arguments).values()) == {None}
    assert column("estimated_total", *arguments)["first"] == 30_000_000


def test_arcs_from_pmcstat_are_not_calls():
    profile = report(*listed(bsd(bins_with({0x1044: 9}), [(0x1000, 0x1040, 6)], rate=0)))
    assert (profile["calls"], profile["events"][0]["total"]) == (None, 9)
    assert [(arc["calls"], arc["total"]) for arc in profile["arcs"]] == [(None, 6)]


def test_saturation_is_told():
    assert "saturated" in truprof("report", *listed(gnu(bins_with({0x1000: 65535})))).stdout


def test_runtime_addresses_of_a_pie():
    program = profiled("graph.c", "-O0", "-pie", "-fPIE")
    ((low, high, bins),), arcs = gmon_file.read()
    bias = 0x555555554000
    Path("gmon.out").write_bytes(gnu([(low + bias, high + bias, bins)],
                                     [(a + bias, b + bias, count) for a, b, count in arcs]))
    assert counts("--exe", program, "gmon.out") == GRAPH_COUNTS


@pytest.mark.parametrize("flags", [["-O1"], ["-O0", "-no-pie"]])
def test_another_build_is_refused(flags):
    profiled("graph.c", "-O0")
    other = build("pg/graph.c", "-pg", *flags)
    assert "does not fit" in truprof("report", "--exe", other, "gmon.out", status=1).stderr


@pytest.mark.parametrize("layout", [gnu, bsd])
@pytest.mark.parametrize("width", [4, 8])
def test_a_truncated_file_gives_what_it_holds(layout, width):
    arcs = [(0x1008, 0x1048, 7), (0x100c, 0x1048, 2)]
    in_arcs = layout(bins_with({0x1004: 3, 0x107c: 1}), arcs, width=width)[:-3]
    in_bins = layout(bins_with({0x1004: 3, 0x107c: 1}), width=width)[:-3]
    for data, samples, calls in (in_arcs, 4, 7), (in_bins, 3, 0):
        profile = report(*listed(data))
        assert (profile["events"][0]["samples"], profile["calls"]) == (samples, calls)
        assert profile["unfinished"] and f"offset {len(data)}" in str(profile["notes"])


def test_damage_is_told_by_its_offset():
    assert "offset 20:" in truprof("report", *listed(gnu() + b"\x07"), status=1).stderr


@pytest.mark.parametrize("layout", [gnu, bsd])
def test_damage_is_never_a_crash(layout):
    whole = layout(bins_with({0x1004: 3}), [(0x1008, 0x1048, 7)])
    chance = random.Random(1)
    for _ in range(30):
        data = bytearray(whole)
        data[chance.randrange(64)] = chance.choice([0, 1, 0x80, 0xff])
        assert truprof("report", *listed(data), status=None).returncode in (0, 1)


def test_a_list_of_symbols_however_saved():
    text = "\ufeffa.out:\r\n\r\n   U puts\r\n1040 t third\t[module]\r\n1000 T first\r\n1080 D end"
    arguments = listed(gnu(bins_with({0x1030: 1, 0x1050: 2})), text)
    assert column("self", *arguments) == {"first": 10_000_000, "third": 20_000_000}
    assert "line 2" in truprof("report", *listed(gnu(), "1000 T f\nrubbish\n"), status=1).stderr


def test_export_splits_what_would_overflow():
    program = profiled("graph.c", "-O0")
    symbols = nm(program)
    arc = (symbols["main"][0] + 20, symbols["leaf"][0] + 8, 2**32 - 1)
    samples = histogram(program, {"leaf": 60000, "ping": 9000, "main": 1})
    Path("gmon.out").write_bytes(gnu([samples] * 20, [arc] * 3))
    truprof("export", "--exe", program, "gmon.out", "--format", "gmon", "-o", "split")
    expected = {"leaf": (12000, 3 * arc[2]), "ping": (1800, None), "main": (0.2, None)}
    assert flat(gnu_gprof("-b", program, "split")) == expected
    assert flat(our_gprof("-b", program, "split")) == expected
    assert "saturated" not in truprof("report", "--exe", program, "split").stdout


def test_export_gives_gprof_no_stubs_to_misname():
    program = build("layers.c")
    Path("stacks").write_text("main;heavy 5\nmain;strtol@plt 3\n")
    truprof("export", "stacks", "--exe", program, "--format", "gmon", "-o", "gmon.out")
    assert flat(gnu_gprof("-b", "-p", program)) == {"heavy": (5, None)}


def test_counts_beyond_all_reason_are_refused():
    listed(bsd(bins_with({}), [(0x1008, 0x1048, 2**63)], order=">"))
    assert "4 GiB" in truprof("gprof", "-s", "-S", "symbols", status=1).stderr


def test_export_by_name_says_what_it_leaves_out():
    program = build("pg/graph.c", "-Os")
    Path("stacks").write_text("main;leaf 30\nmain;helper 50\nmain;memcpy 20\n")
    result = truprof("export", "stacks", "--exe", program, "--format", "gmon", "-o", "gmon.out")
    assert "20% of the samples are left out" in result.stderr
    assert flat(gnu_gprof("-b", "-p", program)) == {"helper": (50, None), "leaf": (30, None)}
    assert "--exe" in truprof("export", "stacks", "--format", "gmon", "-o", "x", status=1).stderr


def test_corpus_totals():
    with corpus("MANIFEST.tsv").open() as manifest:
        rows = [row for row in csv.DictReader(manifest, delimiter="\t")
                if row["path"].startswith("gmon/") and row["expect"]]
    assert len(rows) >= 6
    for row in rows:
        assert f"calls={info(corpus(row['path']))['calls']}" == row["expect"]


@pytest.mark.parametrize("name", ["bigtest", "foocpp", "foox", "partially-pg-build"])
def test_corpus_agrees_with_its_references(name):
    folder = corpus(f"gmon/linuxtools/{name}")
    expected, callers = [], []
    for line in (folder / "testCallgraphView.ref").read_text().splitlines():
        if match := re.match(r"  \+-;(.*);(\d+);(\d+);[^;]*;[^;]*$", line):
            expected.append((match[1], int(match[2]), int(match[3])))
        elif match := re.search(r"\+-;(parents|children);", line):
            side = match[1]
        elif (match := re.search(r"\+-;(.*) \(.*\);\d+;(\d+);", line)) and side == "parents":
            callers.append((match[1], expected[-1][0], int(match[2])))
    profile = report("--exe", folder / "symbols.nm", folder / "gmon.out")
    rows = profile["functions"]
    assert sorted((row["name"], row["samples"], row["calls"] or 0) for row in rows) == sorted(
        expected)
    assert sorted((rows[arc["caller"]]["name"], rows[arc["callee"]]["name"], arc["calls"])
                  for arc in profile["arcs"]) == sorted(callers)


def test_corpus_sum():
    folder = corpus("gmon/linuxtools/bigtest")
    arguments = ("-S", folder / "symbols.nm", folder / "gmon.out", folder / "gmon.out")
    assert our_gprof("-s", *arguments) == ""
    sums = "gmon.sum", folder / "gmon.sum.ref"
    assert gmon_file.read(sums[0], 4)[0] == gmon_file.read(sums[1], 4)[0]
    ours, theirs = (arcs_of("--exe", folder / "symbols.nm", path) for path in sums)
    assert ours == theirs and sum(ours.values()) == 1998
