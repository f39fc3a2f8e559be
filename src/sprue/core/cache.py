"""The disk cache under parsed meshes, file digests, check results and bake units.

An entry holds while each of its dependencies is in the state that it was in when the entry was put.
Any file of the cache may be lost, damaged or unwritable, which costs only time.
"""

import contextlib
import os
import time
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from sprue.core.digests import code_digest, digest, file_stamp
from sprue.core.errors import SprueError
from sprue.core.extras import installed_decoders
from sprue.core.files import cache_dir, write_file
from sprue.core.tree import FolderTree, Tree

MOST_BYTES = 1 << 30
_MOST_ENTRIES = 100_000
"""In one table. The entries of deleted files are never asked for again, so the oldest make way."""

T = TypeVar("T")
State = Callable[[str], str]
"""Describes a dependency as it is now. "" means that it cannot be told, so no entry may rely on it."""

_room: dict[Path, int] = {}
"""For each cache folder, the bytes that this process may add before it measures the folder again."""


class Entry(msgspec.Struct, Generic[T], array_like=True):
    """A value, what it was made from, and a digest of the states of those dependencies."""

    value: T
    dependencies: list[str]
    basis: str


class Cache(Generic[T]):
    """One table of entries, stored in one checked file as MessagePack."""

    def __init__(self, name: Iterable[object], kind: type[T], state: State) -> None:
        """Load the table of values of type `kind` that this code and these decoders saved under `name`."""
        self._file = cache_dir() / "content" / digest(code_digest(), installed_decoders(), *map(repr, name))
        self._state, self._changed = state, False
        self._entries: dict[str, Entry[T]] = {}
        with contextlib.suppress(OSError, ValueError):
            if body := read_checked(self._file):
                self._entries = msgspec.msgpack.decode(body, type=dict[str, Entry[kind]])  # type: ignore[valid-type]
                os.utime(self._file)

    def get(self, key: str) -> Entry[T] | None:
        """Return an entry, unless it is absent or one of its dependencies has changed."""
        entry = self._entries.get(key)
        return entry if entry and entry.basis == self._basis(entry.dependencies) else None

    def current(self) -> dict[str, Entry[T]]:
        """Return every entry that still holds, by key."""
        return {key: entry for key in self._entries if (entry := self.get(key))}

    def put(self, key: str, value: T, dependencies: list[str]) -> None:
        """Add or replace an entry, if the state of every dependency can be told. `save` writes it."""
        if basis := self._basis(dependencies):
            self._entries[key], self._changed = Entry(value, dependencies, basis), True

    def save(self) -> None:
        """Write the table, if anything has been put since it was loaded or saved."""
        if self._changed:
            self._changed = False
            with contextlib.suppress(SprueError, OSError, ValueError):
                body = msgspec.msgpack.encode(dict([*self._entries.items()][-_MOST_ENTRIES:]))
                if not self._file.exists():
                    _make_room(self._file.parent, len(body))
                write_checked(self._file, body)

    def _basis(self, dependencies: list[str]) -> str:
        states = [*map(self._state, dependencies)]
        if len(states) == 1:  # as for each file of a tree, where a digest would cost as much as the `stat`
            return states[0]
        return digest("\0".join(states)) if all(states) else ""


class FileDigests:
    """The digests of a tree's files. Like Git, it rereads only those whose size or timestamps differ."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        # Any other kind of tree may serve bytes that are not the ones on disk.
        self._root = tree.root if type(tree) is FolderTree else None
        self._cache = Cache(("digests", self._root), str, self._stamp)
        self.save = self._cache.save

    def of(self, path: str) -> str:
        """Return the digest of a file, or "" if it is missing or cannot be read."""
        if not self._tree.exists(path):
            return ""
        if entry := self._cache.get(path):
            return entry.value
        before = self._stamp(path)
        try:
            found = digest(self._tree.read(path))
        except SprueError:
            return ""
        if before == self._stamp(path):
            self._cache.put(path, found, [path])
        return found

    def _stamp(self, path: str) -> str:
        return file_stamp(self._root, path, time.time()) if self._root else ""


def read_checked(file: Path) -> memoryview | None:
    """Return what `write_checked` put in a file, or `None` if that is missing, damaged or another file's."""
    try:
        data = memoryview(file.read_bytes())
    except OSError:
        return None
    return data[4:] if data[:4] == _checksum(file, data[4:]) else None


def write_checked(file: Path, body: bytes) -> None:
    """Write a file of the cache, which starts with a CRC-32 of its name and of `body`."""
    write_file(file, _checksum(file, body) + body)


def _checksum(file: Path, body: bytes | memoryview) -> bytes:
    return zlib.crc32(body, zlib.crc32(file.name.encode())).to_bytes(4)


def _make_room(folder: Path, size: int) -> None:
    """Remove the least recently used files, until the folder is a tenth below its limit with `size` added."""
    _room[folder] = _room.get(folder, 0) - size
    if _room[folder] >= 0:
        return
    _room[folder] = MOST_BYTES // 10
    files = []
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with contextlib.suppress(OSError):
                status = entry.stat()
                files.append((status.st_mtime_ns, status.st_size, entry.path))
    excess = sum(length for _, length, _ in files) + size + _room[folder] - MOST_BYTES
    for _, length, file in sorted(files):
        if excess <= 0:
            break
        with contextlib.suppress(OSError):
            Path(file).unlink()
            excess -= length
