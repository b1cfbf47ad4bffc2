"""The HTML page and the SVG flame graph, in a real browser."""

import random
from pathlib import Path

import pytest
from selenium.webdriver.common.keys import Keys

from bench.browser import start_browser
from harness import build, marked_line, need, report, run, truprof
from page import Page

HOSTILE = ["</script><img src=x onerror=console.error(1)>", "<!--<script>", "]]>&amp\"'", "=cmd",
           "{{tables}}", "\x1b[31mred", "bad\udcff\udcfeutf", "\uffff", "__proto__"]
SHAPES = "main;parse;lex 50\nmain;parse 10\nmain;draw;draw;draw;lex 25\nmain;idle 10\n[cut];lex 5\n"


@pytest.fixture(scope="module")
def browser():
    need("chromium", "chromedriver")
    browser = start_browser()
    yield browser
    browser.quit()


@pytest.fixture
def page(browser):
    for log in ("browser", "performance"):
        browser.get_log(log)
    page = Page(browser)
    yield page
    page.check_quiet()


def save(text, name="input"):
    Path(name).write_text(text, errors="surrogateescape")
    return name


def export(profile, *options, kind="html"):
    truprof("export", profile, "--format", kind, "-o", f"page.{kind}", *options)
    return f"page.{kind}"


def scripted():
    """Three threads and two events, with uneven weights, recursion and changes over time."""
    chance, text = random.Random(1), ""
    for i in range(600):
        names = ["early" if i < 300 else "late", *chance.choices("abcde", k=chance.randrange(6))]
        thread = chance.choice(["boss 10/10", "one 10/11", "two 10/12"])
        event = chance.choice(["cpu-clock", "cpu-clock", "page-faults"])
        text += f"{thread} {100 + i / 100:.6f}: {chance.randrange(1, 9) * 1000000} {event}:\n"
        text += "".join(f"\t{ord(name[0]):x}0 {name} (/none/app)\n" for name in names[::-1]) + "\n"
    return save(text)


def check_table(page, *arguments):
    expected = report(*arguments)
    assert len(expected["functions"]) > 2
    shown = [(row["name"], row["self_cost"], row["total_cost"]) for row in page.table()]
    assert sorted(shown) == sorted((function["name"], function["self"], function["total"])
                                   for function in expected["functions"])
    return expected


def check_neighbours(page, expected, name):
    names = {function["id"]: function["name"] for function in expected["functions"]}
    for side, own, other in (("callers", "callee", "caller"), ("callees", "caller", "callee")):
        assert page.neighbours(side) == {
            names[arc[other]]: [figure for figure in (arc["total"], arc["calls"]) if figure]
            for arc in expected["arcs"] if names.get(arc[own]) == name and arc[other] is not None}


def test_figures_equal_the_reports_whatever_is_selected(page):
    profile = scripted()
    page.open(export(profile))
    page.click("#tab-functions")
    expected = check_table(page, profile)
    page.click(".rows .name", "c")
    check_neighbours(page, expected, "c")

    page.drag_timeline(0.8, 0.55)
    seconds = "-".join(str(int(time) / 1e6) for time in page.fragment["range"].split("-"))
    expected = check_table(page, profile, "--time", seconds)
    check_neighbours(page, expected, "c")
    assert "early" not in page.text(".table")
    assert expected["events"][0]["samples"] == pytest.approx(100, abs=25)

    page.click(".thread", "two")
    check_table(page, profile, "--time", seconds, "--thread", "two")
    page.click("#event option", "page-faults")
    check_table(page, profile, "--time", seconds, "--thread", "two", "--event", "page-faults")
    page.click("#scope button", " to ")
    check_table(page, profile, "--thread", "two", "--event", "page-faults")


def test_margins_are_those_of_a_binomial_share(page):
    page.open(export(save(SHAPES)), "tab=functions")
    rows = {row["name"]: row for row in page.table()}
    assert rows["lex"]["self_margin"] == pytest.approx(1.96 * (0.8 * 0.2 / 100) ** 0.5)
    assert rows["draw"]["total_margin"] == pytest.approx(1.96 * (0.25 * 0.75 / 100) ** 0.5)


