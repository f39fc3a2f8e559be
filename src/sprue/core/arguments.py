"""Checks of what callers hand to live models. Nothing changes, and no kernel runs, until they have passed."""

import reprlib
from numbers import Real
from typing import Any

import numpy as np

from sprue.core.arrays import Array, Doubles
from sprue.core.errors import SprueError

MOST = 1e9
"""No time, speed, distance or angle is larger. Clocks and matrices then stay finite."""


def number(value: Any, name: str, low: float = -MOST, high: float = MOST) -> float:
    """One number in a range."""
    real = type(value) is float or isinstance(value, Real)  # the first test is many times quicker
    if real and low <= value <= high:
        return float(value)
    raise SprueError(f"{name} must be a number from {low:g} to {high:g}, not {reprlib.repr(value)}")


def numbers(
    values: Any, name: str, shape: tuple[int, ...], low: float = -MOST, high: float = MOST
) -> Doubles:
    """Numbers in a range, of exactly this shape."""
    return _in_range(_shaped(values, name, shape, shape), name, low, high)


def per_member(
    values: Any, name: str, count: int, shape: tuple[int, ...] = (), low: float = -MOST, high: float = MOST
) -> Doubles:
    """(count, *shape): one value for all, or one for each."""
    array = _in_range(_shaped(values, name, shape, (count, *shape)), name, low, high)
    return np.array(np.broadcast_to(array, (count, *shape)))


def whole(value: Any, name: str, low: int, high: int) -> int:
    """One integer in a range."""
    if isinstance(value, int | np.integer) and not isinstance(value, bool) and low <= value <= high:
        return int(value)
    raise SprueError(f"{name} must be a whole number from {low} to {high}, not {reprlib.repr(value)}")


def switch(value: Any, name: str) -> bool:
    """On or off. Neither "no" nor an array may pass for true."""
    if value is False or value is None or isinstance(value, int | np.integer | np.bool_):
        return bool(value)
    raise SprueError(f"{name} must be true or false, not {reprlib.repr(value)}")


def array_of(values: Any, name: str, kinds: str, what: str) -> Array:
    """An array whose `dtype.kind` is among `kinds`."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError):
        array = np.array(None)
    if array.dtype.kind not in kinds and (array.size or not array.ndim):
        raise SprueError(f"{name} must be {what}, not {reprlib.repr(values)}")
    return array


def _shaped(values: Any, name: str, *shapes: tuple[int, ...]) -> Doubles:
    array = array_of(values, name, "iuf", "made of numbers")
    if array.shape not in shapes:
        wanted = " or ".join(
            f"of shape {shape}" if shape else "one number" for shape in dict.fromkeys(shapes)
        )
        raise SprueError(f"{name} must be {wanted}, not of shape {array.shape}")
    return array.astype(float)


def _in_range(array: Doubles, name: str, low: float, high: float) -> Doubles:
    fine = (array >= low) & (array <= high)
    if not fine.all():
        raise SprueError(f"{name} must be from {low:g} to {high:g}, not {array[~fine].flat[0]}")
    return array
