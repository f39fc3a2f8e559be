"""Brings a newly spawned Entity to the state in a save. Every saved value is kept, or nothing is returned."""

import logging
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from sprue.core import limits
from sprue.core.errors import SprueError
from sprue.entities import attaching, poses, saves
from sprue.entities.data import DataVariable, Variables
from sprue.entities.object_type import needs_flag, part_name_fault
from sprue.entities.part import Part
from sprue.entities.saves import Save, SavedPart, SavedValue
from sprue.entities.values import Flag, fitted

if TYPE_CHECKING:
    from sprue.entities.entity import Entity

_log = logging.getLogger("sprue")


def restore(entity: "Entity", save: Save) -> None:
    """Spawning has set up the watches. None of them fires here."""
    models = entity.catalog.registry.models
    now = saves.declared(entity.type, [models[part.model] for part in save.parts if part.model in models])
    differences = list(_differences(save.declared, now))
    try:
        with entity.watches.muted():
            added = _restore_parts(entity, save)
            _restore_values(entity, save)
            entity.scripts.start(added, None)
            _restore_values(entity, save)
            for saved in save.parts:
                _choose_variant(entity.parts[saved.name], saved)
                lost = poses.apply(saved.pose, entity.parts[saved.name].instance)
                differences += [f"part {saved.name} no longer has {what}" for what in lost]
        entity.position, entity.orientation = save.position, save.orientation
    except SprueError as error:
        since = f"; since it was saved, {'; '.join(differences)}" if differences else ""
        raise SprueError(f"cannot restore {entity.name}: {error.message}{since}", error.hint) from error
    entity.scripts.stream.count = save.draws
    entity.differences = tuple(differences)
    if differences:
        listed = "; ".join(differences)
        _log.warning("%s has changed since it was saved, and keeps its saved values: %s", entity.name, listed)


def _differences(then: Mapping[str, str], now: Mapping[str, str]) -> Iterator[str]:
    for key in {**then, **now}:
        if key not in now:
            yield f"{key} ({then[key]}) is no longer declared"
        elif key not in then:
            yield f"{key} ({now[key]}) is new"
        elif then[key] != now[key]:
            yield f"{key} was {then[key]} and is now {now[key]}"


def _restore_parts(entity: "Entity", save: Save) -> list[Part]:
    """A part that the Object still declares takes its present Model and place. Returns the others."""
    frame = entity.frame
    saved = {part.name: part for part in save.parts}
    if len(saved) < len(save.parts):
        raise SprueError("two parts have one name")
    limits.ATTACHMENTS.check(len(saved), "the parts of the save")
    kept = [part for name, part in frame.parts.items() if name in saved and not saved[name].attached]
    needed = {host for part in kept for host in frame.above(part)}
    attaching.forget(
        entity, [p for p in frame.parts.values() if p not in needed and p.instance is not frame.top]
    )
    for part in kept:
        _choose_variant(part, saved[part.name])

    added: dict[str, Part] = {}
    waiting = [part for part in save.parts if part.name not in frame.parts]
    while waiting:
        ready = [part for part in waiting if part.at is None or part.at.partition(".")[0] in frame.parts]
        added |= {part.name: _add(entity, part) for part in ready or waiting}  # with none ready, it raises
        waiting = [part for part in waiting if part.name not in added]
    ordered = {name: frame.parts[name] for name in (*saved, *frame.parts)}
    frame.parts.clear()
    frame.parts.update(ordered)
    return [added[name] for name in saved if name in added]


def _add(entity: "Entity", saved: SavedPart) -> Part:
    if problem := part_name_fault(saved.name):
        raise SprueError(problem)
    entity.frame.check(saved.at)
    part = Part(entity, saved.name, entity.catalog.registry.model(saved.model), saved.at, attached=True)
    entity.frame.parts[part.name] = part
    entity.frame.join(part)
    _choose_variant(part, saved)
    return part


def _choose_variant(part: Part, saved: SavedPart) -> None:
    """If the saved one is gone, the seed's choice stands."""
    if saved.mesh and any(shape.mesh == saved.mesh for shape in part.shapes.variants):
        part.set_variant(saved.mesh)


def _restore_values(entity: "Entity", save: Save) -> None:
    """Only attributes that the save does not know take their declared values, so totals are as saved."""
    data = {part.name: part.data for part in save.parts}
    known = {*save.flags, *save.own, *(path for values in data.values() for path in values)}
    for part in entity.parts.values():
        part.take(_merged(part.own, data.get(part.name, {}), known))
    entity.own = _merged(entity.own, save.own, known)
    new_flags = {path: flag for path, flag in entity.flags.items() if path not in known}
    entity.flags = (
        save.flags | new_flags | {path: Flag.OVERRIDE for path in save.own if path not in save.flags}
    )

    paths = {**entity.flags, **{path: None for part in entity.parts.values() for path in part.own}}
    for path in paths:
        if path not in entity.flags and len(holders := entity.holders(path)) > 1:
            raise SprueError(needs_flag(path, [part.name for part in holders]))
    before = {path: DataVariable(saved.value, "") for path, saved in save.data.items()}
    before |= {path: variable for path, variable in entity.values.items() if path not in before}
    entity.values.clear()
    entity.values.update({path: variable for path, variable in before.items() if path in paths})
    entity.settle(paths)


def _merged(declared: Variables, saved: Mapping[str, SavedValue], known: set[str]) -> Variables:
    merged = {path: _restored(value, declared.get(path)) for path, value in saved.items()}
    return merged | {path: variable for path, variable in declared.items() if path not in known}


def _restored(saved: SavedValue, declared: DataVariable | None) -> DataVariable:
    """A value keeps its saved type, unless that is an integer and a float is now declared."""
    value = saved.value
    fit = None if declared is None else fitted(value, declared.type)
    if declared and fit is not None and repr(fit) == repr(declared.value):
        return declared
    return DataVariable(value if fit is None else fit, "restored", declared.source if declared else None)
