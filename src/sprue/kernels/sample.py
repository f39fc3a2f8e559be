"""Samples and blends resampled clips, sixteen joints at a time.

A clip's table has a run of frames for each of translation, rotation and scale, laid out
`[frame][lane / 16][channel][16]`, so that every load is contiguous. A part that never changes has one frame.
"""

from typing import Any

import numpy as np

from sprue.core.arrays import Array, Doubles, Floats
from sprue.kernels.clock import SLACK, clip_time
from sprue.kernels.jit import helper
from sprue.kernels.simd import LANES, Vector, load, magnitude, splat, with_sign

TABLE = np.dtype(
    [
        ("duration", np.float64),
        ("frames", np.int64),  # at least two
        ("times", np.int64),  # where the frames' times start
        ("animated", np.int64),  # where the keys hold, for each lane, 1 if the clip animates it and else 0
        ("starts", np.int64, (3,)),  # where the keys of translation, rotation and scale start
        ("strides", np.int64, (3,)),  # floats from one of their frames to the next
    ]
)

Cursor = tuple[int, int, int, int, int, int, np.float32]
"""The frames before and after a time, for each of the three parts, and how far between them it lies."""

Pose = tuple[Vector, ...]
"""The ten numbers of a TRS, for sixteen joints."""

# Normalised lerp reaches slerp's angle at weight ½ + tan(sθ) / (2 tan(θ/2)), where s = w − ½ and cos θ = d.
# This is a minimax fit of that, as w + w·s·(w − 1)·(1 − d)·Σ c[i][j]·dⁱ·s²ʲ. It errs by 4e-5 radians at most.
_SLERP_FIT = (
    (0.85905, 0.81786, 1.19808),
    (-0.28544, -1.23879, -3.97213),
    (0.15234, 0.50246, 5.68136),
    (-0.07166, -0.01301, -3.49023),
)


@helper
def locate(table: Any, times: Doubles, position: float, flags: int) -> Cursor:
    """Find a track's frames: by division if they are evenly spaced, else by bisection."""
    time = clip_time(position, table.duration, flags)
    first, last = np.uint64(table.times), table.frames - 2
    frame = min(int(time / table.duration * (last + 1)), last) if time > 0 else 0
    at = first + np.uint64(frame)
    if times[at] > time + SLACK or (frame < last and times[at + np.uint64(1)] <= time + SLACK):
        frame, span = 0, last + 1
        while span > 1:
            half = span >> 1
            frame += half if times[first + np.uint64(frame + half)] <= time + SLACK else 0
            span -= half
        at = first + np.uint64(frame)
    fraction = (time - times[at]) / (times[at + np.uint64(1)] - times[at])
    t, r, s = table.strides[0], table.strides[1], table.strides[2]
    t0, r0, s0 = table.starts[0] + frame * t, table.starts[1] + frame * r, table.starts[2] + frame * s
    return t0, t0 + t, r0, r0 + r, s0, s0 + s, np.float32(min(fraction, 1.0) if fraction > 0 else 0.0)


@helper
def _between(keys: Floats, before: int, after: int, offset: int, fraction: Vector) -> Vector:
    a = load(keys, before + offset)
    return a + (load(keys, after + offset) - a) * fraction


@helper
def sample(keys: Floats, cursor: Cursor, block: int) -> Pose:
    """The rotations come out a little short of unit length."""
    t0, t1, r0, r1, s0, s1, fraction = cursor
    f, three, four = splat(fraction), block * 3 * LANES, block * 4 * LANES
    return (
        _between(keys, t0, t1, three, f),
        _between(keys, t0, t1, three + LANES, f),
        _between(keys, t0, t1, three + 2 * LANES, f),
        _between(keys, r0, r1, four, f),
        _between(keys, r0, r1, four + LANES, f),
        _between(keys, r0, r1, four + 2 * LANES, f),
        _between(keys, r0, r1, four + 3 * LANES, f),
        _between(keys, s0, s1, three, f),
        _between(keys, s0, s1, three + LANES, f),
        _between(keys, s0, s1, three + 2 * LANES, f),
    )


@helper
def slerp_curve(weight: float) -> tuple[Array, ...]:
    """The cubic in d that corrects one weight."""
    s = weight - 0.5
    scale, c = weight * s * (weight - 1), _SLERP_FIT
    return (
        np.float32(scale * (c[0][0] + s * s * (c[0][1] + s * s * c[0][2]))),  # type: ignore[return-value]
        np.float32(scale * (c[1][0] + s * s * (c[1][1] + s * s * c[1][2]))),
        np.float32(scale * (c[2][0] + s * s * (c[2][1] + s * s * c[2][2]))),
        np.float32(scale * (c[3][0] + s * s * (c[3][1] + s * s * c[3][2]))),
    )


@helper
def dot(a: Pose, b: Pose) -> Vector:
    """Of the rotations."""
    return a[3] * b[3] + a[4] * b[4] + a[5] * b[5] + a[6] * b[6]


@helper
def mix(a: Pose, b: Pose, weight: Vector, of_a: Vector, of_b: Vector) -> Pose:
    """Translation and scale by `weight`; rotations as `of_a`·a + `of_b`·b."""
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
def cross_fade(old: Pose, new: Pose, in_old: Vector, in_new: Vector, weight: float, curve: Any) -> Pose:
    """A joint in both clips is blended, the short way round. One in a single clip takes that fully."""
    old_unit, new_unit = 1.5 - 0.5 * dot(old, old), 1.5 - 0.5 * dot(new, new)  # a Newton step to 1 / length
    cosine = dot(old, new) * old_unit * new_unit
    d, both, only_new = magnitude(cosine), in_old * in_new, 1.0 - in_old
    turned = weight + (1.0 - d) * (curve[0] + d * (curve[1] + d * (curve[2] + d * curve[3])))
    turned = only_new + both * turned
    of_new = with_sign(turned * new_unit, cosine)
    return mix(old, new, only_new + both * weight, old_unit - turned * old_unit, of_new)
