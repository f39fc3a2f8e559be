"""Attributes as the page's inputs show them, and the "Try it" panel of the open Entity's watched ones."""

import base64
from typing import Any, Literal

from sprue.core.errors import SprueError
from sprue.entities.values import TYPE_NAMES, ZEROS, Random, Value, Vector, as_typed, parse
from sprue.workbench.preview import Preview

TypeName = Literal["integer", "float", "Vector", "Quaternion", "string", "Blob"]
_RANGE = ".."


def text_of(value: Value | Random) -> str:
    """Return a value as text that `parse_declared` reads back."""
    if isinstance(value, Random):
        return f"{text_of(value.low)} {_RANGE} {text_of(value.high)}"
    if isinstance(value, tuple):
        return ", ".join(map(text_of, value))
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def parse_declared(text: str, kind: type) -> Value | Random:
    """Read a typed value of type `kind`, or a range such as `1 .. 5`, which gives a `Random`."""
    if _RANGE not in text or kind in (str, bytes):
        return parse(text, kind)
    low, high = (parse(end.strip(), kind) for end in text.split(_RANGE, 1))
    if not isinstance(low, int | float | Vector) or not isinstance(high, int | float | Vector):
        raise SprueError("only integers, floats and Vectors can be random")
    return Random(low, high)


def parse_new(text: str, type_name: TypeName) -> Value | Random:
    """Read the value of a new attribute. No text gives the zero of its type."""
    kind = next(kind for kind, name in TYPE_NAMES.items() if name == type_name)
    return parse_declared(text, kind) if text else ZEROS[kind]


def parse_number(text: str) -> int | float:
    """Read an integer, or else a float."""
    is_whole = text.lstrip("+-").isdecimal()
    return as_typed(parse(text, int), int) if is_whole else as_typed(parse(text, float), float)


def panel(preview: Preview | None) -> list[dict[str, Any]]:
    """Return a row for each watched attribute. A total cannot be set, so its parts' values are listed."""
    if preview is None or (entity := preview.entity) is None:
        return []
    paths = []
    for path in (path for path in entity.watches.paths if path in entity.values):
        paths += [f"{part.name}.{path}" for part in entity.holders(path)] if entity.is_total(path) else [path]
    return [
        {"path": path, "text": text_of(entity[path]), "is_switch": _is_switch(entity[path])} for path in paths
    ]


def _is_switch(value: object) -> bool:
    return isinstance(value, int) and value in (0, 1)
