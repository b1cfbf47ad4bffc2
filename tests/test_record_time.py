"""Every thread's and child's time goes to the function that ran, or is said to be missing."""

import os
import signal
from pathlib import Path

import pytest

from harness import TRUPROF, marked_line, record, report, run, shares, truprof
from recording import (about, accounted_seconds, children_of, denying, each_sampler, has_samples,
                       needs_ptrace, needs_root, ordinary_user, program, seconds_in, started,
                       wait_until)

needs_paranoia_2 = pytest.mark.skipif(
    Path("/proc/sys/kernel/perf_event_paranoid").read_text() != "2\n",
    reason="perf_event_paranoid is not 2")


def check_split(profile):
    total = shares(profile, "total")
    assert total["dear"] == pytest.approx(90, abs=3) and total["cheap"] == pytest.approx(10, abs=3)
    assert total["main"] > 99 and seconds_in(profile, "work") == about(0.6)


@each_sampler
@pytest.mark.parametrize("flags", [[], ["-static"]])
def test_callers_get_measured_time(sampler, flags):
    check_split(record(program("split", *flags), options=["--sampler", sampler]))


@needs_ptrace
@pytest.mark.parametrize("calls", ["perf", "docker"])
def test_without_perf_event(calls):
    result = run(*denying(calls), TRUPROF, "--", program("split"))
    assert "ptrace" in result.stderr
    check_split(report())


@pytest.mark.parametrize("sampler, limit", [
    *(pytest.param("perf", ["prlimit", f"--memlock={size}"], marks=needs_paranoia_2)
      for size in ["65536", "0"]),
    pytest.param("ptrace", [], marks=needs_ptrace), ("auto", [])])
def test_as_an_ordinary_user(sampler, limit):
    with ordinary_user() as command:
        run(*limit, *command, "--sampler", sampler, "--", program("split"))
        check_split(report())


def test_hottest_line():
    record(program("split", "-g"))
    text = truprof("report", "--by", "line").stdout
    hottest = next(line for line in text.splitlines() if "%" in line)
    assert f"split.c:{marked_line('record/split.c', 'HOT')}" in hottest


def run_tasks(kind, sampler, command=(TRUPROF,)):
    """Gives the profile, and the user and system time by the program's own account."""
    output = run(*command, "--sampler", sampler, "--", program("tasks"), kind).stdout
    return (report(), *map(float, output.splitlines()[-1].split()))


@each_sampler
def test_work_in_one_thread_and_in_many(sampler):
    profile, user, system = run_tasks("spread", sampler)
    assert seconds_in(profile, "alone") == about(0.4)
    assert seconds_in(profile, "in_thread") == about(0.4)
    assert profile["events"][0]["total"] / 1e9 == about(user + system)
    assert truprof("report", "--by", "thread").stdout.count("helper") == 4


@each_sampler
def test_fork_and_exec(sampler):
    profile, _, _ = run_tasks("family", sampler)
    for name, seconds in {"alone": 0.4, "after_fork": 0.2, "after_exec": 0.2}.items():
        assert seconds_in(profile, name) == about(seconds)


@each_sampler
@pytest.mark.parametrize("kind", ["brief", "crowd", "children", "exec"])
def test_no_time_goes_missing_unsaid(sampler, kind):
    profile, user, system = run_tasks(kind, sampler)
    assert accounted_seconds(profile) == about(user + system)
    if kind == "exec":
        assert seconds_in(profile, "after_exec") == about(0.2)


@needs_ptrace
def test_exec_from_a_thread_is_never_left_stopped():
    tasks = program("tasks")
    for _ in range(5):
        truprof("-q", "--sampler", "ptrace", "--", tasks, "exec", timeout=120)


@needs_paranoia_2
def test_system_time_that_a_user_may_not_see_is_shown():
    with ordinary_user() as command:
        profile, user, system = run_tasks("children", "perf", command)
        assert accounted_seconds(profile) == about(user + system)
        assert profile["quality"]["unseen_system_ns"] / 1e9 > system / 2
        assert "system time" in truprof("report").stdout


@needs_root
@pytest.mark.parametrize("refused", [None, "bpf"])
def test_kernel_functions_are_named_and_their_addresses_hidden(refused):
    run(*(denying(refused) if refused else []), TRUPROF, "--",
        "dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=100")
    profile = report()
    lines = [line.split() for line in Path("/proc/kallsyms").read_text().splitlines()]
    code = [(int(line[0], 16), line[2]) for line in lines if len(line) == 3 and line[1] in "tTwW"]
    base, starts = min(code)[0], sorted({int(line[0], 16) for line in lines})
    kernel = [row for row in profile["functions"] if row["binary"] == "[kernel]" and row["address"]]
    assert shares(profile, "total")["vfs_read"] > 80
    assert "hint" not in truprof("annotate", "-f", "vfs_read").stdout
    for row in kernel:
        start = base + int(row["address"], 16)
        assert (start, row["symbol"]) in code
        assert start + row["size"] == starts[starts.index(start) + 1]


