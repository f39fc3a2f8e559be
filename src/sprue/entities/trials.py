"""Fires the watches of a new Entity, to find the failures that reading its scripts cannot."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from sprue.core.diagnostics import Diagnostic
from sprue.core.errors import ContentError, SprueError
from sprue.entities.catalog import Catalog
from sprue.entities.entity import Entity
from sprue.entities.faults import errors, fault
from sprue.entities.lua.literals import brief
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType
from sprue.entities.values import Value
from sprue.entities.watches import raise_all

_MOST_ATTRIBUTES = 32


def watch_failures(catalog: Catalog, declared: ObjectType | ModelType) -> Iterator[Diagnostic]:
    """Yield a warning for each watch that fails when its attribute changes for the first time.

    An attribute that is 0 becomes 1, and one that is 1 becomes 0. The watches of any other get the value that
    it has, which is the only one known to be valid. A line that `Registry.faults` reports is left out.
    """
    spawn = catalog.spawn if isinstance(declared, ObjectType) else catalog.preview
    reported = {(found.file, found.line) for found in errors(catalog.registry.faults(declared))}
    with suppress(SprueError):  # it cannot be spawned, which is reported elsewhere
        for path in spawn(declared.name).watches.paths[:_MOST_ATTRIBUTES]:
            if path in (entity := spawn(declared.name)).values:
                yield from (f for f in _failures(entity, path) if (f.file, f.line) not in reported)


def _failures(entity: Entity, path: str) -> Iterator[Diagnostic]:
    value: Value = entity[path]
    try:
        if isinstance(value, int | float) and value in (0, 1) and not entity.is_total(path):
            value = 1 - value
            entity[path] = value
        else:
            raise_all(entity.watches.notify([(path, value)]))
    except SprueError as error:
        other = fault("lua-error", entity.type.source, error.message, error.hint)
        for found in error.diagnostics if isinstance(error, ContentError) else [other]:
            message = f"{entity.name} fails when {path!r} becomes {brief(value)}: {found.message}"
            yield replace(found, severity="warning", message=message)
