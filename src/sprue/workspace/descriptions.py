"""Makes, copies, moves and deletes description files. Each function returns drafts, and writes nothing."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from sprue.core.config import CONFIG_FILE
from sprue.core.config.document import TomlFile
from sprue.core.dialects import is_template
from sprue.core.errors import SprueError
from sprue.core.tree import Tree, beside, join, relative
from sprue.core.wildcards import has_wildcards, matching
from sprue.entities.registry import SUFFIX as LUA_SUFFIX
from sprue.entities.registry import Registry
from sprue.entities.writer import LuaFile
from sprue.fo3d import SUFFIX, is_description
from sprue.fo3d.quoting import checked_spelling
from sprue.fo3d.rewriting import Editors, Files
from sprue.fo3d.words import PLACEHOLDER
from sprue.workspace.paths import new_path
from sprue.workspace.references import Respelling, all_references, references, respelling
from sprue.workspace.toml_edits import SettingsFile
from sprue.workspace.workspace import Workspace

_TABLES_BY_PATH = ("visibility", "retarget")


class Change(NamedTuple):
    """An edit of several files."""

    files: dict[str, bytes | None]
    """The new bytes of each file, or `None` for one that goes."""
    broken: list[str]
    """Each line that would then name a file that is not there, or another file than it did."""


def free_path(workspace: Workspace, typed: str) -> str:
    """Return the path of a new description, from what the user has typed."""
    path = new_path(workspace.tree, typed, SUFFIX)
    if is_template(path, workspace.library.settings.dialect):
        raise SprueError(f"{path} is the name of a template, which cannot be opened", "start it otherwise")
    if found := PLACEHOLDER.search(path):
        raise SprueError(f"a description would read the {found[0]} of {path} as a placeholder", "leave out %")
    # Where the disk ignores letter case, deleting the one file would delete the other.
    if gone := [old for old in workspace.tree.drafts if old != path and old.casefold() == path.casefold()]:
        raise SprueError(f"{path} differs from {gone[0]} only in letter case", "save first")
    return path


def created(workspace: Workspace, path: str, mesh: str) -> Change:
    """Return a new description of a body."""
    if mesh not in workspace.baker.mesh_files():
        raise SprueError(f"{mesh} is no mesh file of the tree", workspace.tree.hint(mesh))
    spelt = checked_spelling(relative(mesh, path), workspace.library.settings.flags)
    return Change({path: f"Model {spelt}\n".encode()}, [])


def copied(workspace: Workspace, old: str, new: str) -> Change:
    """Return a copy of a description that names the same files, with its entry of `[visibility]`."""
    _require(workspace, old)
    own = references(workspace.baker, workspace.baker.description(old))
    spelling = respelling((found for found in own if found.target != old), old, new, is_copy=True)
    data = _respelt(workspace, spelling).get(old, workspace.tree.read(old))
    files: dict[str, bytes | None] = {new: data}
    if sidecar := workspace.library.settings.visibility.get(old):
        settings = SettingsFile(workspace.tree)
        settings.set(("visibility", new), msgspec.json.decode(msgspec.json.encode(sidecar)))
        files |= settings.files()
    return Change(files, _distinct(spelling.stuck))


def moved(workspace: Workspace, old: str, new: str) -> Change:
    """Return a description under another path. Its own paths follow, and so does whatever names it."""
    _require(workspace, old)
    spelling = respelling(all_references(workspace.baker), old, new)
    files: dict[str, bytes | None] = {**_respelt(workspace, spelling)}
    files |= {new: files.get(old, workspace.tree.read(old)), old: None}
    scripts, unread = _scripts_after(workspace.tree, old, new)
    with workspace.trying(scripts) as catalog:
        computed = [*_models_naming(catalog.registry, old)]
    keys, patterns = _keys_naming(workspace.tree, old)
    if keys:
        settings = SettingsFile(workspace.tree)
        for key in keys:
            settings.rename(key, new)
        files |= settings.files()
    missing = (f"{CONFIG_FILE}: [{table}] {key}" for table, key in patterns if not matching(key, [new]))
    return Change(files | scripts, _distinct([*spelling.stuck, *computed, *unread, *missing]))


def deleted(workspace: Workspace, path: str) -> Change:
    """Return the deletion of a description and of its entries in `sprue.toml`. What uses it is `broken`."""
    _require(workspace, path)
    files: dict[str, bytes | None] = {path: None}
    if keys := _keys_naming(workspace.tree, path)[0]:
        settings = SettingsFile(workspace.tree)
        for key in keys:
            settings.remove(key)
        files |= settings.files()
    lines = (
        found for found in all_references(workspace.baker) if found.target == path != found.word.source.file
    )
    return Change(files, _distinct([*lines, *_models_naming(workspace.registry, path)]))


def _require(workspace: Workspace, path: str) -> None:
    if not (is_description(path) and path in workspace.baker.descriptions()):
        raise SprueError(f"{path} is no description of the tree", workspace.tree.hint(path))


def _respelt(workspace: Workspace, spelling: Respelling) -> Files:
    editors = Editors(workspace.tree)
    for source, text in spelling.words.items():
        editors[source.file].replace(source, checked_spelling(text, workspace.library.settings.flags))
    return editors.files()


def _scripts_after(tree: Tree, old: str, new: str) -> tuple[dict[str, bytes], list[str]]:
    """Return the Lua files in which a string names `old`, respelt; and those that may, but have a fault."""
    scripts, unread = {}, []
    for path in tree.paths(LUA_SUFFIX):

        def change(text: str, path: str = path) -> str:
            return (
                relative(new, path) if is_description(text) and tree.find(beside(path, text)) == old else text
            )

        if SUFFIX.encode() in (data := tree.read(path)).lower().replace(b"\0", b""):
            try:
                scripts[path] = LuaFile(path, data).replace_strings(change).data
            except SprueError as error:
                unread.append(f"{path} cannot be edited: {error.message}")
    return {path: data for path, data in scripts.items() if data != tree.read(path)}, unread


def _models_naming(registry: Registry, path: str) -> Iterator[str]:
    for model in registry.models.values():
        is_own_collision = not model.parent or model.collision is not model.parent.collision
        for mesh in (*model.own_meshes, *[model.collision] * is_own_collision):
            if mesh and mesh.path.casefold() == path.casefold():
                yield f'{mesh.source.file}:{mesh.source.line}: Model "{model.name}"'


def _keys_naming(tree: Tree, path: str) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """Return the keys of `sprue.toml` that are a file's path, and those that match it by a wildcard."""
    data = TomlFile.read(tree, tree.find(CONFIG_FILE)).data
    tables = [table for table in _TABLES_BY_PATH if isinstance(data.get(table), dict)]
    keys = [(table, key) for table in tables for key in data[table]]
    return (
        [(table, key) for table, key in keys if tree.find(join("", key)) == path],
        [(table, key) for table, key in keys if has_wildcards(key) and matching(key, [path])],
    )


def _distinct(lines: Iterable[object]) -> list[str]:
    return [*dict.fromkeys(map(str, lines))]
