"""The files that truprof writes, as their real clients read them."""

import json
import os
import re
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import pytest

from harness import ROOT, folded, marked_line, need, report, run, truprof
from imports import build_id, build_layers, column, info, write

FIREFOX_CLIENT = ROOT / "node_modules" / ".bin" / "profiler-cli"
ODD_STACKS = b"main;f;g;f 5\nmain;f 2\n[cut];g 1\nmain;(1) odd\x1b\xff 3\n"


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sampled")
    truprof("record", "-q", "-o", folder / "run.tp", "--", build_layers(output=folder / "layers"),
            1_500_000)
    return folder / "run.tp"


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    need("valgrind")
    folder = tmp_path_factory.mktemp("counted")
    run("valgrind", "--tool=callgrind", f"--callgrind-out-file={folder}/out",
        build_layers(output=folder / "layers"))
    return folder / "out"


def export(source, form, *options):
    truprof("export", "--format", form, "-o", form, *options, source)
    return form


def pprof(*arguments):
    need("go")
    return run("go", "tool", "pprof", "-nodefraction=0", *arguments).stdout


def pprof_top(*arguments):
    """{name: (flat, cum)}"""
    rows = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.*?)(?: \(inline\))?$",
                      pprof("-top", *arguments), re.M)
    return {name: (int(flat), int(cum)) for flat, cum, name in rows}


def annotated(file, *options):
    """{name: cost}, with the total under None."""
    need("callgrind_annotate")
    result = run("callgrind_annotate", "--auto=no", "--threshold=100", *options, file)
    assert not result.stderr
    costs = Counter()
    for cost, place in re.findall(r"^ *([\d,]+) \( *[\d.]+%\) +(.*)$", result.stdout, re.M):
        name = re.match(r"[^:]*:(.*?)(?: \[.*\])?$", place)
        costs[name and name[1]] += int(cost.replace(",", ""))
    return costs


OWN = ("main", "middle", "heavy", "descend", "light")


def test_pprof(sampled):
    top = pprof_top("-unit=ns", export(sampled, "pprof"))
    own, whole = column("self", sampled), column("total", sampled)
    for name in (*OWN, "churn"):
        assert top[name] == (own[name], whole[name])
    samples = pprof_top("-sample_index=samples", "pprof")
    assert sum(flat for flat, _ in samples.values()) == info(sampled)["events"][0]["samples"]
    raw = pprof("-raw", "pprof")
    assert build_id(sampled.parent / "layers") in raw and "thread:[layers]" in raw
    assert re.search(rf"churn \S*layers.c:{marked_line('layers.c', 'HOT')}\b", raw)
    assert "File: layers" in pprof("-top", "pprof")
    assert "churn" not in pprof_top("-unit=ns", export(sampled, "pprof", "--no-inline"))


def test_pprof_calls(counted):
    top = pprof_top("-sample_index=calls", export(counted, "pprof"))
    assert [top[name][0] for name in OWN] == [1, 50, 150, 200, 50]
    assert column("calls", "pprof")["heavy"] == 150
    assert pprof_top("pprof")["heavy"][0] == column("self", counted)["heavy"]


def test_callgrind_of_samples(sampled):
    own, whole = annotated(export(sampled, "callgrind")), annotated("callgrind", "--inclusive=yes")
    assert own[None] == info(sampled)["events"][0]["total"] == sum(own.values()) - own[None]
    for name in (*OWN, "churn"):
        assert own[name] == column("self", sampled)[name]
        assert whole[name] == column("total", sampled)[name]
    text = Path("callgrind").read_text()
    assert set(re.findall(r"^calls=(\d+)", text, re.M)) == {"1"} and "not counted" in text
    assert column("calls", "callgrind") == {}


def test_callgrind_of_counts(counted):
    assert annotated(export(counted, "callgrind"))["heavy"] == annotated(counted)["heavy"]
    for name in "self", "total", "calls":
        before, after = column(name, counted), column(name, "callgrind")
        assert [after[function] for function in OWN] == [before[function] for function in OWN]


