"""Finds the file for a new declaration, and adds to an edit of a Lua file the flags that it makes needed."""

import posixpath
from collections.abc import Mapping
from typing import NamedTuple

from sprue.core.errors import SprueError
from sprue.core.output_folder import safe_name
from sprue.core.tree import join, suffix
from sprue.entities.object_type import ObjectType
from sprue.entities.registry import SUFFIX
from sprue.entities.values import Flag, alike
from sprue.entities.writer import LuaFile
from sprue.workspace.paths import typed_path
from sprue.workspace.workspace import Workspace


class Collision(NamedTuple):
    """An attribute for which an edit gives an Object more than one value, and no flag."""

    declared: ObjectType
    """The Object as it is after the edit."""
    path: str


def file_for(workspace: Workspace, name: str, path: str, beside: str) -> LuaFile:
    """Return the file in which to declare a new name: `path`, or else one of that name next to `beside`."""
    tree = workspace.tree
    if suffix(path) not in ("", SUFFIX):
        raise SprueError(f"cannot declare it in {path}", f"name a {SUFFIX} file inside the root")
    path = typed_path(tree, path or join(posixpath.dirname(beside), safe_name(name) + SUFFIX), SUFFIX)
    for fault in (fault for fault in workspace.registry.file_faults if fault.file == path):
        hint = f"mend {fault.source} first ({fault.message}), or name another file"
        raise SprueError(f"{path} does not run, so nothing can be declared in it", hint)
    return LuaFile(path, tree.read(path) if tree.exists(path) else b"")


def new_collisions(workspace: Workspace, file: LuaFile) -> list[Collision]:
    """Return the attributes, of any Object, that need a flag once a file is changed."""
    before = workspace.registry.objects
    with workspace.trying({file.path: file.data}) as catalog:
        after = catalog.registry.objects.values()
        return [Collision(new, path) for new in after if new.name in before for path in _met(before, new)]


def with_flags(workspace: Workspace, file: LuaFile, flags: Mapping[Collision, Flag]) -> dict[str, bytes]:
    """Return the bytes of a changed file, and of each file that one of some flags is written into."""
    files = {file.path: file}
    for (declared, path), flag in flags.items():
        home = declared.source.file
        text = files.get(home) or LuaFile(home, workspace.tree.read(home))
        files[home] = text.set_flag(declared.name, path, flag)
    return {path: file.data for path, file in files.items()}


def _met(objects: Mapping[str, ObjectType], new: ObjectType) -> list[str]:
    """Return the attributes in which a part newly meets another part, or a plain value of the Object."""
    old = objects[new.name]
    met = {path for path in new.conflicts if path not in old.conflicts}
    for model in new.models:
        for path in (path for path in old.collisions(model) if path in old.own and path in new.own):
            if alike(old.own[path].type, model.variables[path].type):
                met.add(path)
    return [path for path in new.sharers if path in met and path in new.variables]