def test_sorting_and_searching_the_table(page):
    page.open(export(save(SHAPES)), "tab=functions")

    def names():
        return " ".join(row["name"] for row in page.table())

    assert names() == "lex parse idle main draw"
    page.click("[role=columnheader]", "Total")
    assert names() == "main lex parse draw idle"
    page.click("[role=columnheader]", "Total")
    assert names() == "idle draw parse lex main"
    page.click("[role=columnheader]", "Function")
    assert names() == "draw idle lex main parse"
    page.press("/", "R")
    assert (names(), page.text("#found")) == ("draw parse", "2 functions, 85.0%")


def test_flame_graph_zooms_searches_inverts_and_folds(page):
    page.open(export(save(SHAPES)))
    assert not page.find("#timeline").is_displayed()
    assert "5.0% of stacks cut" in page.find("#quality").text
    assert page.hover(0.98, 1)["name"] == "[cut]"
    assert page.hover(0.55, 3) is None
    assert page.hover(0.7, 2) == {"name": "draw", "Total here": "25.0% · 25", "Samples": "25",
                                  "Total everywhere": "25.0% · 25"}

    page.at_flame(0.7, 2).click().perform()
    assert page.selected == page.hover(0.02, 2)["name"] == page.hover(0.98, 4)["name"] == "draw"
    page.browser.back()
    assert page.hover(0.02, 2)["name"] == "parse"

    page.find("#search").send_keys("dra")
    assert len(set(page.flame_colour(0.5, 2))) == 1 < len(set(page.flame_colour(0.8, 2)))
    page.press(Keys.ESCAPE)
    page.click("#fold")
    assert page.hover(0.7, 3)["name"] == "lex"
    page.click("#invert")
    assert page.hover(0.7, 1)["Self here"] == "80.0% · 80"
    assert [page.hover(0.6, depth)["name"] for depth in (1, 2, 3)] == ["lex", "draw", "main"]


def test_keyboard_and_a_link_to_the_view(page):
    path = export(scripted())
    page.open(path)
    page.press(Keys.DOWN)
    first = page.selected
    page.press(Keys.RIGHT)
    assert {first, page.selected} == {"early", "late"}
    second = page.selected
    page.press(Keys.ENTER, "d", "t", "+", "-", "+")
    assert set(page.fragment) == {"fn", "zoom", "theme", "range"}
    before = page.hover(0.5, 1), page.text("#details"), page.text("#scope")
    assert before[0]["name"] == second

    page.open(path, page.browser.current_url.split("#")[1])
    assert (page.hover(0.5, 1), page.text("#details"), page.text("#scope")) == before
    assert page.find("body").value_of_css_property("background-color") == "rgba(22, 25, 30, 1)"
    page.press(*[Keys.ESCAPE] * 3)
    assert page.fragment == {"theme": "dark"}
    page.press("2", Keys.DOWN, Keys.DOWN)
    assert page.selected == page.table()[1]["name"]

    page.open(path, "tab=no&event=9&fn=999&zoom=99999-3&threads=77&range=5-1&span=x&sort=%3C")
    assert page.hover(0.5, 0)["Total here"].startswith("100.0%")


def test_call_tree(page):
    page.open(export(save(SHAPES)), "tab=tree")

    def rows():
        return " ".join(f"{r['name']}:{r['total_cost']}:{r['self_cost']}" for r in page.table())

    assert rows() == "main:95:0 parse:60:10 lex:50:50 draw:25:0 idle:10:10 [cut]:5:0"
    page.click(".rows .name", "parse")
    page.press(Keys.LEFT, Keys.DOWN, Keys.RIGHT)
    assert rows() == "main:95:0 parse:60:10 draw:25:0 draw:25:0 idle:10:10 [cut]:5:0"
    page.press("i")
    assert rows() == "lex:80:80 parse:10:10 idle:10:10"


