"""Tells a source tree from a baked one, and opens it."""

import os
from pathlib import Path

from sprue.bake import Baker
from sprue.core.config import load_settings
from sprue.core.tree import FolderTree
from sprue.library.library import Library


def open(
    root: str | os.PathLike[str], dialect: str | None = None, enums: str | os.PathLike[str] | None = None
) -> Library:
    """Open a source tree or a baked one. Nothing is read until it is needed.

    `dialect` and `enums`, the path of a file, take the place of what `sprue.toml` says.
    """
    tree = FolderTree(Path(root))
    settings = load_settings(tree, dialect, Path(enums) if enums else None)
    return Library(tree.root, Baker(tree, settings))
