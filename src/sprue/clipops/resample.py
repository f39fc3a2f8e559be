"""Turns a clip's source keys into frames that all its joints share, and that plain lerp can join."""

import numpy as np

from sprue.assets import Channel, Clip, Interpolation, Skeleton
from sprue.assets.transforms import ROTATION, continuous, normalised, slerp
from sprue.clipops.linearize import linear_times
from sprue.core import limits
from sprue.core.arrays import Array, Doubles

_TOLERANCE = 1e-4
"""How far frames may stray from the source: in radians, or as a part of a channel's largest value."""

# Between rotations θ apart, normalised lerp strays from slerp by θ³·√3 / 432.
_WIDEST_TURN = (_TOLERANCE * 432 / 3**0.5) ** (1 / 3)


def resample(clip: Clip, rig: Skeleton, *, interpolate: bool, name: str) -> tuple[Doubles, Doubles]:
    """Return (F,) rising times from 0, at least two, and the (F, J, 10) TRS at each.

    There is a frame at every key, so no corner is cut, and a step is two frames with no time between them.
    Neighbouring rotations agree in sign.
    """
    where = f"{name}, clip {clip.name!r}"
    channels = [channel for channel in clip.channels() if len(channel.times) > 1]
    steps = np.concatenate([[], *(_steps(channel, interpolate) for channel in channels)])
    # A quaternion's components change by half the angle.
    curves = [linear_times(c, _TOLERANCE / 2) for c in channels if interpolate and c.tangents is not None]
    times = np.concatenate([[0, clip.duration], clip.times, steps, np.nextafter(steps, -np.inf), *curves])
    times = np.unique(times.clip(0, clip.duration))
    limits.RESAMPLED_KEYS.check(len(times) * len(rig), where)
    trs = clip.sample(rig.trs, times, nearest=not interpolate)
    if len(times) == 1:
        times, trs = np.array([0.0, 1.0]), trs[[0, 0]]

    rotations = normalised(trs[..., ROTATION])
    rotations[~rotations.any(-1), 3] = 1
    trs[..., ROTATION] = rotations = continuous(rotations)

    cosines = (rotations[1:] * rotations[:-1]).sum(-1)
    widest = 2 * np.arccos(cosines.min(1).clip(0, 1))
    pieces = np.where(np.diff(times) > 1e-7, np.ceil(widest / _WIDEST_TURN).clip(1), 1).astype(int)
    limits.RESAMPLED_KEYS.check(int(pieces.sum()) * len(rig), where)
    return _subdivided(times, trs, pieces) if pieces.max() > 1 else (times, trs)


def _steps(channel: Channel, interpolate: bool) -> Array:
    """Return the times at which a channel jumps."""
    times = channel.times
    if not interpolate:
        return np.asarray((times[1:] + times[:-1]) / 2)
    return times[1:] if channel.interpolation == Interpolation.STEP else times[1:][times[1:] == times[:-1]]


def _subdivided(times: Doubles, trs: Doubles, pieces: Array) -> tuple[Doubles, Doubles]:
    """Split each interval into its number of `pieces`, along the true arcs."""
    before = np.repeat(np.arange(len(pieces)), pieces)
    fractions = (np.arange(len(before)) - (np.cumsum(pieces) - pieces)[before]) / pieces[before]
    a, b = trs[before], trs[before + 1]
    between = a + (b - a) * fractions[:, None, None]
    between[..., ROTATION] = slerp(a[..., ROTATION], b[..., ROTATION], fractions[:, None])
    inserted = times[before] + np.diff(times)[before] * fractions
    return np.append(inserted, times[-1]), np.concatenate([between, trs[-1:]])
