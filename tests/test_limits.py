"""What docs/limits.md says: large inputs are read, and absurd ones refused in little memory."""

import gzip
import lzma
import re
import resource
import struct
import zlib
from pathlib import Path

import pytest

from debug_fixtures import build_walk, landmark, section_span
from harness import TRUPROF, folded, report, run, truprof
from imports import write
from perf_file import PerfFile
from saved_profile import Profile

MIB = 1 << 20
SANITIZED = b"__asan_init" in Path(TRUPROF).read_bytes()


def capped(*arguments, memory=1024 * MIB, **options):
    """Runs truprof in 1 GiB and a minute of CPU time. A sanitizer needs all the address space."""
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))

    return truprof(*arguments, preexec_fn=cap, **options)


def refusal(content):
    return capped("report", write(content), status=1).stderr


def name_of(symbol):
    return capped("export", write(f"{symbol} 1\n"), "--format", "folded").stdout[:-len(" 1\n")]


def varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number >> 7)


def field(number, body):
    return varint(number << 3 | 2) + varint(len(body)) + body


def pprof(inlined, depth):
    """One sample, `depth` times at an address that has `inlined` frames."""
    return (field(1, b"\x08\1\x10\2") + field(2, field(1, b"\1" * depth) + field(2, b"\1"))
            + field(4, b"\x08\1" + field(4, b"\x08\1") * inlined) + field(5, b"\x08\1\x10\3")
            + b"".join(field(6, text) for text in [b"", b"samples", b"count", b"f"]))


