"""What the tests of other tools' formats share."""

import json
import os
from pathlib import Path

import pytest

from harness import build, need, report, run, truprof

HOT_STACK = ("main", "middle", "heavy", "churn")


def build_layers(*flags, output="layers"):
    return build("layers.c", "-g", *flags, output=output)


def info(*arguments, **options):
    return json.loads(truprof("info", "--format", "json", *arguments, **options).stdout)


def totals(*arguments, **options):
    """{event: (samples, total)}"""
    events = info(*arguments, **options)["events"]
    return {event["name"]: (event["samples"], event["total"]) for event in events}


def column(name, *arguments):
    """A column of the report, by function name."""
    result = {}
    for function in report(*arguments)["functions"]:
        if function[name] is not None:
            result[function["name"]] = result.get(function["name"], 0) + function[name]
    return result


def notes(*arguments):
    return "\n".join(info(*arguments)["notes"])


def refusal(*arguments):
    return truprof("info", *arguments, status=1).stderr


def write(content, name="input"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def build_id(binary):
    return run("readelf", "-n", binary).stdout.split("Build ID: ")[1].split()[0]


def perf_record(*arguments, output="perf.data", events=("-e", "cpu-clock:u")):
    """Records with perf, whose cache goes to $HOME."""
    need("perf")
    result = run("perf", "record", "-q", "--no-bpf-event", *events, "-F", "4000", "-o", output,
                 *arguments, status=None, text=False)
    if result.returncode and b"perf_event" in result.stderr and not os.environ.get("CI"):
        pytest.skip("perf may not record here")
    assert result.returncode == 0, result.stderr
    return result.stdout
