"""Rewrites channels as plain linear keys that play the same."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from sprue.assets.clip import Channel, ChannelPath, Clip, Interpolation, VisibilityTrack
from sprue.assets.skeleton import Skeleton
from sprue.assets.transforms import slerp
from sprue.core.arrays import Array, Doubles

STEP_SECONDS = 1e-5
"""How long a step takes where only straight lines between keys can be written."""
_FLOAT32_STEP = 1.01 * 2.0**-23
"""A little over the distance from any float32 to the next, as a part of the number."""

_STILL = 1e-6
"""A channel whose values differ by no more than this part of their size does not move."""
_TOLERANCE = 2e-5
"""How far a line may stray from a curve, as a fraction of the curve's largest value."""
_PROBES = np.array([0.21, 0.5, 0.79])
"""Where between two keys a curve strays most: a bow in the middle, or an S near the ends."""
_MOST_HALVINGS = 10
AT_ONCE = 1 << 14
"""How many intervals are measured together. So many keep NumPy's work in the processor's cache."""


def constant(joint: int, path: ChannelPath, trs: Array) -> Channel:
    """Return a channel of one key, which holds a part of a (10,) TRS."""
    return Channel(joint, path, np.zeros(1), trs[None, path.columns])


def holds(channel: Channel, value: Sequence[float] | Array) -> bool:
    """Whether a channel stays at one value, apart from noise in the last bits."""
    if channel.tangents is not None and channel.tangents.any():
        return False
    slack = _STILL * np.abs(value).max()
    # Most channels that move have done so by their middle key.
    return all(
        np.abs(values - value).max() <= slack
        for values in (channel.values[len(channel.values) // 2], channel.values)
    )


def moves(channel: Channel) -> bool:
    """Whether a channel ever leaves its first value, by more than noise in the last bits."""
    return not holds(channel, channel.values[0])


def simplified(channel: Channel) -> Channel:
    """Return a channel as it is, or as one key if it does not move."""
    return (
        channel if moves(channel) else Channel(channel.joint, channel.path, np.zeros(1), channel.values[:1])
    )


def distinct(channels: Iterable[Channel]) -> list[Channel]:
    """Return the channels that play: the last for each part of each joint."""
    return list({(channel.joint, channel.path): channel for channel in channels}.values())


def missing_channels(clip: Clip, skeleton: Skeleton) -> Iterator[Channel]:
    """Yield the rest pose for each part that a clip leaves out of a joint that it animates."""
    present = {(joint, path) for joint, path in clip.headers[:, :2].tolist()}
    for joint in clip.joints.tolist():
        yield from (
            constant(joint, path, skeleton.trs[joint]) for path in ChannelPath if (joint, path) not in present
        )


def linear_times(channel: Channel, tolerance: float, most: float = np.inf) -> Doubles:
    """Return rising times between which a cubic channel is linear, within a part of its largest value.

    Intervals are halved, so that channels share most of their times. That stops once there are over `most`.
    """
    found = [np.unique(channel.times)]
    starts, ends = found[0][:-1], found[0][1:]
    tolerance *= np.abs(channel.values).max() or 1
    for _ in range(_MOST_HALVINGS):
        if not len(starts) or sum(map(len, found)) > most:
            break
        strays = [_strays(channel, *some) for some in zip(batches(starts), batches(ends), strict=True)]
        bent = np.concatenate(strays) > tolerance
        starts, ends = starts[bent], ends[bent]
        found.append(middles := starts + (ends - starts) / 2)
        starts, ends = np.append(starts, middles), np.append(middles, ends)
    return np.unique(np.concatenate(found))


def _strays(channel: Channel, starts: Doubles, ends: Doubles) -> Array:
    """Return how far a channel strays from a line, in each of some intervals."""
    probes = starts[:, None] + (ends - starts)[:, None] * _PROBES
    times = np.column_stack([starts, probes, np.nextafter(ends, -np.inf)])  # a key may be a step
    a, curve, b = np.split(channel.sample(times.ravel()).reshape(*times.shape, -1), [1, -1], axis=1)
    line = slerp(a, b, _PROBES) if channel.path == ChannelPath.ROTATION else a + _PROBES[:, None] * (b - a)
    return np.asarray(np.abs(line - curve).max((1, 2)))


def batches(intervals: Array) -> list[Array]:
    """Split an array into runs of `AT_ONCE`."""
    return [intervals[first : first + AT_ONCE] for first in range(0, len(intervals), AT_ONCE)]


def linearised(channel: Channel, coarseness: float = 1.0) -> Channel:
    """Return a channel with linear keys only. A step becomes two keys at one time.

    `coarseness` multiplies how far the lines may stray from a cubic channel.
    """
    if channel.interpolation == Interpolation.STEP:
        times, values = channel.times.repeat(2)[1:], channel.values.repeat(2, axis=0)[:-1]
        return Channel(channel.joint, channel.path, times, values)
    if channel.interpolation == Interpolation.LINEAR:
        return channel
    return lines_through(channel, linear_times(channel, _TOLERANCE * coarseness), step_times(channel))


def step_times(channel: Channel) -> Doubles:
    """Return the rising times at which a channel has more than one key."""
    return np.unique(channel.times[1:][np.diff(channel.times) == 0])


def lines_through(channel: Channel, times: Doubles, steps: Doubles) -> Channel:
    """Return a channel as linear keys at rising `times`. Each of the `steps` among them gets two."""
    values = channel.sample(times)
    if len(steps):
        places, before = np.searchsorted(times, steps), channel.sample(np.nextafter(steps, -np.inf))
        times, values = np.insert(times, places, steps), np.insert(values, places, before, axis=0)
    return Channel(channel.joint, channel.path, times, values)


def with_keys(channel: Channel, keys: Array | slice) -> Channel:
    """Return a channel with some of its keys."""
    tangents = None if channel.tangents is None else channel.tangents[keys]
    return channel._replace(times=channel.times[keys], values=channel.values[keys], tangents=tangents)


def spanning(channel: Channel, duration: float, coarseness: float = 1.0) -> Channel:
    """Return a channel as linear keys from exactly 0 to `duration`. See `linearised` for `coarseness`."""
    needed = slice(np.searchsorted(channel.times, duration, "right") + 1)
    channel = linearised(with_keys(channel, needed), coarseness)
    if not duration:
        return channel._replace(times=np.zeros(1), values=channel.sample(np.zeros(1)))
    inside = (channel.times > 0) & (channel.times < duration)
    # Where a step lies at the very end, the value before it is the one that plays.
    first, last = channel.sample(np.array([0, np.nextafter(duration, 0)]))
    return channel._replace(
        times=np.concatenate([[0], channel.times[inside], [duration]]),
        values=np.concatenate([[first], channel.values[inside], [last]]),
    )


def rising(times: Doubles, gaps: Doubles | None = None) -> Doubles:
    """Move (K,) times apart by (K - 1,) `gaps`, or else so that float32 tells them apart. None falls below 0.

    The earlier of two keys is the one that moves, so that a step is complete at its own time.
    """
    gaps = np.maximum(times[1:] * _FLOAT32_STEP, STEP_SECONDS) if gaps is None else gaps
    if (np.diff(times) >= gaps).all():
        return times
    ramp = np.append(0, np.cumsum(gaps))
    return np.asarray(np.minimum.accumulate((times - ramp)[::-1])[::-1].clip(0) + ramp)


def visibility_keys(track: VisibilityTrack, duration: float) -> tuple[Doubles, Array]:
    """Return (K,) strictly rising times from 0 to at most `duration`, and the (K,) state from each on."""
    keys = {0.0: track[0][1]} | {max(float(np.float32(t)), 0.0): on for t, on in track if t <= duration}
    return np.array([*keys]), np.array([*keys.values()], bool)
