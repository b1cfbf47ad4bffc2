"""report, info and folded export, on profiles whose every figure is known."""

import csv
import io
import math
import os
import signal
import subprocess
from pathlib import Path

import pytest

from harness import TRUPROF, folded, marked_line, record, report, truprof
from imports import build_layers, info, write
from saved_profile import CPU, EXE, LIBC, MS, Profile, costs, demo
from terminal import squeezed

SOLVE, WORK, UNPLACED = "solve(int)", "main+0x4a10", "[unknown in libc.so.6]"
# Milliseconds of self and total, and calls.
FUNCTIONS = {"step": (400, 400, None), SOLVE: (230, 630, 9), "walk": (200, 200, 3),
             "parse": (100, 150, 3), "memcpy": (50, 50, None), UNPLACED: (20, 20, None),
             "main": (0, 870, 1), WORK: (0, 100, None), "idle": (0, 0, 5)}
GROUPS = {
    "file": {"src/step.h": (400, 400), "src/main.c": (300, 870), "src/solve.c": (230, 630),
             UNPLACED: (70, 70), "[unknown in main]": (0, 100)},
    "module": {"back": (630, 630), "front": (300, 870), UNPLACED: (70, 70),
               "[unknown in main]": (0, 100)},
    "binary": {EXE: (930, 1000), LIBC: (70, 70)},
    "thread": {"main": (850, 850), "worker": (130, 130), "helper": (20, 20)},
    "process": {"demo": (980, 980), "helper": (20, 20)},
}
STACKS = {("main", "parse"): 100, ("main", "parse", "memcpy"): 50, ("main", SOLVE, "step"): 400,
          ("main", SOLVE): 100, ("main", "walk", "walk", "walk"): 200, (WORK, SOLVE): 100,
          ("[cut]", SOLVE): 30, ("main", UNPLACED): 20}
WRITERS = [["report"], ["report", "--format", "json"], ["report", "--format", "csv"], ["info"],
           ["info", "--format", "json"], ["export", "--format", "folded", "-o", "-"],
           ["merge", "profile.tp", "-o", "-"], ["diff", "profile.tp", "profile.tp"], ["--help"]]


