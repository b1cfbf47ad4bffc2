"""Source lines and inlined frames, however they were compiled and wherever they are kept."""

import contextlib
import random
import shutil
from pathlib import Path

import pytest
from debug_fixtures import (LANDMARK_FRAMES, SOURCES, Debuginfod, build_id, build_walk, frames_at,
                            landmark, path_by_id, section_span, split_off)
from harness import build, need, nm, record, run, shares, truprof, where
from symbolizer import compare, text_addresses

BIG_ENDIAN_64 = "--target=aarch64_be-linux-gnu -fuse-ld=lld"


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    return build("inlined/shapes.cpp", "-g", output=tmp_path_factory.mktemp("plain") / "shapes")


def assert_agrees(binary, reference=None, addresses=None):
    """With llvm-symbolizer, by default at a thousand addresses."""
    answers, differences = compare(binary, addresses or text_addresses(binary, 1000), reference)
    assert not differences
    assert any(len(answer["frames"]) > 2 for answer in answers)


def assert_right(binary):
    assert frames_at(binary, landmark(binary)) == LANDMARK_FRAMES
    assert not truprof("where", binary, hex(landmark(binary))).stderr
    start, size = nm(binary)["walk"]
    assert_agrees(binary, addresses=range(start, start + size))


@pytest.mark.parametrize("cc", ["gcc", "clang"])
@pytest.mark.parametrize("flags", [
    "-gdwarf-2", "-gdwarf-3", "-gdwarf-4", "-gdwarf-5", "-gdwarf-5 -gdwarf64", "-O0", "-m32",
    "-gdwarf-4 -gsplit-dwarf", "-gdwarf-5 -gsplit-dwarf", "-gdwarf-4 -ffunction-sections",
    "-gdwarf-5 -gsplit-dwarf -ffunction-sections", "-gdwarf-4 -gsplit-dwarf -ffunction-sections"])
def test_versions_and_forms(cc, flags):
    assert_right(build_walk(*flags.split(), cc=cc))


@pytest.mark.parametrize("cc, flags", [
    ("gcc", "-flto"), ("clang", "-flto -fuse-ld=lld"), ("clang", "-flto=thin -fuse-ld=lld"),
    ("gcc", "-g1"), ("clang", "-gline-tables-only"), ("clang", "-fno-integrated-as"),
    ("aarch64-linux-gnu-gcc", ""), ("powerpc-linux-gnu-gcc", "-gdwarf-4"),
    ("powerpc-linux-gnu-gcc", "-gz"), ("clang", BIG_ENDIAN_64)])
def test_compilers_and_machines(cc, flags):
    assert_right(build_walk(*flags.split(), cc=cc))


def test_big_endian_split_units():
    """llvm-symbolizer 14 misreads these."""
    binary = build_walk(*BIG_ENDIAN_64.split(), "-gsplit-dwarf", cc="clang")
    assert frames_at(binary, landmark(binary)) == LANDMARK_FRAMES


@pytest.mark.parametrize("cc, main_cc", [("gcc", "clang"), ("clang", "gcc")])
def test_objects_of_two_compilers(cc, main_cc):
    """Only gcc's are listed in .debug_aranges."""
    binary = build_walk(cc=cc, main_cc=main_cc)
    assert_right(binary)
    assert frames_at(binary, nm(binary)["main"][0])[-1]["file"] == str(SOURCES / "main.c")


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
@pytest.mark.parametrize("cc, version", [("gcc", 4), ("gcc", 5), ("clang", 4), ("clang", 5)])
def test_discarded_code_hides_no_live_code(cc, version, linker):
    need(f"ld.{linker}")
    binary = build_walk(f"-gdwarf-{version}", "-ffunction-sections", "-fPIE", cc=cc,
                        link=["-pie", "-Wl,--gc-sections", f"-fuse-ld={linker}"])
    assert "unused" not in nm(binary)
    assert frames_at(binary, landmark(binary)) == LANDMARK_FRAMES
    assert frames_at(binary, nm(binary)["main"][0])[-1]["file"] == str(SOURCES / "main.c")


@pytest.mark.parametrize("cc, flags", [
    ("g++", "-flto"), ("g++", "-gsplit-dwarf -fdebug-types-section"), ("clang++", "")])
def test_cpp(cc, flags, shapes):
    binary = build("inlined/shapes.cpp", "-g", *flags.split(), cc=cc)
    assert_agrees(binary, shapes if "-gsplit-dwarf" in flags else None)


