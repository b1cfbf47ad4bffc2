"""Whatever goes wrong in a command that reads or converts is said, and earlier files stay whole."""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from gmon_file import profiled
from harness import IS_SANITIZED, TRUPROF, folded, run, truprof
from imports import build_id, build_layers, write
from perf_file import PerfFile
from recording import started
from saved_profile import Profile, demo

NO_LEAK_CHECK = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
CONVERTERS = [["export", "--format", "svg"], ["merge"]]


@pytest.fixture
def earlier():
    """Gives an output's name, and checks at the end that it is as it was, and alone."""
    os.mkdir("folder")
    path = Path("folder/out").resolve()
    path.write_text("earlier")
    yield path
    assert os.listdir(path.parent) == ["out"] and path.read_text() == "earlier"


@pytest.mark.parametrize("command", [
    *CONVERTERS, ["view"], ["diff", "--format", "html", "profile.tp"], ["symbols", "--repair"]])
def test_no_room_for_the_output(command, earlier):
    source = build_layers() if "symbols" in command else demo().save()
    result = run("prlimit", "--fsize=20", TRUPROF, *command, source, "-o", earlier, status=1)
    assert f"cannot write {earlier}: File too large" in result.stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("command", CONVERTERS)
def test_killed_with_the_output_open(command, number, earlier):
    os.mkfifo("input")
    with started(TRUPROF, *command, "input", "-o", earlier) as process, open("input", "w"):
        process.send_signal(number)
        assert process.wait() == -number


@pytest.mark.skipif(IS_SANITIZED, reason="ASan cannot start under a limit on its addresses")
@pytest.mark.parametrize("command", CONVERTERS)
def test_little_memory(command, earlier):
    deep = write("f;" * 5_000_000 + "f 1\n")
    result = run("prlimit", f"--as={32 << 20}", TRUPROF, *command, deep, "-o", earlier, status=1)
    assert result.stderr == "truprof: out of memory\n"


def test_messages_for_a_closed_stream_stay_out_of_the_output():
    Profile(notes=["a note"]).add("main;work", 3).save()
    run("sh", "-c", '"$0" export --format folded -o out 2>&-', TRUPROF)
    assert Path("out").read_text() == "main;work 3\n"
    result = run("sh", "-c", '"$0" report >&-', TRUPROF, status=1)
    assert "cannot write standard output" in result.stderr


@pytest.mark.parametrize("change, message", [
    (lambda path: os.truncate(path, 4096), "was truncated"),
    (lambda path: shutil.copyfile(TRUPROF, path), "changed")])
@pytest.mark.parametrize("command", [["symbols", "--format", "json"],
                                     ["symbols", "--repair", "-o", "-"]])
def test_binary_changes_while_it_is_read(command, change, message):
    shutil.copyfile(TRUPROF, "program")
    os.utime("program", (0, 0))
    # The output is more than a pipe holds, so the command cannot end before it is read.
    with started(TRUPROF, *command, "program") as process:
        process.stdout.buffer.read(1)
        change("program")
        process.stdout.buffer.read()
        assert process.wait() == 1
        assert f"program {message} while it was being read" in process.stderr.read()


def test_binary_that_is_replaced_while_it_is_read_is_read_to_the_end():
    shutil.copyfile(TRUPROF, "program")
    whole = truprof("symbols", "--format", "json", "program").stdout
    with started(TRUPROF, "symbols", "--format", "json", "program") as process:
        start = process.stdout.read(1)
        os.replace(write("other"), "program")
        assert start + process.stdout.read() == whole and process.wait() == 0


def test_sum_is_not_written_if_the_program_changes():
    program = profiled("clones.c")
    os.mkfifo("late")
    with started(TRUPROF, "gprof", "-s", program, "late") as process:
        with open("late", "wb") as late:
            os.utime(program, (0, 0))
            late.write(Path("gmon.out").read_bytes())
        assert process.wait() == 1 and "changed while" in process.stderr.read()
    assert not os.path.exists("gmon.sum")


def recording_of_copies(count):
    program, file = build_layers("-no-pie"), PerfFile()
    main = int(re.search(r"(\w+) T main$", run("nm", program).stdout, re.M)[1], 16) % 0x200000
    for number in range(1, count + 1):
        copy = Path(shutil.copy(program, f"copy{number}")).resolve()
        file.build_id(copy, build_id(program))
        file.mmap(copy, number << 20, 1 << 20)
        file.sample((number << 20) + main)
    return write(file.as_file())


def test_more_binaries_than_descriptors():
    recording = recording_of_copies(20)
    command = [TRUPROF, "export", "--format", "folded", recording]
    assert folded(recording) == {("main",): 20}
    assert run("prlimit", "--nofile=12:", *command).stdout == "main 20\n"
    result = run("prlimit", "--nofile=12", *command, "-o", "out", status=1, env=NO_LEAK_CHECK)
    assert "Too many open files" in result.stderr and not os.path.exists("out")


@pytest.mark.parametrize("target", ["../precious", "../absent", "..", "/dev/null"])
@pytest.mark.parametrize("command", [*CONVERTERS, ["view", "--no-open"]])
def test_link_in_place_of_the_output(command, target):
    if os.geteuid() != 0:
        pytest.skip("only root can make another user's link")
    os.mkdir("folder")
    write("precious", "precious")
    for name in ("folder/out", "folder/out.old"):
        os.symlink(target, name)
        os.lchown(name, 1, 1)
    truprof(*command, demo().save(), "-o", "folder/out")
    assert not os.path.islink("folder/out") and os.path.getsize("folder/out") > 100
    assert Path("precious").read_text() == "precious" and not os.path.exists("absent")
