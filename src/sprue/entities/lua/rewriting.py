"""Changes a written value into another, and keeps the text of each piece of it that stays the same.

`Sum(BASE * 2)` becomes `Average(BASE * 2)`, and `Vector(0, HEIGHT, 0)` becomes `Vector(1.0, HEIGHT, 0)`.
"""

from collections.abc import Callable
from typing import Any

from sprue.entities.lua.edits import Splice, replacement, wrapping
from sprue.entities.lua.syntax import Outline, Span
from sprue.entities.values import Flagged, Quaternion, Random, Vector


def rewriting(outline: Outline, span: Span, old: Any, new: Any, spell: Callable[[Any], str]) -> list[Splice]:
    """Return the changes that make an expression give `new`. `old` is what it gives now, or `None`."""
    if _is_same(old, new):
        return []
    (first, last), (was, before), (name, after) = span, _as_call(old), _as_call(new)
    if isinstance(new, Flagged) and _is_same(old, new.value):
        return wrapping(outline, first, last, f"{name}(", ")")
    is_written = outline.word(first) == was and outline.closer(first + 1) == last
    arguments = outline.arguments(first + 1) if is_written else None
    is_alike = type(old) is type(new) and len(before) == len(after)
    if arguments is None or not is_alike or len(arguments) != len(after):
        return [replacement(outline, first, last, spell(new))]
    changes = [] if was == name else [replacement(outline, first, first, name)]
    for argument, one, other in zip(arguments, before, after, strict=True):
        changes += rewriting(outline, argument, one, other, spell)
    return changes


def _as_call(value: Any) -> tuple[str, list[Any]]:
    """Return the constructor that makes a value and its arguments, or "" and none."""
    if isinstance(value, Flagged):
        return value.flag, [] if value.value is None else [value.value]
    if isinstance(value, Random):
        return "Random", [value.low, value.high]
    return (type(value).__name__, [*value]) if isinstance(value, Vector | Quaternion) else ("", [])


def _is_same(old: Any, new: Any) -> bool:
    """Return whether a known value is the same as another, in type too, as 1 and 1.0 are not."""
    return old is not None and repr(old) == repr(new)
