"""Samples a clip from its source keys, one channel at a time. That serves clips too long to resample.

Such a clip's table has one frame, which holds all that stands still. Its channels are written over a copy of
that frame, which then goes through the stages of posing as any other does.
"""

from typing import Any

import numpy as np

from sprue.core.arrays import Floats
from sprue.kernels.blend import slerp_curve, slerp_shift
from sprue.kernels.clock import SLACK
from sprue.kernels.jit import helper
from sprue.kernels.sample import Clips, Cursor, interval_at
from sprue.kernels.simd import LANES, load, store

CHANNEL = np.dtype(
    [
        ("times", np.uint64),  # where its times start; channels that share them follow each other
        ("values", np.uint64),  # where its first key lies: a value, and if it is cubic the slopes in and out
        ("count", np.int32),  # at least two keys
        ("stride", np.uint32),  # floats from one key to the next
        ("place", np.uint32),  # where its first number goes in a frame
        ("is_rotation", np.bool_),
        ("is_stepped", np.bool_),
        ("is_cubic", np.bool_),
    ],
    align=True,
)

_NEAR = 0.996
"""Between rotations whose cosine is above this, 10° apart, plain lerp is within 3e-5 radians of slerp."""

Value = tuple[float, float, float, float]
"""A quaternion, or a vector and a fourth number that means nothing."""


@helper
def sample_source(time: float, table: Any, clips: Clips, frame: Floats) -> Cursor:
    """Write a clip's pose at a time into `frame`, and return the cursor that reads it from there."""
    keys, times = clips.keys, clips.times
    rotations, scales = table.starts[1] - table.starts[0], table.starts[2] - table.starts[0]
    for offset in range(0, scales + rotations, LANES):  # scales take as much room as translations
        store(frame, offset, load(keys, table.starts[0] + offset))
    key, span, fraction, curve = 0, 0.0, 0.0, slerp_curve(0.0)
    for number in range(table.first_channel, table.first_channel + table.channels):
        channel = clips.channels[number]
        if number == table.first_channel or channel.times != clips.channels[number - 1].times:
            key = interval_at(time, table.duration, times, channel.times, channel.count - 2)
            at = channel.times + np.uint64(key)
            start, end = times[at], times[at + np.uint64(1)]
            span = end - start
            fraction = 1.0 if time + SLACK >= end else (time - start) / span if time > start else 0.0
            curve = slerp_curve(fraction)
        before = channel.values + np.uint64(key) * channel.stride
        _write(frame, channel, _value(keys, before, channel, span, fraction, curve))
    return 0, 0, rotations, rotations, scales, scales, np.float32(0)


@helper
def _value(keys: Floats, before: Any, channel: Any, span: float, t: float, curve: Any) -> Value:
    """Interpolate from the key at `before` towards the next, `span` seconds later, by the fraction `t`."""
    after = before + channel.stride
    a, b = _read(keys, before), _read(keys, after)
    if channel.is_stepped:
        return b if t == 1 else a
    if channel.is_cubic:
        width = np.uint64(3 + channel.is_rotation)
        slopes = _sum(_read(keys, before + width + width), 1 - t, _read(keys, after + width), -t)
        ease = t * t * (3 - 2 * t)
        value = _sum(_sum(a, 1 - ease, b, ease), 1.0, slopes, span * t * (1 - t))
        return _unit(value) if channel.is_rotation else value
    cosine = _dot(a, b) if channel.is_rotation else 1.0
    if cosine > _NEAR:
        return _sum(a, 1 - t, b, t)
    t += slerp_shift(abs(cosine), curve)
    return _unit(_sum(a, 1 - t, b, -t if cosine < 0 else t))


@helper
def _unit(rotation: Value) -> Value:
    """Give a quaternion unit length. One of no length turns nothing."""
    x, y, z, w = rotation
    length = np.sqrt(_dot(rotation, rotation))
    return (x / length, y / length, z / length, w / length) if length > 0 else (0.0, 0.0, 0.0, 1.0)


@helper
def _write(frame: Floats, channel: Any, value: Value) -> None:
    at, lanes = np.uint64(channel.place), np.uint64(LANES)
    frame[at], frame[at + lanes], frame[at + lanes + lanes] = value[:3]
    if channel.is_rotation:
        frame[at + lanes + lanes + lanes] = value[3]


@helper
def _read(keys: Floats, at: Any) -> Value:
    x, y, z, w = keys[at], keys[at + np.uint64(1)], keys[at + np.uint64(2)], keys[at + np.uint64(3)]
    return np.float64(x), np.float64(y), np.float64(z), np.float64(w)


@helper
def _sum(a: Value, p: float, b: Value, q: float) -> Value:
    return a[0] * p + b[0] * q, a[1] * p + b[1] * q, a[2] * p + b[2] * q, a[3] * p + b[3] * q


@helper
def _dot(a: Value, b: Value) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