def test_functions_without_linkage_names_get_their_scopes(shapes):
    names = {frame["name"] for answer in where(shapes, *text_addresses(shapes))
             for frame in answer["frames"]}
    assert names >= {"shapes::(anonymous namespace)::Ruler::measure",
                     "shapes::(anonymous namespace)::Ruler::measure::{lambda}::operator()"}


def test_rust():
    need("rustc")
    run("rustc", "-O", "-g", SOURCES / "sums.rs")
    ((start, size),) = [place for name, place in nm("sums").items() if "Counter3sum" in name]
    assert_agrees("sums", addresses=[*range(start, start + size), *text_addresses("sums", 2000)])


@pytest.mark.parametrize("method", ["zlib", "zlib-gnu", "zstd"])
def test_compressed_sections(method, shapes):
    run("objcopy", f"--compress-debug-sections={method}", shapes, "packed")
    assert Path("packed").stat().st_size < shapes.stat().st_size
    assert_agrees("packed", shapes)


def test_the_c_library():
    """Its debug file is found by build id, and is large enough to be unpacked on a thread."""
    libc = run("gcc", "-print-file-name=libc.so.6").stdout.strip()
    if not path_by_id("/", libc).exists():
        need("libc6-dbg")
    assert_agrees(libc, addresses=text_addresses(libc, 2000))


@pytest.mark.parametrize("place", ["walk.debug", ".debug/walk.debug",
                                   "root/usr/lib/debug/{here}/walk.debug", "{by_id}"])
def test_separate_debug_file(place):
    binary = build_walk()
    address = landmark(binary)
    split_off(binary, place.format(here=Path.cwd(), by_id=path_by_id("root", binary)),
              link=place != "{by_id}")
    Path("elsewhere").mkdir()
    Path("elsewhere/link").symlink_to(binary)
    for path in (binary, "walk", "elsewhere/link"):
        assert frames_at(path, address, "--sysroot", "root") == LANDMARK_FRAMES


@pytest.mark.parametrize("identity", ["sha1", "none"])
def test_debug_file_must_be_of_the_same_build(identity):
    link = [f"-Wl,--build-id={identity}"]
    binary = build_walk(link=link)
    address = landmark(binary)
    split_off(binary, "walk.debug", link=True)
    assert frames_at(binary, address) == LANDMARK_FRAMES
    split_off(build_walk("-O1", link=link, output="other"), "walk.debug")
    assert frames_at(binary, address) == []
    assert "walk.debug is from another build" in truprof("where", binary, hex(address)).stderr


