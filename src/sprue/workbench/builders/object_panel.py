"""What the Object builder shows. Values are those of the Entity on screen, if there is one."""

from collections.abc import Iterator
from typing import Any

from sprue.entities import wiring
from sprue.entities.entity import Entity
from sprue.entities.lua.marshal import Function
from sprue.entities.object_type import ObjectType, PartType
from sprue.entities.registry import Registry
from sprue.entities.values import TYPE_NAMES, Flag
from sprue.entities.watched import watched_types
from sprue.entities.writer import LuaFile
from sprue.workbench.attributes import text_of
from sprue.workbench.panels.bones import common_bones
from sprue.workbench.panels.browser import descend


def of_text(registry: Registry, declared: ObjectType, file: LuaFile | None) -> dict[str, Any]:
    """Return what depends only on the files. `file` is `None` if the text cannot be edited."""
    return {
        "forked_from": declared.forked_from,
        "wires": wiring.wired_calls(file, declared.name) if file else [],
        "lacking": list(_lacking(registry, declared)),
        "bones": {model.name: common_bones(registry, model) for model in declared.models},
        "functions": {
            model.name: {name: _parameters(registry, function) for name, function in model.functions.items()}
            for model in declared.models
        },
    }


def of_entity(declared: ObjectType, entity: Entity | None) -> dict[str, Any]:
    """Return what depends on the seed, and on the values that are being tried."""
    depths = descend({name: part.host for name, part in declared.parts.items()})
    return {
        "parts": [_part(declared.parts[name], depth, entity) for name, depth in depths],
        "attributes": [_attribute(declared, path, entity) for path in declared.variables],
        "watched": entity.watches.paths if entity is not None else [],
    }


def _lacking(registry: Registry, declared: ObjectType) -> Iterator[dict[str, str]]:
    """Yield each attribute that a part watches and the Object lacks, so that the watch never fires."""
    watchers = {path: model for model in declared.models for path in model.watches}
    for path, model in watchers.items():
        if path not in declared.variables:
            yield {
                "path": path,
                "model": model.name,
                "type": TYPE_NAMES[watched_types(registry, model)[path]],
            }


def _parameters(registry: Registry, function: Function) -> list[str]:
    """Return the names of a function's parameters after `self`."""
    found = registry.sandbox.definition(function)
    return ["value"] if isinstance(found, str) else found.parameters[1:]


def _part(part: PartType, depth: int, entity: Entity | None) -> dict[str, Any]:
    live = entity.parts.get(part.name) if entity is not None else None
    mesh = live.mesh if live is not None else None
    return {"name": part.name, "depth": depth, "model": part.model.name, "at": part.at, "mesh": mesh}


def _attribute(declared: ObjectType, path: str, entity: Entity | None) -> dict[str, Any]:
    variable, own = declared.variables[path], declared.own.get(path)
    shares = [(part.name, part.model.variables[path]) for part in declared.sharers.get(path, ())]
    live_own = own
    if entity is not None and path in entity.values:
        variable, live_own = entity.values[path], entity.own.get(path)
        shares = [(part.name, part.own[path]) for part in entity.holders(path)]
    return {
        "path": path,
        "type": TYPE_NAMES[variable.type],
        "total": text_of(variable.value),
        "own": own and text_of(own.value),
        "live_own": live_own and text_of(live_own.value),
        "flag": declared.flags.get(path),
        "flags": [flag for flag in Flag if flag.suits(variable.type)],
        "shares": [(holder, text_of(share.value)) for holder, share in shares],
        "needs_flag": path in declared.conflicts,
    }