def test_a_stack_of_300000_frames(page):
    profile = save("main;" + "down;" * 300000 + "leaf 7\nmain;other 3\n")
    page.open(export(profile))
    page.press("2")
    check_table(page, profile)
    page.click(".rows .name", "leaf")
    page.press("3")
    assert page.text(".rows [aria-selected=true] .name") == "leaf"
    page.press("1", "r")
    assert page.hover(0.3, 3)["name"] == "leaf"
    assert "Frames beyond the first 999" in Path(export(profile, kind="svg")).read_text()


def test_a_long_name_keeps_its_telling_end(page):
    ends = {"Some." * 40: "insert", "library" * 30: "+0x4a10"}
    page.open(export(save("".join(f"{start}{end} 5\n" for start, end in ends.items()))))
    shown = page.all("#hottest .name > :last-child")
    assert {part.text for part in shown} == set(ends.values())
    assert all(part.get_property("scrollWidth") <= part.get_property("clientWidth") + 1
               for part in shown)


def test_measured_arcs_and_calls(page):
    profile = save("# callgrind format\nevents: Ir Dr\nfl=a.c\nfn=main\n1 10 1\n"
                   "cfn=a\ncalls=2 5\n2 50 5\ncfn=b\ncalls=1 9\n3 20 9\n"
                   "fn=a\n5 30 2\ncfn=b\ncalls=5000000000 9\n6 20 3\nfn=b\n9 40 12\n")
    page.open(export(profile))
    assert [tab.text for tab in page.all("#tabs button")] == ["Functions", "Source"]
    page.click(".rows .name", "b")
    check_neighbours(page, check_table(page, profile), "b")
    assert (page.table()[0]["calls"], "self_margin" in page.table()[0]) == (5000000001, False)
    page.click("#callers .neighbour", "main")
    page.click("#tab-source")
    assert [(row["place"], row["total"]) for row in page.table("#lines")[1:]] == [
        ("1", 10), ("2", 50), ("3", 20)]
    page.click("#tab-functions")
    page.click("#event option", "Dr")
    check_table(page, profile, "--event", "Dr")


def test_estimates_are_marked_as_such(page):
    run(build("viewed.c", "-pg"))
    page.open(export("gmon.out", "--exe", "viewed"))
    expected = {row["name"]: row for row in report("gmon.out", "--exe", "viewed")["functions"]}
    assert "Estimated" in page.text(".header") and "Total" not in page.text(".header")
    (row,) = [row for row in page.table() if row["name"] == "descend"]
    assert (row["total_cost"], row["calls"]) == (expected["descend"]["estimated_total"], 6)


def test_a_profile_of_calls_alone(page):
    program = build("viewed.c", "-fprofile-instr-generate", cc="clang")
    run(program)
    page.open(export("default.profraw"))
    assert [(row["name"].split(":")[-1], row["calls"]) for row in page.table()[1:3]] == [
        ("parse", 7), ("descend", 6)]
    assert "Self" not in page.text("body > main")
    page.press(Keys.DOWN, "2")
    failure = truprof("export", "default.profraw", "--format", "svg", status=1)
    assert "no costs to draw" in failure.stderr


def test_a_profile_with_no_samples(page):
    truprof("record", "-q", "-F", "1", "--", "true")
    page.open(export("profile.tp"))
    page.press(Keys.DOWN, Keys.ENTER, *"i2341")
    assert "no samples" in page.text("#quality") and "NaN" not in page.text("main")
    page.open(export("profile.tp", kind="svg"))
    assert list(svg_boxes(page).values()) == [[0, 100]]


def test_counted_calls_beside_waiting_time(page):
    truprof("record", "-q", "--calls", "--wall", "--", build("viewed.c", "-g"))
    page.open(export("profile.tp"), "tab=functions")
    page.press("/", "descend", Keys.ENTER, Keys.DOWN)
    check_neighbours(page, report(), "descend")
    assert page.neighbours("callers")["descend"][-1] == 5
    page.press(Keys.ESCAPE)
    for event in ("cpu-clock", "off-cpu"):
        page.click("#event option", event)
        shown = {row["name"]: row["total_cost"] for row in page.table()}
        assert shown["main"] == next(function["total"] for function in
                                     report("--event", event)["functions"]
                                     if function["name"] == "main")


