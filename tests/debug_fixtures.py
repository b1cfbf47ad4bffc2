"""Builds a program whose inlined frames are known, and moves its debug information about."""

import contextlib
import os
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

from harness import PROGRAMS, build, marked_line, need, nm, run, where

SOURCES = PROGRAMS / "inlined"
LANDMARK_FRAMES = [
    {"name": name, "file": str(SOURCES / file), "line": marked_line(SOURCES / file, mark)}
    for name, file, mark in [("step", "step.h", "IN STEP"), ("stride", "walk.c", "IN STRIDE"),
                             ("walk", "walk.c", "IN WALK")]]


def build_walk(*flags, cc="gcc", main_cc=None, link=(), output="walk"):
    """It needs no C library, so any target will do."""
    need(cc, main_cc or cc)
    for compiler, name in [(main_cc or cc, "main"), (cc, "walk")]:
        run(compiler, "-O2", "-g", *flags, "-c", SOURCES / f"{name}.c", "-o", f"{name}.o")
    run(cc, "-O2", "-g", *flags, "-nostdlib", "-Wl,-e,main,--build-id", "main.o", "walk.o", *link,
        "-o", output)
    return Path(output).resolve()


def landmark(binary):
    return nm(binary)["landmark"][0]


def frames_at(binary, address, *options):
    return where(binary, address, options=options)[0]["frames"]


def build_id(binary):
    return run("readelf", "-n", binary).stdout.split("Build ID: ")[1].split()[0]


def split_off(binary, debug_file, link=False):
    """Strips the binary, keeping its symbols and DWARF in another file."""
    Path(debug_file).parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", binary, debug_file)
    run("objcopy", "--strip-all", *[f"--add-gnu-debuglink={debug_file}"] * link, binary)


def path_by_id(root, binary):
    digits = build_id(binary)
    return Path(root, "usr/lib/debug/.build-id", digits[:2], f"{digits[2:]}.debug")


def section_span(binary, name):
    """Where a section lies in the file."""
    lines = run("readelf", "-SW", binary, status=None).stdout.splitlines()
    (fields,) = [line.split("]")[1].split() for line in lines if f"] {name} " in line]
    return range(int(fields[3], 16), int(fields[3], 16) + int(fields[4], 16))


class Debuginfod:
    """A real server of the files in a folder."""

    def __init__(self, folder):
        need("debuginfod")
        loopback = build("loopback.c", "-shared", "-fPIC")
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self.environment = {**os.environ, "DEBUGINFOD_URLS": self.url, "no_proxy": "127.0.0.1",
                            "DEBUGINFOD_CACHE_PATH": str(Path("cache").resolve())}
        self.log = Path("debuginfod.log").resolve()
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                ["debuginfod", "-F", "-p", str(port), "-d", ":memory:", "-c", "1", folder],
                stdout=log, stderr=log,
                env={**os.environ, "DEBUGINFOD_URLS": "", "LD_PRELOAD": str(loopback)})

    def wait_for(self, identity):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(1200):
            assert self.process.poll() is None, self.log.read_text()
            with contextlib.suppress(OSError), opener.open(
                    f"{self.url}/buildid/{identity}/debuginfo"):
                return
            time.sleep(0.05)
        raise TimeoutError(self.log.read_text())

    def asked_by_client(self):
        """The build ids in the client's cache, which remembers failures too."""
        return {path.parent.name for path in Path("cache").glob("*/debuginfo")}

    def close(self):
        self.process.kill()
        self.process.wait()
