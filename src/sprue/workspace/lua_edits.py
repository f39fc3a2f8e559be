"""Checks an edit of a Lua file before it becomes a draft, and finds the file for a new declaration."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import PureWindowsPath

from sprue.core.diagnostics import Diagnostic
from sprue.core.errors import SprueError
from sprue.core.output_folder import safe_name
from sprue.core.tree import Tree, join, suffix
from sprue.entities.audit import spawn_errors
from sprue.entities.catalog import Catalog
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType
from sprue.entities.registry import SUFFIX, Registry
from sprue.entities.values import Flag, Flagged
from sprue.entities.writer import Kind, LuaFile
from sprue.workspace.workspace import Workspace


def file_for(tree: Tree, name: str, path: str, beside: str) -> LuaFile:
    """Return the file in which to declare a new name: `path`, or else one of that name next to `beside`."""
    if PureWindowsPath(path).anchor:  # which takes either kind of slash
        raise SprueError(f"cannot declare it in {path}", "give the file's path from the root")
    path = join("", path) if path else join(posixpath.dirname(beside), safe_name(name) + SUFFIX)
    if suffix(path) != SUFFIX or not path.isprintable() or any(s[0] == "." for s in path.split("/")):
        raise SprueError(f"cannot declare it in {path}", f"name a {SUFFIX} file inside the root")
    path = tree.find(path) or path
    return LuaFile(path, tree.read(path) if tree.exists(path) else b"")


def checked_edit(
    workspace: Workspace, kind: Kind, name: str, file: LuaFile, choose_flag: Callable[[ObjectType, str], Flag]
) -> dict[str, bytes]:
    """Return the new bytes of each file that an edit of a declaration changes, unless it adds an error.

    Where the edit makes two parts of an Object share an attribute, `choose_flag` is asked for its flag.
    """
    files = {file.path: file}
    with workspace.trying(_data(files)) as catalog:
        for declared, path in _new_conflicts(workspace.registry, catalog.registry):
            flag = choose_flag(declared, path)
            home = declared.source.file
            text = files.get(home) or LuaFile(home, workspace.tree.read(home))
            files[home] = text.set_value("Object", declared.name, path, Flagged(flag))
    had = Counter(fault.code for fault in _faults(workspace.catalog, kind, name))
    with workspace.trying(_data(files)) as catalog:
        faults = list(_faults(catalog, kind, name))
    for code in Counter(fault.code for fault in faults) - had:
        fault = [fault for fault in faults if fault.code == code][-1]
        raise SprueError(f"Not applied: {fault.message}", fault.hint)
    return _data(files)


def _data(files: dict[str, LuaFile]) -> dict[str, bytes]:
    return {path: file.data for path, file in files.items()}


def _new_conflicts(before: Registry, after: Registry) -> Iterator[tuple[ObjectType, str]]:
    for name, declared in after.objects.items():
        known = before.objects[name].conflicts if name in before.objects else {}
        yield from ((declared, path) for path in declared.conflicts if path not in known)


def _faults(catalog: Catalog, kind: Kind, name: str) -> Iterator[Diagnostic]:
    """Yield what would fail `sprue check` or a spawn, and each value that would not be applied."""
    registry = catalog.registry
    yield from registry.file_faults
    for declared in _affected(registry, kind, name):
        # A part that a hand-written script names can be removed, so that another can take its name.
        graded = registry.graded(f for f in registry.faults(declared) if f.code != "part-missing")
        yield from (fault for fault in graded if fault.severity == "error" or fault.code == "type-mismatch")
        if isinstance(declared, ObjectType) and all(fault.severity != "error" for fault in graded):
            yield from spawn_errors(catalog, declared)


def _affected(registry: Registry, kind: Kind, name: str) -> list[ModelType | ObjectType]:
    """Return an Object alone; or a Model, its descendants, and the Objects that use any of them."""
    if kind == "Object":
        return [declared for declared in registry.objects.values() if declared.name == name]
    models = [
        model for model in registry.models.values() if name in (m.name for m in (model, *model.ancestors))
    ]
    users = (found for found in registry.objects.values() if any(model in models for model in found.models))
    return [*models, *users]
