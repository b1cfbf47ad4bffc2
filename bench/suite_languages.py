"""From starting a Haskell or Go program to a report with callers, against perf."""

import shlex
import subprocess
from pathlib import Path
from typing import Iterator

from .measure import TRUPROF, Row, compare

PERF = ("perf record -q --no-bpf-event -B -N -F 1000 --call-graph dwarf -o {data} -- {command}"
        " && perf report --stdio -i {data}")


def run(folder: Path) -> Iterator[Row]:
    script = folder / "script.sh"
    script.write_text("#!/bin/sh\n" + 'for name in ./*; do echo "$name"; done\n' * 500)
    go_root = subprocess.run(["go", "env", "GOROOT"], check=True, capture_output=True, text=True)
    go = Path(go_root.stdout.strip())
    data = shlex.quote(str(folder / "data"))
    for words in (["shellcheck", str(script)], [f"{go}/bin/gofmt", "-l", f"{go}/src/net/"]):
        command = shlex.join(words)
        truprof = shlex.quote(str(TRUPROF))
        ours, theirs = compare(
            ["sh", "-c", f"{truprof} -q -o {data}.tp -- {command} && {truprof} report {data}.tp"],
            ["sh", "-c", PERF.format(data=data, command=command)], rounds=3)
        job = f"record and report {Path(words[0]).name}"
        yield Row(job, "s", ours.seconds, "perf", theirs.seconds, None)
        yield Row(f"{job}: memory", "MiB", ours.peak_mib, "perf", theirs.peak_mib, None)