def zstd_run(byte, size):
    """A zstd frame that states its size, and repeats one byte."""
    block = 128 << 10
    blocks = [(block << 3 | 2 | last).to_bytes(3, "little") + byte for last in (0, 1)]
    return (b"\x28\xb5\x2f\xfd\xc0\x38" + struct.pack("<Q", size)
            + blocks[0] * (size // block - 1) + blocks[1])


def test_a_deep_stack_is_read_and_saved():
    stack = ("main",) + ("descend",) * 400_000
    capped("merge", write(gzip.compress(f"{';'.join(stack)} 1\n".encode())), "-o", "profile.tp")
    assert folded() == {stack: 1}


@pytest.mark.parametrize("make", [lambda n: "f;" * n + "f 1\n", lambda n: pprof(1, n)],
                         ids=["folded", "pprof"])
def test_stack_depth(make):
    assert "deeper than the limit of 16777216 frames" in refusal(make(17 * MIB))


def test_pprof_export_is_not_held_in_memory():
    profile, depth, count = Profile(), 1 << 16, 1100
    profile.add("main;f")
    stacks, samples = profile.tables["stacks"], profile.tables["samples"]
    stacks += [(parent, 1) for parent in range(1, depth - 1)]
    samples[:] = [(*samples[0][:-1], depth - 1 - number) for number in range(count)]
    capped("export", profile.save(), "--format", "pprof", "-o", "out", memory=128 * MIB)
    content = gzip.decompress(Path("out").read_bytes())
    lengths = [len(match) for match in re.findall(rb"\x02{1000,}\x01", content)]
    assert lengths == [depth - number for number in range(count)]


def test_inlining():
    assert report(write(pprof(10_000, 3)))["functions"]
    assert "inlined deeper than the limit of 10000" in refusal(pprof(10_001, 1))
    assert "inlined frames, the limit for its size" in refusal(pprof(10_000, 100_000))


def test_long_cxx_names_are_demangled():
    types = [f"Type{number}" for number in range(100)]
    argument = "5TupleI" + "".join(f"{len(name)}{name}" for name in types) + "E"
    spelled = f"Tuple<{', '.join(types)}>"
    assert name_of(f"_Z1f{argument * 200}") == f"f({', '.join([spelled] * 200)})"


def silent_cxx(depth):
    """A pack expansion of a type that doubles at each level, and is searched before printing."""
    numbers = [str(n) if n < 10 else chr(ord("A") + n - 10) for n in range(36)]
    numbers += ["1" + digit for digit in numbers]
    inner = "1aIiiE"
    for level in range(depth):
        inner = f"S_I{inner}S{numbers[level]}_E"
    return f"_Z1f1aDp{inner}"


def doubling_d(depth):
    """Each argument is an associative array from the one before to the one before."""
    symbol, latest = "_D1fFHii", 5
    for _ in range(depth):
        start = len(symbol)
        symbol += "H" + "".join(f"Q{chr(ord('a') + at - latest)}" for at in (start + 1, start + 3))
        latest = start
    return symbol + "Zv"


@pytest.mark.parametrize("symbol", [
    silent_cxx(60),
    doubling_d(60),
    "_RINvC1a1fuEINvC1a1gFGzzzzzzzzzz_EuE",
    "_D1a" + "FS1a" * 40,
    "_ZN1acv" + "T_I" * 20 + "i" * 150 + "E" * 20 + "Ev",
    "_Z1f" + "P" * 500_000 + "i",
    "_Z1fIiEv" + ("1aI" + "1aIiERT_" * 100 + "E") * 1000,
    "_Z1f1aIiiE" + "".join(f"S_IS{n}_S{n}_E" for n in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
    "_D1fF" + "P" * 100_000 + "iZv",
], ids=["silent", "doubling D", "lifetimes", "D by trial", "casts by trial", "deep", "wide",
        "doubling", "D"])
def test_symbols_that_cannot_be_demangled_are_kept(symbol):
    assert name_of(symbol) == symbol


def test_many_such_symbols_take_no_longer_than_a_few():
    symbols = [doubling_d(60).replace("1f", f"5f{number}") for number in range(1000, 3000)]
    text = "".join(f"{symbol} 1\n" for symbol in [*symbols, "_Z1fv"])
    names = capped("export", write(text), "--format", "folded").stdout
    assert sorted(names.splitlines()) == [f"{name} 1" for name in [*symbols, "f()"]]


def test_many_functions_that_share_a_huge_name():
    numbers = [varint(number) for number in range(1, 100_000)]
    tables = b"".join(
        field(2, field(1, number) + field(2, b"\1"))
        + field(4, b"\x08" + number + field(4, b"\x08" + number))
        + field(5, b"\x08" + number + b"\x10\3\x28" + number) for number in numbers)
    name = "f" * 8 * MIB
    strings = b"".join(field(6, text) for text in [b"", b"samples", b"count", name.encode()])
    assert "the limit for its size" in refusal(field(1, b"\x08\1\x10\2") + tables + strings)
    files = "".join(f"fl=f{number}\nfn=(1)\n1 1\n" for number in range(100_000))
    assert "the limit for its size" in refusal(f"events: Ir\nfn=(1) {name}\n{files}")


def test_many_mappings_in_falling_order_and_many_forks():
    file = PerfFile()
    for page in range(300_000, 0, -1):
        file.mmap(f"/absent/{page % 3}", page << 12, 1 << 12)
    for child in range(100, 20_100):
        file.fork(child, 1)
        file.mmap("/absent/own", child << 12, 1 << 12, time=2, pid=child)
    for pid, page in [(100, 100), (100, 101), (7, 100)]:
        file.sample(page << 12, time=3, pid=pid)
    text = capped("report", write(file.as_file()), "--by", "binary", "--format", "csv").stdout
    assert sorted(re.findall(r"/absent/(\w+)", text)) == ["1", "2", "own"]


def test_a_long_pipe_is_kept_on_disk():
    def piped(folder, status):
        script = """(echo 'first 1'; yes "$2 1" | head -n 300000; echo 'last 2') |
                    TMPDIR="$1" "$0" export - --format folded -o -"""
        return run("sh", "-c", script, TRUPROF, folder, name, status=status)

    name = "f" * 1000
    Path("spool").mkdir()
    lines = piped("spool", 0).stdout.splitlines()
    assert sorted(lines) == [f"{name} 300000", "first 1", "last 2"]
    assert not list(Path("spool").iterdir())
    assert "in absent: No such file" in piped("absent", 1).stderr


def test_long_ocaml_names_are_demangled():
    modules = "A." * 2 * MIB
    assert name_of(f"caml{modules}f_1") == f"{modules}f"


def test_events():
    names = [f"e{number}" for number in range(50_000)]
    callgrind = f"events: {' '.join(names)}\n" + "".join(f"fn={name}\n1 1\n" for name in names)
    script = "".join(f"p 1 1.0: 1 {name}:\n\t1 f (/absent)\n\n" for name in names)
    for text in callgrind, script:
        assert "more events than the limit of 4096" in refusal(text)


def test_name_length():
    assert "longer than the limit of 16 MiB" in refusal("f" * 17 * MIB + " 1\n")


def test_line_length():
    with open("input", "wb") as sparse:
        sparse.truncate(513 * MIB)
    assert "longer than the limit of 512 MiB" in capped("report", "input", status=1).stderr


def test_gzip():
    message = refusal(gzip.compress(bytes(16 * MIB)) * 64)
    assert "MiB, the limit for its size" in message and "gunzip" in message


def test_saved_profile():
    def saved(size, count):
        piece = zstd_run(b"\x7f", size)
        header = struct.pack("<II", len(piece), len(piece) ^ 0xFFFFFFFF)
        return b"\x89truprof\r\n\x1a\n\1\0\0\0" + (header + piece) * count

    assert "over the limit of 256 MiB" in refusal(saved(257 * MIB, 1))
    assert "MiB, the limit for its size" in refusal(saved(256 * MIB, 100))


def test_compressed_perf_data():
    file = PerfFile()
    packed = run("zstd", input=file.record(68, b"") * 5 * MIB, text=False).stdout
    file.records.append(file.record(81, packed))
    assert "records, the limit for its size" in refusal(file.as_file())


def test_llvm_names():
    packed = zlib.compress(bytes(MIB))
    names = varint(500 * MIB) + varint(500 * len(packed)) + packed * 500
    header = struct.pack("<11Q", 0xFF6C70726F667281, 8, 0, 0, 0, 0, 0, len(names), 0, 0, 1)
    assert "MiB, the limit for its size" in refusal(header + names + bytes(-len(names) % 8))


def messages_for(binary, address):
    result = capped("where", binary, hex(address))
    assert "walk" in result.stdout
    return result.stderr


def test_compressed_section():
    binary = build_walk("-gz")
    data, start = bytearray(binary.read_bytes()), section_span(binary, ".debug_info")[0]
    struct.pack_into("<Q", data, start + 8, 8 << 30)
    binary.write_bytes(data)
    assert "or unpacks to more than 256 MiB" in messages_for(binary, landmark(binary))


def test_mini_debug_info():
    binary = build_walk("-rdynamic", "-shared")
    address = landmark(binary)
    packer = lzma.LZMACompressor(preset=0)
    write(b"".join(packer.compress(bytes(MIB)) for _ in range(280)) + packer.flush(), "packed")
    run("objcopy", "--strip-all", "--add-section=.gnu_debugdata=packed", binary)
    assert "MiniDebugInfo unpacks to more than" in messages_for(binary, address)


def test_code_that_is_larger_than_its_file():
    binary = build_walk("-Wl,-z,noseparate-code")
    data, address = bytearray(binary.read_bytes()), landmark(binary)
    struct.pack_into("<Q", data, 40, 0)  # no sections
    struct.pack_into("<HH", data, 60, 0, 0)
    header = data.index(struct.pack("<II", 1, 5), 64)  # the executable segment's
    struct.pack_into("<QQ", data, header + 32, 2**64 - 1, 2**64 - 1)
    binary.write_bytes(data)
    assert "cut short" in capped("symbols", binary, status=1).stderr
    file = PerfFile()
    file.mmap(binary, 0x1000, 0x10000)
    file.sample(0x1000 + address)
    assert "walk" in capped("report", write(file.as_file()), "--exe", binary).stdout
