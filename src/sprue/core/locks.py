"""One writer at a time in an output folder, on every operating system."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path

import filelock

from sprue.core.errors import SprueError

_NAME = ".sprue-lock"


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make a folder, and wait for any other writer to leave it. The lock of a killed process is free.

    A folder that was made here is removed again if nothing was written to it.
    """
    lock = filelock.FileLock(folder / _NAME)
    try:
        made = not folder.exists()
        if not made and not folder.is_dir():
            raise SprueError(f"{folder} is not a folder")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            logging.getLogger("sprue").info("Waiting for another run that is writing to %s", folder)
            lock.acquire()
    except OSError as error:
        raise SprueError(f"cannot write to {folder}: {error.strerror}") from error
    try:
        yield
    finally:
        # Removing it while it is held is safe: filelock makes whoever waits on it start again.
        with contextlib.suppress(OSError):
            (folder / _NAME).unlink()
        lock.release()
        if made:
            with contextlib.suppress(OSError):
                folder.rmdir()
