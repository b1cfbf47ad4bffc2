"""Writes perf.data files, for what this machine's perf and processor cannot record."""

import struct

IP, TID, TIME, READ, CALLCHAIN, ID, PERIOD, BRANCHES = 1, 2, 4, 16, 32, 64, 256, 2048
REGISTERS, STACK = 4096, 8192
USUAL = IP | TID | TIME | ID | PERIOD
KERNEL, USER, GUEST = 1, 2, 4
IN_KERNEL, IN_USER = 2**64 - 128, 2**64 - 512
PID = 7


def padded(text):
    data = text.encode()
    return data + bytes(8 - len(data) % 8)


def zstd_frame(data):
    """A zstd frame that stores its data as it is."""
    return b"\x28\xb5\x2f\xfd\x00\x50" + (len(data) << 3 | 1).to_bytes(3, "little") + data


class PerfFile:
    def __init__(self, order="<", fields=USUAL, events=("cpu-clock",), read_format=0,
                 branch_type=0, arch="x86_64", registers=0):
        self.order, self.fields, self.events = order, fields, events
        self.read_format, self.branch_type, self.arch = read_format, branch_type, arch
        self.registers = registers
        self.records = []
        self.build_ids = b""

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, *values):
        return self.pack(f"{len(values)}Q", *values)

    def record(self, kind, body, misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def side(self, kind, body, time, misc=USER, pid=PID):
        self.records.append(
            self.record(kind, body + self.pack("IIQQ", pid, pid, time, 1), misc))

    def comm(self, name, time=0, pid=PID):
        self.side(3, self.pack("II", pid, pid) + padded(name), time, pid=pid)

    def fork(self, child, time):
        self.side(7, self.pack("IIIIQ", child, PID, child, PID, time), time)

    def mmap(self, path, start, size, offset=0, time=0, misc=USER, pid=PID):
        body = self.pack("IIQQQ", pid, pid, start, size, offset) + padded(str(path))
        self.side(1, body, time, misc, pid)

    def build_id(self, path, hex_id, misc=USER):
        body = self.pack("i", -1) + bytes.fromhex(hex_id).ljust(24, b"\0") + padded(str(path))
        self.build_ids += self.record(67, body, misc)

    def sample(self, ip, time=1, period=10, event=0, rest=(), misc=USER, pid=PID):
        """`rest` holds the words that follow the period."""
        body = self.pack("QIIQQQ", ip, pid, pid, time, event + 1, period) + self.words(*rest)
        self.records.append(self.record(9, body, misc))

    def end_round(self):
        self.records.append(self.record(68, b""))

    def compress(self, kind, chunk):
        """Packs the records so far into pieces that end in the middle of records."""
        packed, self.records = zstd_frame(b"".join(self.records)), []
        for start in range(0, len(packed), chunk):
            piece = packed[start:start + chunk]
            if kind == 83:
                piece = self.words(len(piece)) + piece + bytes(-len(piece) % 8)
            self.records.append(self.record(kind, piece))

    def attribute(self, size):
        sample_id_all = 1 << (18 if self.order == "<" else 63 - 18)
        start = self.pack("IIQQQQQ", 0, size, 0, 10, self.fields, self.read_format, sample_id_all)
        masks = self.words(self.branch_type, self.registers)
        return (start.ljust(72, b"\0") + masks).ljust(size, b"\0")[:size]

    def text(self, text):
        return self.pack("I", len(padded(text))) + padded(text)

    def features(self, size):
        names = self.pack("II", len(self.events), size) + b"".join(
            self.attribute(size) + self.pack("I", 1) + self.text(name) + self.words(number)
            for number, name in enumerate(self.events, 1))
        return {2: self.build_ids, 3: self.text("elsewhere"), 6: self.text(self.arch), 12: names}

    def as_pipe(self, size=128):
        parts = [self.words(0x32454C4946524550, 16)]
        parts += [self.record(64, self.attribute(size) + self.words(number + 1))
                  for number in range(len(self.events))]
        parts += [self.record(80, self.words(number) + body)
                  for number, body in self.features(size).items() if number != 2]
        return b"".join(parts + self.records) + self.build_ids

    def as_file(self, size=128):
        count, data, features = len(self.events), b"".join(self.records), self.features(size)
        ids = self.words(*range(1, count + 1))
        entries = b"".join(self.attribute(size) + self.words(104 + 8 * i, 8) for i in range(count))
        start = 104 + len(ids) + len(entries)
        header = self.words(0x32454C4946524550, 104, size + 16, 104 + len(ids), len(entries), start,
                            len(data), 0, 0, sum(1 << number for number in features), 0, 0, 0)
        offset, table = start + len(data) + 16 * len(features), b""
        for body in features.values():
            table += self.words(offset, len(body))
            offset += len(body)
        return header + ids + entries + data + table + b"".join(features.values())
