"""What the tests of the code map share."""

import json
from pathlib import Path

from harness import PROGRAMS, build, need, nm, run, truprof, where

# The prefixes of each machine's tools.
MACHINES = {"x86-64": "", "aarch64": "aarch64-linux-gnu-"}


def functions(binary):
    """What `symbols` lists, with addresses as numbers and ranges as ranges."""
    listing = truprof("symbols", "--format", "json", binary).stdout
    result = [json.loads(line) for line in listing.splitlines()]
    for function in result:
        function["address"] = int(function["address"], 16)
        starts = [(int(part["address"], 16), part["size"]) for part in function["ranges"]]
        function["ranges"] = [range(start, start + size) for start, size in starts]
    return result


def function_at(binary, address):
    return where(binary, address)[0]["function"]


def entries_at(binary, addresses):
    """The entry of the function at each address, or None."""
    answers = where(binary, *addresses)
    return [answer["function"] and int(answer["function"]["address"], 16) for answer in answers]


def objcopy(binary, *options, prefix=""):
    need(f"{prefix}objcopy")
    copy = Path(f"{binary}.copy")
    run(f"{prefix}objcopy", *options, binary, copy)
    return copy


def build_routines(*flags, prefix=""):
    """The hand-written routines, and the addresses of all their labels."""
    program = build("code_map/spin.c", PROGRAMS / "code_map/routines.S", *flags, cc=f"{prefix}gcc")
    labels = {name: address for name, (address, _) in nm(program).items()}
    return objcopy(program, "--wildcard", "--strip-symbol=at_*", prefix=prefix), labels


def build_freestanding(target):
    """A shared library for one of clang's targets."""
    need("ld.lld")
    return build("code_map/freestanding.c", f"--target={target}", "-fuse-ld=lld", "-nostdlib",
                 "-shared", "-fPIC", cc="clang")


def without_section_headers(binary):
    """As sstrip leaves a 64-bit file."""
    contents = bytearray(binary.read_bytes())
    contents[0x28:0x30] = bytes(8)
    contents[0x3a:0x40] = bytes(6)
    copy = Path(f"{binary}.headless")
    copy.write_bytes(contents)
    copy.chmod(0o755)
    return copy
