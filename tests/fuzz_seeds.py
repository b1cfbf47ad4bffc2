"""usage: fuzz_seeds.py FOLDER

Writes seeds/TARGET/* for each fuzz target, and in files/ the binaries that those name. With the
same compilers they are the same each time, so nothing here is sampled or timed.
"""

import gzip
import os
import shutil
import struct
import sys
from pathlib import Path

import gmon_file
import perf_file
from harness import PROGRAMS, build, need, nm, run, truprof
from imports import build_id
from test_imports import CALLGRIND, PMCSTAT, SCRIPT

SMALL = ["-Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=16",
         f"-ffile-prefix-map={PROGRAMS}=.", "-save-temps", "-fdebug-prefix-map=/proc/self/cwd=."]
BARE = ["-nostdlib", "-Wl,-e,main,--unresolved-symbols=ignore-all"]
SYMBOLS = """
_ZNSt6vectorIiSaIiEE9push_backERKi.constprop.0.cold _ZZ4mainENKUliE_clEi@@V1 memcpy@GLIBC_2.2.5
_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE.llvm.12 _RNvCs1_5crate4main
_RNvMs_NtCs1_5crate6parserNtB4_6Parser4next _RNvYNtCs1_1a1SNtB4_1T1f _RINvNtC3std3mem4dropjEC1a
_D3std5range__T4takeTAiZQjFNaNbQlmZQp _D6shapes5Queue3popMFZi __solver_MOD_step relax_
camlStdlib__List__map_123 camlTrees.$2b$2b_45 camlTrees__fun_7 P$STACKS_$$_PUSH$LONGINT$$BOOLEAN
STACKS$_$TSTACK_$__$$_POP$$LONGINT SYSTEM_$$_$assign$VARIANT shapes__area__2 _ada_draw shapes__Oadd
shapes___elabb shapes__workerTKB shapes__lock__seizeN shapes__circleIP shapes__draw__B_1__innerXn.3
base_GHCziBase_zpzp_info ghczmprim_GHCziTuple_Z3T_con_info Main_zdwgozq_slow Main_z3bbU_info
textzm1zi2zmABC_DataziText_Z2H_entry stg_ap_p_fast _Lazzy_sieve_r1jN_entry
"""


def add(target, *seeds):
    folder = Path("../seeds", target)
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        data = seed.read_bytes() if isinstance(seed, Path) else seed
        name = f"{len(os.listdir(folder)):03}"
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)


def small(source, *flags, cc=None, output="seed"):
    return build(source, *SMALL, *flags, cc=cc, output=output)


def add_binary(targets, *arguments, stripped=False, **options):
    binary = small(*arguments, **options)
    for target in targets:
        add(target, binary)
    if stripped:
        run("llvm-objcopy", "--strip-all", binary)
        add("code_map", binary)
        run("llvm-objcopy", "--strip-sections", binary)
        add("code_map", binary)


def add_code():
    both = ["code_map", "unwinding"]
    add_binary(both, "layers.c", stripped=True)
    add_binary(both, "layers.c", "-m32", "-fno-asynchronous-unwind-tables", *BARE)
    add_binary(both, "layers.c", *BARE, cc="aarch64-linux-gnu-gcc", stripped=True)
    add_binary(both, "tableless/routines.s", *BARE, stripped=True)
    add_binary(both, "tableless/chain.c", "-fno-asynchronous-unwind-tables", *BARE, stripped=True)
    add_binary(both, "go/table.s", "-static", *BARE, stripped=True)
    add_binary(both, "haskell/newer.s", "-no-pie", stripped=True)
    add_binary(both, "languages/clones.cpp", "-O3")
    add_binary(["code_map"], "languages/lookalikes.c", "-g", *BARE)
    add_binary(["unwinding"], "record/stacks.c", *BARE)
    add_binary(["unwinding"], "layers.c", "-g1", "-fno-asynchronous-unwind-tables", *BARE)
    need("ghc")
    run("ghc", "-O", "-c", PROGRAMS / "haskell/Work/Hidden.hs", "-o", "libHS.o", "-ohi", "libHS.hi")
    add_binary(both, Path("libHS.o").resolve(), "-no-pie", "-Wl,-soname,libHSwork.so,-E", *BARE,
               "-Wl,--no-as-needed", "-lm", stripped=True)


def add_dwarf():
    for cc, *flags in [("gcc", "-gdwarf-2"), ("gcc", "-gdwarf-4"), ("gcc", "-gdwarf-5", "-flto"),
                       ("gcc", "-g", "-gdwarf64"), ("gcc", "-g", "-gz"), ("gcc", "-g", "-m32"),
                       ("clang", "-gdwarf-5", "-ffunction-sections"), ("clang", "-g1"),
                       ("clang", "-gdwarf-5", "-gsplit-dwarf"), ("powerpc-linux-gnu-gcc", "-g"),
                       ("clang", "-gdwarf-4", "-gsplit-dwarf=single")]:
        add_binary(["dwarf"], "layers.c", PROGRAMS / "pg/plugin.c", "-frandom-seed=1",
                   *BARE, *flags, cc=cc)
    add_binary(["dwarf"], "inlined/shapes.cpp", "-g1", *BARE, cc="clang++")


