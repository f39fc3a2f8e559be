"""Combines an Object's own value of an attribute with its parts' values, as the attribute's flag says."""

import math
from collections.abc import Sequence
from typing import Any

from sprue.core.errors import SprueError
from sprue.entities.data import DataVariable
from sprue.entities.values import (
    ZEROS,
    Flag,
    Quaternion,
    Value,
    Vector,
    a_type,
    alike,
    as_value,
    fitted,
    unit,
)


def common_type(shares: Sequence[DataVariable]) -> type:
    """Return the type of the first variable, or float if that is an integer and another is a float."""
    first = shares[0].type
    return float if first is int and any(share.type is float for share in shares) else first


def aggregate(
    path: str, flag: Flag | None, own: DataVariable | None, shares: Sequence[DataVariable], empty: type = int
) -> DataVariable:
    """Return an Entity's variable, given its own and its parts' `shares`, in order.

    Shares of another type do not count. With nothing to combine, the result is the zero of type `empty`.
    """
    given = [own, *shares] if own else shares
    if not given:
        return DataVariable(ZEROS[empty], f"{flag} of nothing")
    kind = common_type(given)
    given = [share for share in given if alike(share.type, kind)]
    if flag is None or flag is Flag.OVERRIDE:
        chosen = own or given[-1]
        value = fitted(chosen.value, kind)
        return chosen if value is chosen.value or value is None else chosen._replace(value=value)
    if not flag.suits(kind):
        allowed = " or ".join(other for other in Flag if other.suits(kind))
        raise SprueError(f"{path!r} is {a_type(kind)}, which takes {allowed}, not {flag}")
    try:
        total = _combined(flag, kind, [share.value for share in given])
        return DataVariable(as_value(total), flag.value, given[0].source)
    except (OverflowError, SprueError) as error:
        raise SprueError(f"the {flag} of {path!r} is too large for {a_type(kind)}") from error


def _combined(flag: Flag, kind: type, values: list[Any]) -> Value:
    count = len(values) if flag is Flag.AVERAGE else 1
    if kind is int:
        total: int = sum(values)
        nearest = (2 * abs(total) + count) // (2 * count)  # a half rounds away from zero
        return -nearest if total < 0 else nearest
    if kind is float:
        return math.fsum(values) / count
    if kind is Vector:
        return Vector._make(math.fsum(column) / count for column in zip(*values, strict=True))
    return _mean_rotation(values)


def _mean_rotation(rotations: list[Quaternion]) -> Value:
    """Average quaternions. q and −q are one rotation, so each takes the sign that is nearer the first."""
    units = [unit(rotation) for rotation in rotations]
    signs = [math.copysign(1, sum(a * b for a, b in zip(other, units[0], strict=True))) for other in units]
    return unit([math.fsum(s * q[i] for s, q in zip(signs, units, strict=True)) for i in range(4)])
