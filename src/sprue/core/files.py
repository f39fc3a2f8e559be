"""Reading and writing files outside the resource tree."""

import contextlib
import io
import os
import secrets
import stat
from collections.abc import Mapping
from pathlib import Path

import platformdirs

from sprue.core import limits
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest
from sprue.core.text import refuse_lfs_pointer

AnyPath = str | os.PathLike[str]
PARTIAL_SUFFIX = ".sprue-partial"
"""Ends the name of a file that is still being written, or that a kill left behind."""


def cache_dir() -> Path:
    """Return the folder for disposable results, which may not exist yet."""
    return Path(os.environ.get("SPRUE_CACHE_DIR") or platformdirs.user_cache_dir("sprue", appauthor=False))


def read_file(path: Path, name: str | None = None) -> bytes:
    """Return the bytes of a regular file within the size limit. Messages call the file `name`."""
    name = name or str(path)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise SprueError(f"{name} is not a file")
        limits.FILE_BYTES.check(status.st_size, name)
        with io.FileIO(path) as file:
            data = file.readall()
    except (FileNotFoundError, NotADirectoryError, ValueError):  # the last is for a NUL in the path
        raise SprueError(f"{name} does not exist", nearest_file(path)) from None
    except OSError as error:
        raise SprueError(f"cannot read {name}: {error.strerror}") from error
    refuse_lfs_pointer(data, name)
    return data


def nearest_file(path: Path) -> str:
    """Return a "did you mean" hint from the folder of a file that does not exist, or ""."""
    return nearest(path.name, next(os.walk(path.parent), ("", [], []))[2])


def write_file(path: Path, data: bytes) -> None:
    """Write a file under a temporary name and rename it, so that a kill or a full disk leaves no half."""
    write_files({path: data})


def write_files(files: Mapping[Path, bytes]) -> None:
    """Write several files under temporary names, and rename them in order once all are written."""
    partials = {path: path.with_name(f".{secrets.token_hex(6)}{PARTIAL_SUFFIX}") for path in files}
    try:
        for path, partial in partials.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(files[path])
        for path, partial in partials.items():
            partial.replace(path)
    except OSError as error:
        raise SprueError(f"cannot write {path}: {error.strerror}") from error
    finally:
        for partial in partials.values():
            with contextlib.suppress(OSError):
                partial.unlink(missing_ok=True)