def test_source_and_assembly_of_a_recording(page):
    truprof("record", "-q", "--", build("viewed.c", "-g", "-pthread"))
    assert "/* HOT */" not in Path(export("profile.tp")).read_text()
    page.open(export("profile.tp", "--source"), "tab=functions")
    check_table(page)
    assert "worker" in page.text("#timeline")
    page.click("#inline")
    check_table(page, "--no-inline")
    page.press("/", "parse", Keys.ENTER)
    page.click(".rows .name", "parse")
    assert "A symbol gives its name" in page.text("#details")
    page.press(Keys.ENTER)

    truth = {(row["name"], row["line"]): row for row in report("--by", "line")["rows"]}
    lines = {row["place"]: row for row in page.table("#lines")}
    hot, call = marked_line("viewed.c", "HOT"), marked_line("viewed.c", "INLINED HERE")
    assert "/* HOT */" in lines[str(hot)]["code"] and "inlines mix" in lines[str(call)]["code"]
    assert lines[str(hot)]["self"] == truth["mix", hot]["self"]
    assert lines[str(call)]["total"] == truth["parse", call]["total"]
    assembly = page.table("#instructions")
    assert sum(row["self"] or 0 for row in assembly) == page.value("#self")
    assert any(f"mix:{hot} in parse:{call}" in row["code"] for row in assembly)
    page.click("#lines .rows .row", "/* HOT */")
    related = [row["code"] for row in page.table("#instructions") if "related" in row["marks"]]
    assert any("mul" in code for code in related) and "ret" not in related


CHANGED = "main;parse;lex 5000\nmain;parse 1010\nmain;draw;draw;draw;lex 6000\nmain;new 990\n"
BASE = "main;parse;lex 5000\nmain;parse 3000\nmain;draw;draw;draw;lex 3000\nmain;gone 2000\n"


@pytest.mark.parametrize("command", [("view", "--no-open", "--base"), ("diff", "--format", "html")])
def test_comparison(page, command):
    truprof(*command, save(BASE, "old"), save(CHANGED, "new"), "-o", "page.html")
    page.open("page.html")
    rows = {row["name"]: row for row in page.table()}
    assert {name: (row["self_old"], row["self_new"], row["total_change"])
            for name, row in rows.items()} == {
        "main": (0, 0, 0), "parse": (3000, 1010, -1990), "draw": (0, 0, 3000),
        "lex": (8000, 11000, 3000), "gone": (2000, 0, -2000), "new": (0, 990, 990)}
    assert page.hover(0.7, 2) == {
        "name": "draw", "Old": "3,000", "New": "6,000", "Change": "+3,000 (+100.0%)"}
    (red, _, blue), (shrunk_red, _, shrunk_blue) = (page.flame_colour(x, 2) for x in (0.7, 0.2))
    assert red > blue and shrunk_red < shrunk_blue
    page.click("#old")
    assert page.hover(0.95, 2)["name"] == "gone"
    page.click("#invert")
    assert page.hover(0.1, 1)["New"] == "11,000"
    page.click(".rows .name", "draw")
    page.click("#tab-functions")
    assert (page.selected, page.value("#total")) == ("draw", 6000)


def hostile_profile():
    return save("".join(f"{name};leaf {len(HOSTILE) - i}\n" for i, name in enumerate(HOSTILE)))


def test_names_stay_text_in_the_page(page):
    profile = hostile_profile()
    page.open(export(profile))
    assert page.hover(0.01, 1)["name"] == HOSTILE[0]
    page.at_flame(0.01, 1).click().perform()
    for tab in "342":
        page.press(tab)
    check_table(page, profile)
    assert page.selected == HOSTILE[0] and not page.all("img")


