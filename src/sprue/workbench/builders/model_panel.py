"""What the Model builder shows."""

from collections.abc import Iterator
from typing import Any

from sprue.entities import wiring
from sprue.entities.model_type import ModelType
from sprue.entities.registry import Registry
from sprue.entities.values import TYPE_NAMES
from sprue.entities.watched import known_types
from sprue.entities.writer import LuaFile
from sprue.workbench.attributes import text_of
from sprue.workbench.builders import mounts
from sprue.workbench.panels.bones import common_bones


def of(registry: Registry, model: ModelType, file: LuaFile | None) -> dict[str, Any]:
    """Return the data of a Model's Build tab. `file` is `None` if the text cannot be edited."""
    parent, family = model.parent, set(registry.family(model))
    inherited_collision = parent and parent.collision
    watches = wiring.clip_watches(file, model.name) if file else []
    types = known_types(registry, model)
    return {
        "parent": parent and parent.name,
        "parents": [name for name, other in registry.models.items() if other not in family],
        "meshes": [mesh.path for mesh in model.own_meshes],
        "inherited_meshes": [mesh.path for mesh in parent.meshes] if parent else [],
        "collision": model.collision.path if model.collision not in (None, inherited_collision) else None,
        "inherited_collision": inherited_collision and inherited_collision.path,
        "mounts": list(mounts.rows(registry, model)),
        "bones": common_bones(registry, model),
        "attributes": [_attribute(model, path) for path in model.variables],
        "clips": list(_clips(registry, model)),
        "watches": watches,
        "other_watches": list(_other_watches(model, {watch.attribute for watch in watches})),
        "watchable": {path: TYPE_NAMES[types[path]] for path in sorted(types)},
    }


def _attribute(model: ModelType, path: str) -> dict[str, Any]:
    variable = model.variables[path]
    above = model.parent and model.parent.variables.get(path)
    return {
        "path": path,
        "type": TYPE_NAMES[variable.type],
        "text": text_of(variable.value),
        "inheritance": model.inheritance(path),
        "inherited": above and {"text": text_of(above.value), "origin": above.origin.removeprefix("Model ")},
    }


def _clips(registry: Registry, model: ModelType) -> Iterator[dict[str, Any]]:
    """Yield each clip once, with the bones that each variant lacks for it."""
    variants = registry.meshes(model).variants
    own = {name for variant in variants for name in variant.model.mesh.clips if model.own_meshes}
    for name in dict.fromkeys(name for s in variants for name in (*s.model.clip_names, *s.unplayable)):
        lacks = [{"mesh": s.mesh, "bones": s.unplayable[name]} for s in variants if name in s.unplayable]
        plays = any(name in variant.model.clip_names for variant in variants)
        yield {"name": name, "is_inherited": name not in own, "plays": plays, "lacks": lacks}


def _other_watches(model: ModelType, listed: set[str]) -> Iterator[dict[str, Any]]:
    """Yield the watches that the builder cannot edit: those that are inherited or written by hand."""
    for path, functions in model.watches.items():
        for ancestor in (each for each in reversed(model.ancestors) if path in each.own_watches):
            runs = any(function is ancestor.watches.get(path, (None,))[-1] for function in functions)
            note = f"from {ancestor.name}" if runs else f"from {ancestor.name}, replaced"
            yield {"attribute": path, "note": note, "runs": runs}
        if path in model.own_watches and path not in listed:
            yield {"attribute": path, "note": "written in Lua", "runs": True}
