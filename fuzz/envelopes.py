"""Converts GLB files and packs to and from JSON, a zero and binary data, which has no length or checksum."""

import struct
import zlib

from sprue.pack.container import MAGIC, VERSION

_PACK_PREAMBLE, _PACK_ALIGNMENT = 24, 64


def opened_glb(glb: bytes) -> bytes:
    end = 20 + int.from_bytes(glb[12:16], "little")
    return glb[20:end] + b"\0" + glb[end + 8 :]


def glb_of(opened: bytes) -> bytes:
    text, _, binary = opened.partition(b"\0")
    chunks = (
        struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    )
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def opened_pack(pack: bytes) -> bytes:
    end = _PACK_PREAMBLE + int.from_bytes(pack[16:_PACK_PREAMBLE], "little")
    return pack[_PACK_PREAMBLE:end] + b"\0" + pack[end + -end % _PACK_ALIGNMENT :]


def pack_of(opened: bytes) -> bytes:
    header, _, arrays = opened.partition(b"\0")
    padding = bytes(-(_PACK_PREAMBLE + len(header)) % _PACK_ALIGNMENT)
    checked = struct.pack("<Q", len(header)) + header + padding + arrays
    return MAGIC + struct.pack("<II", VERSION, zlib.crc32(checked)) + checked
