"""Finds what a caller names: a model's file, a mapped pair or a clip."""

import os
from collections.abc import Sequence
from pathlib import Path

from sprue.core.config import find_root
from sprue.core.enums import Enums, pair_name, pair_of
from sprue.core.errors import SprueError, UsageError
from sprue.core.suggest import nearest_or_all
from sprue.library import Library, open
from sprue.model import Model, Pair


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


def find_pair(anim: object, models: Sequence[Model], enums: Enums, title: str) -> Pair:
    """Return the numbers of a state and an action that one of some models maps. `title` names the models."""
    pair = pair_of(enums, anim)
    if not any(model.lookup(pair) for model in models):
        name = pair_name(enums, pair)
        mapped = [pair_name(enums, other) for model in models for other in model.anims]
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
