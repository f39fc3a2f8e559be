"""What an Entity is made of, and where each of its values came from."""

from typing import Any

import msgspec

from sprue.entities import Entity
from sprue.entities.data import Variables
from sprue.entities.values import TYPE_NAMES, Value


class PartReport(msgspec.Struct):
    """A part, and where it is attached."""

    name: str
    model: str
    mesh: str | None
    at: str | None
    data: dict[str, Value]
    """The part's own values, before any total or override."""


class Origin(msgspec.Struct):
    """Where a value came from."""

    type: str
    flag: str | None
    origin: str
    source: str | None
    """The file, line and column of the declaration."""
    parts: list[str]
    """The parts that have the attribute."""


class EntityReport(msgspec.Struct):
    """An Entity as plain data."""

    object: str
    seed: int
    data: dict[str, Value]
    origins: dict[str, Origin]
    parts: list[PartReport]


def describe(entity: Entity) -> EntityReport:
    """Return an Entity's values, their origins and its parts."""
    return EntityReport(
        entity.name,
        entity.seed,
        _plain(entity.values),
        {path: _origin(entity, path) for path in entity},
        [
            PartReport(part.name, part.model.name, part.mesh, part.at, _plain(part.own))
            for part in entity.parts.values()
        ],
    )


def _plain(variables: Variables) -> dict[str, Any]:
    return {path: variable.value for path, variable in variables.items()}


def _origin(entity: Entity, path: str) -> Origin:
    variable, holders = entity.variable(path), [part.name for part in entity.holders(path)]
    source = str(variable.source) if variable.source else None
    return Origin(TYPE_NAMES[variable.type], entity.flags.get(path), variable.origin, source, holders)
