"""Samples resampled clips, sixteen joints at a time.

A clip's table has a run of frames for each of translation, rotation and scale, laid out
`[frame][lane / 16][channel][16]`, so that every load is contiguous. A part that never changes has one frame.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sprue.core.arrays import Array, Doubles, Floats
from sprue.kernels.clock import SLACK
from sprue.kernels.jit import helper
from sprue.kernels.simd import LANES, Vector, load, multiply_add, splat

TABLE = np.dtype(
    [
        ("duration", np.float64),
        ("frames", np.int64),  # at least two
        ("times", np.int64),  # where the frames' times start
        ("animated", np.int64),  # where the keys hold, for each lane, 1 if the clip animates it and else 0
        ("starts", np.int64, (3,)),  # where the keys of translation, rotation and scale start
        ("strides", np.int64, (3,)),  # floats from one of their frames to the next
        ("first_channel", np.int32),  # where its `CHANNEL`s start
        ("channels", np.int32),  # 0, unless it plays from its source keys
        ("in_place", np.int32),  # the table to play with root motion: its own, unless the clip travels
        ("carrier", np.int32),  # the lane of the joint that decides whose travel counts, or -1
        ("path", np.int64),  # where its path lies among the times: see `kernels.travel`
        ("pivot", np.complex128),  # the place on the ground about which that path turns
        ("waypoints", np.int32),  # 0, unless it travels
        ("turns", np.int32),  # whether its path turns
    ]
)


class Clips(NamedTuple):
    """The resampled clips of one model."""

    tables: Array
    """A `TABLE` for each clip, then one for each clip in place, and last the rest pose, for `NO_CLIP`."""
    times: Doubles
    """The frames' times and the paths of all clips, end to end."""
    keys: Floats
    """The frames of all clips, and the masks."""
    channels: Array
    """The `CHANNEL`s of all clips that play from their source keys. Those lie in `times` and `keys` too."""
    cells: Array
    """The `CELL`s of all blend spaces."""


Cursor = tuple[int, int, int, int, int, int, np.float32]
"""The frames before and after a time, for each of the three parts, and how far between them it lies."""

Pose = tuple[Vector, ...]
"""The ten numbers of a TRS, for up to sixteen joints."""


@helper
def interval_at(time: float, duration: float, times: Doubles, first: np.uint64, last: int) -> int:
    """Find the interval, from 0 to `last`, that holds a time: by division if all are even, else by bisection.

    The intervals' times start at `first`.
    """
    frame = min(int(time / duration * (last + 1)), last) if time > 0 else 0
    at = first + np.uint64(frame)
    if times[at] > time + SLACK or (frame < last and times[at + np.uint64(1)] <= time + SLACK):
        frame, span = 0, last + 1
        while span > 1:
            half = span >> 1
            frame += half if times[first + np.uint64(frame + half)] <= time + SLACK else 0
            span -= half
    return frame


@helper
def frame_at(time: float, table: Any, times: Doubles) -> tuple[int, np.float32]:
    """Return the frame before a time of a clip, and how far the time lies towards the next."""
    first = np.uint64(table.times)
    frame = interval_at(time, table.duration, times, first, table.frames - 2)
    at = first + np.uint64(frame)
    fraction = (time - times[at]) / (times[at + np.uint64(1)] - times[at])
    return frame, np.float32(min(fraction, 1.0) if fraction > 0 else 0.0)


@helper
def locate(time: float, table: Any, times: Doubles) -> Cursor:
    """Find the frames around a time of a clip."""
    frame, fraction = frame_at(time, table, times)
    t, r, s = table.strides[0], table.strides[1], table.strides[2]
    t0, r0, s0 = table.starts[0] + frame * t, table.starts[1] + frame * r, table.starts[2] + frame * s
    return t0, t0 + t, r0, r0 + r, s0, s0 + s, fraction


@helper
def first_frame(table: Any) -> Cursor:
    """The cursor of a clip's first frame."""
    t, r, s = table.starts[0], table.starts[1], table.starts[2]
    return t, t, r, r, s, s, np.float32(0)


@helper
def channel_offset(place: int, channels: int) -> int:
    """Where a lane's first channel lies in a layout of `[lane / 16][channel][16]`."""
    return (place & -LANES) * channels + (place & (LANES - 1))


def pose_reader(mix: Callable[[Floats, int, int, Any], Vector]) -> Callable[[Floats, Cursor, int, Any], Pose]:
    """Return a helper that reads a pose, each channel as `mix(keys, before, after, shares)`."""

    @helper
    def read(keys: Floats, cursor: Cursor, place: int, shares: Any) -> Pose:
        t0, t1, r0, r1, s0, s1, _ = cursor
        three, four = channel_offset(place, 3), channel_offset(place, 4)
        t0, t1, r0, r1, s0, s1 = t0 + three, t1 + three, r0 + four, r1 + four, s0 + three, s1 + three
        return (
            mix(keys, t0, t1, shares),
            mix(keys, t0 + LANES, t1 + LANES, shares),
            mix(keys, t0 + 2 * LANES, t1 + 2 * LANES, shares),
            mix(keys, r0, r1, shares),
            mix(keys, r0 + LANES, r1 + LANES, shares),
            mix(keys, r0 + 2 * LANES, r1 + 2 * LANES, shares),
            mix(keys, r0 + 3 * LANES, r1 + 3 * LANES, shares),
            mix(keys, s0, s1, shares),
            mix(keys, s0 + LANES, s1 + LANES, shares),
            mix(keys, s0 + 2 * LANES, s1 + 2 * LANES, shares),
        )

    return read


@helper
def _between(keys: Floats, before: int, after: int, fraction: Vector) -> Vector:
    a = load(keys, before)
    # Both factors are negated, so that x86 can take the later key straight from memory.
    return multiply_add(a - load(keys, after), 0.0 - fraction, a)


_read_between = pose_reader(_between)


@helper
def sample(keys: Floats, cursor: Cursor, block: int) -> Pose:
    """Interpolate one block of sixteen joints. The rotations come out a little short of unit length."""
    return _read_between(keys, cursor, block * LANES, splat(cursor[6]))
