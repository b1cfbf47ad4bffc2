"""Other tools' files, each against the tool that is usually run on it."""

import subprocess
from pathlib import Path
from typing import Iterator, Union

from .measure import TRUPROF, Row, against
from .suite_import import WORK
from .suite_record import USES_REGEX

FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"


def make(*command: Union[str, Path]) -> None:
    subprocess.run(command, check=True, capture_output=True)


def run(folder: Path) -> Iterator[Row]:
    source, data, pprof, folded, counts = (
        folder / name for name in ["match.cpp", "perf.data", "pprof", "folded", "callgrind.out"])
    source.write_text(USES_REGEX)
    make("perf", "record", "--no-bpf-event", "-N", "-e", "cpu-clock:u", "-F", "9973",
         "--call-graph", "dwarf", "-o", data, "--", "g++", "-O2", "-S", "-o", "-", source)
    for kind, file in [("pprof", pprof), ("folded", folded)]:
        make(TRUPROF, "export", data, "--format", kind, "-o", file)
    make("valgrind", "--tool=callgrind", "--dump-instr=yes", f"--callgrind-out-file={counts}",
         "python3.11-dbg", "-c", WORK, "3")
    tools = subprocess.check_output(["go", "env", "GOTOOLDIR"], text=True).strip()
    top = [f"{tools}/pprof", "-top", "-symbolize=none"]

    yield from against("g++'s stacks as text", ["export", data, "--format", "folded", "-o", "-"],
                       "perf script", ["perf", "script", "--no-inline", "-i", data])
    yield from against("flame graph of them", ["export", folded, "--format", "svg", "-o", "-"],
                       "flamegraph.pl", ["perl", FLAMEGRAPH, folded])
    yield from against("report of them as pprof", ["report", pprof], "pprof", [*top, pprof])
    yield from against("diff of two such files", ["diff", pprof, pprof],
                       "pprof", [*top, "-diff_base", pprof, pprof])
    yield from against("report of CPython under callgrind", ["report", counts],
                       "callgrind_annotate", ["callgrind_annotate", counts])
