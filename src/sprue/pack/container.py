"""The bytes of a pack: a preamble, a JSON header, and aligned little-endian arrays."""

import contextlib
import math
import mmap
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from weakref import WeakSet

import msgspec
import numpy as np

from sprue.core import limits
from sprue.core.arrays import Array
from sprue.core.damage import MalformedError, damage_in, refuse_newer
from sprue.core.errors import SprueError
from sprue.core.text import refuse_lfs_pointer

MAGIC = b"\x89SPRUE\r\n"
"""As in PNG, the first byte and the line end show up a transfer that took the file for text."""
VERSION = 2
"""The version that is written. Version 2 only added fields with defaults, so one reader serves both."""

Buffer = bytes | memoryview
Content = TypeVar("Content")

_PREAMBLE = struct.Struct("<8sIIQ")
"""Magic, version, CRC-32 of everything after it, length of the header."""
_CHECKED_FROM = 16
_ALIGNMENT = 64

# A map holds a file descriptor for as long as its arrays live, and some systems allow only 256 of those.
_MOST_MAPS = 64
_SMALLEST_MAP = 256 << 10
_maps: WeakSet[mmap.mmap] = WeakSet()

_Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class _Shape(msgspec.Struct, frozen=True, array_like=True):
    dtype: Literal["<f4", "<f8", "<i4", "|u1"]
    shape: Annotated[tuple[_Count, ...], msgspec.Meta(max_length=3)]


class _Header(msgspec.Struct):
    kind: str
    dialect: str
    arrays: list[_Shape]
    content: msgspec.Raw


class Writer:
    """Collects arrays, which the content refers to by number."""

    def __init__(self) -> None:
        self._arrays: list[Array] = []

    def add(self, array: Array) -> int:
        """Add an array, and return the number that stands for it."""
        self._arrays.append(np.ascontiguousarray(array, array.dtype.newbyteorder("<")))
        return len(self._arrays) - 1

    def finish(self, kind: str, dialect: str, content: object) -> bytes:
        """Return the whole pack. The same content always gives the same bytes."""
        shapes = [(array.dtype.str, array.shape) for array in self._arrays]
        header = to_json({"kind": kind, "dialect": dialect, "arrays": shapes, "content": content}, "sorted")
        return _laid_out(header, self._arrays)


class Reader:
    """A pack whose checksum and layout are sound. Its arrays are views of the bytes that it was given."""

    def __init__(self, data: Buffer, name: str) -> None:
        view = memoryview(data)
        if view[: len(MAGIC)] != MAGIC or len(view) < _PREAMBLE.size:
            refuse_lfs_pointer(bytes(view[:64]), name)
            raise SprueError(f"{name} is not a Sprue pack", "bake it again")
        _, version, checksum, length = _PREAMBLE.unpack_from(view)
        refuse_newer(version, VERSION, name)
        with damage_in(name):
            if not version or zlib.crc32(view[_CHECKED_FROM:]) != checksum:
                raise MalformedError("its checksum does not match")
            end = _PREAMBLE.size + length
            self._header = view[_PREAMBLE.size : end]
            header = msgspec.json.decode(self._header, type=_Header)
            self._arrays = dict(enumerate(_views(view, end, header.arrays)))
        self.kind, self.dialect, self._content = header.kind, header.dialect, header.content

    def content(self, kind: str, shape: type[Content]) -> Content:
        """Return the header's content, checked against a type."""
        if kind != self.kind:
            raise MalformedError(f"its kind is {self.kind!r}, not {kind!r}")
        return msgspec.json.decode(self._content, type=shape)

    def take(self, number: int, dtype: Any) -> Array:
        """Return an array. Each can be taken only once, so that a small pack cannot pose as a huge one.

        A `dtype` of `None` accepts any.
        """
        array = self._arrays.pop(number, None)
        if array is None or (dtype and array.dtype != np.dtype(dtype).newbyteorder("<")):
            raise MalformedError(f"array {number} is missing, or has the wrong type")
        return array

    def rewritten(self, edit: Callable[[bytes], bytes]) -> bytes:
        """Return the pack with the JSON of its header edited. No array may have been taken."""
        return _laid_out(edit(bytes(self._header)), self._arrays.values())


def to_json(content: object, order: Literal["sorted"] | None = None) -> bytes:
    """Encode compact JSON, with every object's keys as they stand or sorted."""
    try:
        return msgspec.json.encode(msgspec.to_builtins(content, str_keys=True), order=order)
    except UnicodeEncodeError as error:
        raise SprueError(f"the name {error.object!r} is not Unicode text", "rename it") from error


def load(path: Path) -> Buffer:
    """Return a file's bytes, read-only and starting on a cache line. Large files are mapped."""
    try:
        if not path.is_file():
            raise SprueError(f"{path} does not exist", "bake the tree again, and open it anew")
        size = path.stat().st_size
        limits.PACK_BYTES.check(size, str(path))
        with path.open("rb", buffering=0) as file:
            if size >= _SMALLEST_MAP and len(_maps) < _MOST_MAPS:
                with contextlib.suppress(OSError):
                    mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                    _maps.add(mapped)
                    return memoryview(mapped)
            spare = np.empty(size + _ALIGNMENT, np.uint8)
            view = spare.data[-spare.__array_interface__["data"][0] % _ALIGNMENT :][:size]
            return view[: file.readinto(view)].toreadonly()
    except OSError as error:
        raise SprueError(f"cannot read {path}: {error.strerror}") from error


def _laid_out(header: bytes, arrays: Iterable[Array]) -> bytes:
    """Join the pieces of a pack. Its arrays may be hundreds of megabytes, so they are copied only once."""
    pieces: list[Buffer] = [header]
    size = _PREAMBLE.size + len(header)
    for array in arrays:
        gap = -size % _ALIGNMENT
        pieces += [bytes(gap), array.reshape(-1).view(np.uint8).data]
        size += gap + array.nbytes
    checksum = zlib.crc32(_PREAMBLE.pack(MAGIC, VERSION, 0, len(header))[_CHECKED_FROM:])
    for piece in pieces:
        checksum = zlib.crc32(piece, checksum)
    return b"".join([_PREAMBLE.pack(MAGIC, VERSION, checksum, len(header)), *pieces])


def _views(view: memoryview, offset: int, shapes: list[_Shape]) -> Iterator[Array]:
    """Yield the arrays. Each starts at the first multiple of the alignment after the one before it."""
    for entry in shapes:
        offset += -offset % _ALIGNMENT
        size = math.prod(entry.shape) * int(entry.dtype[-1])
        if offset + size > len(view) or math.prod(max(side, 1) for side in entry.shape) > 2**32:
            raise MalformedError("an array runs past its end")
        yield np.ndarray(entry.shape, entry.dtype, view, offset)
        offset += size
    if offset != len(view):
        raise MalformedError("its length is not what its header says")
