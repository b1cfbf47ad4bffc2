"""Threads that wait: their CPU time stays with their work, and their waits keep their stacks."""

import os
import subprocess
from pathlib import Path

import pytest

from harness import (IS_SANITIZED, folded, need, percent_of_stacks, record, report, run, shares,
                     truprof)
from recording import needs_ptrace, ordinary_user, program, seconds_in, started

pytestmark = needs_ptrace
PIN = ["taskset", "-c", max(os.sched_getaffinity(0))]


def on_a_busy_cpu(*command):
    """Profiles through ptrace a command that has to queue for its CPU whenever it wakes."""
    need("taskset", "chrt")
    with started(*PIN, "yes", stdout=subprocess.DEVNULL):
        return truprof("--sampler", "ptrace", "--", *PIN, "chrt", "--batch", 0, *command).stdout


@pytest.mark.skipif(IS_SANITIZED, reason="a slow recorder stops the thread after its burst")
def test_short_bursts_of_work_between_sleeps():
    """A run has only some 50 samples. Were woken threads sampled, no run would reach 10%."""
    def share():
        on_a_busy_cpu(program("waits"), "bursts")
        return shares(report(), "total").get("burst", 0)
    assert any(share() > 40 for _ in range(3))


def test_time_does_not_gather_where_a_thread_reads_its_cpu_clock():
    need("taskset")
    with ordinary_user() as command:
        run(*PIN, *command, "--sampler", "ptrace", "--", program("split"))
        assert shares(report()).get("[system call]", 0) < 25


def test_timeout_that_has_run_out_is_not_started_again():
    assert int(on_a_busy_cpu(program("waits"), "timeout")) < 8


def test_threads_with_frame_pointers_that_blocked_before_the_recording():
    with started(program("waits", "-O0"), "idle") as server:
        server.stdout.readline()
        truprof("--wall", "-p", server.pid, "--duration", "1")
    stacks = folded()
    can_ask_sockets = ":net_" not in Path("/proc/self/cgroup").read_text()
    for name in ["read_pipe", "read_socket"][:1 + can_ask_sockets]:
        assert percent_of_stacks(stacks, lambda stack: {"start_thread", name} <= set(stack)) > 20


def test_sleep_on_a_stack_at_a_low_address():
    profile = record(program("waits", "-static"), "coroutine", options=["--wall"])
    assert seconds_in(profile, "long_nap") > 0.2


@pytest.mark.parametrize("flags", [[], ["-static"]])
def test_parent_that_waits_in_vfork(flags):
    """Its return address is in a register, and it cannot be stopped."""
    record(program("waits", *flags), "vfork", options=["--wall"])
    assert percent_of_stacks(
        folded("--no-inline"), lambda stack: stack[-3:] == ("main", "wait_in_vfork", "vfork")) > 25


def test_wait_whose_stack_may_not_be_read_still_counts():
    with ordinary_user() as command:
        result = run(*command, "--wall", "--", program("waits"), "private")
        assert "have no stacks" in result.stderr and report()["events"][2]["total"] > 0.2e9
