"""usage: python3 -m bench [SUITE...]"""

import importlib
import sys
import tempfile
from pathlib import Path

from .measure import Row


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def format_row(row: Row) -> str:
    ratio = row.ours / row.theirs
    verdict = "" if row.target is None else (
        f"{row.target:g}, {'met' if ratio <= row.target else 'MISSED'}")
    return (f"| {row.job} | {figure(row.ours)} {row.unit} | {row.peer} "
            f"| {figure(row.theirs)} {row.unit} | {ratio:.2g} | {verdict} |")


def main() -> None:
    files = sorted(Path(__file__).parent.glob("suite_*.py"))
    print("| job | truprof | peer | peer's | ratio | target |\n" + "| --- " * 6 + "|")
    for suite in sys.argv[1:] or [file.stem.removeprefix("suite_") for file in files]:
        with tempfile.TemporaryDirectory() as folder:
            for row in importlib.import_module(f"bench.suite_{suite}").run(Path(folder)):
                print(format_row(row), flush=True)


main()
