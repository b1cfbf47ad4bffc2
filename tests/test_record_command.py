"""The command runs as it would alone, and its profile is saved safely."""

import os
import pty
import signal
import stat
import subprocess
from pathlib import Path

import pytest

from harness import TRUPROF, need, report, run, truprof
from recording import (NOBODY, children_of, denying, each_sampler, has_samples, needs_root,
                       program, started, wait_until)
from terminal import on_terminal

BUSY = ["sh", "-c", "echo ready; while :; do :; done"]


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 7", 7), ("kill -SEGV $$", 139)])
@each_sampler
def test_ends_as_the_command_did(script, status, sampler):
    truprof("--sampler", sampler, "--", "sh", "-c", script, status=status)
    assert report()["command"] == ["sh", "-c", script]


def test_streams_are_the_commands_own():
    result = truprof("-q", "--", "sh", "-c", "cat; echo complaint >&2", input="text")
    assert (result.stdout, result.stderr) == ("text", "complaint\n")


def test_summary_goes_to_standard_error():
    result = truprof("--", program("split"))
    assert result.stdout == "" and "work" in result.stderr and "profile.tp" in result.stderr


@pytest.mark.parametrize("setting", ["", "trap '' INT CHLD PIPE; ulimit -Sn 99; exec <&-;"])
def test_surroundings_are_unchanged(setting):
    def seen(*prefix):
        probes = [["grep", "-E", "^(SigBlk|SigIgn|Umask)", "/proc/self/status"], ["env"],
                  ["ls", "/proc/self/fd"], ["cat", "/proc/self/limits"], ["nice"]]
        script = f'{setting} exec "$@"'
        return [run("bash", "-c", script, "-", *prefix, *probe).stdout for probe in probes]
    assert seen(TRUPROF, "--") == seen()


def test_command_keeps_the_terminal_and_gets_one_interrupt():
    script = "n=0; trap 'n=$((n+1))' INT; test -t 0 && echo ready; sleep 9; sleep 0.5; exit $n"
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(TRUPROF, [TRUPROF, "-q", "--", "sh", "-c", script])
    assert b"ready" in os.read(terminal, 100)
    shell = children_of(children_of(pid)[0])[0]
    wait_until(lambda: "sleep" in run("ps", "-o", "comm=", "--ppid", shell, status=None).stdout)
    os.write(terminal, b"\x03")
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 1
    os.close(terminal)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_signal_ends_the_command_and_saves(number, send):
    with started(TRUPROF, "--", *BUSY) as process:
        process.stdout.readline()
        wait_until(has_samples)
        send(process.pid, number)
        assert process.wait() == 128 + number
    assert report()["quality"]["unsampled_ns"] is not None


@pytest.mark.parametrize("number", [signal.SIGALRM, signal.SIGWINCH, signal.SIGRTMIN + 3])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_other_signals_reach_the_command_once(number, send):
    script = (f"n=0; trap 'n=$((n+1))' {number:d}; echo ready; while [ $n = 0 ]; do :; done;"
              "sleep 0.4; exit $n")
    with started(TRUPROF, "--", "sh", "-c", script) as process:
        process.stdout.readline()
        send(process.pid, number)
        assert process.wait(60) == 1


def test_attached_recording_outlasts_a_hangup_under_nohup():
    with started(*BUSY) as busy, started("nohup", TRUPROF, "-p", busy.pid) as recorder:
        wait_until(has_samples)
        recorder.send_signal(signal.SIGHUP)
        recorder.send_signal(signal.SIGWINCH)
        with pytest.raises(subprocess.TimeoutExpired):
            recorder.wait(0.5)
        recorder.terminate()
        assert recorder.wait() == 0


def test_signal_to_the_commands_parent_reaches_it():
    truprof("--", "sh", "-c", "kill -TERM $PPID; exec sleep 100", status=128 + signal.SIGTERM)


