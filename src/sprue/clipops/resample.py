"""Turns a clip's source keys into frames that all its joints share, and that plain lerp can join."""

from collections.abc import Callable

import numpy as np

from sprue.assets import Channel, Clip, Interpolation, Skeleton
from sprue.assets.transforms import ROTATION, continuous, normalised, slerp
from sprue.clipops.linearize import linear_times
from sprue.core.arrays import Array, Doubles

_MOST_KEYS = 2_000_000
"""The frames × joints past which a clip is not resampled. So many take 80 MB."""
_TOLERANCE = 1e-4
"""How far frames may stray from the source: in radians, or as a part of a channel's largest value."""

# Between rotations θ apart, normalised lerp strays from slerp by θ³·√3 / 432.
_WIDEST_TURN = (_TOLERANCE * 432 / 3**0.5) ** (1 / 3)


def resample(
    clip: Clip, rig: Skeleton, *, interpolate: bool, sample: Callable[..., Doubles] = Clip.sample
) -> tuple[Doubles, Doubles] | None:
    """Return (F,) rising times from 0, at least two, and the (F, J, 10) TRS at each; `None` if they are many.

    There is a frame at every key, so no corner is cut, and a step is two frames with no time between them.
    Neighbouring rotations agree in sign. `sample` does what `Clip.sample` does.
    """
    most = _MOST_KEYS // len(rig)
    if clip.headers[:, 3].max(initial=0) > most or len(times := _frame_times(clip, interpolate, most)) > most:
        return None
    trs = sample(clip, rig.trs, times, nearest=not interpolate)
    if len(times) == 1:
        times, trs = np.array([0.0, 1.0]), trs[[0, 0]]

    rotations = normalised(trs[..., ROTATION])
    rotations[~rotations.any(-1), 3] = 1
    trs[..., ROTATION] = rotations = continuous(rotations)

    cosines = (rotations[1:] * rotations[:-1]).sum(-1)
    widest = 2 * np.arccos(cosines.min(1).clip(0, 1))
    pieces = np.where(np.diff(times) > 1e-7, np.ceil(widest / _WIDEST_TURN).clip(1), 1).astype(int)
    if pieces.sum() > most:
        return None
    return _subdivided(times, trs, pieces) if pieces.max() > 1 else (times, trs)


def _frame_times(clip: Clip, interpolate: bool, most: int) -> Doubles:
    """Return the times of all keys and steps, and those that cubic channels need. It stops past `most`."""
    is_smooth = (clip.headers[:, 2] == Interpolation.LINEAR).all() and interpolate
    if is_smooth and not _repeats_a_time(clip):
        return np.unique(np.append([0, clip.duration], clip.times).clip(0, clip.duration))
    channels = [channel for channel in clip.channels() if len(channel.times) > 1]
    steps = np.concatenate([[], *(_steps(channel, interpolate) for channel in channels)])
    times = np.concatenate([[0, clip.duration], clip.times, steps, np.nextafter(steps, -np.inf)])
    times = np.unique(times.clip(0, clip.duration))
    for channel in channels:
        if interpolate and channel.tangents is not None and len(times) <= most:
            # A quaternion's components change by half the angle.
            times = np.union1d(times, linear_times(channel, _TOLERANCE / 2, most).clip(0, clip.duration))
    return times


def _repeats_a_time(clip: Clip) -> bool:
    """Return whether any channel has two keys at one time."""
    repeats = clip.times[1:] == clip.times[:-1]
    repeats[np.cumsum(clip.headers[:-1, 3]) - 1] = False  # there the next channel starts
    return bool(repeats.any())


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
