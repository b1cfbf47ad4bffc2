"""diff: what is a change and what is noise, and which functions are the same."""

import json
import random

import pytest

from gmon_file import profiled
from harness import build, need, run, truprof
from imports import build_layers, write
from saved_profile import CPU, MS, Profile, costs
from terminal import squeezed

USUAL = {"parse": 1000, "solve": 1000, "print": 1000}
EXACT = {"events": [("Ir", "count")], "exact": True}


def diff(*arguments):
    return json.loads(truprof("diff", "--format", "json", *arguments).stdout)


def changes(result, cost="self"):
    return {row["name"]: row[cost]["change"] / MS
            for row in result["functions"] if row[cost] and row[cost]["significant"]}


def pairs(result):
    return sorted((row["name"], row["self"]["old"] / MS, row["self"]["new"] / MS)
                  for row in result["functions"] if row["name"] != "main")


def simulated(path, chance, slower=1.0):
    """Samples drawn from 30 functions, on a machine whose speed varies by 3%."""
    weights = [slower * 30, 25, *(20 / i for i in range(2, 30))]
    count = round(6000 * sum(weights) / 114 * chance.gauss(1, 0.03))
    drawn = chance.choices(range(30), weights, k=count)
    return write("".join(f"main;f{i} {drawn.count(i)}\n" for i in range(30)), path)


def test_noise_is_seldom_a_change_and_a_fifth_more_is():
    chance = random.Random(1)
    alarms = found = 0
    for _ in range(40):
        old = simulated("old", chance)
        alarms += diff(old, simulated("same", chance))["changed"]
        found += "f0" in changes(diff(old, simulated("slower", chance, 1.2)))
    assert alarms <= 2 and found >= 32


def test_one_function_slower():
    old, new = costs("old.tp", USUAL), costs("new.tp", {**USUAL, "solve": 1200})
    result = diff(old, new)
    assert result["changed"] and result["compared"] == "amounts"
    assert changes(result) == {"solve": 200} and changes(diff(new, old)) == {"solve": -200}
    assert (result["total"]["old"], result["total"]["new"]) == (3000 * MS, 3200 * MS)
    assert result["functions"][0]["calls"] == {"old": None, "new": None}
    text = truprof("diff", old, new).stdout
    assert squeezed(text)[-1].startswith("+200 ms +20.0%") and "parse" not in text
    assert "parse" in truprof("diff", "--all", old, new).stdout


def test_slower_machine_is_no_change_but_twice_the_work_is():
    old = costs("old.tp", USUAL)
    assert "No change beyond noise" in truprof(
        "diff", old, costs("new.tp", dict.fromkeys(USUAL, 1060))).stdout
    assert diff("--noise", "0", old, costs("new.tp", dict.fromkeys(USUAL, 1100)))["changed"]
    result = diff(old, costs("new.tp", dict.fromkeys(USUAL, 2000)))
    assert result["total"]["significant"] and changes(result) == dict.fromkeys(USUAL, 1000)
    assert "A busy machine" in truprof("diff", old, "new.tp").stdout
    assert "busy" not in truprof("diff", old, costs("new.tp", {**USUAL, "solve": 4000})).stdout


def test_runs_that_differ_widen_the_noise_of_the_total():
    old, new = ([write(f"main;f {n}\n", str(n)) for n in side]
                for side in ([10000, 11500], [13000, 14500]))
    assert diff(old[1], new[1])["changed"] and not diff(*old, "vs", *new)["changed"]


def test_several_runs_show_their_own_noise():
    def side(name, counts):
        return [costs(f"{name}{i}.tp", {**USUAL, "solve": n}) for i, n in enumerate(counts)]
    steady = diff(*side("a", [990, 1000, 1010]), "vs", *side("b", [1190, 1200, 1210]))
    assert changes(steady) == {"solve": 200} and steady["old"]["runs"] == 3
    assert not diff(*side("a", [600, 1000, 1400]), "vs", *side("b", [800, 1200, 1600]))["changed"]


@pytest.mark.parametrize("new, percent, named", [
    ({"solve": 1300}, 9, "solve"), ({"solve": 1300}, 11, None), ({"solve": 1020}, 0, None),
    ({"solve": 500}, 0, None), ({"solve": 1600, "parse": 400}, 15, "solve"),
    ({"fresh": 300}, 5, "fresh"), (dict.fromkeys(USUAL, 1500), 40, "main"),
])
def test_fail_above(new, percent, named):
    result = truprof("diff", "--fail-above", percent, costs("old.tp", USUAL),
                     costs("new.tp", {**USUAL, **new}), status=1 if named else 0)
    assert "Total:" in result.stdout
    assert result.stderr.startswith(f"truprof: {named} grew") if named else not result.stderr


