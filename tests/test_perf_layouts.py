"""perf.data files that are written here, so that each has a known answer."""

import random
from pathlib import Path

import pytest

import perf_file as perf
from harness import folded, nm, truprof
from imports import build_id, build_layers, column, info, notes, refusal, totals, write
from perf_file import PerfFile

BASE = 0x400000


@pytest.fixture(scope="module")
def layers(tmp_path_factory):
    return build_layers("-no-pie", output=tmp_path_factory.mktemp("bin") / "layers")


def running(layers, **options):
    """A file in which the program is mapped, and the addresses of its functions."""
    file = PerfFile(**options)
    file.comm("layers")
    file.mmap(layers, BASE, 0x2000)
    file.build_id(layers, build_id(layers))
    return file, {name: address for name, (address, _) in nm(layers).items()}


def self_costs(*arguments):
    return {name: cost for name, cost in column("self", "--no-inline", *arguments).items() if cost}


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("mode", ["as_file", "as_pipe"])
@pytest.mark.parametrize("attribute_size, compression", [(64, None), (128, 81), (200, 83)])
def test_layouts(layers, order, mode, attribute_size, compression):
    file, at = running(layers, order=order, events=("cycles", "branches"))
    for time in range(1, 10):
        file.sample(at["heavy" if time % 3 else "light"], time, period=time)
        file.sample(at["main"], time, event=1)
    if compression:
        file.compress(compression, chunk=50)
    write(getattr(file, mode)(attribute_size))
    assert totals("input") == {"cycles": (9, 45), "branches": (9, 90)}
    assert self_costs("input") == {"heavy": 27, "light": 18}
    assert self_costs("--event", "branches", "input") == {"main": 90}


def test_samples_meet_the_mappings_of_their_time():
    """The records of one CPU come a round after those of another."""
    file = PerfFile()
    file.mmap("/absent/first.so", BASE, 0x1000, time=1)
    file.mmap("/absent/second.so", BASE, 0x1000, time=50)
    file.sample(BASE, 60, period=1)
    file.end_round()
    file.sample(BASE, 10, period=20)
    file.fork(8, 20)
    file.sample(BASE, 70, period=300, pid=8)
    file.end_round()
    write(file.as_file())
    assert self_costs("input") == {"[unknown in first.so]": 320, "[unknown in second.so]": 1}
    assert "not found on this machine" in notes("input")


def test_branch_record_of_calls(layers):
    file, at = running(layers, fields=perf.USUAL | perf.CALLCHAIN | perf.BRANCHES,
                       branch_type=1 << 11)
    calls = [at["middle"], at["heavy"], 0, at["main"], at["middle"], 0]
    chain = [3, perf.IN_USER, at["heavy"], at["light"] + 1]
    file.sample(at["heavy"], rest=[*chain, 2, *calls])
    file.sample(at["heavy"], rest=[*chain, 3, *calls, at["_start"] + 4, at["main"], 0])
    assert folded("--no-inline", write(file.as_file())) == {
        ("[cut]", "main", "middle", "heavy"): 1, ("_start", "main", "middle", "heavy"): 1}


def test_frame_pointers_that_lead_into_data(layers):
    file, at = running(layers, fields=perf.USUAL | perf.CALLCHAIN)
    file.sample(at["heavy"], rest=[4, perf.IN_USER, at["heavy"], at["middle"] + 1, 0x4141414141])
    assert folded("--no-inline", write(file.as_file())) == {("[cut]", "middle", "heavy"): 1}


def test_other_kernels_and_guests_get_no_names_from_here(layers):
    file, at = running(layers)
    kernel = 0xFFFFFFFF81000000
    file.mmap("[kernel.kallsyms]_text", kernel, 1 << 24, kernel, misc=perf.KERNEL, pid=2**32 - 1)
    file.mmap("/lib/modules/xfs.ko.xz", kernel + (1 << 25), 4096, misc=perf.KERNEL, pid=2**32 - 1)
    file.sample(kernel + 0x123456, period=1, misc=perf.KERNEL)
    file.sample(kernel + (1 << 25), period=2, misc=perf.KERNEL)
    file.sample(at["heavy"], period=3, misc=perf.GUEST)
    assert self_costs(write(file.as_file())) == {
        "[unknown in [kernel]]": 1, "[unknown in [xfs]]": 2, "[unknown in [guest]]": 3}


def test_kernel_symbols_in_the_cache_are_from_another_boot(monkeypatch):
    monkeypatch.setenv("PERF_BUILDID_DIR", "cache")
    Path("cache/.build-id/ab", "cd" * 19).mkdir(parents=True)
    write("ffffffff81000000 T _text\nffffffff81000100 T first\nffffffff81000200 T second\n"
          "ffffffff81000300 T _etext\n", f"cache/.build-id/ab/{'cd' * 19}/kallsyms")
    file, kernel = PerfFile(), 0xFFFFFFFF81000100
    file.build_id("[kernel.kallsyms]", "ab" + "cd" * 19, misc=perf.KERNEL)
    file.mmap("[kernel.kallsyms]_text", kernel, 0x300, kernel, misc=perf.KERNEL, pid=2**32 - 1)
    file.sample(kernel + 0x180, misc=perf.KERNEL)
    assert self_costs(write(file.as_file())) == {"first": 10}


def test_losses_and_processor_trace():
    file = PerfFile()
    file.side(2, file.words(1, 5), time=1)
    file.records.append(file.record(71, file.words(16, 0, 0, 0, 0)) + b"\xff" * 16)
    file.sample(BASE)
    write(file.as_pipe())
    assert info("input")["quality"]["lost_samples"] == 5
    assert totals("input") == {"cpu-clock": (1, 10)}
    assert "processor trace" in notes("input")


def test_empty_first_event_is_not_the_one_shown(layers):
    file, at = running(layers, events=("cpu_atom/cycles/", "cpu_core/cycles/"))
    file.sample(at["heavy"], event=1)
    assert self_costs(write(file.as_file())) == {"heavy": 10}


@pytest.mark.parametrize("damage", [bytes(48), b"\x09\0\0\0\x02\0\x10\0" + bytes(8)])
def test_damage_is_reported_with_its_offset(damage):
    file = PerfFile()
    file.sample(BASE)
    start = file.as_pipe()
    assert f"offset {len(start)}:" in refusal(write(start + damage))


def test_any_cut_or_changed_byte_ends_cleanly(layers):
    file, at = running(layers, fields=perf.USUAL | perf.CALLCHAIN, events=("a", "b"))
    file.sample(at["heavy"], rest=[3, perf.IN_USER, at["heavy"], at["main"] + 1])
    chance = random.Random(1)
    for whole in file.as_file(), file.as_pipe():
        for size in range(8, len(whole), 41):
            result = truprof("info", write(whole[:size]), status=None)
            assert result.returncode == 0 or "offset" in result.stderr
        for _ in range(40):
            changed = bytearray(whole)
            changed[chance.randrange(8, len(whole))] = chance.choice([0, 1, 0x80, 0xFF])
            result = truprof("info", write(bytes(changed)), status=None)
            assert result.returncode == 0 or result.stderr.startswith("truprof: input")
