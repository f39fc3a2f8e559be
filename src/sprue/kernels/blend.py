"""Blends and adds poses, sixteen joints at a time, with rotations that follow slerp."""

from typing import Any

from sprue.core.arrays import Floats
from sprue.kernels.jit import helper
from sprue.kernels.sample import Pose
from sprue.kernels.simd import LANES, Vector, load, magnitude, splat, square_root, store, with_sign

POSE_BLOCK = 10 * LANES
"""How many floats a `Pose` takes in memory."""

# Normalised lerp reaches slerp's angle at weight ½ + tan(sθ) / (2 tan(θ/2)), where s = w − ½ and cos θ = d.
# This is a minimax fit of that, as w + w·s·(w − 1)·(1 − d)·Σ c[i][j]·dⁱ·s²ʲ. It errs by 4e-5 radians at most.
SLERP_FIT = (
    (0.85905, 0.81786, 1.19808),
    (-0.28544, -1.23879, -3.97213),
    (0.15234, 0.50246, 5.68136),
    (-0.07166, -0.01301, -3.49023),
)


@helper
def slerp_curve(weight: Any) -> tuple[Any, ...]:
    """The four coefficients of the cubic in d that corrects a weight, or a vector of weights."""
    s = weight - 0.5
    scale, square, c = weight * s * (weight - 1.0), s * s, SLERP_FIT
    return (
        scale * (c[0][0] + square * (c[0][1] + square * c[0][2])),
        scale * (c[1][0] + square * (c[1][1] + square * c[1][2])),
        scale * (c[2][0] + square * (c[2][1] + square * c[2][2])),
        scale * (c[3][0] + square * (c[3][1] + square * c[3][2])),
    )


@helper
def slerp_shift(d: Any, curve: Any) -> Any:
    """What to add to a weight so that normalised lerp follows slerp. `d` is the cosine, from 0 to 1."""
    return (1.0 - d) * (curve[0] + d * (curve[1] + d * (curve[2] + d * curve[3])))


@helper
def dot(a: Pose, b: Pose) -> Vector:
    """The dot product of two poses' quaternions."""
    return a[3] * b[3] + a[4] * b[4] + a[5] * b[5] + a[6] * b[6]


@helper
def blend(a: Pose, b: Pose, weight: Vector, curve: Any) -> Pose:
    """Go from `a` towards `b` by `weight`, the short way round. Their rotations are of nearly unit length.

    `curve` is the weight's `slerp_curve`.
    """
    a_unit, b_unit = 1.5 - 0.5 * dot(a, a), 1.5 - 0.5 * dot(b, b)  # a Newton step to 1 / length
    cosine = dot(a, b) * a_unit * b_unit
    turned = weight + slerp_shift(magnitude(cosine), curve)
    of_a, of_b = a_unit - turned * a_unit, with_sign(turned * b_unit, cosine)
    return (
        a[0] + (b[0] - a[0]) * weight,
        a[1] + (b[1] - a[1]) * weight,
        a[2] + (b[2] - a[2]) * weight,
        a[3] * of_a + b[3] * of_b,
        a[4] * of_a + b[4] * of_b,
        a[5] * of_a + b[5] * of_b,
        a[6] * of_a + b[6] * of_b,
        a[7] + (b[7] - a[7]) * weight,
        a[8] + (b[8] - a[8]) * weight,
        a[9] + (b[9] - a[9]) * weight,
    )


@helper
def added(below: Pose, pose: Pose, reference: Pose, weight: Vector) -> Pose:
    """Apply to `below` a part of what takes `reference` to `pose`. Joints turn about their own axes."""
    a, b, zero, one = normalised(reference), normalised(pose), splat(0), splat(1)
    x, y, z, w = _product(zero - a[3], zero - a[4], zero - a[5], a[6], b[3], b[4], b[5], b[6])
    change = (
        b[0] - a[0], b[1] - a[1], b[2] - a[2], x, y, z, w,
        _ratio(b[7], a[7]), _ratio(b[8], a[8]), _ratio(b[9], a[9]),
    )  # fmt: skip
    part = blend(
        (zero, zero, zero, zero, zero, zero, one, one, one, one), change, weight, slerp_curve(weight)
    )
    x, y, z, w = _product(below[3], below[4], below[5], below[6], part[3], part[4], part[5], part[6])
    return (
        below[0] + part[0], below[1] + part[1], below[2] + part[2], x, y, z, w,
        below[7] * part[7], below[8] * part[8], below[9] * part[9],
    )  # fmt: skip


@helper
def _product(
    ax: Vector, ay: Vector, az: Vector, aw: Vector, x: Vector, y: Vector, z: Vector, w: Vector
) -> Any:
    """The product of two quaternions."""
    return (
        aw * x + ax * w + ay * z - az * y,
        aw * y + ay * w + az * x - ax * z,
        aw * z + az * w + ax * y - ay * x,
        aw * w - ax * x - ay * y - az * z,
    )


@helper
def _ratio(scale: Vector, reference: Vector) -> Vector:
    """A scale over its reference, or 1 where that is 0."""
    return (scale * reference + 1e-20) / (reference * reference + 1e-20)


@helper
def normalised(pose: Pose) -> Pose:
    """The same pose with rotations of unit length."""
    tx, ty, tz, x, y, z, w, sx, sy, sz = pose
    unit = 1.0 / square_root(dot(pose, pose))
    return tx, ty, tz, x * unit, y * unit, z * unit, w * unit, sx, sy, sz


@helper
def store_pose(floats: Floats, offset: int, pose: Pose) -> None:
    """Write a pose to memory."""
    for k in range(10):
        store(floats, offset + k * LANES, pose[k])


@helper
def load_pose(floats: Floats, offset: int) -> Pose:
    """Read what `store_pose` wrote."""
    return (
        load(floats, offset),
        load(floats, offset + LANES),
        load(floats, offset + 2 * LANES),
        load(floats, offset + 3 * LANES),
        load(floats, offset + 4 * LANES),
        load(floats, offset + 5 * LANES),
        load(floats, offset + 6 * LANES),
        load(floats, offset + 7 * LANES),
        load(floats, offset + 8 * LANES),
        load(floats, offset + 9 * LANES),
    )
