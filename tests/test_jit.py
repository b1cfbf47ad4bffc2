"""Generated code, named from perf maps and jitdump files."""

import os
import re
from pathlib import Path

import pytest
from harness import PROGRAMS, TRUPROF, build, marked_line, need, report, run, truprof


@pytest.fixture(scope="module")
def jit(tmp_path_factory):
    return build("jit.c", output=tmp_path_factory.mktemp("jit") / "jit")


@pytest.fixture
def record():
    """Runs a recorder. The perf maps that its command lists are removed after the test."""
    maps = []

    def record_(*command, recorder=(TRUPROF, "record", "-q")):
        maps.extend(re.findall(r"/tmp/perf-\d+\.map", run(*recorder, "--", *command).stdout))

    yield record_
    for path in maps:
        Path(path).unlink(missing_ok=True)


def generated(*arguments):
    """Percent of the time in generated code, by name; None stands for unnamed code."""
    rows = [row for row in report(*arguments)["functions"]
            if row["binary"] == "[jit]" and row["self"]]
    shares = {}
    for row in rows:
        name = row["name"] if row["evidence"] == "runtime" else None
        shares[name] = shares.get(name, 0) + 100 * row["self"] / sum(r["self"] for r in rows)
    return shares


def notes():
    return " ".join(truprof("info").stdout.split())


def hot_lines():
    return {(row["name"], row["file"], row["line"]) for row in report("--by", "line")["rows"]
            if row["binary"] == "[jit]" and row["self"]}


@pytest.mark.parametrize("text, name", [
    ("%lx 100 spin and turn\n", "spin and turn"),
    ("\ufeff\r\n0x%016lx\t0x100  spin \r\n", "spin"),
    ("%lx 100 spin\n%lx 200 spin\n7f", "spin"),
    ("%lx 100 _ZN4demo4spinEv\n", "demo::spin()"),
    ("%lx 100 old\n%lx 80 new\n", "[ambiguous] old or new"),
    ("%lx 100 a\n%lx 100 b\n%lx 100 c\n", "[ambiguous] b or c or others"),
])
def test_perf_map(jit, record, text, name):
    record(jit, "map", text, "run", 60)
    assert generated().keys() == {name}
    assert "perf-" not in notes()


def test_code_beyond_its_entry_has_no_name(jit, record):
    record(jit, "map", "%lx 100 first\n", "run", 100, "slot", 1, "run", 100)
    assert generated() == pytest.approx({"first": 50, None: 50}, abs=20)


def test_a_map_that_is_written_at_exit(jit, record):
    record(jit, "run", 200, "map", "%lx 100 late\n")
    assert generated().keys() == {"late"}


def test_a_bad_line_costs_only_itself(jit, record):
    record(jit, "map", "no address\n%lx 100 spin\n", "run", 60)
    assert generated().keys() == {"spin"}
    assert "line 1: not of the form" in notes()


def test_without_a_map_the_report_says_how_to_get_one(jit, record):
    record(jit, "shell", "rm -f $MAP", "run", 60)
    assert generated().keys() == {None}
    assert "--perf-basic-prof" in notes()


@pytest.mark.parametrize("command, cause", [
    ("mv $MAP real && ln -s $PWD/real $MAP", "is a link"),
    ("rm $MAP && mkfifo $MAP", "not a regular file"),
    ("chown 12345 $MAP", "belongs to another user"),
    ("touch -d '1 minute ago' $MAP", "older than the process"),
])
def test_a_map_that_is_not_the_process_own_is_refused(jit, record, command, cause):
    """The shell prepares it, and then becomes the program."""
    if "chown" in command and os.geteuid():
        pytest.skip("only root can give a file away")
    script = f"MAP=/tmp/perf-$$.map; echo 0 ffffffffffff planted >$MAP; {command}; exec $0 run 60"
    record("sh", "-c", script, jit)
    assert generated().keys() == {None}
    assert cause in notes()


