"""Finds the faults and the meshes of a tree's Lua files, for `check` and `bake`."""

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

import msgspec

from sprue.core.diagnostics import Diagnostic
from sprue.core.errors import ContentError, SprueError
from sprue.core.rules import RULES
from sprue.core.suggest import nearest
from sprue.entities.faults import fault, stopping
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType
from sprue.entities.registry import SUFFIX, Registry
from sprue.model import Resources

if TYPE_CHECKING:
    from sprue.entities.catalog import Catalog


def lua_diagnostics(resources: Resources, only: Collection[str] | None = None) -> list[Diagnostic]:
    """Return the faults of every Lua file, or of those in `only` and what they use, sorted by place.

    Each Object without errors that has an `on_spawn` is spawned once, with seed 0, to find its run-time
    errors.
    """
    if not resources.tree.paths(SUFFIX):
        return []
    heard: list[Diagnostic] = []
    registry = Registry(resources, heard.append)
    found = [failed for failed in registry.file_faults if only is None or failed.source.file in only]
    scripted, failures = [], []
    for declared in _declared(registry, only):
        faults = registry.faults(declared)
        found += faults
        has_script = declared.on_spawn or any(model.on_spawn for model in declared.models)
        if isinstance(declared, ObjectType) and has_script and not stopping(faults):
            scripted.append(declared)
    if scripted:
        from sprue.entities.catalog import Catalog  # imports Numba, which only a spawn needs
        from sprue.runtime import Context

        catalog = Catalog(Context(resources), registry)
        failures = [error for declared in scripted for error in spawn_errors(catalog, declared)]
    found += [unknown for unknown in unknown_watches(registry) if only is None or unknown.source.file in only]
    return sorted(
        registry.graded(_merged(found + heard, failures)),
        key=lambda d: (d.source.file, d.source.line, d.source.column),
    )


def lua_meshes(resources: Resources, only: Collection[str] | None = None) -> list[str]:
    """Return the existing meshes and descriptions that every Lua file uses, or those in `only`."""
    if not resources.tree.paths(SUFFIX):
        return []
    names = (
        name
        for declared in _declared(Registry(resources), only)
        for model in declared.models
        for level in (*model.mesh_levels, [model.collision])
        for name in level
        if name
    )
    return sorted({path for name in names if (path := resources.tree.find(name.path))})


def _merged(found: list[Diagnostic], failures: list[Diagnostic]) -> list[Diagnostic]:
    """Add the errors of trial spawns. Each replaces what reading found on its line, and takes its hint."""
    read = {(d.file, d.line): d for d in reversed(found) if not RULES[d.code].stops_model}
    failed = {(d.file, d.line) for d in failures}
    merged = [d for d in found if RULES[d.code].stops_model or (d.file, d.line) not in failed]
    for failure in failures:
        twin = read.get((failure.file, failure.line))
        hint = twin.hint if twin and twin.code.startswith("function-") else failure.hint
        merged.append(msgspec.structs.replace(failure, hint=hint, excerpt=None))
    return merged


def _declared(registry: Registry, only: Collection[str] | None) -> list[ModelType | ObjectType]:
    every: list[ModelType | ObjectType] = [*registry.models.values(), *registry.objects.values()]
    if only is None:
        return every
    return [
        d for d in every if any(place.file in only for place in (d.source, *(f.source for f in d.faults)))
    ]


def unknown_watches(registry: Registry) -> Iterator[Diagnostic]:
    """Yield a fault for each watch of an attribute that no Model or Object has: a likely typing error."""
    known = {path: None for declared in _declared(registry, None) for path in declared.variables}
    used = {model for declared in registry.objects.values() for model in declared.models}
    for model in reversed(registry.models.values()):  # children before their parents
        if model in used:
            used.add(model.parent or model)
            for path in (path for path in model.own_watches if path not in known):
                message = f"nothing has the attribute {path!r}, so this watch never fires"
                hint = nearest(path, known) or "add it to the data of an Object"
                yield fault("watch-unknown", model.own_watches[path], message, hint)


def spawn_errors(catalog: "Catalog", declared: ObjectType) -> Iterable[Diagnostic]:
    """Spawn an Object with seed 0, and return the errors that stop it."""
    try:
        catalog.spawn(declared.name)
    except ContentError as error:
        return error.diagnostics
    except SprueError as error:
        message = f"{declared.name} cannot be spawned: {error.message}"
        return [fault("lua-error", declared.source, message, error.hint)]
    return []
