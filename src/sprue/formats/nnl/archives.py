"""Recognises the archives in which games keep their asset containers, so that none is misread as one."""

import struct
from itertools import pairwise

from sprue.core.wording import counted

_BLOCK = 2048
_DIG_RECORD, _DIG_ENTRY_RECORD = struct.Struct("<2I2HI"), struct.Struct("<4I")


def is_dig(data: bytes) -> bool:
    """Return whether bytes are a game's main archive, going by the first block of its table."""
    if len(data) <= _BLOCK:
        return False
    records = [record for record in _DIG_RECORD.iter_unpack(data[:_BLOCK]) if record[:2] != (0, 0)]
    return bool(records) and all(
        0 < block * _BLOCK <= len(data) - size
        and files
        and size
        and ((compressed == 0 and size == full_size) or (compressed == 1 and size <= full_size))
        for block, size, files, compressed, full_size in records
    )


def archive_kind(data: bytes) -> str:
    """Return what kind of archive the bytes are, as in `an NNL collection of 3 files`, or else ""."""
    if is_dig(data):
        return "an NNL dig archive"
    if count := _dig_entry_files(data):
        return f"an NNL dig entry of {counted(count, 'file')}"
    if count := _collection_files(data):
        return f"an NNL collection of {counted(count, 'file')}"
    return ""


def _dig_entry_files(data: bytes) -> int:
    """Count the files of a dig entry, or return 0. Each has its number, its size, its offset and a 0."""
    first = int.from_bytes(data[8:12], "little")
    if first >= len(data) or first % _DIG_ENTRY_RECORD.size:
        return 0
    sound = all(
        number == index and first <= offset <= len(data) - size and not spare
        for index, (number, size, offset, spare) in enumerate(_DIG_ENTRY_RECORD.iter_unpack(data[:first]))
    )
    return first // _DIG_ENTRY_RECORD.size if sound else 0


def _collection_files(data: bytes) -> int:
    """Count the files of a collection, or return 0. It has a count, rising offsets, and uniform padding."""
    count, first = int.from_bytes(data[:4], "little"), int.from_bytes(data[4:8], "little")
    table_end = 4 + 4 * count
    if not count or not table_end <= first < len(data) or len({*data[table_end:first]}) > 1:
        return 0
    offsets = (offset for (offset,) in struct.iter_unpack("<I", data[4:table_end]))
    return count if all(before < after < len(data) for before, after in pairwise(offsets)) else 0