def add_perf_data(program, at):
    for order in "<>":
        file = perf_file.PerfFile(order, perf_file.USUAL | perf_file.CALLCHAIN, ("cycles", "x"))
        file.comm("program")
        file.mmap("/program", 0x400000, 0x2000)
        file.mmap("[kernel.kallsyms]_text", 2**63, 0x2000, 2**63, misc=perf_file.KERNEL, pid=0)
        file.mmap("//anon", 0x9000, 0x1000)
        file.build_id("/program", build_id(program))
        file.fork(8, 1)
        file.sample(at["heavy"], rest=[3, perf_file.IN_USER, at["heavy"], at["middle"]])
        file.end_round()
        file.sample(2**63 + 8, 2, event=1, rest=[3, 2**63 + 8, perf_file.IN_USER, 0x9010],
                    misc=perf_file.KERNEL, pid=8)
        add("read_perf_data", file.as_file(), file.as_pipe())
        file.compress(81, 100)
        add("read_perf_data", file.as_file())

    registers_and_stack = 1 << 12 | 1 << 13
    file = perf_file.PerfFile(fields=perf_file.USUAL | registers_and_stack)
    plain = file.attribute
    file.attribute = lambda size: plain(80) + file.words(0b111 << 6, 32) + bytes(size - 96)
    file.mmap("/program", 0x400000, 0x2000)
    file.sample(at["heavy"], rest=[2, 0x7010, 0x7000, at["heavy"], 32, *[at["middle"]] * 4, 32])
    add("read_perf_data", file.as_file())


def add_counted(program, at):
    histogram = gmon_file.histogram(program, {"heavy": 3, "light": 1})
    arcs = [(at["middle"], at["heavy"], 3), (at["descend"], at["descend"], 2),
            (at["main"], at["middle"], 1)]
    for layout in gmon_file.gnu, gmon_file.bsd:
        add("read_gmon", layout([histogram], arcs), layout([histogram], arcs, 4, ">"))

    def record(kind, body, count=0):
        return struct.pack("<6I", kind, 24 + len(body), 7, 1, 1, count) + body

    identity = bytes.fromhex(build_id(program))
    rows = [*arcs, (at["heavy"], 2**63 + 7, 4_000_000)]
    header = struct.pack("<8sII5QII", b"\x89TP-PG\r\n", 1, 1, 0, 1, 1, 10**6, 0, 1, 0)
    add("read_pg_runtime", header + record(1, b"program\0")
        + record(2, struct.pack("<5Q4I64s16s", 0x400000, 0x402000, 0, 0, 0, 1, 1, 0, len(identity),
                                identity, b"/program"))
        + record(3, b"".join(struct.pack("<3Q8x", n, a, b) for a, b, n in rows), len(rows)))

    for flags in [["-fprofile-instr-generate"],
                  ["-fprofile-instr-generate", "-mllvm", "-enable-name-compression=false"],
                  ["-fprofile-generate", "-mllvm", "-static-func-full-module-prefix=false"]]:
        run(build("layers.c", "-no-pie", *flags, cc="clang"), env={"LLVM_PROFILE_FILE": "raw"})
        run("llvm-profdata", "merge", "raw", "-o", "indexed")
        add("read_llvm_raw", Path("raw"))
        add("read_llvm_indexed", Path("indexed"))


def add_stacks(at):
    add("read_callgrind", CALLGRIND, CALLGRIND.replace("/absent/prog", "/program"))
    add("read_perf_script", SCRIPT)
    add("read_pmcstat", PMCSTAT)
    add("read_folded", "a;b_[i];c_[k] 3\na;_Z1fv 1.5\n", "x`a;b 1 2\r\n")
    words = [0, 3, 0, 100, 0, 7, 2, at["heavy"], at["middle"], 0, 1, 0]
    for layout in "<12Q", ">12I":
        add("read_gperftools", struct.pack(layout, *words)
            + b"build=/program\n400000-402000 r-xp 00000000 08:01 5 $build\n")


def add_converted():
    """What truprof's own writers make of the first seed of each format."""
    for source in sorted(Path("../seeds").glob("read_*/000")):
        add("gzip", gzip.compress(source.read_bytes(), mtime=0))
        os.utime(source, (0, 0))
        given = [source, "--sysroot", ".", "-o", "out"]
        for name in "callgrind", "folded", "pprof":
            if truprof("export", "--format", name, *given, status=None).returncode == 0:
                data = Path("out").read_bytes()
                add(f"read_{name}", gzip.decompress(data) if name == "pprof" else data)
        truprof("merge", *given)
        add("read_truprof", Path("out"))
        add("pieces", run("zstd", "-d", input=Path("out").read_bytes()[24:], text=False).stdout)


def add_jit():
    add("perf_map", "1000 40 LazyCompile:*f a.js:1\n0x1020 0x10 g\r\n1000 80 h\n")
    for order in "<>":
        def record(kind, layout, *values):
            body = struct.pack(order + layout, *values)
            return struct.pack(order + "IIQ", kind, 16 + len(body), 5 + kind) + body

        add("jitdump", struct.pack(order + "6I2Q", 0x4A695444, 1, 40, 62, 0, 7, 1, 0)
            + record(2, "3QII5sQII2s", 0x1000, 2, 0x1040, 7, 0, b"a.js", 0x1050, 8, 0, b"\xff")
            + record(0, "II4Q11s", 7, 7, 0x1000, 0x1000, 0x80, 1, b"f a.js:1:2")
            + record(1, "II5Q", 7, 7, 0x2000, 0x1000, 0x2000, 0x80, 1))


def main():
    top = Path(sys.argv[1]).resolve()
    for folder in "seeds", "files":
        shutil.rmtree(top / folder, ignore_errors=True)
        (top / folder).mkdir(parents=True)
    os.chdir(top / "files")
    os.environ["PWD"] = "/proc/self/cwd"
    program = small("layers.c", "-g", "-pg", "-no-pie", *BARE, output="program")
    os.utime(program, (0, 0))
    at = {name: address + size // 2 for name, (address, size) in nm(program).items()}
    add_perf_data(program, at)
    add_counted(program, at)
    add_stacks(at)
    add_converted()
    add_code()
    add_dwarf()
    add_jit()
    add("demanglers", *SYMBOLS.split())


if __name__ == "__main__":
    main()
