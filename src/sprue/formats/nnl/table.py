"""The table of an asset container: a u32 count, then a u32 offset and a u32 size for each entry."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from sprue.core.damage import MalformedError

_COUNT, _SPAN = struct.Struct("<I"), struct.Struct("<2I")
_MOST_ENTRIES = 255
_ALIGNMENT = 16


class Span(NamedTuple):
    """Where an entry lies, in bytes. An absent entry has the offset 0, and an empty one only the size 0."""

    offset: int = 0
    size: int = 0

    @property
    def end(self) -> int:
        """The offset after the entry's last byte."""
        return self.offset + self.size


def read_table(data: bytes) -> list[Span]:
    """Return the span of each entry. A table that NNL would not recognise raises a `MalformedError`."""
    count = _count(data)
    if count > _MOST_ENTRIES:
        raise MalformedError(f"it claims {count} entries at byte 0, and the most is {_MOST_ENTRIES}")
    first = _table_size(count)
    if len(data) < first:
        raise MalformedError(f"it is cut short at byte {len(data)}, within its table of {first} bytes")
    spans = _spans(data, count)
    for index, span in enumerate(spans):
        if fault := _fault(span, first, len(data)):
            raise MalformedError(f"entry {index}, listed at byte {_COUNT.size + index * _SPAN.size}, {fault}")
    if len(data) > first and not any(span.size for span in spans):
        raise MalformedError(
            f"its table at byte 0 gives no entry any bytes, yet data follows at byte {first}"
        )
    return spans


def resembles_table(data: bytes) -> bool:
    """Return whether bytes start like an asset container, even a damaged one.

    It takes a possible count, or else a first entry in a possible place.
    """
    count = _count(data)
    if 0 < count <= _MOST_ENTRIES and len(data) > 1:  # one byte alone may be text
        return True
    first = next((span for span in _spans(data, _MOST_ENTRIES) if any(span)), Span())
    # Here a visibility file has its masks, and then the offset of its first keys, which follow its own table.
    is_visibility = first.size == 8 + 8 * (count >> 16)
    is_early = 0 < first.offset <= _table_size(_MOST_ENTRIES)
    return is_early and not is_visibility and not _fault(first, _ALIGNMENT, len(data))


def with_entry(data: bytes, index: int, content: bytes) -> bytes:
    """Return a container with one entry replaced or added, and the entries after it moved along.

    If NNL wrote the container, the result is what NNL would write. If not, its order, its gaps, its shared
    entries and its trailing bytes all stay.
    """
    spans = read_table(data)
    old_first = _table_size(len(spans))
    spans += [Span()] * (index + 1 - len(spans))
    if spans[index].offset and data[spans[index].offset : spans[index].end] == content:
        return data
    start, end = _room(spans, index, old_first)
    padded = content.ljust(_aligned(len(content)), b"\0")
    table_growth, entry_growth = _table_size(len(spans)) - old_first, len(padded) - (end - start)

    def moved(number: int, span: Span) -> Span:
        if number == index:
            return Span(start + table_growth, len(content))
        if not span.offset:
            return span
        # An empty entry has the offset of the next one, so its number says which side it is on.
        stays = span.offset < end or (span == (start, 0) and number < index)
        return Span(span.offset + table_growth + (0 if stays else entry_growth), span.size)

    table = _COUNT.pack(len(spans)) + b"".join(_SPAN.pack(*moved(*entry)) for entry in enumerate(spans))
    padding = bytes(-len(table) % _ALIGNMENT) if table_growth else data[len(table) : old_first]
    return b"".join(
        (table, padding, data[old_first:start].ljust(start - old_first, b"\0"), padded, data[end:])
    )


def _room(spans: Sequence[Span], index: int, first: int) -> tuple[int, int]:
    """Return the start and the end of the bytes that a new entry replaces. `first` is the table's end."""
    start, end = spans[index].offset, _aligned(spans[index].end)
    others = [span for number, span in enumerate(spans) if number != index]
    if start and not any(span.offset < end and span.end > start for span in others):
        return start, end
    # The entry is absent, or another needs its bytes. So it goes after those before it, and splits none.
    start = _aligned(max(first, *(span.end for span in spans[: index + 1])))
    for span in sorted(others):
        if span.offset < start < span.end:
            start = _aligned(span.end)
    return start, start


def _fault(span: Span, first: int, length: int) -> str:
    """Say why an entry cannot lie here, in a file of `length` bytes with a table of `first`; or return ""."""
    if any(span) and span.offset < first:
        return f"starts at byte {span.offset}, within the table of {first} bytes"
    if span.end > length:
        return f"runs from byte {span.offset} to {span.end}, past the end of the file at byte {length}"
    if span.offset % _ALIGNMENT:
        return f"starts at byte {span.offset}, which is not a multiple of {_ALIGNMENT}"
    return ""


def _count(data: bytes) -> int:
    return int.from_bytes(data[: _COUNT.size], "little")


def _spans(data: bytes, count: int) -> list[Span]:
    """Return the first `count` spans, or as many as there are bytes for."""
    places = range(_COUNT.size, len(data) - _SPAN.size + 1, _SPAN.size)
    return [Span(*_SPAN.unpack_from(data, place)) for place in places[:count]]


def _table_size(count: int) -> int:
    return _aligned(_COUNT.size + count * _SPAN.size)


def _aligned(offset: int) -> int:
    return offset + -offset % _ALIGNMENT
