"""Reading and writing files outside the resource tree."""

import contextlib
import io
import os
import stat
import time
from collections.abc import Mapping
from pathlib import Path

import platformdirs

from sprue.core import limits
from sprue.core.errors import SprueError
from sprue.core.partials import partial_file
from sprue.core.suggest import nearest
from sprue.core.text import refuse_lfs_pointer

AnyPath = str | os.PathLike[str]
_PAUSES = (0.01, 0.02, 0.05, 0.1, *[0.25] * 20)
"""The seconds between attempts to rename a file: about five in all."""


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


def create_file(path: Path, data: bytes) -> bool:
    """Write a file unless anything has its name already, and return whether it was written."""
    try:
        path.touch(exist_ok=False)  # this takes the name, whoever else is after it
    except FileExistsError:
        return False
    except OSError as error:
        raise SprueError(f"cannot write {path}: {error.strerror}") from error
    try:
        write_file(path, data)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return True


def write_files(files: Mapping[Path, bytes]) -> None:
    """Write several files under temporary names, and rename them in order once all are written."""
    partials = {}
    with contextlib.ExitStack() as stack:
        try:
            for path, data in files.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                partials[path] = stack.enter_context(partial_file(path.parent))
                partials[path].write_bytes(data)
            for path, partial in partials.items():
                _rename(partial, path)
        except OSError as error:
            raise SprueError(f"cannot write {path}: {error.strerror}") from error


def _rename(partial: Path, path: Path) -> None:
    """Put a file in another's place. Windows refuses that while a virus scanner or an editor holds either."""
    for pause in _PAUSES:
        with contextlib.suppress(PermissionError):
            partial.replace(path)
            return
        time.sleep(pause)
    try:
        partial.replace(path)
    except PermissionError as error:
        hint = "close any program that has it open, and see that it is not read-only"
        raise SprueError(f"cannot write {path}: {error.strerror}", hint) from error