@needs_root
@pytest.mark.parametrize("proc", [["--mount-proc"], []])
def test_as_a_containers_first_process(proc):
    need("unshare")
    with started("unshare", "--pid", "--fork", *proc, TRUPROF, "--", *BUSY) as process:
        process.stdout.readline()
        wait_until(has_samples)
        os.kill(children_of(process.pid)[0], signal.SIGTERM)
        assert process.wait() == 128 + signal.SIGTERM
    assert report()["quality"]["unplaced_samples"] <= 2


def test_earlier_profile_is_kept_and_files_are_private():
    truprof("--", "true")
    truprof("--", "echo")
    assert report()["command"] == ["echo"] and report("profile.tp.old")["command"] == ["true"]
    assert stat.S_IMODE(os.stat("profile.tp").st_mode) == 0o600


@pytest.mark.parametrize("arguments, status, words", [
    (["--", "no-such-command"], 127, "no-such-command: command not found"),
    (["--", "./plain"], 126, "Permission denied"),
    (["--", "./script"], 127, "interpreter"),
    (["-o", "no/folder.tp", "--", "touch", "ran"], 125, "cannot write no/folder.tp"),
    (["-o", ".", "--", "touch", "ran"], 125, "Is a directory"),
    (["-o", "/dev/full", "--", "touch", "ran"], 125, "No space left"),
    (["-F", "0", "--", "touch", "ran"], 125, "-F needs a number"),
    (["-e", "wishes", "--", "touch", "ran"], 125, "no event 'wishes'"),
    (["-p", "2147483647"], 125, "no process"),
    (["record"], 125, "no command"),
])
def test_failed_start_says_why_and_destroys_nothing(arguments, status, words):
    files = {"profile.tp": "new", "profile.tp.old": "old", "plain": "", "script": "#!/no/shell\n"}
    for name, text in files.items():
        Path(name).write_text(text)
    os.chmod("script", 0o755)
    message = truprof(*arguments, status=status).stderr
    assert words in message and message.count("truprof: ") == 1
    assert {path.name: path.read_text() for path in Path().iterdir()} == files


@needs_root
@pytest.mark.parametrize("target", ["precious", "/dev/null"])
def test_link_planted_by_another_user_is_not_followed(target):
    Path("precious").write_text("kept")
    for name in ["profile.tp", "profile.tp.old"]:
        os.symlink(target, name)
        os.lchown(name, NOBODY, NOBODY)
    truprof("--", "true")
    assert Path("precious").read_text() == "kept" and report()["command"] == ["true"]


def test_profile_holds_no_environment_or_stack_contents():
    need("zstd")
    truprof("--", program("split"), env={**os.environ, "SECRET": "swordfish"})
    data, plain = Path("profile.tp").read_bytes()[16:], b""
    while data:
        end = 8 + int.from_bytes(data[:4], "little")
        plain += run("zstd", "-d", input=data[8:end], text=False).stdout
        data = data[end:]
    assert b"cheap" in plain and b"swordfish" not in plain


def test_status_line_only_where_it_does_no_harm():
    text = on_terminal(TRUPROF, "--", "sleep", "2")
    assert b"truprof: recording" in text and b"\x1b[r" in text.split(b"recording")[-1]
    assert b"recording" not in on_terminal(TRUPROF, "--", "sh", "-c", "stty -icanon; sleep 1.5")
    assert "recording" not in truprof("--", "sleep", "1.5").stderr


def test_no_sampler_allowed():
    message = run(*denying("both"), TRUPROF, "--", "touch", "ran", status=125).stderr
    assert "perf_event" in message and "ptrace" in message and "CAP_" in message
    assert not os.path.exists("ran")


def test_profile_to_standard_output():
    result = truprof("-q", "-o", "-", "--", "echo", "text", text=False)
    Path("piped").write_bytes(result.stdout)
    assert result.stderr == b"text\n" and report("piped")["command"] == ["echo", "text"]


def test_duration_stops_the_recording_but_not_the_command():
    script = f"{program('split')}; echo done; exit 3"
    result = truprof("--duration", "0.1", "--", "sh", "-c", script, status=3)
    assert result.stdout == "done\n" and report()["events"][0]["total"] < 0.4e9
