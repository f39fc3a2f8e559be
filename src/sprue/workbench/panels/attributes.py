"""The "Try it" panel, which lists the watched attributes of the open Entity."""

from typing import Any

from sprue.entities.values import Flag
from sprue.workbench.attributes import text_of
from sprue.workbench.preview import Preview


def panel(preview: Preview | None) -> list[dict[str, Any]]:
    """Return a row for each watched attribute. A total cannot be set, so its parts' values are listed."""
    if preview is None or (entity := preview.entity) is None:
        return []
    paths = []
    for path in (path for path in entity.watches.paths if path in entity.values):
        is_total = entity.flags.get(path, Flag.OVERRIDE) is not Flag.OVERRIDE
        paths += [f"{part.name}.{path}" for part in entity.holders(path)] if is_total else [path]
    return [
        {"path": path, "text": text_of(entity[path]), "is_switch": _is_switch(entity[path])} for path in paths
    ]


def _is_switch(value: object) -> bool:
    return isinstance(value, int) and value in (0, 1)
