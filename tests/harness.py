"""What the end-to-end tests share: running truprof, and building the programs that it is run on."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "tests" / "programs"
TRUPROF = str(Path(os.environ.get("TRUPROF", ROOT / "build" / "truprof")).resolve())
TIMEOUT = 600
IS_SANITIZED = "sanitized" in Path(TRUPROF).parent.name


def run(*command, status=0, **options):
    """Runs a command and checks its exit status, unless `status` is None."""
    options = {"capture_output": True, "text": True, "timeout": TIMEOUT, **options}
    if options["text"]:
        options.setdefault("errors", "surrogateescape")
    result = subprocess.run([str(word) for word in command], **options)
    assert status in (None, result.returncode), f"{command}: {result.returncode}\n{result.stderr}"
    return result


def truprof(*arguments, **options):
    return run(TRUPROF, *arguments, **options)


def need(*tools):
    """Skips the test where a tool is absent. In CI, which installs them all, that is a failure."""
    for tool in tools:
        if not shutil.which(tool) and not os.path.exists(tool):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{tool} is not installed")


def corpus(path=""):
    """A path among other tools' profiles. Skips the test unless TRUPROF_CORPUS names them."""
    if not os.environ.get("TRUPROF_CORPUS"):
        pytest.skip("TRUPROF_CORPUS is not set", allow_module_level=True)
    return Path(os.environ["TRUPROF_CORPUS"]) / path


def build(source, *flags, cc=None, output=None):
    """Compiles a file of tests/programs with -O2 into the current folder."""
    cc = cc or ("g++" if str(source).endswith(".cpp") else "gcc")
    need(cc)
    output = Path(output or Path(source).stem).resolve()
    run(cc, "-O2", "-D_GNU_SOURCE", "-I", PROGRAMS, "-o", output, PROGRAMS / source, *flags)
    return output


def marked_line(source, mark):
    """The number of the one line of a test program that holds `mark`."""
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if mark in line]
    return number


def report(*arguments):
    return json.loads(truprof("report", "--format", "json", *arguments).stdout)


def record(*command, options=(), **run_options):
    """Profiles a command into profile.tp, and gives its JSON report."""
    truprof("record", "-q", *options, "--", *command, **run_options)
    return report()


def shares(profile, column="self"):
    """Percent of the first event's total, by function name."""
    result = {}
    for function in profile["functions"]:
        share = 100 * function[column] / profile["events"][0]["total"]
        result[function["name"]] = result.get(function["name"], 0) + share
    return result


def folded(*arguments):
    """The stacks of profile.tp, as {(root, ..., leaf): count}."""
    lines = truprof("export", "--format", "folded", "-o", "-", *arguments).stdout.splitlines()
    pairs = (line.rsplit(" ", 1) for line in lines)
    return {tuple(stack.split(";")): int(count) for stack, count in pairs}


def percent_of_stacks(stacks, holds):
    return 100 * sum(n for stack, n in stacks.items() if holds(stack)) / sum(stacks.values())


def where(binary, *addresses, options=()):
    """What truprof says is at each address."""
    text = "".join(f"{address:#x}\n" for address in addresses)
    output = truprof("where", "--format", "json", *options, binary, input=text).stdout
    return [json.loads(line) for line in output.splitlines()]


def nm(binary, *flags):
    """The defined symbols according to binutils, as {name: (address, size)}."""
    symbols = {}
    for line in run("nm", "--defined-only", "-S", *flags, binary).stdout.splitlines():
        fields = line.split(None, 3)
        sized = len(fields) == 4 and len(fields[1]) > 1
        name = fields[3] if sized else line.split(None, 2)[2]
        symbols[name] = (int(fields[0], 16), int(fields[1], 16) if sized else 0)
    return symbols
