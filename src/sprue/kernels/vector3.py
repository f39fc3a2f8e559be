"""Points, directions and rotations as tuples of scalars, for the kernels that work on one joint at a time."""

import numpy as np

from sprue.core.arrays import Floats
from sprue.kernels.jit import helper

Vector3 = tuple[float, float, float]
Axes = tuple[Vector3, Vector3, Vector3]
"""Three unit vectors at right angles, or the rows of a rotation matrix."""


@helper
def plus(a: Vector3, b: Vector3, times: float) -> Vector3:
    """a + b · times."""
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times


@helper
def minus(a: Vector3, b: Vector3) -> Vector3:
    """a − b."""
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@helper
def scaled(a: Vector3, times: float) -> Vector3:
    """a · times."""
    return a[0] * times, a[1] * times, a[2] * times


@helper
def dot(a: Vector3, b: Vector3) -> float:
    """The dot product."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def cross(a: Vector3, b: Vector3) -> Vector3:
    """The cross product."""
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@helper
def length(a: Vector3) -> float:
    """The length of a vector."""
    return float(np.sqrt(dot(a, a)))


@helper
def unit(a: Vector3) -> Vector3:
    """A vector's direction. One of no length stays as it is."""
    return scaled(a, 1 / np.sqrt(dot(a, a) + 1e-200))


@helper
def across(a: Vector3, direction: Vector3) -> Vector3:
    """The part of a vector that lies at right angles to a unit `direction`."""
    return plus(a, direction, -dot(a, direction))


@helper
def turned(rotation: Axes, a: Vector3) -> Vector3:
    """A vector after a rotation."""
    return dot(rotation[0], a), dot(rotation[1], a), dot(rotation[2], a)


@helper
def rotation_between(old: Axes, new: Axes) -> Axes:
    """The rotation that takes three axes to three others."""
    return (
        plus(plus(scaled(old[0], new[0][0]), old[1], new[1][0]), old[2], new[2][0]),
        plus(plus(scaled(old[0], new[0][1]), old[1], new[1][1]), old[2], new[2][1]),
        plus(plus(scaled(old[0], new[0][2]), old[1], new[1][2]), old[2], new[2][2]),
    )


@helper
def read(numbers: Floats, at: int, stride: int) -> Vector3:
    """Three numbers of an array."""
    first, step = np.uint64(at), np.uint64(stride)
    return (
        np.float64(numbers[first]),
        np.float64(numbers[first + step]),
        np.float64(numbers[first + step + step]),
    )


@helper
def origin_of(matrices: Floats, joint: int) -> Vector3:
    """Where a joint is. `matrices` are 4×4, end to end."""
    return read(matrices, joint * 16 + 3, 4)


@helper
def direction_of(matrices: Floats, joint: int, local: Vector3) -> Vector3:
    """Where a vector of a joint's own space points."""
    at = joint * 16
    return turned((read(matrices, at, 1), read(matrices, at + 4, 1), read(matrices, at + 8, 1)), local)
