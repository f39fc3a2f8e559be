"""Finds what a caller names: a model's file, a mapped pair or a clip."""

import os
from collections.abc import Sequence
from pathlib import Path

from sprue.core import arguments
from sprue.core.config import CONFIG_FILE, find_root, is_baked
from sprue.core.enums import Enums, pair_name, pair_of
from sprue.core.errors import SprueError, UsageError
from sprue.core.nearby_tree import NearbyTree
from sprue.core.suggest import nearest_or_all
from sprue.core.tree import FolderTree, suffix
from sprue.formats import MESH_SUFFIXES
from sprue.formats.images import IMAGE_SUFFIXES
from sprue.library import Library
from sprue.library.opening import open_tree
from sprue.model import Model, Pair


def open_model(file: Path, root: Path | None, dialect: str | None, enums: Path | None) -> tuple[Library, str]:
    """Open the tree that holds a file, and return it with the file's resource path.

    A file that is not found from the working directory is sought from `root`.
    """
    if root and not os.path.lexists(file) and not _absolute(file).is_relative_to(root.resolve()):
        file = root / file
    if file.is_dir():
        raise UsageError(f"{file} is a folder", "name a description or a mesh file")
    tree = tree_of(file, root, dialect)
    if not _absolute(file).is_relative_to(tree.root):
        raise UsageError(f"{file} lies outside the root, {root}", "choose a higher one with `root`")
    return open_tree(tree, dialect, enums), _absolute(file).relative_to(tree.root).as_posix()


def tree_of(file: Path, root: Path | None, dialect: str | None = None) -> FolderTree:
    """Return the tree of a file: `root`, or else its project, or else its folder.

    A mesh file that has only its folder also sees the images in the folders that belong with that one.
    """
    tree = FolderTree(arguments.folder(root or find_root(file.parent, dialect), "root", existing=True))
    if root or tree.find(CONFIG_FILE) or is_baked(tree) or suffix(file.name) not in MESH_SUFFIXES:
        return tree
    return NearbyTree(tree.root, IMAGE_SUFFIXES)


def find_pair(anim: object, models: Sequence[Model], enums: Enums, title: str) -> Pair:
    """Return the numbers of a state and an action that one of some models maps. `title` names the models."""
    pair = pair_of(enums, anim)
    if not any(model.lookup(pair) for model in models):
        name = pair_name(enums, pair)
        mapped = [pair_name(enums, other) for model in models for other in model.anims if model.lookup(other)]
        raise SprueError(f"{title} has no animation {name}", nearest_or_all(name, mapped))
    return pair


def find_clip(name: str, models: Sequence[Model], title: str) -> str:
    """Return a clip's name as the first model that has the clip spells it. `title` names the models."""
    for model in models:
        if (index := model.find_clip(name)) is not None:
            return model.clip_names[index]
    known = [clip for model in models for clip in model.clip_names]
    raise SprueError(f"{title} has no clip {name!r}", nearest_or_all(name, known))


def _absolute(path: Path) -> Path:
    """Resolve a path's folder, while the file keeps the name that the user gave it."""
    return path.parent.resolve() / path.name
