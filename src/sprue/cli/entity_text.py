"""An Entity as `sprue spawn` prints it."""

from collections.abc import Iterator

from sprue.cli.output import aligned
from sprue.core.printable import visible
from sprue.entities import DataVariable, Entity, Part
from sprue.entities.lua.literals import brief
from sprue.entities.values import Flag

_WIDEST = 32
"""The most characters in a column. A longer cell does not widen it."""


def as_text(entity: Entity) -> str:
    """Return the tree of parts, then a line for each value, with the shares of a total below it."""
    parts = [row for part in entity.parts.values() if part.at is None for row in _branch(entity, part, 1)]
    values = [row for path in entity for row in _value_rows(entity, path)]
    sections = [
        [visible(f"Object {entity.name}, seed {entity.seed} ({entity.type.source})")],
        ["Parts", *aligned(parts, _WIDEST)] if parts else [],
        ["Data", *aligned(values, _WIDEST)] if values else [],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _branch(entity: Entity, part: Part, depth: int) -> Iterator[tuple[str, ...]]:
    yield (
        "  " * depth + part.name,
        part.model.name,
        part.mesh or "(no mesh)",
        f"at {part.at}" if part.at else "",
    )
    for child in entity.assembly.children(part):
        yield from _branch(entity, child, depth + 1)


def _value_rows(entity: Entity, path: str) -> Iterator[tuple[str, ...]]:
    flag, own, holders = entity.flags.get(path), entity.own.get(path), entity.holders(path)
    variable = entity.variable(path)
    if flag is None:
        yield f"  {path}", brief(variable.value), f"part {holders[0].name}: {_origin(variable)}"
        return
    if flag is Flag.OVERRIDE and own:
        yield f"  {path}", brief(variable.value), _origin(own) + (", overriding" if holders else "")
    else:
        how = "Override: the last of" if flag is Flag.OVERRIDE else f"{flag} of"
        yield f"  {path}", brief(variable.value), how if own or holders else f"{flag} of nothing"
        if own:
            yield "    (its own)", f"  {brief(own.value)}", f"  {_origin(own)}"
    for part in holders:
        yield f"    {part.name}", f"  {brief(part.own[path].value)}", f"  {_origin(part.own[path])}"


def _origin(variable: DataVariable) -> str:
    if variable.source is None:
        return variable.origin
    place = f"{variable.source.file}:{variable.source.line}"
    return (
        f"assigned; declared at {place}" if variable.origin == "assigned" else f"{variable.origin}, {place}"
    )
