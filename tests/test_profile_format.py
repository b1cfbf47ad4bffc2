"""Version 1 of the saved profile stays readable, and can grow."""

from pathlib import Path

import pytest

from harness import folded, report
from imports import info, refusal, write
from saved_profile import demo, header, piece, section, table


@pytest.fixture
def parts():
    """The sections of a profile, which is also saved whole."""
    profile = demo()
    profile.save()
    return profile.sections()


def saved(parts, *more, version=1):
    return write(header(version) + piece(b"".join(parts.values())) + b"".join(map(piece, more)))


def test_unknown_sections_are_skipped(parts):
    assert report(saved({"new": section(13, b"first"), **parts}, section(300, b""))) == report()


def test_further_columns_are_skipped(parts):
    rows = demo().tables
    for name in "functions", "samples", "run":
        parts[name] = table(name, [(*row, 7, None) for row in rows[name]], more="pd")
    assert report(saved(parts)) == report()


def test_newer_version_is_refused(parts):
    message = refusal(saved(parts, version=2))
    assert "format version 2" in message and "or a later one" in message


def test_later_rows_replace_earlier_ones(parts):
    profile = demo()
    row = list(profile.tables["functions"][1])
    row[1] = len(profile.strings)
    path = saved(parts, section(0, b"renamed\0") + table("functions", [row], ids=[1]))
    assert folded(path)["main", "renamed"] == 100


@pytest.mark.parametrize("more, said", [
    (table("samples", [(0, 1, 1, 0, 0, 999)]), "table of samples has a bad value"),
    (table("stacks", [(0, 0)]), "table of stacks has a bad value"),
    (table("stacks", [(0, 0)], ids=[999]), "row out of place"),
    (section(0, b"host\0"), "repeated"),
    (section(5, b"\x7f\x0c"), "impossible size"),
    (b"\x01\x7f", "longer than its piece"),
])
def test_damage_is_named_with_its_offset(parts, more, said):
    message = refusal(saved(parts, more))
    assert said in message and f"offset {Path('profile.tp').stat().st_size} " in message


def test_truncated_file_gives_what_it_holds(parts):
    whole = Path(saved(parts, parts["samples"])).read_bytes()
    assert info("input")["events"][0]["samples"] == 2000 and not info("input")["unfinished"]
    assert folded(write(whole[:-1])) == folded() and info("input")["unfinished"]
    for size in 5, 16, 100:
        assert "truncated" in refusal(write(whole[:size]))
