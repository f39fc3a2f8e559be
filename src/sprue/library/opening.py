"""Tells a source tree from a baked one, and opens it."""

import os
from pathlib import Path

from msgspec.structs import replace

from sprue.baking import Baker
from sprue.core.config import MANIFEST_FILE, load_settings
from sprue.core.errors import UsageError
from sprue.core.settings import Settings
from sprue.core.tree import FolderTree, MemoryTree, Tree
from sprue.library.library import Library
from sprue.pack.cache import MeshCache
from sprue.pack.manifest import Manifest
from sprue.pack.resources import BakedResources

Place = str | os.PathLike[str]


def open(root: Place, dialect: str | None = None, enums: Place | None = None) -> Library:
    """Open a source tree or a baked one. Nothing is read until it is needed.

    `dialect` and `enums`, the path of a file, take the place of what `sprue.toml` says.
    A baked tree keeps the dialect that it was baked under.
    """
    return open_tree(FolderTree(_path(root)), dialect, None if enums is None else _path(enums))


def open_tree(tree: FolderTree, dialect: str | None = None, enums: Path | None = None) -> Library:
    """As `open`, on a view of a folder, which may serve other bytes than those on disk."""
    if is_baked(tree):
        return Library(tree.root, _open_baked(tree, dialect, enums))
    return Library(tree.root, source_baker(tree, load_settings(tree, dialect, enums)))


def is_baked(tree: Tree) -> bool:
    """Whether `sprue bake` wrote it."""
    return tree.exists(MANIFEST_FILE)


def source_baker(tree: Tree, settings: Settings) -> Baker:
    """A baker that parses no mesh which the user's cache holds already."""
    return Baker(tree, settings, MeshCache(tree))


def _open_baked(tree: FolderTree, dialect: str | None, enums: Path | None) -> BakedResources:
    manifest = Manifest.read(tree.root)
    baked, asked = manifest.settings, load_settings(MemoryTree({}), dialect, enums)
    if dialect is not None and asked.dialect != baked.dialect:
        raise UsageError(
            f"{tree.root} was baked under the {baked.dialect} dialect, not {asked.dialect}",
            "leave the dialect out, or bake it again",
        )
    if enums is not None:
        manifest = replace(manifest, settings=replace(baked, enums=asked.enums))
    return BakedResources.in_folder(manifest, tree.root)


def _path(place: Place) -> Path:
    if not isinstance(place, str | os.PathLike):
        raise UsageError(f"{place!r} is not a path")
    return Path(place)
