"""The library that takes the place of glibc's mcount."""

import os
import platform
import resource
import signal
from pathlib import Path

import pytest

from gmon_file import arcs_of, column, counts, flat, flat_counts, gnu_gprof, our_gprof
from harness import PROGRAMS, ROOT, TRUPROF, build, need, report, run, truprof

SHARED = Path(TRUPROF).with_name("libtruprof-pg.so")
ARCHIVE = SHARED.with_suffix(".a")
PRELOADED = {**os.environ, "LD_PRELOAD": str(SHARED)}
CALLS, THREADS = 500_000, 4
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="for x86-64")


def build_whole(*flags, **options):
    return build("pg/modes.c", "-pg", "-pthread", PROGRAMS / "pg/plugin.c", *flags, **options)


def build_plugin(name):
    return build("pg/plugin.c", "-pg", "-shared", "-fPIC", f"-DWORK={name}", output=f"{name}.so")


@pytest.fixture(scope="module")
def modes(tmp_path_factory):
    """Built for glibc's runtime, with a part in a shared library."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("modes"))
        return build("pg/modes.c", "-pg", "-pthread", build_plugin("library_work"))


def printed(*command, **options):
    """The sum of the numbers that the program prints."""
    return sum(map(int, run(*command, env=PRELOADED, **options).stdout.split()))


def assert_time_is_in(function, ns):
    """The total is a few ticks out at most. A share is sampled, and so has a wide margin."""
    assert report()["events"][0]["total"] == pytest.approx(ns, abs=0.1 * ns + 40e6)
    assert column("self")[function] > 0.5 * ns


@pytest.mark.parametrize("cc, flags", [
    ("gcc", [ARCHIVE, "-static"]),
    ("gcc", [ARCHIVE, "-flto"]),
    ("clang", [SHARED, f"-Wl,-rpath,{SHARED.parent}"]),
    pytest.param("gcc", [ARCHIVE, "-mfentry"], marks=on_x86),
    pytest.param("clang", [ARCHIVE, "-mfentry", "-no-pie"], marks=on_x86),
])
def test_threads_are_counted_exactly(cc, flags):
    program = build_whole(*flags, cc=cc)
    run(program, "threads")
    assert arcs_of()["call_tiny", "tiny"] == THREADS * CALLS
    assert flat_counts(gnu_gprof("-b", program))["tiny"] == THREADS * CALLS


@pytest.fixture(scope="module")
def aarch64_archive(tmp_path_factory):
    need("aarch64-linux-gnu-gcc", "qemu-aarch64", "cmake", "ninja")
    folder = tmp_path_factory.mktemp("aarch64")
    run("cmake", "-S", ROOT / "runtime", "-B", folder, "-G", "Ninja", "-DCMAKE_SYSTEM_NAME=Linux",
        "-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc")
    run("ninja", "-C", folder)
    return folder / ARCHIVE.name


@pytest.mark.parametrize("cc, flags", [
    ("aarch64-linux-gnu-gcc", ["-mbranch-protection=standard"]),
    ("clang", ["--target=aarch64-linux-gnu"]),
])
def test_aarch64_under_qemu(aarch64_archive, cc, flags):
    program = build_whole(aarch64_archive, "-static", *flags, cc=cc)
    run("qemu-aarch64", program, "threads")
    assert arcs_of()["call_tiny", "tiny"] == THREADS * CALLS
    assert counts("--exe", program, "gmon.out")["tiny"] == THREADS * CALLS
    assert report()["events"][0]["samples"] > 0


@pytest.mark.parametrize("how, status", [("exit", 0), ("_exit", 0), ("kill", -signal.SIGKILL)])
def test_results_survive_any_end(modes, how, status):
    assert_time_is_in("own_work", printed(modes, how, status=status))
    assert counts()["tiny"] == CALLS
    assert Path("gmon.out").exists() == (how == "exit")


@pytest.mark.parametrize("how", ["fork", "exec"])
def test_children(modes, how):
    ns = printed(modes, how)
    assert_time_is_in("own_work", ns)
    assert counts()["tiny"] == CALLS + 2
    rows = flat(gnu_gprof("-b", modes))
    assert rows["tiny"][1] == (CALLS + 2 if how == "fork" else 2)
    assert how == "exec" or rows["own_work"][0] > 0.5 * ns / 1e9


@pytest.mark.parametrize("mode, function", [
    ("library", "library_work"), ("blocked", "own_work"), ("uncounted", "uncounted_work")])
def test_time_is_sampled_everywhere(modes, mode, function):
    assert_time_is_in(function, printed(modes, mode))
    assert (function in counts()) == (mode != "uncounted")


def test_ada_tasks():
    need("gnatmake")
    run("gnatmake", "-q", "-pg", PROGRAMS / "pg/tasks.adb", "-largs", "-pg", ARCHIVE)
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    run("./tasks")
    ns = 1e9 * (resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before)
    (step,) = [name for name, calls in counts().items() if calls == 2000]
    assert step.startswith("tasks__step")
    assert_time_is_in(step, ns)
    assert "tasks.step" in our_gprof("--demangle=gnat", "tasks")


def test_calls_in_signal_handlers(modes):
    assert printed(modes, "signals") == counts()["tiny"]


def test_callbacks_from_the_c_library(modes):
    calls = printed(modes, "callback")
    assert counts()["compare"] == calls
    assert flat_counts(gnu_gprof("-b", modes))["compare"] == calls
    assert arcs_of("--exe", modes, "gmon.out")[None, "compare"] == calls


def test_threads_that_come_and_go_share_tables(modes):
    printed(modes, "many")
    assert counts()["tiny"] == 1000
    assert Path("profile.tp").stat().st_size < 1 << 20


def test_libraries_that_take_each_others_place(modes):
    one, two = build_plugin("one"), build_plugin("two")
    printed(modes, "plugins", one, "one", 3, two, "two", 50, one, "one", 700)
    assert (counts()["one"], counts()["two"]) == (703, 50)


def test_moncontrol(modes):
    printed(modes, "pause")
    assert counts()["tiny"] == 101


@on_x86
@pytest.mark.parametrize("flags", [[], ["-mfentry"]])
def test_arguments_are_kept(flags):
    run(build("pg/arguments.c", "-pg", *flags), env=PRELOADED)
    assert counts()["variadic"] == 2


def test_many_arcs():
    side = 150
    callees = "".join(f"void f{i}(void) {{}}\n" for i in range(side))
    table = f"void (*table[])(void) = {{{','.join(f'f{i}' for i in range(side))}}};\n"
    loop = f"for (int i = 0; i < 2 * {side}; i++) table[i % {side}]();\n"
    Path("wide.c").write_text(callees + table + f"int main(void) {{\n{loop * side}}}\n")
    run(build(Path("wide.c").resolve(), "-O0", "-pg", ARCHIVE))
    assert counts() == {"main": 1, **{f"f{i}": 2 * side for i in range(side)}}


def test_an_earlier_profile_is_kept_and_other_programs_are_left_alone(modes):
    run("true", env=PRELOADED)
    assert not os.listdir()
    printed(modes, "pause")
    printed(modes, "many")
    assert (counts("profile.tp.old")["tiny"], counts()["tiny"]) == (101, 1000)


def test_exec_keeps_what_came_before(modes):
    printed(modes, "many")
    printed(modes, "again")
    assert (counts("profile.tp.old")["tiny"], counts()["tiny"]) == (1000, 108)


def test_a_recording_of_the_program_keeps_its_file():
    program = build_whole(ARCHIVE)
    run(program, "many")
    truprof("record", "-q", "--", program, "pause")
    assert report()["format"] == "truprof"
    assert (counts("profile.tp.old")["tiny"], counts("profile-pg.tp")["tiny"]) == (1000, 101)


def test_prefix_gives_each_process_its_files(modes):
    run(modes, "pause", env={**PRELOADED, "GMON_OUT_PREFIX": "out"})
    gmon, whole = sorted(os.listdir())
    assert whole == gmon + ".tp" and gmon.startswith("out.")
    assert counts("--exe", modes, gmon)["tiny"] == counts(whole)["tiny"] == 101


def test_without_its_file_the_program_goes_on(modes):
    os.mkdir("profile.tp")
    assert "cannot keep profile.tp" in run(modes, "pause", env=PRELOADED).stderr
    assert counts("--exe", modes, "gmon.out")["tiny"] == 101


def test_a_file_that_cannot_grow_says_so(modes):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
    run(modes, "_exit", env=PRELOADED, preexec_fn=limit)
    assert "calls are missing" in truprof("report").stdout


def test_a_rebuilt_program_lends_no_names():
    run(build_whole(ARCHIVE), "pause")
    build_whole(ARCHIVE, "-O1")
    assert "tiny" not in counts()
    assert "changed since the run" in truprof("report").stdout


def test_damage_is_never_a_crash(modes):
    printed(modes, "pause")
    whole = Path("profile.tp").read_bytes()
    Path("cut").write_bytes(whole[:-100])
    assert report("cut")["unfinished"]
    for at in range(8, 320, 12):
        Path("bad").write_bytes(whole[:at] + b"\xff" * 4 + whole[at + 4:])
        assert truprof("info", "bad", status=None).returncode in (0, 1)
