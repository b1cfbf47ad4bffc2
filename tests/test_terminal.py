"""Text for people: width, colour, hostile names, the pager and progress."""

import csv
import io
import json
import os
import unicodedata
from pathlib import Path

import pytest

from harness import TRUPROF, folded, need, report, run, truprof
from saved_profile import Profile, costs, demo
from terminal import on_terminal, without_colour

TEMPLATE = ("std::map<std::basic_string<char, std::char_traits<char>, std::allocator<char> >, "
            "std::vector<std::pair<int, long> > >::find(std::basic_string<char> const&) const")
HOSTILE = ["=cmd|' /C calc'!A0", "+1", "-1", "@SUM(A1)", " =1", "\t=1", 'a,"b";c', "two\nlines\r",
           "\x1b]0;title\x07\x1b[2J", "\u009b2J", "\u202eevil", "bad\udcff\udcc0\udc80",
           "</script><img onerror=x>", "%s%n", "back\\slash"]
TABLES = [["report"], ["report", "--tree"], ["report", "--callees", "main"], ["info"],
          ["report", "profile.tp", "other.tp"], ["diff", "--all", "other.tp", "profile.tp"],
          *(["report", "--by", by] for by in ("line", "file", "module", "binary", "thread"))]
each_table = pytest.mark.parametrize("arguments", TABLES, ids=" ".join)


def save_with_names(names):
    """Uses each name for a function, and for all else that has one."""
    for path, count in ("profile.tp", 90), ("other.tp", 5):
        profile = Profile(command=names, notes=names)
        for tid, name in enumerate(names):
            profile.function(f"f{tid}", name=name, binary=name, file=name, module=name)
            profile.add(["main", f"f{tid}@1"], count, (1, tid, name, name))
        profile.save(path)


def columns_of(line):
    return sum(2 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in line)


@each_table
def test_text_fits_the_terminal(arguments):
    save_with_names([TEMPLATE, "関数" * 60, "/very/long" * 30])
    for columns in 40, 61, 80, 132:
        text = without_colour(on_terminal(TRUPROF, *arguments, columns=columns))
        assert columns - 25 < max(map(columns_of, text.splitlines())) <= columns


def test_long_names_lose_their_arguments_first():
    costs("profile.tp", {TEMPLATE: 1})
    text = without_colour(on_terminal(TRUPROF, "report", columns=70))
    assert "std::map<…>::find(…) const" in text
    assert TEMPLATE in truprof("report", env={**os.environ, "COLUMNS": "300"}).stdout


def test_colour_only_on_a_terminal():
    demo().save()
    coloured = on_terminal(TRUPROF, "report")
    assert b"\x1b[31m40.0%" in coloured and "\x1b" not in truprof("report").stdout
    assert on_terminal(TRUPROF, "report", env={"NO_COLOR": ""}) == coloured
    for env in {"NO_COLOR": "1"}, {"TERM": "dumb"}:
        plain = on_terminal(TRUPROF, "report", env=env)
        assert b"\x1b" not in plain and without_colour(plain) == without_colour(coloured)
    for format in "json", "csv":
        assert b"\x1b" not in on_terminal(TRUPROF, "report", "--format", format)


def test_ascii_outside_utf8_locales():
    demo().save()
    text = on_terminal(TRUPROF, "report", "--tree", env={"LC_ALL": "C"})
    assert text.isascii() and b"+-3.1" in text


def is_inert(text):
    return not any(unicodedata.category(letter) in ("Cc", "Cf", "Cs")
                   for letter in text.replace("\n", ""))


@each_table
def test_hostile_names_on_the_terminal(arguments):
    save_with_names(HOSTILE)
    text = without_colour(on_terminal(TRUPROF, *arguments, columns=200))
    assert is_inert(text)
    assert r"\x1b]0;title\x07\x1b[2J" in text and r"bad\xff\xc0\x80" in text


def test_hostile_names_in_messages():
    save_with_names(HOSTILE)
    for arguments in ["--callers", "title"], ["--thread", "title"], ["\x1b[2J"]:
        message = truprof("report", *arguments, status=1).stderr
        assert is_inert(message) and r"\x1b[2J" in message


