"""Summing runs and ranks, and the names of their files."""

import os
import re
import socket
import stat
from pathlib import Path

import pytest

from harness import TRUPROF, build, folded, need, report, run, truprof
from imports import column, info, notes, write
from saved_profile import MS, Profile, costs, demo
from terminal import squeezed

RANKS = ("OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID")


def merge(*paths, output="sum.tp"):
    truprof("merge", *paths, "-o", output)
    return output


def test_everything_adds_up():
    paths = [demo().save(f"{i}.tp") for i in range(3)]
    one, total = report(paths[0]), report(merge(*paths))
    assert total == report(*paths)
    assert folded("sum.tp") == {stack: 3 * n for stack, n in folded(paths[0]).items()}
    assert column("calls", "sum.tp") == {key: 3 * n for key, n in column("calls", "0.tp").items()}
    assert total["quality"] == {key: n and 3 * n for key, n in one["quality"].items()}
    assert (total["command"], total["runs"]) == (one["command"], 3)
    assert folded("sum.tp", "--time", "0-0.1") == {("main", "parse"): 300}
    assert stat.S_IMODE(os.stat("sum.tp").st_mode) == 0o600


def test_imbalance():
    os.mkdir("slow")
    paths = [costs("a.tp", {"even": 100, "solve": 100}), costs("b.tp", {"even": 100, "solve": 100}),
             costs("slow/a.tp", {"even": 100, "solve": 400, "extra": 60})]
    profile = report(merge(*paths))
    rows = {row["name"]: row["imbalance"] for row in profile["functions"]}
    assert rows["solve"] == {"min": 100 * MS, "max": 400 * MS, "max_run": "slow/a.tp",
                             "max_over_mean": 2}
    assert (rows["even"]["max_over_mean"], rows["extra"]["min"]) == (1, 0)
    assert profile["imbalance"]["max_over_mean"] == 1.75
    lines = squeezed(truprof("report", "sum.tp").stdout)
    assert ("Runs: 3, of 200 ms to 560 ms each; the largest is 1.75 times the mean (slow/a.tp)"
            in lines)
    assert lines[4].endswith("2.00 slow/a.tp solve main")
    assert {row["name"]: row["self"] / MS for row in report("--by", "run", "sum.tp")["rows"]} == {
        "a.tp": 200, "b.tp": 200, "slow/a.tp": 560}
    assert folded("sum.tp", "--run", "b.tp") == folded("b.tp")


def test_sums_of_sums_keep_their_runs():
    a, b, c = (costs(f"{name}.tp", {name: 5 + i, "all": 1}) for i, name in enumerate("abc"))
    assert report(merge(merge(a, b, output="ab.tp"), c)) == report(a, b, c)


def test_functions_of_different_builds_stay_apart():
    merge(costs("a.tp", {"f": 1}), costs("b.tp", {"f": 2}), costs("c.tp", {"f": 4}, build="bb"))
    assert [row["self"] / MS for row in report("sum.tp")["functions"][:2]] == [4, 3]


def test_other_formats_and_streams():
    saved = truprof("merge", "-", write("a;b 2\n"), "-o", "-", input=b"a;b 1\na 4\n", text=False)
    assert folded(write(saved.stdout)) == {("a", "b"): 3, ("a",): 4}


def test_counts_of_only_some_runs_are_not_shown():
    for paths in [demo().save("a.tp"), costs("b.tp", {"parse": 1})], ["b.tp", "a.tp"]:
        assert not column("calls", merge(*paths)) and info("sum.tp")["calls"] is None
        assert "only some of the runs" in notes("sum.tp")


def test_a_run_given_twice_is_noticed():
    merge(costs("a.tp", {"f": 1}), costs("b.tp", {"f": 1}))
    message = truprof("merge", "sum.tp", "a.tp", "-o", "again.tp").stderr
    assert "a.tp seems to be in the sum more than once" in message


def test_notes_do_not_pile_up():
    merge(*(costs(f"{i}.tp", {"f": 1}, notes=["shared", f"waited {i} s"]) for i in range(50)))
    kept = info("sum.tp")["notes"]
    assert kept.count("shared") == 1 and len(kept) == 11 and "further notes" in kept[-1]


def test_truncated_run_marks_the_sum():
    cut = write(Path(demo().save()).read_bytes() + b"\x20")
    assert "truncated" in truprof("merge", "profile.tp", cut, "-o", "sum.tp").stderr
    assert info("sum.tp")["unfinished"]


def test_failure_names_the_file_and_destroys_nothing():
    Profile([("cycles", "count")]).add("main").save("cycles.tp")
    earlier = Path(demo().save("sum.tp")).read_bytes()
    for path, said in ("cycles.tp", "it measures cycles"), (write("?"), "not a profile"):
        message = truprof("merge", "sum.tp", path, "-o", "sum.tp", status=1).stderr
        assert path in message and said in message
    assert sorted(os.listdir()) == ["cycles.tp", "input", "sum.tp"]
    merge("sum.tp")
    assert Path("sum.tp.old").read_bytes() == earlier


def record_as(pattern, status=0, **variables):
    env = {name: value for name, value in os.environ.items() if name not in RANKS}
    return truprof("-q", *(["-o", pattern] if pattern else []), "--", "true", status=status,
                   env={**env, **variables})


@pytest.mark.parametrize("variable", RANKS)
def test_rank_host_and_pid_in_names(variable):
    record_as("%r.%h.%p.%%.tp", **{"SLURM_PROCID": "0", variable: "17"})
    (name,) = os.listdir()
    assert re.fullmatch(rf"17\.{re.escape(socket.gethostname())}\.\d+\.%\.tp", name)


def test_ranks_never_share_the_default_name():
    record_as(None, PMI_RANK="2", PMI_SIZE="4")
    assert os.listdir() == ["profile.2.tp"]


@pytest.mark.parametrize("variables", [{}, {"PMI_RANK": "../x"}])
def test_no_rank(variables):
    assert "no rank" in record_as("%r.tp", status=125, **variables).stderr and not os.listdir()


def test_open_mpi():
    need("mpirun.openmpi")
    program = build("ranks.c", cc="mpicc.openmpi")
    run("mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-np", 3,
        "--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "mpi_yield_when_idle", 1,
        TRUPROF, "-q", "-o", "run.%r.tp", "--", program)
    profile = report(merge("run.0.tp", "run.1.tp", "run.2.tp"))
    rows = {row["name"]: row["imbalance"] for row in profile["functions"]}
    assert profile["runs"] == 3 and rows["solve"]["max_run"] == "run.2.tp"
    assert rows["solve"]["max_over_mean"] == pytest.approx(2, abs=0.4)
    assert rows["prepare"]["max_over_mean"] < 1.5