def test_paths_arguments_and_source_stay_text_in_the_page(page):
    source = Path("<img src=x onerror=alert(1)>.c").resolve()
    source.write_text(f"int main(void) {{ /* {HOSTILE[0]} */ "
                      "for (volatile int i = 0; i < 50000000; i++); }")
    truprof("record", "-q", "--", build(source, "-g"), HOSTILE[0])
    page.open(export("profile.tp", "--source"))
    page.click("#tab-source")
    assert HOSTILE[0] in page.text("#title") and HOSTILE[0] in page.text("#lines")
    assert source.name in page.text("#details") and not page.all("img")


def svg_boxes(page):
    """{title: (left, width)} of the visible boxes, in percent."""
    return dict(page.browser.execute_script("""
        const whole = document.querySelector('#boxes rect').getBoundingClientRect();
        return [...document.querySelectorAll('#boxes rect')].map((rect) => {
          const { left, width } = rect.getBoundingClientRect();
          return width && [rect.previousSibling.textContent,
            [left - whole.left, width].map(size => Math.round(100 * size / whole.width))];
        }).filter(Boolean);"""))


def test_svg_zooms_and_searches(page):
    page.open(export(save(SHAPES), kind="svg"))
    boxes = svg_boxes(page)
    assert boxes["parse (60, 60.0%)"] == [0, 60] and boxes["lex (25, 25.0%)"] == [60, 25]
    page.all("#boxes rect")[2].click()
    assert svg_boxes(page) == {"all (100, 100.0%)": [0, 100], "main (95, 95.0%)": [0, 100],
                               "parse (60, 60.0%)": [0, 100], "lex (50, 50.0%)": [0, 83]}
    page.press(Keys.ESCAPE)
    assert svg_boxes(page) == boxes
    page.find("#search").click()
    page.browser.switch_to.alert.send_keys("R")
    page.browser.switch_to.alert.accept()
    assert page.text("#search") == '"R": 85.0%'


def test_differential_svg_shows_the_mean_of_several_runs(page):
    truprof("diff", "--format", "svg", "-o", "diff.svg", save(BASE, "old"), "old", "vs",
            save(CHANGED, "new"))
    page.open("diff.svg")
    assert svg_boxes(page)["parse (8,000 to 6,010, -1,990)"] == [0, 46]
    fills = {box.find_element("css selector", "text").text:
             box.find_element("css selector", "rect").get_attribute("fill")[:6]
             for box in page.all("#boxes svg")}
    assert (fills["main"], fills["draw"], fills["parse"]) == ("#e4e4e", "hsl(4,", "hsl(21")


def test_names_stay_text_in_svg(page):
    page.open(export(hostile_profile(), kind="svg"))
    labels = {label.get_property("textContent") for label in page.all("#boxes text")}
    assert labels == {"all", "leaf", *HOSTILE[:5], "\\x1b[31mred", "bad\\xff\\xfeutf", "\ufffd",
                      "__proto__"}


def test_view_without_a_display_prints_the_path_of_a_private_page():
    save(SHAPES, "index.tp")
    result = truprof("view", "index.tp", env={})
    path = Path("index.truprof.html").resolve()
    assert result.stdout == f"{path}\n" and "no display" in result.stderr
    assert path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("variables", [{"DISPLAY": ":9"}, {"BROWSER": "absent:xdg-open"}])
def test_view_opens_the_page(variables):
    run("mkfifo", "opened")
    Path(save('#!/bin/sh\necho "$1" > opened\n', "xdg-open")).chmod(0o755)
    result = truprof("view", save(SHAPES), "-o", "-a $b.html", env={"PATH": ".", **variables})
    assert run("cat", "opened").stdout == result.stdout == f"{Path('-a $b.html').resolve()}\n"


def test_view_leaves_no_page_after_a_failure():
    assert "absent.tp" in truprof("view", "absent.tp", status=1).stderr
    assert "-o FILE" in truprof("view", save(SHAPES), "-o", "no/page.html", status=1).stderr
    assert not list(Path().glob("*html*"))
