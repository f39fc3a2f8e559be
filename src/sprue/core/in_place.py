"""Replacing a user's own file, which keeps its permissions."""

import stat
from pathlib import Path

from sprue.core.errors import SprueError
from sprue.core.files import write_file


def refuse_read_only(path: Path) -> None:
    """Refuse a read-only file, which version control may have locked."""
    if path.exists() and not path.stat().st_mode & stat.S_IWUSR:
        raise SprueError(f"{path} is read-only", "make it writable, and try again")


def rewrite_file(path: Path, data: bytes) -> None:
    """Write a file as `write_file` does. An existing file keeps its permissions, and a link its target."""
    try:
        refuse_read_only(path)
        mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
        write_file(path.resolve(), data)
        if mode is not None:
            path.chmod(mode)
    except OSError as error:
        raise SprueError(f"cannot write {path}: {error.strerror}") from error
