"""The values that a `Tracer` follows, besides strings and those of `closures`. `None` is an unknown value."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

MANY = object()
"""Any number of values, as `...` and an unknown call give."""
VECTOR = object()
"""What the constructor `Vector` gives."""

_LONGEST_TEXT = 200


class Prefix(NamedTuple):
    """A computed string, of which only the start is known."""

    text: str


@dataclass(frozen=True)
class OneOf:
    """A value that is chosen as the game runs. It may also be one that a script has added to a table."""

    values: tuple[object, ...]


@dataclass(frozen=True)
class Listed:
    """A list, or what `ipairs` or `pairs` makes of a table. `item` is any of its values."""

    item: OneOf


@dataclass(eq=False)
class LeftOut:
    """The `nil` of a parameter that a call leaves out, and what the function then does with it."""

    name: str
    conditions: int
    """The frame's count at the call. A use under no further condition is certain to happen."""
    is_guarded: bool = False
    fails: bool = False


def choices(value: object) -> tuple[object, ...]:
    """Return each value that `value` may be."""
    return value.values if isinstance(value, OneOf) else (value,)


def one_of(values: Iterable[object]) -> OneOf | None:
    """Return a choice among values, or `None` if there are none or any of them is unknown."""
    flat = [choice for value in values for choice in choices(value)]
    is_known = flat and not any(each is None or isinstance(each, dict | LeftOut) for each in flat)
    return OneOf(tuple(dict.fromkeys(flat))) if is_known else None


def listed(items: Iterable[object]) -> Listed | None:
    """Return a list of these items, or `None` unless all are known."""
    item = one_of(items)
    return Listed(item) if item else None


def guard(*values: object) -> None:
    """Note that these values are tested for `nil`, or stand where `nil` is allowed."""
    for value in values:
        if isinstance(value, LeftOut):
            value.is_guarded = True


def joined(left: object, right: object) -> str | Prefix:
    """Return what is known of `left .. right`."""
    if not isinstance(left, str):
        return left if isinstance(left, Prefix) else Prefix("")
    if isinstance(right, str) and len(left + right) <= _LONGEST_TEXT:
        return left + right
    return Prefix(left)
