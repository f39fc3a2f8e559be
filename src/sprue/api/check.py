"""`sprue.check`: every fault of a source tree."""

import os
from collections.abc import Iterable
from pathlib import Path

from sprue.baking import source_baker
from sprue.baking.tree_check import CheckReport, cached_results, check_tree
from sprue.core import arguments
from sprue.core.config import CONFIG_FILE, is_baked, load_settings
from sprue.core.errors import ContentError, UsageError
from sprue.core.files import AnyPath
from sprue.core.nearby_tree import NearbyTree
from sprue.core.tree import FolderTree, join


def check(
    root: AnyPath,
    only: AnyPath | Iterable[AnyPath] | None = None,
    dialect: str | None = None,
    enums: AnyPath | None = None,
    *,
    progress: arguments.Progress | None = None,
) -> CheckReport:
    """Check the descriptions, mesh files and Lua files of a source tree, and return the faults found.

    Args:
        root: The folder of the tree.
        only: A file or folder, or a list of them, to check in place of the whole tree. A relative path
            starts at the root, or failing that at the working directory.
        dialect: "standard", "fonline" or "legacy", in place of the one in `sprue.toml`.
        enums: A file of enums, in place of those in `sprue.toml`.
        progress: Called with the number of models checked, and their total.

    Raises:
        UsageError: An argument is wrong. Faults of the content, `sprue.toml` included, are never raised.
    """
    tree = FolderTree(arguments.folder(root, "root", existing=True))
    return check_in(tree, only, dialect, enums, progress=progress)


def check_in(
    tree: FolderTree,
    only: AnyPath | Iterable[AnyPath] | None,
    dialect: str | None,
    enums: AnyPath | None,
    *,
    progress: arguments.Progress | None,
) -> CheckReport:
    """Check a tree that is open already. The other arguments are those of `check`."""
    progress = arguments.progress_callback(progress)
    if is_baked(tree):
        raise UsageError(f"`root` must be a source tree, but {tree.root} is a baked tree", "check its source")
    paths = None
    if only is not None:
        places = [arguments.path(place, "only") for place in arguments.several(only, "only")]
        if not places:
            raise UsageError("`only` is an empty list", "leave it out to check the whole tree")
        paths = {path for place in places for path in _resource_paths(tree, place)}
    try:
        settings = load_settings(tree, dialect, enums)
    except ContentError as error:
        return CheckReport(list(error.diagnostics))
    if paths and tree.find(CONFIG_FILE) in paths:  # it bears on every file
        paths = None
    baker = source_baker(tree, settings)
    if isinstance(tree, NearbyTree):  # the cache watches only the names within a root
        return check_tree(baker, paths, progress)
    with cached_results(baker, tree):
        return check_tree(baker, paths, progress)


def _resource_paths(tree: FolderTree, place: Path) -> list[str]:
    on_disk = Path(os.path.realpath(place.parent), place.name)
    readings = [] if place.is_absolute() else [join("", os.fspath(place))]
    if on_disk.is_relative_to(tree.root):
        readings.append(join("", on_disk.relative_to(tree.root).as_posix()))
    for path in readings:
        if found := tree.find(path):
            return [found]
        if inside := [other for other in tree.paths() if path == "." or other.startswith(f"{path}/")]:
            return inside
    if not readings:
        raise UsageError(f"`only` names {place}, outside the root, {tree.root}", "choose a higher `root`")
    raise UsageError(
        f"`only` names {readings[0]}, which does not exist in {tree.root}", tree.hint(readings[0])
    )
