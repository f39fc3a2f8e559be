"""Turns a clip's source keys into frames that all its joints share, and that plain lerp can join."""

import numpy as np

from sprue.assets import Channel, ChannelPath, Clip, Interpolation, Skeleton
from sprue.assets.transforms import ROTATION, normalised, slerp
from sprue.core import limits
from sprue.core.arrays import Array, Doubles

_TOLERANCE = 1e-4
"""Radians, or a part of the largest value of a channel."""

# Between rotations θ apart, normalised lerp strays from slerp by θ³·√3 / 432.
_WIDEST_TURN = (_TOLERANCE * 432 / 3**0.5) ** (1 / 3)

_PROBES = np.array([0.21, 0.5, 0.79])
"""Where between two frames a curve strays most: a bow in the middle, or an S near the ends."""

_MOST_HALVINGS = 10


def resample(clip: Clip, rig: Skeleton, *, interpolate: bool, name: str) -> tuple[Doubles, Doubles]:
    """(F,) rising times from 0, at least two, and the (F, J, 10) TRS at each.

    There is a frame at every key, so no corner is cut, and a step is two frames with no time between them.
    Neighbouring rotations agree in sign.
    """
    where = f"{name}, clip {clip.name!r}"
    channels = [channel for channel in clip.channels() if len(channel.times) > 1]
    steps = np.concatenate([[], *(_steps(channel, interpolate) for channel in channels)])
    curves = [_curve_times(channel) for channel in channels if interpolate and channel.tangents is not None]
    times = np.concatenate([[0, clip.duration], clip.times, steps, np.nextafter(steps, -np.inf), *curves])
    times = np.unique(times.clip(0, clip.duration))
    limits.RESAMPLED_KEYS.check(len(times) * len(rig), where)
    trs = clip.sample(rig.trs, times, nearest=not interpolate)
    if len(times) == 1:
        times, trs = np.array([0.0, 1.0]), trs[[0, 0]]

    rotations = normalised(trs[..., ROTATION])
    rotations[~rotations.any(-1), 3] = 1
    cosines = (rotations[1:] * rotations[:-1]).sum(-1)
    rotations[1:] *= np.cumprod(np.where(cosines < 0, -1, 1), 0)[..., None]
    trs[..., ROTATION] = rotations

    widest = 2 * np.arccos(np.abs(cosines).min(1).clip(0, 1))
    pieces = np.where(np.diff(times) > 1e-7, np.ceil(widest / _WIDEST_TURN).clip(1), 1).astype(int)
    limits.RESAMPLED_KEYS.check(int(pieces.sum()) * len(rig), where)
    return _subdivided(times, trs, pieces) if pieces.max() > 1 else (times, trs)


def _steps(channel: Channel, interpolate: bool) -> Array:
    """The times at which a channel jumps."""
    times = channel.times
    if not interpolate:
        return np.asarray((times[1:] + times[:-1]) / 2)
    return times[1:] if channel.interpolation == Interpolation.STEP else times[1:][times[1:] == times[:-1]]


def _curve_times(channel: Channel) -> Array:
    """Times between which a cubic channel is straight enough."""
    times = np.unique(channel.times)
    turning = channel.path == ChannelPath.ROTATION
    tolerance = _TOLERANCE * (0.5 if turning else np.abs(channel.sample(times)).max() or 1)
    for _ in range(_MOST_HALVINGS):
        before, after = channel.sample(times[:-1]), channel.sample(np.nextafter(times[1:], -np.inf))
        probes = times[:-1, None] + np.diff(times)[:, None] * _PROBES
        exact = channel.sample(probes.ravel()).reshape(*probes.shape, before.shape[1])
        straight = before[:, None] + (after - before)[:, None] * _PROBES[:, None]
        bent = np.abs((normalised(straight) if turning else straight) - exact).max((1, 2)) > tolerance
        if not bent.any():
            break
        times = np.union1d(times, probes[bent, 1])
    return times


def _subdivided(times: Doubles, trs: Doubles, pieces: Array) -> tuple[Doubles, Doubles]:
    """Split each interval into so many pieces, along the true arcs."""
    before = np.repeat(np.arange(len(pieces)), pieces)
    fractions = (np.arange(len(before)) - (np.cumsum(pieces) - pieces)[before]) / pieces[before]
    a, b = trs[before], trs[before + 1]
    between = a + (b - a) * fractions[:, None, None]
    between[..., ROTATION] = slerp(a[..., ROTATION], b[..., ROTATION], fractions[:, None])
    inserted = times[before] + np.diff(times)[before] * fractions
    return np.append(inserted, times[-1]), np.concatenate([between, trs[-1:]])
