"""Converts the values of attributes to and from the text of an input field."""

import base64
from typing import Literal

from sprue.core.errors import SprueError
from sprue.entities.values import TYPE_NAMES, Random, Value, Vector, parse

TypeName = Literal["integer", "float", "Vector", "Quaternion", "string", "Blob"]
TYPES = {name: kind for kind, name in TYPE_NAMES.items()}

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
