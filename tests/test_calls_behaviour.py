"""Under --calls a program lives and ends as it would without, and its counts survive."""

import os
import shutil
import signal
import subprocess

import pytest
from counting import Counts, built_once, only_x86_64
from harness import TIMEOUT, TRUPROF, build, report, run
from recording import denying, ordinary_user

pytestmark = only_x86_64
lives = built_once("calls/lives.c", "-pthread")
unwinds = built_once("calls/unwinds.cpp", "-pthread", "-fnon-call-exceptions")
first = built_once("calls/plugin.c", "-shared", "-fPIC", "-DNAME=first")
second = built_once("calls/plugin.c", "-shared", "-fPIC", "-DNAME=other")


def test_many_short_threads(lives):
    assert Counts(lives, "threads", 5, 60, 1000)["tiny"] == 300_000


@pytest.mark.parametrize("sampler", ["perf", "ptrace"])
def test_fork_spawn_and_exec_from_a_thread(lives, sampler):
    counts = Counts(lives, "children", options=["--sampler", sampler])
    assert (counts["tiny"], counts["main"]) == (6000, 3)


def test_children_of_a_shell(lives):
    counts = Counts("sh", "-c", f"{lives} ends 0 | {lives} ends 0; exec {lives} ends 0")
    assert counts["tiny"] == 3000


@pytest.mark.parametrize("number", [0, signal.SIGTERM, signal.SIGSEGV, signal.SIGKILL])
def test_counts_survive_any_end(lives, number):
    counts = Counts(lives, "ends", int(number), status=number and 128 + number)
    assert counts.callers("tiny") == {"call_often": 1000}


def test_children_that_are_killed_as_they_start(lives):
    counts = Counts(lives, "kills", 80)
    assert (counts["tiny"], counts["waitpid"]) == (80, 80)


@pytest.mark.parametrize("case", ["plugins", "namespaces"])
def test_libraries_that_take_turns_at_one_address(lives, first, second, case):
    counts = Counts(lives, case, first, second)
    assert counts.callers("first") == {"plugin_run": 300, "on_load": 3}
    assert counts.callers("other") == {"plugin_run": 6000, "on_load": 3}
    assert counts["resolver"] == 6
    tiny = counts.ids("tiny")
    assert sorted(arc["calls"] for arc in counts.profile["arcs"] if arc["callee"] in tiny) == [
        300, 6000]


def test_a_thread_takes_one_table_of_address_space(lives):
    script = f"ulimit -s 1000; ulimit -v {40 * 36 * 1024}; exec {lives} meets 34"
    assert Counts("sh", "-c", script)["tiny"] == 34_000


def test_too_little_address_space_is_named():
    counts = Counts("sh", "-c", "ulimit -v 20000; exec echo ran")
    assert counts.result.stdout == "ran\n" and "ulimit -v" in counts.notes


def test_without_perf_event(lives):
    counts = Counts(lives, "children", truprof=[*denying("perf"), TRUPROF])
    assert counts["tiny"] == 6000


def test_without_ptrace_the_command_is_not_run():
    result = run(*denying("ptrace"), TRUPROF, "--calls", "--", "echo", "ran", status=125,
                 env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
    assert "needs ptrace" in result.stderr and not result.stdout


def test_as_an_ordinary_user(lives, first):
    with ordinary_user() as command:
        program, plugin = shutil.copy(lives, "."), shutil.copy(first, "./plugin")
        assert Counts(program, "children", truprof=command)["tiny"] == 6000
        counts = Counts(program, "hides", plugin, truprof=command)
        assert counts["plugin_run"] == 2 or (
            counts.profile["calls"] is None and "closed its memory" in counts.notes)


@pytest.mark.parametrize("options", [[], ["--sampler=ptrace", "--wall"]])
def test_everything_at_once(first, options):
    counts = Counts(build("calls/storm.c", "-pthread"), first, 800, options=options)
    calls, loads = map(int, counts.result.stdout.split())
    assert (counts["tiny"], counts["plugin_run"]) == (calls, loads)


def test_counts_are_64_bits_wide(lives):
    assert Counts(lives, "wraps", 10)["tiny"] == 2**32 + 9


@pytest.mark.parametrize("options", [[], ["--sampler=ptrace", "--wall"]])
def test_ignored_signal_interrupts_no_call(lives, options):
    assert Counts(lives, "waits", 100, options=options)["epoll_wait"] == 1


def test_stopped_child_stays_stopped(lives):
    assert Counts(lives, "stops", 0)["tiny"] == 1000


def test_descriptors_environment_and_mask_are_unchanged():
    command = ["sh", "-c", "ls /proc/self/fd; env; grep ^Sig[BIC] /proc/self/status"]
    assert Counts(*command).result.stdout == run(*command).stdout


@pytest.mark.parametrize("case, function, calls", [
    ("throws", "passes_on", 500), ("throws", "lands_early", 500), ("faults", "loads", 100),
    ("backtraces", "main", 1), ("cancels", "spins", 20)])
def test_unwinding(unwinds, case, function, calls):
    run(unwinds, case)
    assert Counts(unwinds, case)[function] == calls


@pytest.mark.parametrize("victim", ["front", "recorder", "nobody"])
def test_program_outlives_the_recording(lives, first, victim):
    limit = ["--duration", "0.001"] if victim == "nobody" else []
    with subprocess.Popen([TRUPROF, "-q", "--calls", *limit, "--", lives, "outlives", first],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as front:
        recorder = int(front.stdout.readline())
        if victim != "nobody":
            os.kill(front.pid if victim == "front" else recorder, signal.SIGKILL)
            front.wait()
        assert front.communicate(timeout=TIMEOUT)[0] == "done\n"
    if victim == "recorder":
        assert report()["calls"] is None


@pytest.mark.parametrize("flags, case, cause", [
    ("-DIN_THE_FILE", "segment", "has its own use for %gs"),
    ("-O2", "segment", "has its own use for %gs"),
    ("-O2", "attaches", "uses ptrace"),
    ("-fsanitize=leak", "segment", "LeakSanitizer"),
])
def test_rival_runs_uncounted_and_is_told_why(flags, case, cause):
    counts = Counts(build("calls/rivals.c", flags), case)
    assert cause in counts.result.stderr and cause in counts.notes
    assert counts.profile["calls"] is None
