"""The gprof command, against GNU gprof wherever that is right."""

import os
import re
import shutil
from pathlib import Path

import pytest

import gmon_file
from gmon_file import flat, flat_counts, gnu, gnu_gprof, histogram, our_gprof, profiled
from harness import TRUPROF, build, marked_line, need, run, truprof

SAMPLES = {"leaf": 170, "helper": 71, "ping": 43, "pong": 29, "descend": 23, "main": 11,
           "guard": 7, "even": 5, "odd": 3}
STACKS = ("main;ping;leaf 90\nmain;descend;leaf 10\nmain;descend;descend;leaf 20\n"
          "main;ping 5\n")


def with_known_samples(*flags, **options):
    """The arcs are glibc's. The bins divide their range evenly, as only then is gprof exact."""
    need("gprof")
    program = profiled("graph.c", "-g", *flags, **options)
    Path("gmon.out").write_bytes(gnu([histogram(program, SAMPLES)], gmon_file.read()[1]))
    return program


@pytest.fixture(scope="module")
def example_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("example"))
        return with_known_samples("-O0", output="a.out").parent


@pytest.fixture
def example(example_folder):
    shutil.copytree(example_folder, ".", dirs_exist_ok=True)


def without_numbers(listing):
    """gprof numbers every symbol, also those such as etext that are no functions."""
    return re.sub(r" *[\[(]\d+[\])] *", " ", listing)


def entries(listing):
    """The call graph's own lines, as {name: (self, children)}."""
    rows = re.findall(r"^\[\d+\] +[\d.]+ +([\d.]+) +([\d.]+) [ \d+]*(\w+)", listing, re.M)
    return {name: (float(self), float(children)) for self, children, name in rows}


@pytest.mark.parametrize("cc", ["gcc", "clang"])
@pytest.mark.parametrize("link", ["-pie -fPIE", "-no-pie", "-static"])
def test_same_as_gprof(cc, link):
    program = with_known_samples("-O1", *link.split(), cc=cc)
    assert our_gprof("-b", program) == gnu_gprof("-b", program)


@pytest.mark.parametrize("options", [
    "-p", "-P", "-q", "-Q", "-pleaf -phelper", "-Pleaf", "--flat-profile=graph.c", "-qdescend",
    "-Qdescend", "--graph=graph.c:descend", "-q:helper", "-e descend", "-f descend",
    "-k main/descend", "-k pong/ping", "-w 40", "--width=200", "-C", "-Chelper", "-i", "-i -p",
    "-p -q -C", "-P -Q", "-Adescend", "--annotated-source=leaf -m 20", "a.out gmon.out gmon.out",
])
def test_options_as_gprof(example, options):
    assert our_gprof("-b", *options.split()) == gnu_gprof("-b", *options.split())


@pytest.mark.parametrize("options", ["-N descend", "-E descend", "--no-time=leaf", "-F descend"])
def test_choices_of_time_as_gprof(example, options):
    ours, theirs = (gprof("-b", "-q", *options.split()) for gprof in (our_gprof, gnu_gprof))
    assert without_numbers(ours) == without_numbers(theirs)


def test_time_of_one_function_as_gprof(example):
    assert entries(our_gprof("-b", "-n", "helper")) == entries(gnu_gprof("-b", "-n", "helper"))


def test_sum_is_read_by_gprof(example):
    assert our_gprof("-s", "a.out", "gmon.out", "gmon.out") == ""
    assert gnu_gprof("-b", "a.out", "gmon.sum") == gnu_gprof("-b", "a.out", "gmon.out", "gmon.out")


def test_external_symbols(example):
    Path("symbols").write_text(run("nm", "a.out").stdout.replace(" leaf", " renamed"))
    listing = our_gprof("-b", "-S", "symbols")
    assert listing == gnu_gprof("-b", "-S", "symbols")
    assert flat_counts(listing)["renamed"] == 17


def test_unused_functions_and_static_arcs(example):
    assert "never" not in our_gprof("-b")
    assert flat(our_gprof("-b", "-z"))["never"] == (0, None)
    assert re.search(r" guard \[\d+\]\n +0.00 +0.00 +0/0 +never", our_gprof("-b", "-c"))


def test_static_functions_are_hidden_and_blamed_on_nobody(example):
    listing = our_gprof("-b", "-a")
    assert "helper" not in listing
    assert flat(listing)["leaf"] == (1.7, 17)


def test_lowest_count(example):
    assert re.findall(r"\((\w+):", our_gprof("-C", "-m", "6")) == ["leaf", "helper"]


def test_source_marks_only_what_never_ran(example):
    lines = our_gprof("-A").splitlines()[1:]
    assert [lines[i - 1].split()[2] for i, line in enumerate(lines) if "#####" in line] == [
        "never(void)"]