def test_exact_costs_and_calls_have_no_noise():
    for path, count in ("old.tp", 1000), ("new.tp", 1001):
        profile = Profile(**EXACT)
        profile.function("f", counted=True)
        profile.add("main;f", weight=count * MS).call("main", "f", count).save(path)
    result = diff("old.tp", "new.tp")
    assert changes(result) == {"f": 1}
    assert result["functions"][0]["calls"] == {"old": 1000, "new": 1001}
    assert "1,000 1,001 f main" in squeezed(truprof("diff", "old.tp", "new.tp").stdout)


def test_matching_across_builds():
    old, new = Profile(**EXACT), Profile(build="bb", **EXACT)
    new.function("gone_first")
    for profile, binary, shift in (old, "/a/app", 0), (new, "/b/app-2", 0x40):
        profile.function("one", name="init", file="one.c", binary=binary)
        profile.function("two", name="init", file="two.c", binary=binary)
        profile.function("clone", name=f"scan [clone .part.{shift}]", binary=binary)
        profile.function("bare", name=f"app+{0x100 + shift:#x}", symbol=False, binary=binary,
                         address=0x100 + shift, size=77)
    old.add("main;one", 1).add("main;two", 2).add("main;clone", 3).add("main;bare", 4)
    new.add("main;two", 20).add("main;one", 10).add("main;clone", 30).add("main;bare", 40)
    result = diff(old.add("main;gone", 5).save("old.tp"), new.add("main;come", 6).save("new.tp"))
    assert pairs(result) == [("app+0x140", 4, 40), ("come", 0, 6), ("gone", 5, 0), ("init", 1, 10),
                             ("init", 2, 20), ("scan", 3, 30)]
    assert {row["name"]: row["only_in"] for row in result["functions"] if row["only_in"]} == {
        "gone": "old", "come": "new"}


def test_the_event_that_both_have():
    wall = Profile([("wall", "nanoseconds"), CPU, ("off-cpu", "nanoseconds")], parts=2)
    wall.add("main;f", 100, event=1).add("main;sleep", 900, event=2).save("wall.tp")
    for paths in ["wall.tp", costs("cpu.tp", {"f": 100})], ["cpu.tp", "wall.tp"]:
        result = diff(*paths)
        assert result["old"]["event"] == result["new"]["event"] == "cpu-clock"
        assert not result["changed"]


def test_different_measures_compare_shares():
    old = costs("old.tp", {"a": 500, "b": 500}, notes=["mind this"])
    assert not diff(old, write("start;main;a 7000\nstart;main;b 7000\n"))["changed"]
    result = diff(old, write("main;a 9000\nmain;b 1000\n"))
    assert result["compared"] == "shares"
    assert {row["name"]: row["self"]["new"] for row in result["functions"]
            if row["self"]["significant"]} == {"a": 0.9, "b": 0.1}
    text = truprof("diff", old, "input").stdout
    assert text.index("mind this") < text.index("New:") < text.index("+40.0 pt")


def test_real_rebuild():
    for path, flags, solve in ("old.tp", [], 50), ("new.tp", ["-O1", "-no-pie"], 200):
        program = build("fixed_work.c", "-g", *flags)
        truprof("-q", "-o", path, "--", program, 10, 50, solve, 50)
    result = diff("old.tp", "new.tp")
    rows = {row["name"]: row for row in result["functions"]}
    assert not any(rows[name]["only_in"] for name in USUAL)
    assert result["functions"][0]["name"] == "solve" and changes(result)["solve"] > 0
    truprof("diff", "--fail-above", "20", "old.tp", "new.tp", status=1)


def test_gmon_against_callgrind():
    need("valgrind")
    program = profiled("../layers.c")
    for path, flags in ("same.out", []), ("renamed.out", ["-DHEAVY=other"]):
        run("valgrind", "--tool=callgrind", f"--callgrind-out-file={path}",
            build_layers(*flags, output=path + ".exe"))
    result = diff("--old-exe", program, "gmon.out", "same.out")
    calls = {row["name"]: row["calls"] for row in result["functions"]}
    assert result["compared"] == "shares"
    assert (calls["heavy"], calls["light"]) == ({"old": 150, "new": 150}, {"old": 50, "new": 50})
    text = truprof("diff", "--old-exe", program, "gmon.out", "renamed.out").stdout
    assert "The calls of 3 functions agree" in text
