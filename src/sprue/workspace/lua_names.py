"""Renames and deletes Models and Objects, across all the Lua files of a tree."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sprue.core.diagnostics import Diagnostic
from sprue.core.errors import SprueError
from sprue.entities.faults import errors
from sprue.entities.lua.edits import with_comments
from sprue.entities.lua.syntax import Outline
from sprue.entities.registry import SUFFIX, Registry
from sprue.entities.writer import Kind, LuaFile
from sprue.workspace.lua_faults import Declared, added, declared_in
from sprue.workspace.workspace import Workspace

_BEFORE_OTHER_NAMES = ("name", "at", "forked_from", "part", "has_part", "detach", "Model", "Object")
"""The keys and calls whose string is not a reference to a Model, though it may be spelt like one."""


class Outcome(NamedTuple):
    """The result of a rename or a delete."""

    files: Mapping[str, bytes | None]
    """The new bytes of each file that changes, or `None` if it goes."""
    loose_ends: list[str]
    """Each place that may still use the old name, as `file:line: reason`."""


def renamed(workspace: Workspace, kind: Kind, old: str, new: str) -> Outcome:
    """Rename a declaration, and every reference to it that is written out as a string."""
    home = declared_in(workspace.registry, kind)[old].source.file
    files = {}
    for file in _readable(workspace, home):
        made = file.rename(kind, old, new) if file.path == home else file
        files[file.path] = made.redirect(kind, old, new)
    return _outcome(workspace, kind, old, files)


def deleted(workspace: Workspace, kind: Kind, name: str) -> Outcome:
    """Remove a declaration, and its file if that holds nothing else but the comments on it.

    The forks of an Object become forks of its own template.
    """
    declared = declared_in(workspace.registry, kind)[name]
    files = {file.path: file for file in _readable(workspace, declared.source.file)}
    home = files[declared.source.file]
    start, end = with_comments(home.outline, *home.statement(kind, name))
    is_alone = not (home.outline.text[:start] + home.outline.text[end:]).strip()
    files[home.path] = home.undeclare(kind, name)
    for fork in workspace.registry.objects.values() if kind == "Object" else ():
        file = files.get(fork.source.file)
        if file and fork.forked_from == name != fork.name and _is_written(file, fork.name):
            template = workspace.registry.objects[name].forked_from
            files[file.path] = file.set("Object", fork.name, ["forked_from"], template)
    outcome = _outcome(workspace, kind, name, files)
    return outcome._replace(files={**outcome.files, home.path: None}) if is_alone else outcome


def lead_word(outline: Outline, index: int) -> str:
    """Return the key whose value starts at a token, or the function whose first argument does."""
    return outline.word(index - 1 - (outline.word(index - 1) in ("=", "(")))


def _readable(workspace: Workspace, home: str) -> Iterator[LuaFile]:
    """Yield the Lua files that can be edited. Raises `SprueError` if the file `home` cannot."""
    for path in workspace.tree.paths(SUFFIX):
        try:
            file = LuaFile(path, workspace.tree.read(path))
            file.check_syntax()
        except SprueError:
            if path == home:
                raise
        else:
            yield file


def _is_written(file: LuaFile, name: str) -> bool:
    declarations = file.outline.declarations
    return any((found.kind, found.name) == ("Object", name) and found.table for found in declarations)


def _outcome(workspace: Workspace, kind: Kind, name: str, files: Mapping[str, LuaFile]) -> Outcome:
    tree = workspace.tree
    changed = {path: file.data for path, file in files.items() if file.data != tree.read(path)}
    places = dict(_mentions(files, name)) if kind == "Model" else {}
    suspects = {*changed, *(file for file, _ in places)}
    before = _errors(workspace.registry, suspects)
    with workspace.trying(changed) as catalog:
        for fault in added(_errors(catalog.registry, suspects), before):
            places[fault.file, fault.line] = fault.message
        for fork in catalog.registry.objects.values():
            if kind == "Object" and fork.forked_from == name:
                places[fork.source.file, fork.source.line] = f"code makes {fork.name} a fork of {name!r}"
    for fault in workspace.registry.file_faults:
        if fault.file not in files and name.encode() in tree.read(fault.file):
            places[fault.file, fault.line] = f"this file cannot be edited, and has {name!r} in it"
    return Outcome(changed, [f"{file}:{line}: {reason}" for (file, line), reason in sorted(places.items())])


def _mentions(files: Mapping[str, LuaFile], name: str) -> Iterator[tuple[tuple[str, int], str]]:
    """Yield the file and line of each string that spells a Model's name, and may reach an `attach`."""
    for path, file in files.items():
        outline = file.outline
        for index in (index for index in range(len(outline.tokens)) if outline.string(index, index) == name):
            if lead_word(outline, index) not in _BEFORE_OTHER_NAMES:
                yield (path, file.script.source(index, index).line), f"the string {name!r} may mean the Model"


def _errors(registry: Registry, suspects: set[str]) -> list[Diagnostic]:
    """Return the errors of every declaration. Meshes and scripts are read only for the `suspects` files."""
    every: list[Declared] = [*registry.models.values(), *registry.objects.values()]
    found = (registry.faults(each) if each.source.file in suspects else each.faults for each in every)
    return errors([*registry.file_faults, *(fault for faults in found for fault in faults)])