def test_lost_samples_are_counted():
    with started(TRUPROF, "--", "sh", "-c", f"read go; {program('split')}; echo") as process:
        wait_until(lambda: os.path.exists("profile.tp"))
        (recorder,) = children_of(process.pid)
        os.kill(recorder, signal.SIGSTOP)
        print(file=process.stdin, flush=True)
        process.stdout.readline()
        os.kill(recorder, signal.SIGCONT)
        assert process.wait() == 0
    profile = report()
    assert profile["quality"]["lost_samples"] + profile["events"][0]["samples"] == about(600)
    assert profile["quality"]["lost_samples"] > 100 and accounted_seconds(profile) == about(0.6)


def test_frequency():
    profile = record(program("split"), options=["-F", "200", "--sampler", "perf"])
    assert profile["events"][0]["samples"] == about(120)


@each_sampler
@pytest.mark.parametrize("ending", ["duration", "interrupt", "exit"])
def test_attach(sampler, ending):
    with started(program("sleeper"), "serve") as server:
        server.stdout.readline()
        limit = ["--duration", "1"] if ending == "duration" else []
        with started(TRUPROF, "--sampler", sampler, "-p", server.pid, *limit) as recorder:
            if not limit:
                wait_until(lambda: "new_thread" in (has_samples() or ""))
            if ending == "interrupt":
                recorder.send_signal(signal.SIGINT)
            if ending == "exit":
                server.stdin.close()
            assert recorder.wait() == 0
        server.stdin.close()
        assert server.wait() == 0
    profile = report()
    total = shares(profile, "total")
    assert total["old_thread"] > 10 and total["new_thread"] > 10
    assert total["start_thread"] > 95 and profile["command"][1] == "serve"
    assert profile["events"][0]["total"] / 1e9 > 0.7 * accounted_seconds(profile)


@each_sampler
@pytest.mark.parametrize("how, flags", [("sleep", "-O2"), ("sleep", "-O0"), ("epoll", "-O2")])
def test_wall_time(sampler, how, flags):
    sampler = {"perf": "auto"}.get(sampler, sampler)
    slept = truprof("--wall", "--sampler", sampler, "--", program("sleeper", flags), how).stdout
    profile = report()
    wall, running, waiting = profile["events"]
    assert [wall["name"], running["name"], waiting["name"]] == ["wall", "cpu-clock", "off-cpu"]
    assert wall["total"] == running["total"] + waiting["total"]
    assert float(slept) >= 600
    assert seconds_in(profile, "rest") == about(0.6) and seconds_in(profile, "busy") == about(0.4)
    assert shares(profile, "total")["main"] > 97
    assert shares(report("--event", "off-cpu")).get("busy", 0) < 2


@pytest.mark.parametrize("period", [[], ["-c", "199"]])
def test_several_events(period):
    profile = record(program("faults"), options=["-e", "cpu-clock,page-faults", *period])
    assert [event["name"] for event in profile["events"]] == ["cpu-clock", "page-faults"]
    assert seconds_in(profile, "compute") == about(0.2)
    faults = {row["name"]: row["total"] for row in report("--event", "page-faults")["functions"]}
    assert faults["few"] == pytest.approx(20000, rel=0.1)
    assert faults["many"] == pytest.approx(60000, rel=0.1)


@needs_root
def test_context_switches():
    profile = record(program("faults"), options=["-e", "cs"])
    assert 90 <= sum(row["total"] for row in profile["functions"] if row["name"] == "nap") < 130


@needs_paranoia_2
def test_event_that_a_user_cannot_see_is_refused():
    with ordinary_user() as command:
        result = run(*command, "-e", "context-switches", "--", "true", status=125)
        assert "cannot count context-switches" in result.stderr


def test_hardware_events_work_or_are_refused():
    result = truprof("-e", "cycles,instructions", "--", program("split"), status=None)
    if result.returncode == 125:
        assert "no hardware counter" in result.stderr and not os.path.exists("profile.tp")
    elif report()["events"][0]["samples"] < 100:
        # Some hypervisors offer counters that count, but seldom or never interrupt.
        assert any("cycles" in note for note in report()["notes"])
    else:
        assert shares(report(), "total")["dear"] == pytest.approx(90, abs=8)
