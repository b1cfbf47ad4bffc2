"""Whatever goes wrong in a recording is said, the program runs on, and what was saved stays."""

import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import IS_SANITIZED, TRUPROF, report, run, shares, truprof
from recording import (IS_ROOT, children_of, each_sampler, has_samples, needs_ptrace,
                       ordinary_user, program, started, wait_until)

SPIN = "trap 'echo alive; exit' USR1; echo $$; while :; do :; done"


def state_of(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    fields = dict(line.split(":\t", 1) for line in lines)
    return fields["State"][0], int(fields["TracerPid"])


@pytest.mark.parametrize("victim", ["front", "recorder"])
@pytest.mark.parametrize("options", [
    ["--sampler", "perf"],
    *(pytest.param(options, marks=needs_ptrace)
      for options in [["--sampler", "ptrace", "-F", "5000"], ["--wall"], ["--calls"]])])
def test_killed_at_any_moment(victim, options):
    moments = random.Random(1)
    for _ in range(3):
        with started(TRUPROF, *options, "--", "sh", "-c", SPIN) as process:
            shell = int(process.stdout.readline())
            wait_until(lambda: os.path.exists("profile.tp"))
            recorder = children_of(process.pid)[0]
            time.sleep(moments.uniform(0, 0.1))
            os.kill(process.pid if victim == "front" else recorder, signal.SIGKILL)
            assert process.wait() == (-signal.SIGKILL if victim == "front" else 125)
            wait_until(lambda: state_of(shell) == ("R", 0))
            os.kill(shell, signal.SIGUSR1)
            assert process.stdout.read() == "alive\n"
        assert report()["command"] == ["sh", "-c", SPIN]
        os.remove("profile.tp")


@each_sampler
def test_killed_recorder_leaves_named_samples(sampler):
    with started(TRUPROF, "--sampler", sampler, "--", "sh", "-c",
                 f"while :; do {program('split')}; done") as process:
        wait_until(lambda: has_samples() and "work" in shares(report()))
        saved = report()["events"][0]["samples"]
        os.kill(children_of(process.pid)[0], signal.SIGKILL)
        assert process.wait() == 125
    assert report()["events"][0]["samples"] >= saved
    assert "truncated" in truprof("report").stderr


def test_full_disk_lets_the_command_finish():
    result = run("prlimit", "--fsize=400", TRUPROF, "--", "sh", "-c",
                 f"{program('split')}; echo done", status=125)
    assert result.stdout == "done\n" and "cannot write profile.tp" in result.stderr
    assert report()["command"][0] == "sh"


def test_folder_in_the_way_is_found_before_the_command_runs():
    Path("profile.tp").write_text("earlier")
    os.mkdir("profile.tp.old")
    result = truprof("--", "echo", "ran", status=125)
    assert "as profile.tp.old: Is a directory" in result.stderr and not result.stdout
    assert Path("profile.tp").read_text() == "earlier" and os.path.isdir("profile.tp.old")


@pytest.mark.skipif(not IS_ROOT, reason="it needs two users")
def test_another_users_profile_is_found_before_the_command_runs():
    with ordinary_user() as command:
        os.chmod(".", 0o1777)
        Path("profile.tp").write_text("earlier")
        result = run(*command, "--", "echo", "ran", status=125)
        assert "Operation not permitted" in result.stderr and not result.stdout
        assert Path("profile.tp").read_text() == "earlier"


def test_closed_pipe_lets_the_command_finish():
    with started(TRUPROF, "-o", "-", "--", "sh", "-c", "read word; echo $word") as process:
        process.stdout.buffer.read(1)
        process.stdout.close()
        print("done", file=process.stdin, flush=True)
        messages = process.stderr.read()
        assert process.wait() == 125
    assert "done\n" in messages and "cannot write standard output: Broken pipe" in messages


def test_summary_to_a_closed_pipe_keeps_the_status():
    reader, writer = os.pipe()
    os.close(reader)
    run(TRUPROF, "--", "sh", "-c", "exit 3", status=3, capture_output=False, stderr=writer)
    os.close(writer)
    assert report()["command"][0] == "sh"


@each_sampler
@pytest.mark.parametrize("limit", [7, 10])
def test_too_few_descriptors_to_start(sampler, limit):
    Path("profile.tp").write_text("earlier")
    result = run("prlimit", f"--nofile={limit}", TRUPROF, "--sampler", sampler, "--",
                 "touch", "ran", status=125, env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
    assert "open files" in result.stderr
    assert os.listdir() == ["profile.tp"] and Path("profile.tp").read_text() == "earlier"


@needs_ptrace
def test_descriptors_run_out_later():
    script = "for i in $(seq 30); do sleep 1 & done; wait"
    result = run("prlimit", "--nofile=30", TRUPROF, "--sampler", "ptrace", "--", "sh", "-c", script)
    assert "too few open files" in " ".join(result.stderr.split())


@pytest.mark.skipif(IS_SANITIZED, reason="ASan cannot start under a limit on its addresses")
def test_little_memory():
    Path("profile.tp").write_text("earlier")
    result = run("prlimit", f"--as={16 << 20}", TRUPROF, "--", "sh", "-c",
                 f"{program('split')}; echo done", status=125)
    assert result.stderr.startswith("truprof: out of memory") and result.stdout == "done\n"
    assert Path("profile.tp.old").read_text() == "earlier" and report()["command"][0] == "sh"


@each_sampler
def test_library_truncated_while_it_is_read(sampler):
    library = program("plugin", "-g", "-shared", "-fPIC", "-DNAME=first", output="plugin.so")
    script = f"{program('host', '-ldl')} {library} 200; : > {library}; {program('split')}"
    truprof("--sampler", sampler, "--", "sh", "-c", script, stdout=subprocess.DEVNULL,
            capture_output=False)
    found = shares(report())
    assert found["work"] > 50
    assert found.get("first", 0) > 10 or "plugin.so" in truprof("info").stdout


def test_crash_is_told_of():
    result = truprof("--", "sh", "-c", "kill -SEGV $$", status=128 + signal.SIGSEGV)
    assert "ended by a signal: Segmentation fault" in result.stderr


@each_sampler
def test_daemon_is_told_of_and_does_not_hold_up_the_end(sampler):
    script = "sleep 1000 >&- 2>&- & echo $!; sleep 0.3"
    with started(TRUPROF, "--sampler", sampler, "--", "sh", "-c", script) as process:
        daemon, summary = process.communicate(timeout=100)
        assert process.returncode == 0 and state_of(int(daemon)) == ("S", 0)
    assert f"'truprof -p {int(daemon)}'" in " ".join(summary.split())
