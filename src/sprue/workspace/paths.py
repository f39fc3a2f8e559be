"""Checks the path that a user has typed for a file."""

from pathlib import PureWindowsPath

from sprue.core.errors import SprueError
from sprue.core.tree import join
from sprue.core.tree import suffix as suffix_of
from sprue.workspace.overlay_tree import OverlayTree

_FORBIDDEN = '<>:"|?*'
"""What Windows allows in no name. A project should open on every system."""


def typed_path(tree: OverlayTree, typed: str, suffix: str) -> str:
    """Return the resource path of a file that may be written. `suffix` is added if the text lacks it."""
    typed = typed.strip()
    if PureWindowsPath(typed).anchor:  # which takes either kind of slash
        raise SprueError(f"cannot write {typed}", "give the file's path from the root")
    path = join("", typed if suffix_of(typed) == suffix else typed + suffix)
    if any(step.startswith(".") for step in path.split("/")):
        raise SprueError(f"cannot write {path}", f"name a {suffix} file inside the root")
    if not path.isprintable() or any(letter in _FORBIDDEN for letter in path):
        raise SprueError(f"cannot write {path!r}", f"a name may not hold any of {' '.join(_FORBIDDEN)}")
    tree.locate(path)
    return tree.find(path) or path


def new_path(tree: OverlayTree, typed: str, suffix: str) -> str:
    """Return `typed_path`, unless a file has that name already, in any letter case."""
    path = typed_path(tree, typed, suffix)
    if tree.exists(path):
        raise SprueError(f"{path} exists already", "choose another name")
    return path
