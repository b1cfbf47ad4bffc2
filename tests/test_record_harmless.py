"""Being stopped for a sample changes nothing that the program can see."""

import os
import signal

import pytest

from harness import TRUPROF, need, report, run, shares, truprof
from recording import (has_samples, needs_ptrace, needs_root, ordinary_user, program, started,
                       wait_until)

pytestmark = needs_ptrace
OFTEN = ["--sampler", "ptrace", "-F", "5000"]


@pytest.mark.parametrize("wall", [[], ["--wall"]])
@pytest.mark.parametrize("kind, rounds", [
    ("wait", 100), ("pipe", 100), ("socket", 100), ("random", 10), ("signals", 200000),
    ("job", 200),
])
def test_system_calls_and_signals(kind, rounds, wall):
    result = truprof(*OFTEN, *wall, "--", program("fussy", "-O0"), kind, rounds)
    assert result.stdout == "unharmed\n" and report()["events"][0]["samples"] > 0


def test_32_bit_program():
    fussy = program("fussy", "-m32", "-idirafter/usr/include/x86_64-linux-gnu")
    assert truprof(*OFTEN, "--", fussy, "random", 10).stdout == "unharmed\n"


def test_time_in_a_resumed_transfer_stays_with_its_caller():
    truprof(*OFTEN, "--", program("fussy"), "random", 20)
    assert shares(report(), "total")["read_random"] > 90


def test_killing_truprof_during_a_transfer():
    with started(TRUPROF, *OFTEN, "--", program("fussy"), "pipe", 1000) as process:
        wait_until(has_samples)
        os.kill(process.pid, signal.SIGKILL)
        assert process.stdout.read() == "unharmed\n"


@needs_root
def test_setuid_child_keeps_its_privilege():
    with ordinary_user() as command:
        if os.statvfs(".").f_flag & os.ST_NOSUID:
            pytest.skip("the folder is mounted nosuid")
        privileged = program("privileged", output="as-root")
        os.chmod(privileged, 0o4755)
        run(*command, *OFTEN, "--", program("privileged"), privileged, 200)


@pytest.mark.parametrize("sampler, depth", [("auto", 1), ("auto", 4200), ("ptrace", 1)])
def test_leak_sanitizer(sampler, depth):
    checked = program("stacks", "-fsanitize=leak")
    result = truprof("-q", "--sampler", sampler, "--", checked, "recurse", depth)
    assert result.stderr == ""


def test_ordinary_program_gets_no_tracer():
    need("strace")
    run("strace", "-f", "-b", "execve", "-e", "trace=ptrace", "-o", "calls", TRUPROF, "--",
        program("split"), env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
    with open("calls") as calls:
        assert "PTRACE_SEIZE" not in calls.read()


def test_debugger_works_under_the_default():
    need("gdb")
    result = truprof("--", "gdb", "-nx", "-batch", "-ex", "break cheap", "-ex", "run",
                     program("split"))
    assert "Breakpoint 1, " in result.stdout
