"""Runs an aarch64 program under qemu-user, an instruction at a time, through its gdb stub.

The true stack comes from watching calls and returns, and so owes nothing to unwinding.
"""

import socket
import struct
import subprocess
import time
from collections import namedtuple

from harness import TIMEOUT, need, nm

LINK, SP, PC = 30, 31, 32
SIGUSR1 = 30  # in gdb's numbering
CHUNK = 2048

# `places` has an address within each frame's function, from main to the leaf.
Step = namedtuple("Step", "registers stack places")


class Stub:
    def __init__(self, emulator, path):
        self.socket = socket.socket(socket.AF_UNIX)
        while self.socket.connect_ex(path):
            assert emulator.poll() is None
            time.sleep(0.01)
        self.socket.settimeout(TIMEOUT)

    def ask(self, request):
        self.socket.sendall(f"${request}#{sum(request.encode()) % 256:02x}".encode())
        reply = b""
        while reply[-3:-2] != b"#":
            more = self.socket.recv(1 << 16)
            assert more, request
            reply += more
        self.socket.sendall(b"+")
        return reply[reply.index(b"$") + 1:-3].decode()

    def run_to(self, address):
        for request in f"Z0,{address:x},4", "c", f"z0,{address:x},4":
            self.ask(request)

    def registers(self):
        return struct.unpack_from("<33Q", bytes.fromhex(self.ask("g")))

    def memory(self, start, end):
        return b"".join(bytes.fromhex(self.ask(f"m{at:x},{min(CHUNK, end - at):x}"))
                        for at in range(start, end, CHUNK))

    def is_call(self, address):
        word = int.from_bytes(self.memory(address, address + 4), "little")
        return word >> 26 == 0b100101 or word >> 10 == 0b1101011000111111000000


def step_through_main(stub, symbols, interrupted):
    stub.run_to(symbols["main"])
    registers = stub.registers()
    top = registers[SP] + CHUNK // 2
    frames = [(registers[LINK], None)]  # where each caller goes on, and an address within it
    signal_at = symbols[interrupted] + 4
    while frames:
        pc = registers[PC]
        yield Step(registers, stub.memory(registers[SP], top),
                   [place for _, place in frames[1:]] + [pc])
        if pc == signal_at:
            signal_at = None
            frames += [(pc, pc), (symbols["from_handler"], symbols["from_handler"])]
            stub.ask(f"vCont;S{SIGUSR1:02x}")
        elif pc == symbols["from_handler"] + 4:  # a step would not stop after the system call
            stub.run_to(frames[-1][0])
        else:
            if stub.is_call(pc):
                frames.append((pc + 4, pc))
            stub.ask("s")
        registers = stub.registers()
        if registers[PC] == frames[-1][0]:
            frames.pop()


def trace(program, root, interrupted):
    """The steps of main, and the files mapped, as (path, start, size, offset).

    A signal arrives in the first call of the function `interrupted`.
    """
    need("qemu-aarch64")
    symbols = {name: address for name, (address, _) in nm(program).items()}
    with subprocess.Popen(["qemu-aarch64", "-L", root, "-g", "stub", program],
                          stdout=subprocess.PIPE, text=True) as emulator:
        try:
            stub = Stub(emulator, "stub")
            with stub.socket:
                steps = list(step_through_main(stub, symbols, interrupted))
                stub.ask("c")
            lines = emulator.communicate(timeout=TIMEOUT)[0].splitlines()
        finally:
            emulator.kill()
    mappings = []
    for span, access, offset, _, _, *path in (line.split(None, 5) for line in lines):
        start, end = (int(address, 16) for address in span.split("-"))
        if "x" in access and path:
            mappings.append((path[0], start, end - start, int(offset, 16)))
    return steps, mappings
