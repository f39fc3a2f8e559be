"""The binary container of FBX: a tree of named records, each with a list of values."""

import struct
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sprue.core.arrays import Array

VERSION = 7400

# Autodesk's SDK checks the footer's code against the file's id and time, so the three are constants.
FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
CREATION_TIME = "1970-01-01 10:00:00:000"
_FOOTER_CODE = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")
_FOOTER_MAGIC = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")

_END = bytes(13)
_ARRAY_CODES = {"f4": b"f", "f8": b"d", "i4": b"i", "i8": b"l"}
_WORTH_COMPRESSING = 128


class Long(int):
    """An integer that is stored in 64 bits, as ids and times are."""


class Encoded(bytes):
    """A value in the form that the file stores it in."""


Value = bool | int | float | str | bytes | Array


class Record(NamedTuple):
    """One node of the file."""

    name: str
    values: Sequence[Value] = ()
    children: Sequence["Record"] | None = None
    """`None` for a plain field. An empty list is a block with nothing in it, which readers tell apart."""


def fields(**values: Value) -> list[Record]:
    """Return a record of one value for each keyword argument."""
    return [Record(name, (value,)) for name, value in values.items()]


def encode(records: Sequence[Record]) -> bytes:
    """Return the whole file that holds these top-level records."""
    out = bytearray(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", VERSION))
    for record in records:
        _append(out, record)
    out += _END + _FOOTER_CODE + bytes(4)
    out += bytes(16 - len(out) % 16) + struct.pack("<I", VERSION) + bytes(120) + _FOOTER_MAGIC
    return bytes(out)


def _append(out: bytearray, record: Record) -> None:
    start = len(out)
    values = b"".join(map(_encode_value, record.values))
    out += struct.pack("<IIIB", 0, len(record.values), len(values), len(record.name))
    out += record.name.encode() + values
    if record.children is not None:
        for child in record.children:
            _append(out, child)
        out += _END
    struct.pack_into("<I", out, start, len(out))


def encoded(array: Array) -> Encoded:
    """Encode an array. It is compressed if that is worth while."""
    kind = array.dtype.str[1:]
    data = array.astype(f"<{kind}", copy=False).tobytes()
    compressed = len(data) > _WORTH_COMPRESSING
    data = zlib.compress(data, 1) if compressed else data
    return Encoded(struct.pack("<cIII", _ARRAY_CODES[kind], array.size, compressed, len(data)) + data)


def _encode_value(value: Value) -> bytes:
    if isinstance(value, str):
        text = value.encode(errors="replace")
        return struct.pack("<cI", b"S", len(text)) + text
    if isinstance(value, np.ndarray):
        return encoded(value)
    if isinstance(value, bytes):
        return value if isinstance(value, Encoded) else struct.pack("<cI", b"R", len(value)) + value
    if isinstance(value, bool):
        return struct.pack("<c?", b"C", value)
    if isinstance(value, int):
        return struct.pack("<cq", b"L", value) if isinstance(value, Long) else struct.pack("<ci", b"I", value)
    return struct.pack("<cd", b"D", value)
