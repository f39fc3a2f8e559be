"""What an Entity is made of, and where each of its values came from."""

from typing import Any

from sprue.entities import Entity, Part
from sprue.entities.values import TYPE_NAMES


def describe(entity: Entity) -> dict[str, Any]:
    """Return an Entity's values, their origins and its parts, as plain data."""
    return {
        "object": entity.name,
        "seed": entity.seed,
        "data": {path: variable.value for path, variable in entity.values.items()},
        "origins": {path: _origin(entity, path) for path in entity},
        "parts": [_part(part) for part in entity.parts.values()],
    }


def _origin(entity: Entity, path: str) -> dict[str, Any]:
    variable = entity.variable(path)
    return {
        "type": TYPE_NAMES[variable.type],
        "flag": entity.flags.get(path),
        "origin": variable.origin,
        "source": str(variable.source) if variable.source else None,
        "parts": [part.name for part in entity.holders(path)],
    }


def _part(part: Part) -> dict[str, Any]:
    """Describe a part, with its own values as they are before any total or override."""
    data = {path: variable.value for path, variable in part.own.items()}
    return {"name": part.name, "model": part.model.name, "mesh": part.mesh, "at": part.at, "data": data}
