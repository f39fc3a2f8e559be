"""Tries an edit of Lua text before it becomes a draft: asks for the flags that it needs, or refuses it."""

from collections import Counter
from collections.abc import Iterator, Mapping

from sprue.core.diagnostics import Diagnostic, Source
from sprue.core.errors import ContentError, SprueError
from sprue.entities.catalog import Catalog
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType
from sprue.entities.registry import Registry
from sprue.entities.values import Flag, Flagged, Random, Value
from sprue.entities.writer import Kind, LuaFile
from sprue.workbench.actions import Answer, Question
from sprue.workbench.attributes import text_of
from sprue.workspace.workspace import Workspace

Flags = dict[str, Flag]
"""The user's answers so far, by attribute."""


def vetted(workspace: Workspace, kind: Kind, name: str, file: LuaFile, flags: Flags) -> dict[str, bytes]:
    """The edited file, and those of the Objects that have had to be given a flag."""
    files = {file.path: file}
    with workspace.trying(_data(files)) as catalog:
        for declared, path in _new_conflicts(workspace.registry, catalog.registry):
            flag = flag_for(declared, path, {}, flags)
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


def flag_for(declared: ObjectType, path: str, coming: Mapping[str, Value | Random], flags: Flags) -> Flag:
    """The user's answer, or the question if there is none yet. `coming` is what the edit adds, by holder."""
    if path in flags:
        return flags[path]
    own = [(declared.name, declared.own[path].value)] if path in declared.own else []
    shares = [(part.name, part.model.variables[path].value) for part in declared.sharers.get(path, ())]
    kind = declared.variables[path].type
    raise Question(
        f"How should {path!r} be combined?",
        f"Each of these has a value for it. Override takes {declared.name}'s own, or else the last part's.",
        [Answer(flag, {"flags": flags | {path: flag}}) for flag in Flag if flag.suits(kind)],
        [f"{holder}: {text_of(value)}" for holder, value in (*own, *shares, *coming.items())],
    )


def _data(files: dict[str, LuaFile]) -> dict[str, bytes]:
    return {path: file.data for path, file in files.items()}


def _new_conflicts(before: Registry, after: Registry) -> Iterator[tuple[ObjectType, str]]:
    for name, declared in after.objects.items():
        known = before.objects[name].conflicts if name in before.objects else {}
        yield from ((declared, path) for path in declared.conflicts if path not in known)


def _faults(catalog: Catalog, kind: Kind, name: str) -> Iterator[Diagnostic]:
    """What would fail `sprue check` or a spawn, and values that would not be applied."""
    registry = catalog.registry
    yield from registry.file_faults
    for declared in _affected(registry, kind, name):
        graded = registry.graded(registry.faults(declared))
        yield from (fault for fault in graded if fault.severity == "error" or fault.code == "type-mismatch")
        if isinstance(declared, ObjectType) and all(fault.severity != "error" for fault in graded):
            try:
                catalog.spawn(declared.name)
            except ContentError as error:
                yield from error.diagnostics
            except SprueError as error:
                yield Diagnostic("error", "", Source(""), error.message, error.hint)


def _affected(registry: Registry, kind: Kind, name: str) -> list[ModelType | ObjectType]:
    """An Object alone; or a Model, its descendants, and the Objects that use any of them."""
    if kind == "Object":
        return [declared for declared in registry.objects.values() if declared.name == name]
    models = [
        model for model in registry.models.values() if name in (m.name for m in (model, *model.ancestors))
    ]
    users = (
        found for found in registry.objects.values() if any(p.model in models for p in found.parts.values())
    )
    return [*models, *users]
