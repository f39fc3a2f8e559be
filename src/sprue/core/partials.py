"""Temporary names for files that are being written, and the removal of those that a kill left behind.

A writer locks the empty file `.TOKEN.sprue-partial` until `.TOKEN.data.sprue-partial` has been renamed. The
system frees the lock of a dead process. The lock has a file of its own because Windows renames no open file.
"""

import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

PARTIAL_SUFFIX = ".sprue-partial"
"""Ends the name of a file that is still being written, or that a kill left behind."""
_DATA_SUFFIX = f".data{PARTIAL_SUFFIX}"
_NAMES_PER_WRITE = 30
"""A folder of many files is listed so seldom that each write pays for about this many names."""

_writes_until_listing: dict[Path, int] = {}


@contextlib.contextmanager
def partial_file(folder: Path) -> Iterator[Path]:
    """Yield a temporary name in a folder. No other run takes its file, which is removed at the end."""
    _clear_when_due(folder)
    while True:
        token = f".{secrets.token_hex(6)}"
        lock, partial = folder / (token + PARTIAL_SUFFIX), folder / (token + _DATA_SUFFIX)
        try:
            with lock.open("xb") as file:
                # Until it is locked, another run may take it for a dead writer's.
                if _acquire(file, without_locks=True) and lock.exists():
                    yield partial
                    return
        finally:
            _remove(partial, lock)


def clear_partials(folder: Path) -> int:
    """Remove the temporary files of dead writers from a folder, and return how many names were listed."""
    try:
        names = os.listdir(folder)  # noqa: PTH208 (building a Path costs more than listing a name)
    except OSError:
        return 0
    for name in names:
        if name.endswith(PARTIAL_SUFFIX):
            partial, lock = folder / name, folder / name.replace(_DATA_SUFFIX, PARTIAL_SUFFIX)
            with contextlib.suppress(OSError):
                if lock.exists():
                    with lock.open("r+b") as file:
                        if not _acquire(file, without_locks=False):
                            continue
                        _remove(lock)  # while it is held, so that a writer who has just made it can tell
                _remove(partial, lock)  # Windows removes a file only once it is closed
    return len(names)


def _clear_when_due(folder: Path) -> None:
    if left := _writes_until_listing.pop(folder, 0):
        left -= 1
    else:
        left = clear_partials(folder) // _NAMES_PER_WRITE
    if left:
        _writes_until_listing[folder] = left


def _acquire(file: BinaryIO, *, without_locks: bool) -> bool:
    """Lock a file until it is closed, unless it is locked. A disk that has no locks gives `without_locks`."""
    import filelock  # a run that writes nothing does not wait for it

    try:
        return filelock.lock_descriptor(file.fileno(), blocking=False)
    except OSError:
        return without_locks


def _remove(*paths: Path) -> None:
    for path in paths:
        with contextlib.suppress(OSError):
            path.unlink()