def test_callgrind_keeps_namesakes_apart():
    write("t 1 1.0: 5 e:\n\t1 f (/a)\n\nt 1 2.0: 7 e:\n\t1 f (/b)\n")
    assert annotated(export("input", "callgrind")) == {None: 12, "f": 5, "f #2": 7}


def test_recursion_cuts_and_odd_names():
    write(ODD_STACKS)
    assert folded(export("input", "pprof")) == folded("input")
    assert info("pprof")["quality"]["cut_stacks"] == 1
    assert pprof_top("pprof")["f"] == (7, 7)
    assert annotated(export("input", "callgrind"), "--inclusive=yes") == {
        None: 11, "main": 10, "f": 7, "g": 6, "[cut]": 1, r"(1) odd\x1b\xff": 3}


def firefox_stacks(thread):
    """The samples as (time, stack from the root, weight), after checking the tables' lengths."""
    for table in thread.values():
        if isinstance(table, dict):
            columns = [values for values in table.values() if isinstance(values, list)]
            assert {len(values) for values in columns} == {table["length"]}
    stacks = []
    for prefix, frame in zip(thread["stackTable"]["prefix"], thread["stackTable"]["frame"]):
        name = thread["funcTable"]["name"][thread["frameTable"]["func"][frame]]
        stacks.append((() if prefix is None else stacks[prefix]) + (thread["stringArray"][name],))
    samples = thread["samples"]
    return list(zip(samples["time"], (stacks[row] for row in samples["stack"]), samples["weight"]))


def test_firefox_timeline():
    write("a 1/1 1.000: 10 cpu-clock:\n\t1 f (/a)\n\t2 main (/a)\n\n"
          "b 1/2 1.004: 40 cpu-clock:\n\t1 g (/a)\n\n"
          "a 1/1 1.010: 10 cpu-clock:\n\t2 main (/a)\n")
    threads = json.loads(Path(export("input", "firefox")).read_text())["threads"]
    assert [(thread["name"], thread["pid"], thread["tid"]) for thread in threads] == [
        ("a", "1", "1"), ("b", "1", "2")]
    assert firefox_stacks(threads[0]) == [(0, ("main", "f"), 0.5), (10, ("main",), 0.5)]
    assert firefox_stacks(threads[1]) == [(4, ("g",), 2)]


def test_firefox_without_times():
    profile = json.loads(Path(export(write(ODD_STACKS), "firefox")).read_text())
    assert "no timeline" in profile["meta"]["product"]
    (thread,) = profile["threads"]
    assert [weight for _, _, weight in firefox_stacks(thread)] == [5, 2, 1, 3]


def ask_firefox_profiler(file, *question):
    """Starts its server as our own child: `load` would give that only half a second to start."""
    # The folder holds a socket, whose path must be short.
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "PROFILER_CLI_SESSION_DIR": folder,
                       "PROFILER_CLI_NO_SYMBOLICATE": "1"}
        session = ["--session", "test"]
        command = [FIREFOX_CLIENT, "--daemon", Path(file).resolve(), *session]
        with subprocess.Popen(command, env=environment) as server:
            try:
                for _ in range(60):
                    time.sleep(1)
                    answer = run(FIREFOX_CLIENT, *question, *session, env=environment, status=None)
                    if answer.returncode == 0:
                        return answer.stdout
            finally:
                server.kill()
    pytest.fail(answer.stderr)


@pytest.mark.skipif(not FIREFOX_CLIENT.exists(), reason="needs `npm ci`")
def test_firefox_profilers_own_loader(sampled):
    answer = ask_firefox_profiler(export(sampled, "firefox"), "thread", "functions", "--json")
    shown = {row["name"]: row["totalPercentage"] for row in json.loads(answer)["functions"]}
    total = report(sampled)["events"][0]["total"]
    for name in OWN:
        assert shown[name] == pytest.approx(100 * column("total", sampled)[name] / total)
