"""A sample is named from the code that was mapped at that moment, and keeps that name."""

import os
import shutil
import sys

import pytest

from harness import TRUPROF, need, record, report, shares, truprof
from recording import about, each_sampler, needs_root, program, seconds_in, started, wait_until


def plugin(name, *flags):
    return program("plugin", "-shared", "-fPIC", f"-DNAME={name}", *flags, output=f"{name}.so")


@each_sampler
def test_another_library_at_the_same_address(sampler):
    addresses = truprof("--sampler", sampler, "--", program("host"), plugin("first"), 300,
                        plugin("other"), 100).stdout.split()
    assert addresses[0] == addresses[1]
    profile = report()
    assert seconds_in(profile, "first") == about(0.3) and seconds_in(profile, "other") == about(0.1)


def test_report_is_unchanged_once_the_binary_is_rebuilt_or_deleted():
    def reports():
        return [truprof("report", *options).stdout for options in [["--tree"], ["--by", "line"]]]
    binary = program("split", "-g")
    record(binary)
    before = reports()
    program("stacks", "-g", output=binary)
    assert reports() == before
    binary.unlink()
    assert reports() == before


@each_sampler
@pytest.mark.parametrize("replace", ["rm run.so; cp other.so run.so", "cat other.so > run.so"])
def test_file_replaced_during_the_run(sampler, replace):
    shutil.copy(plugin("first", "-Wl,--build-id=none"), "run.so")
    plugin("other", "-Wl,--build-id=none")
    script = f"{program('host')} ./run.so 300; sleep 0.5; {replace}; ./host ./run.so 100"
    profile = record("sh", "-c", script, options=["--sampler", sampler])
    assert seconds_in(profile, "first") == about(0.3) and seconds_in(profile, "other") == about(0.1)


@each_sampler
@pytest.mark.parametrize("opening", ["os.open('split', os.O_RDONLY)", "os.memfd_create('copy')"])
def test_program_without_a_name(sampler, opening):
    program("split")
    script = (f"import os; fd = {opening}; code = open('split', 'rb').read(); os.unlink('split')\n"
              "os.fstat(fd).st_size or os.write(fd, code)\nos.execve(fd, ['split'], {})")
    profile = record(sys.executable, "-c", script, options=["--sampler", sampler])
    assert seconds_in(profile, "work") == about(0.6)


@needs_root
@each_sampler
def test_other_mount_and_pid_namespace(sampler):
    need("unshare")
    os.mkdir("private")
    shutil.copy(plugin("outer"), "private/run.so")
    script = (f"mount -t tmpfs none private && cp {plugin('inner')} private/run.so && "
              f"{program('host')} private/run.so 300")
    profile = record("unshare", "--mount", "--pid", "--fork", "sh", "-c", script,
                     options=["--sampler", sampler])
    assert seconds_in(profile, "inner") == about(0.3) and "outer" not in shares(profile)


@each_sampler
def test_code_copied_to_anonymous_memory(sampler):
    profile = record(program("copied_text"), options=["--sampler", sampler])
    assert seconds_in(profile, "moved_work") == about(0.3)
    assert shares(profile, "total")["main"] > 95


@each_sampler
def test_code_copied_before_attaching(sampler):
    with started(program("copied_text"), "wait") as target:
        target.stdout.readline()
        with started(TRUPROF, "-q", "--sampler", sampler, "-p", target.pid) as recorder:
            wait_until(lambda: os.path.exists("profile.tp"))
            target.stdin.close()
            assert recorder.wait() == 0
    assert shares(report())["moved_work"] > 80
