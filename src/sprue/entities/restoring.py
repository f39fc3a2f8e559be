"""Brings a newly spawned Entity to the state in a save, with every saved value or not at all."""

import logging
from collections.abc import Iterator, Mapping

from sprue.core import limits
from sprue.core.errors import SprueError
from sprue.core.printable import printable
from sprue.entities import poses, saves
from sprue.entities.data import DataVariable, Variables
from sprue.entities.entity import Entity
from sprue.entities.object_type import host_of, needs_flag
from sprue.entities.part import Part
from sprue.entities.replay import Replay
from sprue.entities.saves import Save, SavedPart, SavedValue
from sprue.entities.values import Flag, fitted

_log = logging.getLogger("sprue")


def restore(entity: Entity, save: Save) -> None:
    """Give a newly spawned Entity the saved parts, values and poses. None of its watches fires."""
    models = entity.registry.models
    now = saves.declared(entity.type, [models[part.model] for part in save.parts if part.model in models])
    differences = list(_differences(save.declared, now))
    try:
        with entity.watches.muted():
            spawned = dict(entity.parts)
            added = _restore_parts(entity, save)
            _restore_values(entity, save)
            entity.position, entity.orientation = save.position, save.orientation
            differences += Replay(entity, spawned).start(added)
            _restore_values(entity, save)
            for saved in save.parts:
                _choose_variant(entity.parts[saved.name], saved)
                lost = poses.apply(saved.pose, entity.parts[saved.name].instance)
                differences += [f"part {saved.name} no longer has {what}" for what in lost]
        entity.position, entity.orientation = save.position, save.orientation
    except SprueError as error:
        since = f"; since it was saved, {'; '.join(differences)}" if differences else ""
        raise SprueError(f"cannot restore {entity.name}: {error.message}{since}", error.hint) from error
    entity.scripts.random.count = save.random_calls
    entity.differences = tuple(differences)
    if differences:
        name, listed = printable(entity.name), printable("; ".join(differences))
        _log.warning("%s has changed since it was saved, and keeps its saved values: %s", name, listed)


def _differences(then: Mapping[str, str], now: Mapping[str, str]) -> Iterator[str]:
    for key in {**then, **now}:
        if key not in now:
            yield f"{key} ({then[key]}) is no longer declared"
        elif key not in then:
            yield f"{key} ({now[key]}) is new"
        elif then[key] != now[key]:
            yield f"{key} was {then[key]} and is now {now[key]}"


def _restore_parts(entity: Entity, save: Save) -> list[Part]:
    """Give the Entity the saved parts, and return those that had to be added.

    A part that the Object still declares keeps its present Model and place. One that a script has attached
    again stays too, since the script's watches may hold it.
    """
    parts = entity.assembly.parts
    saved = {part.name: part for part in save.parts}
    if len(saved) < len(save.parts):
        raise SprueError("two parts have one name")
    limits.ATTACHMENTS.check(len(saved), "the parts of the save")
    kept = [p for name, p in parts.items() if name in saved and not (p.attached or saved[name].attached)]
    needed = {host for part in kept for host in entity.assembly.above(part)}
    for part in (part for name, part in parts.items() if name in saved and part.attached):  # hosts first
        host, was = parts.get(host_of(part.at) or ""), saved[part.name]
        is_held = host is None or host in needed or host.instance is entity.instance
        if is_held and (part.model.name, part.at) == (was.model, was.at):
            kept.append(part)
            needed.add(part)
    entity.drop_parts([p for p in parts.values() if p not in needed and p.instance is not entity.instance])
    for part in kept:
        _choose_variant(part, saved[part.name])

    added: dict[str, Part] = {}
    waiting = [part for part in save.parts if part.name not in parts]
    while waiting:
        ready = [part for part in waiting if part.at is None or host_of(part.at) in parts]
        added |= {part.name: _add(entity, part) for part in ready or waiting}  # with none ready, it raises
        waiting = [part for part in waiting if part.name not in added]
    ordered = {name: parts[name] for name in (*saved, *parts)}
    parts.clear()
    parts.update(ordered)
    return [added[name] for name in saved if name in added]


def _add(entity: Entity, saved: SavedPart) -> Part:
    entity.assembly.check(saved.name, saved.at)
    part = entity.assembly.add(saved.name, entity.registry.model(saved.model), saved.at)
    _choose_variant(part, saved)
    return part


def _choose_variant(part: Part, saved: SavedPart) -> None:
    """Switch a part to its saved variant. If that is gone, the seed's choice stands."""
    if saved.mesh and any(variant.mesh == saved.mesh for variant in part.variants):
        part.set_variant(saved.mesh)


def _restore_values(entity: Entity, save: Save) -> None:
    """Put back the saved values and flags. Only an attribute that is new keeps its declared value."""
    data = {part.name: part.data for part in save.parts}
    known = {*save.flags, *save.own, *(path for values in data.values() for path in values)}
    for part in entity.parts.values():
        part.own = _merged(part.own, data.get(part.name, {}), known)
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
    entity.recompute(paths)


def _merged(declared: Variables, saved: Mapping[str, SavedValue], known: set[str]) -> Variables:
    merged = {path: _restored(value, declared.get(path)) for path, value in saved.items()}
    return merged | {path: variable for path, variable in declared.items() if path not in known}


def _restored(saved: SavedValue, declared: DataVariable | None) -> DataVariable:
    """Return a saved value as a variable. It keeps its type, unless an integer is now declared a float."""
    value = saved.value
    fit = None if declared is None else fitted(value, declared.type)
    if declared and fit is not None and repr(fit) == repr(declared.value):
        return declared
    return DataVariable(value if fit is None else fit, "restored", declared.source if declared else None)
