"""Finding the functions of a large static C++ program once it is stripped."""

from pathlib import Path
from typing import Iterator

from .extents import SOURCE, WHOLE_LIBRARY, WITHOUT_TABLES, output_of, score
from .measure import TRUPROF, Row, compare


def run(folder: Path) -> Iterator[Row]:
    program, stripped, bare = folder / "program", folder / "stripped", folder / "bare"
    output_of("g++", "-O2", "-o", program, SOURCE, *WHOLE_LIBRARY)
    output_of("strip", "-o", stripped, program)
    output_of("strip", *WITHOUT_TABLES, "-o", bare, program)

    right = score(TRUPROF, program, stripped)["right"]
    yield Row("stripped C++: functions not right", "%", 100 - right, "the limit", 0.5, 1)
    verdicts = score(TRUPROF, program, bare)
    yield Row("without .eh_frame: not right", "%", 100 - verdicts["right"], "the limit", 15, 1)
    yield Row("without .eh_frame: wrong", "%", verdicts["wrong"], "the limit", 1, 1)

    # No common tool lists the functions of stripped code: these read the same evidence.
    for job, binary, peer in (("stripped C++", stripped, ["readelf", "-wf"]),
                              ("without .eh_frame", bare, ["objdump", "-d"])):
        ours, theirs = compare([TRUPROF, "symbols", binary], [*peer, binary], rounds=3)
        yield Row(f"{job}: list functions", "s", ours.seconds, " ".join(peer), theirs.seconds, None)