def test_a_process_of_another_user(jit, record):
    if os.geteuid():
        pytest.skip("only root can change its user")
    need("setpriv")
    record("sh", "-c", 'exec setpriv --reuid 12345 /proc/self/fd/3 map "$1" run 400 3<"$0"', jit,
           "%lx 100 theirs\n")
    assert generated().keys() == {"theirs"}


def test_a_forked_child_has_its_parents_code_and_its_own(jit, record):
    record(jit, "map", "%lx 200 inherited\n", "fork", "-", "map", "%lx 100 own\n", "run", 100,
           "slot", 1, "run", 100)
    assert generated() == pytest.approx({"own": 50, "inherited": 50}, abs=20)


@pytest.mark.parametrize("steps", [("map", "%lx 100 inside\n"), ("dump", 0, "load", "inside")])
def test_a_process_with_its_own_tmp_and_process_ids(jit, steps):
    unshare = ["unshare", "--map-root-user", "--mount", "--pid", "--fork"]
    if run(*unshare, "mount", "-t", "tmpfs", "none", "/tmp", status=None).returncode:
        pytest.skip("namespaces are not allowed here")
    script = 'exec 3<"$0"; mount -t tmpfs none /tmp && cd /tmp && exec /proc/self/fd/3 "$@"'
    truprof("record", "-q", "--", *unshare, "sh", "-c", script, jit, *steps, "run", 400)
    assert generated().keys() == {"inside"}


TAKING_TURNS = ["load", "often", "run", 9, "load", "seldom", "run", 3] * 25


def test_a_reused_address_is_named_by_time(jit, record):
    record(jit, "dump", 0, *TAKING_TURNS)
    assert generated() == pytest.approx({"often": 73, "seldom": 27}, abs=13)
    assert hot_lines() == {("often", "often.src", 7), ("seldom", "seldom.src", 7)}
    profile = report()
    assert (profile["quality"]["unsampled_ns"] or 0) < profile["events"][0]["total"] / 2


def test_times_by_another_clock_are_not_used(jit, record):
    record(jit, "dump", 1, *TAKING_TURNS[:16])
    assert generated().keys() == {"[ambiguous] often or seldom"}


def test_moved_code_keeps_its_name_and_lines(jit, record):
    record(jit, "dump", 0, "load", "mover", "move", 1, "slot", 1, "run", 60)
    assert hot_lines() == {("mover", "mover.src", 7)}


def test_a_damaged_dump_is_used_up_to_the_damage(jit, record):
    record(jit, "dump", 0, "load", "spin", "junk", "-", "run", 60)
    assert generated().keys() == {"spin"}
    assert "is damaged" in notes()


@pytest.mark.parametrize("steps, clock, names", [
    (["map", "%lx 100 spin\n", "run", 60], [], {"spin"}),
    (["dump", 0, *TAKING_TURNS[:48]], ["-k", "mono"], {"often", "seldom"}),
    (["dump", 0, *TAKING_TURNS[:16]], [], {"[ambiguous] often or seldom"}),
])
def test_perf_data(jit, record, steps, clock, names):
    need("perf")
    perf = ["perf", "record", "-q", "-N", "-B", "--no-bpf-event", "-e", "cpu-clock:u", *clock,
            "-o", "perf.data"]
    if run(*perf, "true", status=None).returncode:
        pytest.skip("perf may not record here")
    record(jit, *steps, recorder=perf)
    assert generated("perf.data").keys() == names


@pytest.mark.parametrize("option", ["--perf-basic-prof", "--perf-prof"])
def test_node(record, option):
    need("node")
    record("node", option, PROGRAMS / "hot.js")
    assert sum(share for name, share in generated().items() if name and "spin" in name) > 90
    if option == "--perf-prof":
        rows = [row for row in report("--by", "line")["rows"] if "spin" in row["name"]]
        loop = {marked_line("hot.js", "LOOP"), marked_line("hot.js", "BODY")}
        hot = [row for row in rows if row["line"] in loop and row["file"].endswith("/hot.js")]
        assert sum(row["self"] for row in hot) > 0.8 * sum(row["self"] for row in rows)
