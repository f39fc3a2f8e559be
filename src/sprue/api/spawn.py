"""What an Entity is made of, and where each of its values came from."""

from collections.abc import Iterator
from typing import Any

import msgspec

from sprue.entities import DataVariable, Entity, Part
from sprue.entities.data import Variables
from sprue.entities.lua.literals import brief
from sprue.entities.values import TYPE_NAMES, Flag, Value


class PartReport(msgspec.Struct):
    """A part in its place."""

    name: str
    model: str
    mesh: str | None
    at: str | None
    data: dict[str, Value]
    """What it brings to the Entity, before any flag."""


class Origin(msgspec.Struct):
    """Where a value came from."""

    type: str
    flag: str | None
    origin: str
    source: str | None
    """The file, line and column of its declaration."""
    parts: list[str]
    """Those that have the attribute."""


class Report(msgspec.Struct):
    """An Entity, as `sprue spawn --format json` prints it."""

    object: str
    seed: int
    data: dict[str, Value]
    origins: dict[str, Origin]
    parts: list[PartReport]


def as_json(entity: Entity) -> str:
    """Vectors and Quaternions are lists, and Blobs base64."""
    report = Report(
        entity.name,
        entity.seed,
        _plain(entity.values),
        {path: _origin(entity, path) for path in entity},
        [
            PartReport(part.name, part.model.name, part.mesh, part.at, _plain(part.own))
            for part in entity.parts.values()
        ],
    )
    return msgspec.json.format(msgspec.json.encode(report)).decode()


def as_text(entity: Entity) -> str:
    """The part tree, then a line for each value, with the shares of a total below it."""
    parts = [row for part in entity.parts.values() if part.at is None for row in _branch(entity, part, 1)]
    values = [row for path in entity for row in _value_rows(entity, path)]
    sections = [
        [f"Object {entity.name}, seed {entity.seed} ({entity.type.source})"],
        ["Parts", *_aligned(parts)] if parts else [],
        ["Data", *_aligned(values)] if values else [],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _plain(variables: Variables) -> dict[str, Any]:
    return {path: variable.value for path, variable in variables.items()}


def _origin(entity: Entity, path: str) -> Origin:
    variable, holders = entity.variable(path), [part.name for part in entity.holders(path)]
    source = str(variable.source) if variable.source else None
    return Origin(TYPE_NAMES[variable.type], entity.flags.get(path), variable.origin, source, holders)


def _branch(entity: Entity, part: Part, depth: int) -> Iterator[tuple[str, ...]]:
    yield (
        "  " * depth + part.name,
        part.model.name,
        part.mesh or "(no mesh)",
        f"at {part.at}" if part.at else "",
    )
    for guest in entity.frame.guests(part):
        yield from _branch(entity, guest, depth + 1)


def _value_rows(entity: Entity, path: str) -> Iterator[tuple[str, ...]]:
    flag, own, holders = entity.flags.get(path), entity.own.get(path), entity.holders(path)
    variable = entity.variable(path)
    if flag is None:
        yield f"  {path}", brief(variable.value), f"part {holders[0].name}: {_whence(variable)}"
        return
    if flag is Flag.OVERRIDE and own:
        yield f"  {path}", brief(variable.value), _whence(own) + (", overriding" if holders else "")
    else:
        how = "Override: the last of" if flag is Flag.OVERRIDE else f"{flag} of"
        yield f"  {path}", brief(variable.value), how if own or holders else f"{flag} of nothing"
        if own:
            yield "    (its own)", f"  {brief(own.value)}", f"  {_whence(own)}"
    for part in holders:
        yield f"    {part.name}", f"  {brief(part.own[path].value)}", f"  {_whence(part.own[path])}"


def _whence(variable: DataVariable) -> str:
    if variable.source is None:
        return variable.origin
    place = f"{variable.source.file}:{variable.source.line}"
    return (
        f"assigned; declared at {place}" if variable.origin == "assigned" else f"{variable.origin}, {place}"
    )


def _aligned(rows: list[tuple[str, ...]]) -> list[str]:
    widths = [min(max(map(len, column)), 32) for column in zip(*rows, strict=True)]
    return [
        "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows
    ]
