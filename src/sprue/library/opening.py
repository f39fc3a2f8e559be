"""Tells a source tree from a baked one, and opens it."""

from msgspec.structs import replace

from sprue.baking import source_baker
from sprue.core import arguments
from sprue.core.config import is_baked, load_settings
from sprue.core.errors import UsageError
from sprue.core.files import AnyPath
from sprue.core.tree import FolderTree, MemoryTree
from sprue.library.library import Library
from sprue.pack.manifest import Manifest
from sprue.pack.resources import BakedResources


def open(root: AnyPath, dialect: str | None = None, enums: AnyPath | None = None) -> Library:
    """Open a source tree or a baked one, and return its `Library`. Files are read when they are needed.

    Args:
        root: The folder of the tree.
        dialect: "standard", "fonline" or "legacy", in place of the one in `sprue.toml`. A baked tree
            keeps the dialect that it was baked under.
        enums: A file of enums, in place of those in `sprue.toml`.

    Raises:
        UsageError: An argument is wrong.
        SprueError: `sprue.toml`, the enums or a baked tree's manifest is faulty.
    """
    return open_tree(FolderTree(arguments.folder(root, "root", existing=True)), dialect, enums)


def open_tree(tree: FolderTree, dialect: str | None = None, enums: AnyPath | None = None) -> Library:
    """Open a view of a folder, which may serve other bytes than those on disk."""
    if is_baked(tree):
        return Library(tree.root, _open_baked(tree, dialect, enums))
    return Library(tree.root, source_baker(tree, load_settings(tree, dialect, enums)))


def _open_baked(tree: FolderTree, dialect: str | None, enums: AnyPath | None) -> BakedResources:
    manifest = Manifest.read(tree.root)
    baked, asked = manifest.settings, load_settings(MemoryTree({}), dialect, enums)
    if dialect is not None and asked.dialect != baked.dialect:
        raise UsageError(
            f"{tree.root} was baked under the {baked.dialect} dialect, not {asked.dialect}",
            "leave `dialect` out, or bake it again",
        )
    if enums is not None:
        manifest = replace(manifest, settings=replace(baked, enums=asked.enums))
    return BakedResources.in_folder(manifest, tree.root)