def test_lines(example):
    listing = our_gprof("-b", "-l")
    rows = flat(listing)
    assert sum(self for self, _ in rows.values()) == pytest.approx(sum(SAMPLES.values()) / 100)
    assert all(re.fullmatch(r"\w+ \(graph.c:\d+ @ [0-9a-f]+\)", name) for name in rows)
    assert len([name for name in rows if name.startswith("ping ")]) == 2
    line = marked_line("pg/graph.c", "FIRST"), marked_line("pg/graph.c", "SECOND")
    assert re.search(rf"[12]/7 +main \(graph.c:({line[0]}|{line[1]}) @", listing)


def test_lines_of_inlined_functions():
    program = build("layers.c", "-g")
    Path("gmon.out").write_bytes(gnu([histogram(program, {"heavy": 5})]))
    (name,) = flat(our_gprof("-b", "-l", program))
    assert name.startswith("churn (layers.c:")


def test_binaries_are_judged_as_in_a_report():
    need("valgrind")
    run("valgrind", "--tool=callgrind", "--callgrind-out-file=input", build("layers.c", "-s"))
    assert "no names" not in truprof("gprof", "-b", "input").stderr


def test_explanations_tell_of_estimates_and_keep_the_layout(example):
    pages = our_gprof().split("\f\n")
    assert [page.split()[0] for page in pages] == ["Flat", "Call", "Index"]
    assert "are estimates" in pages[0] and "are estimates" in pages[1]
    assert "are estimates" in truprof("gprof", "-b").stderr


def test_a_link_named_gprof(example):
    os.symlink(TRUPROF, "gprof")
    assert run("./gprof").stdout == our_gprof()


def test_demangling():
    program = profiled("shapes.cpp")
    assert flat_counts(our_gprof(program)) == {"shapes::area(int)": 1}
    assert flat_counts(our_gprof("-pshapes::area(int)", "--demangle=gnu-v3", program)) == {
        "shapes::area(int)": 1}
    assert flat_counts(our_gprof("--no-demangle", program)) == {"_ZN6shapes4areaEi": 1}


def test_clones_by_symspec():
    program = profiled("clones.c")
    assert flat_counts(our_gprof("-pby_value.isra.0", program)) == {"by_value.isra.0": 1000}


@pytest.mark.parametrize("option", ["-T", "-r", "--traditional", "--file-ordering"])
def test_other_options_are_refused_by_name(option):
    assert option in truprof("gprof", option, status=2).stderr


@pytest.mark.parametrize("arguments, status, message", [
    ("-k main", 2, "FROM/TO"), ("--demangle=klingon", 2, "klingon"), ("-w 0", 2, "-w"),
    ("missing", 1, "missing"), ("a.out missing", 1, "missing"), ("a.out a.out", 1, "not a profile"),
    ("-qnothing", 0, "'nothing' is ignored"),
])
def test_mistakes(example, arguments, status, message):
    assert message in truprof("gprof", *arguments.split(), status=status).stderr


def test_callers_times_are_measured_where_there_are_stacks():
    Path("stacks").write_text(STACKS)
    listing = our_gprof("stacks")
    assert entries(listing) == {"main": (0, 125), "leaf": (120, 0), "ping": (5, 90),
                                "descend": (0, 30)}
    assert re.search(r"30.00 +0.00 +0/0 +descend \[4\]\n +90.00 +0.00 +0/0 +ping", listing)
    assert "are measured" in listing
    assert entries(our_gprof("-N", "ping", "stacks"))["leaf"] == (30, 0)
    assert entries(our_gprof("-F", "ping", "stacks")) == {"ping": (5, 90), "leaf": (90, 0)}
    assert entries(our_gprof("-k", "ping/leaf", "stacks"))["main"] == (0, 35)
    assert flat(our_gprof("-z", build("pg/graph.c"), "stacks"))["never"] == (0, None)


def test_cycles_in_stacks_are_marked_and_keep_measured_times():
    Path("stacks").write_text("main;ping;pong;ping;leaf 7\nmain;ping 2\nmain;pong 1\n")
    listing = our_gprof("-b", "stacks")
    assert re.search(r"100.0 +3.00 +7.00 +<cycle 1 as a whole>", listing)
    assert entries(listing) == {"main": (0, 10), "ping": (2, 7), "pong": (1, 7), "leaf": (7, 0)}


def test_names_stay_text():
    Path("stacks").write_text("main;\x1b[31mred 1\n")
    listing = our_gprof("stacks")
    assert "\x1b" not in listing and "\\x1b[31mred" in listing
