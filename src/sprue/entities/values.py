"""The six types of attribute value, and the `Random` and flags that a declaration may write instead."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sprue.core.errors import SprueError

T = TypeVar("T")


class Vector(NamedTuple):
    """A point or a direction."""

    x: float
    y: float
    z: float


class Quaternion(NamedTuple):
    """A rotation, with the real part last."""

    x: float
    y: float
    z: float
    w: float


Value = int | float | Vector | Quaternion | str | bytes

TYPE_NAMES: dict[type, str] = {
    int: "integer",
    float: "float",
    Vector: "Vector",
    Quaternion: "Quaternion",
    str: "string",
    bytes: "Blob",
}
ORIGIN = Vector(0.0, 0.0, 0.0)
IDENTITY = Quaternion(0.0, 0.0, 0.0, 1.0)
ZEROS: dict[type, Value] = {
    int: 0,
    float: 0.0,
    Vector: ORIGIN,
    Quaternion: IDENTITY,
    str: "",
    bytes: b"",
}


@dataclass(frozen=True)
class Random:
    """A range from which an Entity's seed picks a value. Both ends are integers, floats or Vectors."""

    low: int | float | Vector
    high: int | float | Vector


class Flag(StrEnum):
    """How an Object combines its own value of an attribute with its parts' values."""

    OVERRIDE = "Override"
    SUM = "Sum"
    AVERAGE = "Average"

    @classmethod
    def named(cls, name: object) -> "Flag":
        """Return the flag of this name, in any letter case."""
        if not isinstance(name, str) or name.upper() not in cls.__members__:
            raise SprueError(f"{name!r} is not a flag", "choose from Override, Sum, Average")
        return cls[name.upper()]

    def suits(self, kind: type) -> bool:
        """Return whether this flag can combine values of a type."""
        averaged = self is Flag.AVERAGE and kind is Quaternion
        return self is Flag.OVERRIDE or averaged or kind in (int, float, Vector)


@dataclass(frozen=True)
class Flagged:
    """A flag as an Object declares it, perhaps with a value of its own: `Sum(v)` or `Average()`."""

    flag: Flag
    value: Value | Random | None = None


def type_of(value: Value | Random) -> type:
    """Return the type of a value, or of the ends of a `Random`."""
    return type(value.low if isinstance(value, Random) else value)


def a_type(kind: type) -> str:
    """Return the name of a type with its article, such as "an integer"."""
    return f"{'an' if kind is int else 'a'} {TYPE_NAMES[kind]}"


def alike(one: type, other: type) -> bool:
    """Return whether values of two types can be combined. An integer may stand for a float."""
    return one is other or {one, other} == {int, float}


def fitted(value: Value | Random, kind: type) -> Value | Random | None:
    """Return `value` as type `kind`, or `None` if it cannot stand for that type."""
    if type_of(value) is kind:
        return value
    if kind is not float:
        return None
    if isinstance(value, Random) and isinstance(value.low, int) and isinstance(value.high, int):
        return Random(float(value.low), float(value.high))
    return float(value) if isinstance(value, int) else None


def unit(numbers: Sequence[float]) -> Quaternion:
    """Scale four numbers of any size to a Quaternion of length 1. All zeros stay zeros."""
    largest = max(map(abs, numbers)) or 1.0
    scaled = [number / largest for number in numbers]
    return Quaternion._make(number / (math.hypot(*scaled) or 1.0) for number in scaled)


def as_value(given: Any) -> Value:
    """Convert a Python object to a value, or raise. Three numbers make a Vector, and four a Quaternion."""
    if isinstance(given, bool | np.bool_):
        raise SprueError("true and false are not values", "use the integers 1 and 0")
    if isinstance(given, Integral):
        if not -(2**63) <= int(given) < 2**63:
            raise SprueError("an integer must fit in 64 bits", "use a float")
        return int(given)
    if isinstance(given, Real):
        if not math.isfinite(given):
            raise SprueError(f"a float must be finite, not {given}")
        return float(given)
    if isinstance(given, str):
        return _text(given)
    if isinstance(given, bytes | bytearray | memoryview):
        return bytes(given)
    numbers = given.tolist() if isinstance(given, np.ndarray) else given
    if isinstance(numbers, tuple | list) and len(numbers) in (3, 4):
        return (Vector if len(numbers) == 3 else Quaternion)._make(as_typed(n, float) for n in numbers)
    raise SprueError(f"{given!r:.60} is not a value", f"the types are {', '.join(TYPE_NAMES.values())}")


def as_typed(given: Any, kind: type[T]) -> T:
    """Convert a Python object to a value of type `kind`, or raise a `SprueError`."""
    value = as_value(given)
    fit = fitted(value, kind)
    if not isinstance(fit, kind):
        raise SprueError(f"{a_type(kind)} is needed, not {a_type(type(value))}")
    return fit


def parse(text: str, kind: type) -> Value:
    """Read a value of a known type as people type it: `3`, `0.5`, `1,2,3`, or base64 for a Blob."""
    try:
        if kind in (Vector, Quaternion):
            items = text.strip().removeprefix(TYPE_NAMES[kind]).strip("()[] ").split(",")
            return as_value(kind(*map(float, items)))
        return as_value(base64.b64decode(text, validate=True) if kind is bytes else kind(text))
    except (TypeError, ValueError) as error:
        hints: dict[type, str] = {Vector: "write x,y,z", Quaternion: "write x,y,z,w", bytes: "write base64"}
        comma = "write a decimal point, not a decimal comma" if kind is float and "," in text else ""
        raise SprueError(f"{text!r} is not {a_type(kind)}", hints.get(kind, comma)) from error


def _text(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise SprueError("a string must be UTF-8 text", "hold other bytes in a Blob") from error
    return str(text)
