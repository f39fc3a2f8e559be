"""Adds parts to a live Entity and takes them away, all or nothing."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import msgspec

from sprue.core.errors import ContentError, SprueError
from sprue.core.suggest import nearest_or_all
from sprue.entities import poses
from sprue.entities.data import mismatch
from sprue.entities.faults import fault
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import needs_flag, part_name_fault
from sprue.entities.part import Part
from sprue.entities.values import Flag, alike
from sprue.entities.watches import Change

if TYPE_CHECKING:
    from sprue.entities.entity import Entity


def attach(
    entity: "Entity", model: ModelType, at: str | None, name: str | None, flags: Mapping[str, str] | None
) -> tuple[Part, list[Change]]:
    """Returns the new part and the attributes that it changed. No watch has run yet."""
    name = model.name if name is None else name
    if problem := part_name_fault(name):
        raise SprueError(problem)
    if name in entity.parts:
        raise SprueError(f"{entity.name} has a part named {name!r} already", "give the new one another name=")
    entity.frame.check(at)
    new_flags = _new_flags(entity, model, {} if flags is None else flags)
    _refuse_clashes(entity, model, name, new_flags)

    part, before = Part(entity, name, model, at, attached=True), dict(entity.values)
    entity.frame.parts[name] = part
    try:
        with _undone_on_failure(entity, scripted=model.on_spawn is not None), entity.watches.muted():
            entity.frame.join(part)
            entity.flags.update(new_flags)
            entity.settle({**model.variables, **new_flags})
            entity.scripts.start([part], None)
    except BaseException:
        forget(entity, [part])
        raise
    changes: list[Any] = [
        (p, v.value) for p, v in entity.values.items() if p not in before or before[p].value != v.value
    ]
    return part, changes


def detach(entity: "Entity", part: Part) -> list[Change]:
    """Returns the attributes that changed. No watch has run yet."""
    if part.instance is entity.instance:
        raise SprueError(f"part {part.name!r} carries the rest of {entity.name}, so it cannot be detached")
    leaving, parts = entity.frame.below(part), entity.frame.parts
    entity.frame.parts = {name: other for name, other in parts.items() if other not in leaving}
    try:
        changes = entity.settle({path: None for other in leaving for path in other.own})
    finally:
        entity.frame.parts = parts
    forget(entity, leaving)
    return changes


def forget(entity: "Entity", parts: list[Part]) -> None:
    """Take out parts with their watches. Totals do not follow by themselves."""
    entity.frame.remove(parts)
    for part in parts:
        entity.watches.drop(part)
        entity.scripts.forget(part)


def _new_flags(entity: "Entity", model: ModelType, flags: Mapping[str, str]) -> dict[str, Flag]:
    if not isinstance(flags, Mapping):
        raise SprueError(f"flags must map attributes to flags, not {flags!r}", 'for example {"mass": "Sum"}')
    known = {**model.variables, **entity.values}
    new = {path: Flag.named(flag) for path, flag in flags.items()}
    for path, flag in new.items():
        if path not in known:
            raise SprueError(f"there is no attribute {path!r} to flag", nearest_or_all(str(path), known))
        kept = entity.flags.get(path, Flag.OVERRIDE)
        if kept is not flag and kept is not Flag.OVERRIDE:
            raise SprueError(
                f"{path!r} is flagged {kept} already, and flags persist", "leave it out of flags="
            )
    return new


def _refuse_clashes(entity: "Entity", model: ModelType, name: str, new_flags: dict[str, Flag]) -> None:
    faults = []
    for path in (path for path in model.variables if path in entity.values):
        share, kept, holders = model.variables[path], entity.values[path], entity.holders(path)
        source = share.source or model.source
        if path not in entity.flags and path not in new_flags:
            hint = f'pass flags={{"{path}": "Sum"}}, or "Average" or "Override"'
            faults.append(fault("flag-needed", source, needs_flag(path, [holders[0].name, name]), hint))
        elif (holders or path in entity.own) and not alike(share.type, kept.type):
            faults.append(fault("type-mismatch", source, mismatch(path, share.type, kept)))
    if faults:
        raise ContentError(msgspec.structs.replace(found, severity="error") for found in faults)


@contextmanager
def _undone_on_failure(entity: "Entity", *, scripted: bool) -> Iterator[None]:
    """A script can reach every part, so then their values and poses are put back too."""
    tables: list[dict[str, Any]] = [entity.flags, entity.own, entity.values]
    copies, drawn = [dict(table) for table in tables], entity.scripts.stream.count
    parts = [(p, p.shape, dict(p.own), poses.capture(p.instance)) for p in entity.parts.values() if scripted]
    try:
        yield
    except BaseException:
        for table, copy in zip(tables, copies, strict=True):
            table.clear()
            table.update(copy)
        entity.scripts.stream.count = drawn
        for part, shape, variables, pose in parts:
            part.take(variables)
            if shape.mesh:
                part.set_variant(shape.mesh)
            if poses.capture(part.instance) != pose:
                poses.apply(pose, part.instance)
        raise