@pytest.fixture(autouse=True)
def saved(in_scratch_folder, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.delenv("COLUMNS", raising=False)
    demo().save()


def text(*arguments):
    return squeezed(truprof("report", *arguments).stdout)


def rows_of_csv(*arguments):
    output = truprof("report", "--format", "csv", *arguments).stdout
    return list(csv.DictReader(io.StringIO(output)))


def times(rows):
    return {row["name"]: (int(row["self"]) / MS, int(row["total"]) / MS) for row in rows}


def arcs(*arguments):
    profile = report(*arguments)
    names = {row["id"]: row["name"] for row in profile["functions"]} | {None: None}
    return {(names[arc["caller"]], names[arc["callee"]]): (arc["total"] / MS, arc["calls"])
            for arc in profile["arcs"]}


def test_info():
    expected = {
        "format": "truprof", "command": ["./main", "two words"], "calls": 21,
        "events": [{"name": "cpu-clock", "unit": "nanoseconds", "samples": 1000, "total": 10**9}],
        "quality": {"lost_samples": 4, "cut_stacks": 30, "unplaced_samples": 20,
                    "unsampled_ns": 5 * MS, "unseen_system_ns": None}}
    assert {key: info()[key] for key in expected} == expected
    assert {"Format: truprof", "Command: ./main 'two words'", "Calls: 21",
            "Event: cpu-clock: 1.00 s of CPU time in 1,000 samples",
            "Holds: 8 functions, 2 binaries, 3 threads"} < set(squeezed(truprof("info").stdout))


def test_report_is_info_with_three_more_keys():
    profile = report()
    assert profile.pop("event") == "cpu-clock" and profile.pop("functions") and profile.pop("arcs")
    assert profile == info()


def test_self_total_and_calls():
    rows = report()["functions"]
    assert [(row["name"], (row["self"] / MS, row["total"] / MS, row["calls"]))
            for row in rows] == list(FUNCTIONS.items())
    assert [row["id"] for row in rows] == list(range(len(rows)))


def test_function_objects():
    keys = ["symbol", "aliases", "module", "binary", "address", "size", "evidence", "inlined"]
    rows = {row["name"]: [row[key] for key in keys] for row in report()["functions"]}
    assert rows[SOLVE] == ["_Z5solvei", ["solve_alias", "solve_too"], "back", EXE, "0x401a30", 41,
                           "symbol", False]
    assert rows["step"] == [None, [], "back", EXE, None, None, "debug", True]
    assert rows[WORK] == [None, [], None, EXE, "0x4a10", 41, "unwind", False]
    assert rows[UNPLACED] == [None, [], None, LIBC, None, None, None, False]


def test_what_is_not_known_is_null():
    profile = report(write("a;b 3\n"))
    assert (profile["command"], profile["calls"]) == (None, None)
    assert profile["quality"] == {"lost_samples": None, "cut_stacks": 0, "unplaced_samples": 0,
                                  "unsampled_ns": None, "unseen_system_ns": None}
    assert {(row["calls"], row["address"], row["size"], row["binary"], row["evidence"])
            for row in profile["functions"]} == {(None, None, None, None, "imported")}
    assert profile["arcs"] == [{"caller": 1, "callee": 0, "total": 3, "calls": None}]


def test_arcs():
    assert arcs() == {
        (None, "main"): (0, 1), ("main", "parse"): (150, 3), ("parse", "memcpy"): (50, None),
        ("main", SOLVE): (500, 7), (WORK, SOLVE): (100, 2), (None, SOLVE): (30, None),
        (SOLVE, "step"): (400, None), ("main", "walk"): (200, 1), ("walk", "walk"): (200, 2),
        ("main", UNPLACED): (20, None), ("main", "idle"): (0, 5)}


def test_margins():
    margins = {row["name"]: row["margin"] for row in report()["functions"]}
    assert margins["step"] == pytest.approx(1.96 * math.sqrt(0.4 * 0.6 / 1000))
    assert margins["idle"] == pytest.approx(3 / 1000, rel=0.01)
    exact = report(costs("exact.tp", {"a": 1}, events=[("Ir", "count")], exact=True))
    assert exact["events"][0]["samples"] is exact["functions"][0]["margin"] is None


def test_flat_text():
    assert text("-n", "3") == [
        "./main 'two words'", "1.00 s of CPU time in 1,000 samples; 21 calls",
        "Self Time Total Calls Total/call Function Binary",
        "40.0% ±3.0 400 ms 40.0% - step (inlined) main",
        "23.0% ±2.6 230 ms 63.0% 9 70.0 ms solve(int) main",
        "20.0% ±2.5 200 ms 20.0% 3 66.7 ms walk main",
        "and 6 more, with 17.0% (-n 0 shows all)",
        "Quality: 2.0% of samples in no known function; 3.0% of stacks cut; 4 samples lost; "
        "5.00 ms of CPU time not sampled"]


@pytest.mark.parametrize("mode", [[], ["--tree"], ["--callers", "walk"], ["--by", "thread"]])
def test_each_report_has_one_line_on_quality(mode):
    assert sum(line.startswith("Quality: ") for line in text(*mode)) == 1


def test_only_text_is_shortened():
    names = {f"f{i}_" + "x" * 300: i + 1 for i in range(60)}
    costs("profile.tp", names)
    assert any(line.startswith("and 21 more") for line in text())
    assert sum("xxx" in line for line in text("-n", "0")) == 60
    for rows in report("-n", "1")["functions"], rows_of_csv("-n", "1"):
        assert {row["name"] for row in rows} == {*names, "main"}


def test_csv_agrees_with_json():
    for ours, theirs in zip(rows_of_csv(), report()["functions"], strict=True):
        assert float(ours.pop("margin")) == pytest.approx(theirs["margin"], rel=1e-5)
        assert ours.pop("inlined") == str(theirs["inlined"]).lower()
        assert ours == {key: "" if theirs.get(key) is None else str(theirs[key]) for key in ours}


@pytest.mark.parametrize("by", GROUPS)
def test_by(by):
    profile = report("--by", by)
    assert times(profile["rows"]) == times(rows_of_csv("--by", by)) == GROUPS[by]
    assert profile["functions"] == report()["functions"]
    name, (self, _) = next(iter(GROUPS[by].items()))
    first = text("--by", by)[3]
    assert first.startswith(f"{self / 10:.1f}%") and first.endswith(name)


def test_by_line():
    expected = {("src/step.h", 5): 400, ("src/solve.c", 21): 230, ("src/main.c", 30): 200,
                ("src/main.c", 10): 100}
    for rows in report("--by", "line")["rows"], rows_of_csv("--by", "line"):
        assert {(row["file"], int(row["line"])): int(row["self"]) / MS
                for row in rows if row["line"] and int(row["self"])} == expected
        assert sum(int(row["self"]) for row in rows) == 1000 * MS
    assert text("--by", "line")[3].endswith("step.h:5 step (inlined) main")


def test_no_inline():
    rows = times(report("--no-inline")["functions"])
    assert "step" not in rows and rows[SOLVE] == (630, 630)
    assert folded("--no-inline")["main", SOLVE] == 500


def test_tree_text():
    lines = truprof("report", "--tree").stdout.splitlines()
    start, end = lines[3].index("Function"), lines[3].index("Binary")
    assert [(line.split()[0], line[start:end].rstrip()) for line in lines[4:-2]] == [
        ("87.0%", "main"), ("50.0%", "├ solve(int)"), ("40.0%", "│ ↳ step (inlined)"),
        ("20.0%", "├ walk (recursive)"), ("15.0%", "├ parse"), ("5.0%", "│ ↳ memcpy"),
        ("2.0%", f"└ {UNPLACED}"), ("10.0%", WORK), ("10.0%", "↳ solve(int)"), ("3.0%", "[cut]"),
        ("3.0%", "↳ solve(int)")]


@pytest.mark.parametrize("option, gone, said", [("--min=6", "memcpy", "below 6%"),
                                                ("--depth=2", "step", "beyond 2")])
def test_tree_says_what_it_leaves_out(option, gone, said):
    output = truprof("report", "--tree", option).stdout
    assert "parse" in output and gone not in output and said in output


def test_tree_as_data():
    by_csv = {int(row["node"]): row for row in rows_of_csv("--tree")}
    for nodes in dict(enumerate(report("--tree")["tree"])), by_csv:
        def path(node):
            above = () if node["parent"] in (None, "") else path(nodes[int(node["parent"])])
            return (*above, node["name"])
        assert {path(node): int(node["self"]) / MS
                for node in nodes.values() if int(node["self"])} == STACKS


def test_very_deep_stack():
    write(";".join(f"f{i % 7}" for i in range(100_000)) + " 5\n")
    assert {row["total"] for row in report("--tree", "input")["functions"]} == {5}
    assert "levels beyond 200" in truprof("report", "--tree", "input").stdout


@pytest.mark.parametrize("name", ["solve", SOLVE, "_Z5solvei", "solve_too", "sol*"])
def test_callers(name):
    assert text("--callers", name)[3:-1] == [
        "63.0% ±3.0 630 ms 9 70.0 ms solve(int) main", "50.0% ±3.1 500 ms 7 71.4 ms ← main main",
        "10.0% ±1.9 100 ms 2 50.0 ms ← main+0x4a10 main", "3.0% ±1.1 30.0 ms - ← [unknown]"]


def test_callees():
    assert text("--callees", "parse")[3:-1] == [
        "15.0% ±2.2 150 ms 3 50.0 ms parse main", "10.0% ±1.9 100 ms - parse (self) main",
        "5.0% ±1.4 50.0 ms - → memcpy libc.so.6"]
    both = "--callees", "parse", "--callers", "parse"
    assert list(arcs(*both)) == [("main", "parse"), ("parse", "memcpy")]
    assert [(row["caller"], row["callee"], row["calls"]) for row in rows_of_csv(*both)] == [
        ("main", "parse", "3"), ("parse", "memcpy", "")]


def test_tree_from_measured_arcs():
    write("events: Ir\nfn=main\n1 10\ncfn=a\ncalls=1 1\n1 60\ncfn=b\ncalls=1 1\n1 30\n"
          "fn=a\n1 20\ncfn=c\ncalls=2 1\n1 40\nfn=b\n1 20\ncfn=c\ncalls=1 1\n1 10\nfn=c\n1 50\n")
    assert [(node["name"], node["total"]) for node in report("--tree", "input")["tree"]
            if node["self"] is not None] == [("main", 100), ("a", 60), ("b", 30), ("c", 50)]
    assert sum("c (see its own tree)" in line for line in text("--tree", "input")) == 2


@pytest.mark.parametrize("options, expected", [
    (["--focus", "parse"], {"parse": 100, "memcpy": 50}),
    (["--focus", "step"], {"step": 400}),
    (["--focus", "solve", "--ignore", "main"], {SOLVE: 130}),
    (["--thread", "101"], {SOLVE: 130}),
    (["--thread", "w*", "--thread", "helper"], {SOLVE: 130, UNPLACED: 20}),
    (["--process", "200"], {UNPLACED: 20}),
    (["--time", "0.05-0.16"], {"parse": 50, "memcpy": 50, "step": 10}),
    (["--time=-10ms"], {"parse": 10}),
    (["--time", "0.99-"], {UNPLACED: 10}),
    (["--time", "5-"], {}),
])
def test_filters(options, expected):
    profile = report(*options)
    assert {row["name"]: row["self"] / MS
            for row in profile["functions"] if row["self"]} == expected
    assert profile["events"][0]["samples"] == sum(folded(*options).values()) == sum(
        expected.values())
    assert profile["calls"] is None
    assert f"keep {sum(expected.values()) / 10:.1f}%" in truprof("report", *options).stdout


def test_match_and_sort():
    def names(*options):
        return [row["name"] for row in rows_of_csv(*options)]
    assert names("--match", "main") == ["main", WORK]
    assert names("--sort", "total")[:3] == ["main", SOLVE, "step"]
    assert names("--sort", "calls")[:2] == [SOLVE, "idle"]


def test_events():
    profile = Profile([("wall", "nanoseconds"), CPU, ("off-cpu", "nanoseconds")], parts=2)
    profile.add("main;spin", 30, event=1).add("main;sleep", 1, event=2, weight=70 * MS).save()
    assert [(event["name"], event["total"] / MS) for event in info()["events"]] == [
        ("wall", 100), ("cpu-clock", 30), ("off-cpu", 70)]
    assert report()["event"] == "wall" and times(report()["functions"])["main"] == (0, 100)
    assert times(report("--event", "off-cpu")["functions"]) == {"sleep": (70, 70), "main": (0, 70)}
    assert folded() == {("main", "spin"): 30, ("main", "sleep"): 70}
    assert folded("--event", "cpu-clock") == {("main", "spin"): 30}


def test_folded():
    assert folded() == STACKS
    truprof("export", "-o", "stacks.folded")
    assert folded("stacks.folded") == STACKS
    assert info("stacks.folded")["quality"]["cut_stacks"] == 30


def test_namesakes_are_two_rows_and_one_folded_frame():
    profile = Profile()
    profile.function("other", name="init")
    profile.add("main;init", 3).add("main;other", 1, weight=MS // 2).save()
    assert [row["self"] for row in report()["functions"]] == [3 * MS, MS // 2, 0]
    assert folded() == {("main", "init"): 3.5 * MS}


def test_folded_with_two_counts():
    assert folded("--event", "after", write("a;b 1 2\n#c;d 3 4\n")) == {("a", "b"): 2,
                                                                        ("#c", "d"): 4}


def test_standard_input_and_any_name():
    content = Path("profile.tp").read_bytes()
    expected = truprof("report", text=False).stdout
    assert truprof("report", "-", input=content, text=False).stdout == expected
    assert truprof("report", write(content, "gmon.out"), text=False).stdout == expected


@pytest.mark.parametrize("status, arguments, said", [
    (1, "report absent", "cannot open absent: No such file"),
    (1, "info .", "Is a directory"),
    (1, "report /dev/null", "empty"),
    (1, "report /bin/sh", "a program, not a profile"),
    (1, "report --event cycles", "it has: cpu-clock"),
    (1, "report --match nothing", "no row matches"),
    (1, "report --callers solev", "did you mean 'solve'?"),
    (1, "report --focus MEMCPY", "did you mean 'memcpy'?"),
    (1, "report --thread wroker", "did you mean 'worker'?"),
    (1, "report --time 1-2 input", "needs the samples' times"),
    (1, "report --sort calls input", "no call counts"),
    (1, "export --format folded -o absent/out", "cannot write absent/out"),
    (2, "reprot", "did you mean 'report'?"),
    (2, "profile.tp", "run 'truprof report profile.tp'"),
    (2, "report --calers x", "did you mean '--callers'?"),
    (2, "report --format xml", "choose from: text, json, csv"),
    (2, "report --by", "needs a value"),
    (2, "report --time 2-1", "does not end after it starts"),
    (2, "report --time soon", "FROM-TO"),
    (2, "report -n many", "needs a number"),
    (2, "report --tree --callers main", "do not go with"),
    (2, "export -o out", "needs --format"),
    (2, "merge profile.tp", "-o OUT"),
    (2, "diff profile.tp", "OLD and NEW"),
])
def test_failures(status, arguments, said):
    write("a;b 1\n")
    result = truprof(*arguments.split(), status=status)
    assert said in result.stderr and result.stderr.count("truprof: ") == 1 and not result.stdout


def test_no_suggestion_when_nothing_is_close():
    assert "did you mean" not in truprof("report", "--callers", "quux", status=1).stderr


def test_no_profile_yet():
    os.remove("profile.tp")
    assert "record one with" in truprof("report", status=1).stderr


@pytest.mark.parametrize("arguments", WRITERS, ids=" ".join)
def test_full_disk_and_closed_pipe(arguments):
    streams = {"capture_output": False, "stderr": subprocess.PIPE}
    with open("/dev/full", "w") as full:
        message = truprof(*arguments, stdout=full, status=1, **streams).stderr
    assert message == "truprof: cannot write standard output: No space left on device\n"
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        assert not truprof(*arguments, stdout=pipe, status=-signal.SIGPIPE, **streams).stderr


@pytest.mark.parametrize("arguments", ["export --format folded", "merge profile.tp"])
def test_failed_write_keeps_the_earlier_file(arguments):
    write("earlier", "out")
    result = subprocess.run(["sh", "-c", f'trap "" XFSZ; ulimit -f 0; "$0" {arguments} -o out',
                             TRUPROF], capture_output=True, text=True)
    assert result.returncode == 1 and "cannot write out: File too large" in result.stderr
    assert Path("out").read_text() == "earlier" and sorted(os.listdir()) == ["out", "profile.tp"]


def test_real_program():
    program = build_layers()
    profile = record(program, 1_000_000)
    assert sum(row["self"] for row in profile["functions"]) == profile["events"][0]["total"]
    assert {caller for caller, _ in arcs("--callers", "heavy")} == {"middle"}
    line = report("--by", "line", "--match", "churn")["rows"][0]
    assert 0 <= marked_line("layers.c", "HOT") - line["line"] <= 1
    assert "descend (recursive)" in truprof("report", "--tree").stdout
    program.unlink()
    assert report() == profile
