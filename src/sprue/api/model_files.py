"""Finds the tree that a model's file lies in."""

import os
from pathlib import Path

from sprue.core.config import find_root
from sprue.core.errors import UsageError
from sprue.library import Library, open


def open_model(file: Path, root: Path | None, dialect: str | None, enums: Path | None) -> tuple[Library, str]:
    """Open the tree that holds a file, and return it with the file's resource path.

    A file that is not found from the working directory is sought from `root`.
    """
    if root and not os.path.lexists(file) and not _absolute(file).is_relative_to(root.resolve()):
        file = root / file
    if file.is_dir():
        raise UsageError(f"{file} is a folder", "name a description or a mesh file")
    root = root or find_root(file.parent)
    if not _absolute(file).is_relative_to(root.resolve()):
        raise UsageError(f"{file} lies outside the root, {root}", "choose a higher one with `root`")
    return open(root, dialect, enums), _absolute(file).relative_to(root.resolve()).as_posix()


def _absolute(path: Path) -> Path:
    """Resolve a path's folder, while the file keeps the name that the user gave it."""
    return path.parent.resolve() / path.name
