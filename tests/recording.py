"""What the tests of `record` share: other users, refused system calls, and sums of time."""

import contextlib
import os
import platform
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from harness import TIMEOUT, TRUPROF, build, need, run

NOBODY = 65534
IS_ROOT = os.geteuid() == 0

needs_root = pytest.mark.skipif(not IS_ROOT, reason="needs root")
needs_ptrace = pytest.mark.skipif(platform.machine() != "x86_64", reason="x86-64 only")
each_sampler = pytest.mark.parametrize(
    "sampler", ["perf", pytest.param("ptrace", marks=needs_ptrace)])


def program(name, *flags, **options):
    return build(f"record/{name}.c", "-pthread", *flags, **options)


def denying(calls):
    """The start of a command line under which perf, ptrace, both or bpf are refused."""
    needs_no_tracing = ["env", "ASAN_OPTIONS=detect_leaks=0"] if calls in ("ptrace", "both") else []
    return [*needs_no_tracing, program("deny"), calls]


@contextlib.contextmanager
def ordinary_user():
    """Moves to a folder that anyone may use, and gives the command that runs truprof there."""
    need("setpriv")
    before = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        os.chdir(folder)
        become = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        try:
            yield [*(become if IS_ROOT else []), shutil.copy(TRUPROF, folder)]
        finally:
            os.chdir(before)


def accounted_seconds(profile):
    """The sampled CPU time, with all that the profile says it could not sample."""
    quality = profile["quality"]
    sampled = next(event for event in profile["events"] if event["name"] == "cpu-clock")
    return (sampled["total"] + quality["unsampled_ns"] + quality["unseen_system_ns"]) / 1e9


def seconds_in(profile, name, column="total"):
    return sum(row[column] for row in profile["functions"] if row["name"] == name) / 1e9


def about(seconds):
    """Sampled time also holds what a hypervisor takes, which the program's own clock leaves out."""
    return pytest.approx(seconds, rel=0.12, abs=0.01)


@contextlib.contextmanager
def started(*command, **options):
    """A process in a group of its own, which is killed at the end if it is still there."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([str(word) for word in command], text=True, start_new_session=True,
                          **{**pipes, **options}) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, 9)


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT / 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def children_of(pid):
    return [int(word) for word in run("ps", "-o", "pid=", "--ppid", pid).stdout.split()]


def has_samples(path="profile.tp"):
    result = run(TRUPROF, "export", "--format", "folded", "-o", "-", path, status=None)
    return result.returncode == 0 and result.stdout
