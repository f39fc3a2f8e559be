"""The poses through which a clip's box is measured.

`Clip.pose` gives the same matrices. It interpolates channel by channel, which for the hundred or so poses of
a game's clip is mostly the overhead of NumPy's calls. Here all the channels of one kind go through at once.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sprue.assets import ChannelPath, Clip, Interpolation, Skeleton
from sprue.assets.transforms import compose, slerp
from sprue.core import limits
from sprue.core.arrays import Array, Doubles

_SAMPLES_PER_SECOND = 60
_FEWEST_POSES = 128
_JOINTS_AT_ONCE = 1 << 15
"""Poses × joints in one step, so that a step's arrays stay in the processor's cache."""


class _Timelines(NamedTuple):
    """The distinct key times of a clip's channels. Most clips have one or two sets of them."""

    times: list[Doubles]
    stepped: list[bool]
    of_channel: Array
    """(C,) the number of each channel's timeline."""


def sample_times(clip: Clip, *, as_engine: bool = False) -> Doubles:
    """Return the times at which a clip is measured: each key, each midpoint, and sixty steps a second.

    Past `limits.MEASURED_POSES`, the keys come first, and what does not fit is thinned out evenly.
    With `as_engine`, midpoints lie only within a channel, and steps are counted from a float32 duration.
    """
    most, timelines = limits.MEASURED_POSES.most, _timelines(clip).times
    timelines += {curve.times.tobytes(): curve.times for curve in clip.curves}.values()
    keys = np.unique(np.concatenate([[], *timelines]))
    if len(keys) > most:
        return _thinned(np.unique(keys.clip(0, clip.duration)), most)
    midpoints = [(times[1:] + times[:-1]) / 2 for times in (timelines if as_engine else (keys, *timelines))]
    seconds = float(np.float32(clip.duration)) if as_engine else clip.duration
    steps = np.linspace(0, clip.duration, min(math.ceil(_SAMPLES_PER_SECOND * seconds), most) + 1)
    times = np.unique(np.concatenate([keys, *midpoints, steps]).clip(0, clip.duration))
    is_key = np.isin(times, keys)
    # A step that falls on a key differs from it only by the rounding of the file's own numbers.
    between = times[(np.diff(times, prepend=-1) > 1e-7) & ~is_key]
    return np.union1d(times[is_key], _thinned(between, most - int(is_key.sum())))


def sampled_poses(
    clip: Clip, rig: Skeleton, *, nearest: bool = False, as_engine: bool = False
) -> Iterator[Doubles]:
    """Yield (n, J, 4, 4) joint-to-model matrices at a clip's sample times, a few at a time."""
    times, timelines, joints = sample_times(clip, as_engine=as_engine), _timelines(clip), clip.joints
    step = max(_FEWEST_POSES, _JOINTS_AT_ONCE // len(rig))
    for first in range(0, len(times), step):
        trs = _sampled(clip, timelines, rig.trs, times[first : first + step], nearest)
        local = np.repeat(rig.rest[:, None], trs.shape[2], 1)
        local[joints] = compose(np.moveaxis(trs[:, joints], 0, -1))
        yield rig.world(local.swapaxes(0, 1))


def sampled_weights(
    clip: Clip, *, nearest: bool = False, as_engine: bool = False
) -> dict[tuple[int, str], Array]:
    """Return the (N,) weights of each morph target at a clip's sample times, by its node and its name."""
    times = sample_times(clip, as_engine=as_engine) if clip.curves else np.zeros(0)
    return {(c.joint, c.name): c.channel.sample(times, nearest=nearest)[:, 0] for c in clip.curves}


def _timelines(clip: Clip) -> _Timelines:
    numbers: dict[tuple[bytes, bool], int] = {}
    of_channel, first = [], 0
    for _, _, interpolation, count in clip.headers.tolist():
        key = clip.times[first : first + count].tobytes(), interpolation == Interpolation.STEP
        of_channel.append(numbers.setdefault(key, len(numbers)))
        first += count
    times = [np.frombuffer(bytearray(keys)) for keys, _ in numbers]  # `np.interp` copies a read-only array
    return _Timelines(times, [stepped for _, stepped in numbers], np.array(of_channel, np.intp))


def _thinned(times: Doubles, most: int) -> Doubles:
    return times[np.linspace(0, len(times) - 1, most).astype(int)] if len(times) > most else times


def _sampled(clip: Clip, timelines: _Timelines, rest: Doubles, times: Doubles, nearest: bool) -> Doubles:
    """Return (10, J, n) TRS at (n,) times. What has no channel keeps its value in the (J, 10) `rest`."""
    trs = np.repeat(rest.T[..., None], len(times), 2)
    joints, paths, interpolations, counts = clip.headers.T
    weights, keys = np.modf(_key_numbers(timelines, times, nearest))
    firsts = np.cumsum(counts) - counts
    for path in ChannelPath:
        chosen = paths == path
        timeline = timelines.of_channel[chosen]
        before, weight = keys.astype(np.intp)[timeline] + firsts[chosen, None], weights[timeline]
        a, b = _values(clip, before), _values(clip, before + (weight > 0))
        if path == ChannelPath.ROTATION:
            values = slerp(a, b, weight)
        else:
            values = (a + weight[..., None] * (b - a))[..., :3]
        trs[path.columns, joints[chosen]] = np.moveaxis(values, -1, 0)
    if not nearest and (interpolations == Interpolation.CUBIC).any():
        for channel in clip.channels():
            if channel.tangents is not None:
                trs[channel.path.columns, channel.joint] = channel.sample(times).T
    return trs


def _key_numbers(timelines: _Timelines, times: Doubles, nearest: bool) -> Doubles:
    """Return, for each timeline and each of (n,) times, its key plus the fraction of the way to the next."""
    numbers = np.empty((len(timelines.times), len(times)))
    counting = np.arange(max(map(len, timelines.times), default=0), dtype=float)
    for row, keys, stepped in zip(numbers, timelines.times, timelines.stepped, strict=True):
        if nearest:
            row[:] = np.searchsorted((keys[1:] + keys[:-1]) / 2, times, "right")
        elif stepped:
            row[:] = np.searchsorted(keys[1:], times, "right")
        else:
            row[:] = np.interp(times, keys, counting[: len(keys)])
    return numbers


def _values(clip: Clip, keys: Array) -> Doubles:
    """Return the (..., 4) values of keys. Each component is contiguous, which makes sums over them quick."""
    return np.moveaxis(np.moveaxis(clip.values.take(keys, 0), -1, 0).astype(float, order="C"), 0, -1)
