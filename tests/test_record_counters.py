"""Machines other than this one: with hardware counters, two kinds of core, or absent CPUs."""

import os
import re
from pathlib import Path

import pytest

from harness import TRUPROF, need, report, run, shares, truprof
from recording import about, needs_root, program, seconds_in

needs_two_cpus = pytest.mark.skipif(not {0, 1} <= os.sched_getaffinity(0),
                                    reason="needs CPUs 0 and 1")


def count_cycles(mode, *command):
    """Gives the messages and the profile, in which a cycle is a nanosecond."""
    mock = program("mock_counters", "-shared", "-fPIC", "-ldl")
    environment = {**os.environ, "LD_PRELOAD": str(mock), "MOCK_COUNTERS": mode,
                   "ASAN_OPTIONS": "verify_asan_link_order=0"}
    result = truprof("-e", "cycles,instructions", "--", *command, env=environment)
    return result.stderr, report()


@pytest.mark.parametrize("mode, scale", [("plain", 1), ("shared", 2)])
def test_counts_are_scaled_by_the_time_that_they_ran(mode, scale):
    messages, profile = count_cycles(mode, program("tasks"), "spread")
    ran = [int(share) for share in re.findall(r"it ran (\d+)% of the time", messages)]
    assert ran == pytest.approx([50, 50] if mode == "shared" else [], abs=5)
    assert seconds_in(profile, "alone") == about(0.4 * scale)
    assert seconds_in(profile, "in_thread") == about(0.4 * scale)


def test_event_that_never_had_a_counter():
    messages, _ = count_cycles("taken", program("split"))
    assert "cycles was not counted" in messages


@needs_two_cpus
def test_program_loaded_on_a_core_that_lacks_the_event():
    need("taskset")
    script = "taskset -p 2 $$; for i in $(seq 200000); do :; done"
    messages, profile = count_cycles("hybrid", "taskset", "1", "bash", "-c", script)
    assert "CPUs cannot count cycles" in messages and "shared" not in messages
    assert shares(profile, "total")["main"] > 80


@needs_root
@needs_two_cpus
@pytest.mark.parametrize("name, text", [("possible", "0-1023"), ("online", "0")])
def test_lists_of_cpus_that_differ_from_those_in_use(name, text):
    need("unshare", "taskset")
    if run("unshare", "--mount", "true", status=None).returncode:
        pytest.skip("no mount namespaces")
    Path("list").write_text(text + "\n")
    script = f'mount --bind list /sys/devices/system/cpu/{name} && exec "$@"'
    run("unshare", "--mount", "sh", "-c", script, "sh", TRUPROF, "--sampler", "perf", "--",
        "taskset", "2", program("split"))
    assert seconds_in(report(), "work") == about(0.6)
