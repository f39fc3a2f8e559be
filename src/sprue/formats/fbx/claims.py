"""Holds a binary FBX file to the limit on decompressed size, which the ufbx binding has no option for."""

import struct

from sprue.core import limits

_SIGNATURE = b"Kaydara FBX Binary  \0\x1a"
_FIRST_RECORD = 27
_WIDE_FROM_VERSION = 7500
_ARRAY_ITEM_BYTES = {b"b": 1, b"c": 1, b"i": 4, b"f": 4, b"l": 8, b"d": 8}


def check_claims(data: bytes, path: str) -> None:
    """Add up the arrays that the records claim to hold. Damage is left for ufbx to report."""
    if not data.startswith(_SIGNATURE) or len(data) < _FIRST_RECORD:
        return
    order = ">" if data[len(_SIGNATURE)] else "<"
    count = struct.Struct(f"{order}I")
    (version,) = count.unpack_from(data, _FIRST_RECORD - count.size)
    header = struct.Struct(order + ("3QB" if version >= _WIDE_FROM_VERSION else "3IB"))
    at, claimed, last_end = _FIRST_RECORD, 0, _FIRST_RECORD
    while at + header.size <= len(data):
        end, _, property_bytes, name_bytes = header.unpack_from(data, at)
        if not end and at >= last_end:
            return
        last_end = max(last_end, end)
        at += header.size + name_bytes
        if property_bytes > 12 and at + 12 < len(data) and (size := _ARRAY_ITEM_BYTES.get(data[at : at + 1])):
            claimed += size * count.unpack_from(data, at + 1)[0]
            limits.DECOMPRESSED_BYTES.check(claimed, path)
        at += property_bytes
