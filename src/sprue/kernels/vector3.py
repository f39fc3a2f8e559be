"""Points, directions and rotations as tuples. Their numbers are scalars, or vectors of sixteen rows."""

from typing import Any

from sprue.core.arrays import Array
from sprue.kernels.jit import helper
from sprue.kernels.simd import Vector, greater, if_less, lesser, magnitude, splat, square_root, with_sign

Vector3 = tuple[Any, Any, Any]
Axes = tuple[Vector3, Vector3, Vector3]
"""Three unit vectors at right angles, or the rows of a matrix."""

PI = 3.141592653589793


@helper
def triple(numbers: Array) -> Vector3:
    """The first three numbers of an array."""
    return numbers[0], numbers[1], numbers[2]


@helper
def plus(a: Vector3, b: Vector3, times: Any) -> Vector3:
    """a + b · times."""
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times


@helper
def minus(a: Vector3, b: Vector3) -> Vector3:
    """a − b."""
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@helper
def scaled(a: Vector3, times: Any) -> Vector3:
    """a · times."""
    return a[0] * times, a[1] * times, a[2] * times


@helper
def dot(a: Vector3, b: Vector3) -> Any:
    """The dot product."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def cross(a: Vector3, b: Vector3) -> Vector3:
    """The cross product."""
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@helper
def across(a: Vector3, direction: Vector3) -> Vector3:
    """The part of a vector that lies at right angles to a unit `direction`."""
    return minus(a, scaled(direction, dot(a, direction)))


@helper
def turned(matrix: Axes, a: Vector3) -> Vector3:
    """The product of a matrix and a vector."""
    return dot(matrix[0], a), dot(matrix[1], a), dot(matrix[2], a)


@helper
def rotation_between(old: Axes, new: Axes) -> Axes:
    """The rotation that takes three axes to three others."""
    return (
        plus(plus(scaled(old[0], new[0][0]), old[1], new[1][0]), old[2], new[2][0]),
        plus(plus(scaled(old[0], new[0][1]), old[1], new[1][1]), old[2], new[2][1]),
        plus(plus(scaled(old[0], new[0][2]), old[1], new[1][2]), old[2], new[2][2]),
    )


# The rest take vectors only.


@helper
def length(a: Vector3) -> Vector:
    """The length of a vector."""
    return square_root(dot(a, a))


@helper
def unit(a: Vector3) -> Vector3:
    """A vector's direction. One of no length stays as it is."""
    return scaled(a, 1.0 / square_root(dot(a, a) + 1e-36))


@helper
def either(a: Vector, b: Vector, then: Vector3, otherwise: Vector3) -> Vector3:
    """For each lane, `then` if a < b, and else `otherwise`."""
    return (
        if_less(a, b, then[0], otherwise[0]),
        if_less(a, b, then[1], otherwise[1]),
        if_less(a, b, then[2], otherwise[2]),
    )


@helper
def clamped(value: Vector, low: Any, high: Any) -> Vector:
    """A value within bounds, which are vectors or numbers. NaN gives the lower."""
    return lesser(greater(value, splat(0) + low), splat(0) + high)


@helper
def angle_of(y: Vector, x: Vector) -> Vector:
    """arctan2. The tangent's angle is halved twice, which leaves one whose Taylor series is short."""
    wide, high = magnitude(x), magnitude(y)
    t = lesser(wide, high) / (greater(wide, high) + 1e-36)
    for _ in range(2):
        t = t / (1.0 + square_root(1.0 + t * t))
    square = t * t
    angle = 4.0 * t * (1.0 - square * (1 / 3 - square * (1 / 5 - square * (1 / 7 - square * (1 / 9)))))
    angle = if_less(wide, high, PI / 2 - angle, angle)
    return with_sign(if_less(x, splat(0), PI - angle, angle), y)


@helper
def cosine_and_sine(radians: Vector) -> tuple[Vector, Vector]:
    """For angles from −π to π: the Taylor series of a quarter of the angle, doubled twice."""
    x = radians * 0.25
    s = x * x
    sine = x * (1.0 - s * (1 / 6 - s * (1 / 120 - s * (1 / 5040 - s * (1 / 362880)))))
    cosine = 1.0 - s * (1 / 2 - s * (1 / 24 - s * (1 / 720 - s * (1 / 40320))))
    for _ in range(2):
        cosine, sine = 1.0 - 2.0 * sine * sine, 2.0 * sine * cosine
    return cosine, sine
