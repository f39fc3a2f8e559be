"""Small NNL files, laid out here as NNL's writers lay them out, without Sprue's own code."""

import struct
from collections.abc import Mapping

SHORT = bytes.fromhex("0000 0100 0600 0000 10000000 0200 0000 0000 0200 0500 0400")
"""A visibility file of one animation, which shows group 1 from tick 0 and group 2 from tick 5."""
MODEL = struct.pack("<I", 0x16810001) + b"mesh and bones..."


def skeletal(*durations: int) -> bytes:
    """Return skeletal animations of one bone, which last these numbers of ticks."""
    count, tables = len(durations), 28 + 32 * len(durations)
    header = struct.pack("<I4H4I", 0x86000001, count, 1, 0, 0, *[tables] * 4)
    return header + bytes(32 * count) + struct.pack(f"<{count}H", *durations)


def asset(entries: Mapping[int, bytes], fill: bytes = b"\0") -> bytes:
    """Return an asset container of these entries. `fill` pads the table and each entry to 16 bytes."""
    count = max(entries, default=-1) + 1
    data = bytearray(struct.pack("<I", count) + bytes(8 * count))
    data += fill * (-len(data) % 16)
    for index, content in sorted(entries.items()):
        struct.pack_into("<2I", data, 4 + 8 * index, len(data), len(content))
        data += content + fill * (-len(content) % 16)
    return bytes(data)
