"""What the tests of --calls share."""

import os
import platform

import pytest
from harness import TRUPROF, build, report, run

only_x86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="--calls needs x86-64")


class Counts:
    """One run under --calls. Functions go by their symbols."""

    def __init__(self, *command, options=(), truprof=(TRUPROF,), **run_options):
        self.result = run(*truprof, "-q", "--calls", *options, "--", *command, **run_options)
        self.profile = report("--no-inline")
        self.functions = self.profile["functions"]
        self.notes = "\n".join(self.profile["notes"])

    def ids(self, symbol):
        return {row["id"] for row in self.functions if symbol in (row["symbol"], *row["aliases"])}

    def __getitem__(self, symbol):
        """None if the function has no count, or no row."""
        counts = [row["calls"] for row in self.functions if row["id"] in self.ids(symbol)]
        return None if None in counts or not counts else sum(counts)

    def callers(self, symbol):
        callees = self.ids(symbol)
        names = {row["id"]: row["symbol"] or row["name"] for row in self.functions}
        return {names.get(arc["caller"]): arc["calls"] for arc in self.profile["arcs"]
                if arc["callee"] in callees and arc["calls"]}

    def by_address(self, binary):
        return {int(row["address"], 16): row["calls"] for row in self.functions
                if row["binary"] == os.path.realpath(binary) and row["address"]}


def built_once(source, *flags):
    @pytest.fixture(scope="module")
    def fixture(tmp_path_factory):
        return build(source, *flags, output=tmp_path_factory.mktemp("built") / "program")
    return fixture
