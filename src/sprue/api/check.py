"""Every fault of a source tree, or of some of its files and what they use."""

import gc
import logging
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sprue.baking import Baker
from sprue.baking.check_cache import remembering
from sprue.core.config import CONFIG_FILE, find_root, load_settings, stray_sidecars
from sprue.core.diagnostics import Diagnostic
from sprue.core.errors import ContentError, SprueError, UsageError
from sprue.core.excerpts import with_excerpts
from sprue.core.tree import FolderTree, join
from sprue.entities import lua_diagnostics, lua_meshes
from sprue.library.opening import is_baked, source_baker

Progress = Callable[[int, int], None]
"""Told how many models are done, and of how many."""

_LUA = ".lua"
_log = logging.getLogger("sprue")


class Checked(NamedTuple):
    """What a check found, and what it looked at."""

    diagnostics: list[Diagnostic]
    """Each fault once, with its excerpt."""
    descriptions: int = 0
    meshes: int = 0
    scripts: int = 0

    @property
    def errors(self) -> list[Diagnostic]:
        return [found for found in self.diagnostics if found.severity == "error"]


def check(baker: Baker, only: Collection[str] | None = None, progress: Progress | None = None) -> Checked:
    """Check a whole tree, or `only` these resource paths.

    A description or a Lua file is checked with all that it uses. Any other file stands for its users.
    """
    descriptions, meshes, scripts = baker.descriptions(), baker.mesh_files(), baker.tree.paths(_LUA)
    if only is not None:
        scripts = [path for path in scripts if path in only]
        named = {*only, *(lua_meshes(baker, scripts) if scripts else ())}
        shared = set(only).difference(descriptions, scripts)
        descriptions = [
            path for path in descriptions if path in named or (shared and shared & baker.dependencies(path))
        ]
        meshes = [path for path in meshes if path in named]
    baker.preload(meshes)
    models = [*descriptions, *(path for path in meshes if path in baker.settings.visibility)]
    for done, path in enumerate(models, 1):
        baker.judge(path)
        if progress:
            progress(done, len(models))
    found = baker.diagnostics(*models, unused=meshes)
    found += tree_diagnostics(baker, None if only is None else scripts)
    return Checked(list(dict.fromkeys(found)), len(descriptions), len(meshes), len(scripts))


def tree_diagnostics(baker: Baker, scripts: Collection[str] | None = None) -> list[Diagnostic]:
    """The faults of no description or mesh: those of `sprue.toml`, and of all or some Lua files."""
    found = stray_sidecars(baker.tree, baker.settings)
    if scripts is None or scripts:
        found += lua_diagnostics(baker, scripts)
    return with_excerpts(found, baker.tree.read)


def check_folder(
    root: Path,
    only: Collection[Path] = (),
    dialect: str | None = None,
    enums: Path | None = None,
    progress: Progress | None = None,
) -> Checked:
    """As `check`, for a folder. `only` has files or folders, seen from the root or the working directory."""
    tree = FolderTree(root)
    if is_baked(tree):
        raise UsageError(f"{root} is a baked tree", "check the tree that it was baked from")
    if (above := find_root(root)) != tree.root and not tree.find(CONFIG_FILE):
        _log.warning("%s is not read, since it lies above the root; try --only", above / CONFIG_FILE)
    paths = {path for place in only for path in _resource_paths(tree, place)} if only else None
    try:
        settings = load_settings(tree, dialect, enums)
    except ContentError as error:
        return Checked(list(error.diagnostics))
    if paths and tree.find(CONFIG_FILE) in paths:  # it bears on every file
        paths = None
    baker = source_baker(tree, settings)
    with _collector_paused(), remembering(baker, tree):
        return check(baker, paths, progress)


def locate(target: Path | None, root: Path | None) -> tuple[Path, list[Path]]:
    """The root that a command line means, and what in it is to be checked if that is not everything."""
    if target and root and target.resolve() == root.resolve():
        return root, []
    if target and (root or (target.suffix and not target.is_dir())):
        on_disk = target.exists() or not root
        return root or find_root(target.parent), [target.absolute() if on_disk else target]
    return target or root or find_root(Path.cwd()), []


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A check keeps nearly all that it makes, and sweeping that costs more and more as a tree grows."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def _resource_paths(tree: FolderTree, place: Path) -> Iterable[str]:
    on_disk = place.parent.resolve() / place.name
    readings = [] if place.is_absolute() else [join("", os.fspath(place))]
    if on_disk.is_relative_to(tree.root):
        readings.append(join("", on_disk.relative_to(tree.root).as_posix()))
    for path in readings:
        if found := tree.find(path):
            return [found]
        if inside := [other for other in tree.paths() if path == "." or other.startswith(f"{path}/")]:
            return inside
    if not readings:
        raise UsageError(f"{place} lies outside the root, {tree.root}", "choose a higher one")
    raise SprueError(f"{readings[0]} does not exist in {tree.root}", tree.hint(readings[0]))