@pytest.mark.parametrize("damaged", [False, True])
def test_mini_debug_info(damaged):
    need("xz")
    binary = build_walk()
    address = landmark(binary)
    split_off(binary, "mini")
    run("objcopy", "--strip-debug", "mini")
    packed = run("xz", "-c", "mini", text=False).stdout
    Path("mini").write_bytes(packed[:len(packed) // 2] if damaged else packed)
    run("objcopy", "--add-section", ".gnu_debugdata=mini", binary)
    assert where(binary, address)[0]["function"]["symbol"] == (None if damaged else "walk")
    assert ("MiniDebugInfo is damaged" in truprof("where", binary, "0").stderr) == damaged


@pytest.mark.parametrize("options", [[], ["--dwarf-5"]])
def test_dwz(options, shapes):
    need("dwz")
    binary = shutil.copy(shapes, "shrunk")
    run("dwz", *options, "-m", "common.debug", binary, shutil.copy(shapes, "twin"))
    assert_agrees(binary, shapes)

    Path("common.debug").unlink()
    addresses = text_addresses(binary, 200)
    assert "'common.debug' is missing" in truprof("where", binary, *map(hex, addresses)).stderr
    assert ([[frame["line"] for frame in answer["frames"]] for answer in where(binary, *addresses)]
            == [[frame["line"] for frame in answer["frames"]]
                for answer in where(shapes, *addresses)])


@pytest.mark.parametrize("cc, version, packer", [
    ("gcc", 4, "dwp"), ("gcc", 4, "llvm-dwp"), ("clang", 4, "llvm-dwp"), ("clang", 5, "llvm-dwp")])
def test_package_of_split_units(cc, version, packer):
    need(packer)
    binary = build_walk(f"-gdwarf-{version}", "-gsplit-dwarf", "-ffunction-sections", cc=cc)
    run(packer, "main.dwo", "walk.dwo", "-o", "walk.dwp")
    for name in ("main.dwo", "walk.dwo"):
        Path(name).unlink()
    assert frames_at(binary, landmark(binary)) == LANDMARK_FRAMES


def test_split_units_that_moved_with_the_binary():
    Path("built").mkdir()
    with contextlib.chdir("built"):
        build_walk("-gsplit-dwarf")
    Path("built").rename("moved")
    assert frames_at("moved/walk", landmark("moved/walk")) == LANDMARK_FRAMES


@pytest.mark.parametrize("stale, cause", [(False, "cannot be found"), (True, "another build")])
def test_lost_split_unit_costs_only_inlined_frames(stale, cause):
    binary = build_walk("-gsplit-dwarf")
    Path("walk.dwo").unlink()
    if stale:
        build_walk("-gsplit-dwarf", "-O0", output="other")
    assert frames_at(binary, landmark(binary)) == [{**LANDMARK_FRAMES[0], "name": "walk"}]
    note = truprof("where", binary, hex(landmark(binary))).stderr
    assert "walk.dwo" in note and cause in note


@pytest.mark.parametrize("flags", ["-gdwarf-5", "-gz"])
@pytest.mark.parametrize("section", [".debug_info", ".debug_abbrev", ".debug_line"])
def test_ruined_section_costs_only_lines(section, flags):
    binary = build_walk(flags)
    address, span = landmark(binary), section_span(binary, section)
    with binary.open("r+b") as file:
        file.seek(span.start)
        file.write(b"\xee" * len(span))
    assert where(binary, address)[0]["function"]["name"] == "walk"
    assert "is damaged" in truprof("where", binary, hex(address)).stderr


@pytest.mark.parametrize("cc, flags", [("gcc", "-gdwarf-4"), ("gcc", "-gsplit-dwarf"),
                                       ("clang", "-gdwarf-5")])
def test_random_damage_never_costs_the_function(cc, flags):
    binary = build_walk(flags, "-ffunction-sections", cc=cc)
    start, size = nm(binary)["walk"]
    victim = Path("walk.dwo" if flags == "-gsplit-dwarf" else binary)
    names = [word for word in run("readelf", "-SW", victim).stdout.split() if ".debug_" in word]
    spans = [section_span(victim, name) for name in names]
    intact, chance = victim.read_bytes(), random.Random(1)
    for _ in range(50):
        damaged = bytearray(intact)
        for _ in range(4):
            damaged[chance.choice(chance.choice(spans))] = chance.choice([0, 1, 0x7f, 0x80, 0xff])
        victim.write_bytes(damaged)
        answers = where(binary, *range(start, start + size))
        assert {answer["function"]["symbol"] for answer in answers} == {"walk"}


def test_debuginfod_is_asked_only_on_request():
    binary, unknown = build_walk(), build_walk("-O1", output="unknown")
    address = hex(landmark(binary))
    split_off(binary, "served/walk.debug")
    run("strip", unknown)
    with contextlib.closing(Debuginfod("served")) as server:
        server.wait_for(build_id(binary))
        options = {"env": server.environment}
        assert "step.h" not in truprof("where", binary, address, **options).stdout
        assert not server.asked_by_client()
        assert "step.h" in truprof("where", "--debuginfod", binary, address, **options).stdout
        assert "no debuginfod server has" in truprof("where", "--debuginfod", unknown, address,
                                                     **options).stderr
    assert "set DEBUGINFOD_URLS" in truprof("where", "--debuginfod", binary, address,
                                            env={"DEBUGINFOD_URLS": ""}).stderr


def test_record_downloads_only_for_binaries_with_samples():
    """The library has no code that runs, not even to start it."""
    idle = build_walk("-fPIC", link=["-shared"], output="libidle.so")
    binary = build("annotated.c", "-g", "-Wl,--no-as-needed", idle)
    for file in (idle, binary):
        split_off(file, f"served/{file.name}.debug")
    with contextlib.closing(Debuginfod("served")) as server:
        server.wait_for(build_id(binary))
        assert "work" not in shares(record(binary, env=server.environment))
        assert not server.asked_by_client()
        assert "mix" in shares(record(binary, options=["--debuginfod"], env=server.environment))
        assert build_id(idle) not in server.asked_by_client()