@pytest.mark.parametrize("mode", [[], ["--tree"], ["--callees", "main"], ["--by", "line"],
                                  ["--by", "thread"]])
def test_hostile_names_in_csv(mode):
    save_with_names(HOSTILE)
    output = truprof("report", "--format", "csv", *mode).stdout
    rows = list(csv.reader(io.StringIO(output)))
    cells = {cell for row in rows for cell in row}
    assert is_inert(output) and len({len(row) for row in rows}) == 1
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    assert {"'" + HOSTILE[0], 'a,"b";c', r"two\x0alines\x0d"} < cells


def test_hostile_names_in_json():
    save_with_names(HOSTILE)
    expected = [name.encode(errors="surrogateescape").decode(errors="replace") for name in HOSTILE]
    assert report()["command"] == expected
    for command in ["report"], ["diff", "other.tp", "profile.tp"]:
        output = truprof(*command, "--format", "json", text=False).stdout.decode()
        assert {row["name"] for row in json.loads(output)["functions"]} == {*expected, "main"}
        assert is_inert(output) and "</script" not in output


def test_hostile_names_in_folded_stacks():
    save_with_names(HOSTILE)
    stacks = folded()
    assert len(stacks) == len(HOSTILE) and all(len(stack) == 2 for stack in stacks)
    assert all(is_inert(stack[1]) for stack in stacks)


def test_binary_output_is_not_for_terminals():
    demo().save()
    assert b"not text" in on_terminal(TRUPROF, "merge", "profile.tp", "-o", "-")


@pytest.fixture
def long_report():
    costs("profile.tp", {f"function{i}": 1 for i in range(30)})
    return on_terminal(TRUPROF, "report")


@pytest.mark.parametrize("env", [{"PAGER": "cat >paged"},
                                 {"TRUPROF_PAGER": "cat >paged", "PAGER": "false"}])
def test_pager_gets_what_fills_the_screen(long_report, env):
    assert on_terminal(TRUPROF, "report", env=env) == long_report
    assert "function0" in truprof("report", env={**os.environ, **env}).stdout
    assert not Path("paged").exists()
    assert on_terminal(TRUPROF, "report", rows=24, env=env) == b""
    assert Path("paged").read_bytes() == long_report.replace(b"\r\n", b"\n")


@pytest.mark.parametrize("env", [{"PAGER": ""}, {"PAGER": "no-such-pager"}, {"PATH": "/absent"}])
def test_nothing_is_lost_without_a_pager(long_report, env):
    assert on_terminal(TRUPROF, "report", rows=24, env=env).endswith(long_report)


def test_pager_may_quit_early():
    costs("profile.tp", {f"f{i}" + "x" * 200: 1 for i in range(500)})
    assert on_terminal("sh", "-c", '"$0" report -n 0; echo $?', TRUPROF, columns=300,
                       env={"PAGER": "true"}) == b"0\r\n"


def test_less_is_the_usual_pager(long_report):
    need("less")

    def quit_at_prompt(text, screen):
        if text.endswith(b":\x1b[K"):
            screen.write(b"q")
    text = on_terminal("timeout", "--foreground", "60", TRUPROF, "report", rows=24,
                       on_output=quit_at_prompt)
    assert b"function0" in text and b"Quality" not in text and b"ESC" not in text


def test_progress_during_a_long_wait():
    os.mkfifo("slow")
    waiting = [True]

    def feed_when_told(text, _):
        if b"truprof: reading slow (" in text and waiting and waiting.pop():
            Path("slow").write_text("a;b 1\n")
    text = on_terminal("timeout", "--foreground", "60", TRUPROF, "info", "slow",
                       on_output=feed_when_told)
    assert not waiting and text.split(b"\r\x1b[K")[-1].startswith(b"Format:  folded")


def test_no_progress_off_a_terminal():
    os.mkfifo("slow")
    result = run("sh", "-c", '{ sleep 1.3; echo "a;b 1"; } >slow & "$0" info slow', TRUPROF)
    assert "folded" in result.stdout and not result.stderr
