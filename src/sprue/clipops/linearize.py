"""Rewrites channels as plain linear keys that play the same."""

from collections.abc import Iterator

import numpy as np

from sprue.assets.clip import Channel, ChannelPath, Clip, Interpolation, VisibilityTrack
from sprue.assets.skeleton import Skeleton
from sprue.core.arrays import Array, Doubles

STEP_SECONDS = 1e-5
"""How long a step takes where only straight lines between keys can be written."""

_TOLERANCE = 2e-5
"""How far a line may stray from a curve, as a fraction of the curve's largest value."""
_PROBES = np.array([0.21, 0.5, 0.79])
"""Where between two keys a curve strays most: a bow in the middle, or an S near the ends."""
_MOST_HALVINGS = 10


def constant(joint: int, path: ChannelPath, trs: Array) -> Channel:
    """Return a channel of one key, which holds a part of a (10,) TRS."""
    return Channel(joint, path, np.zeros(1), trs[None, path.columns])


def missing_channels(clip: Clip, skeleton: Skeleton) -> Iterator[Channel]:
    """Yield the rest pose for each part that a clip leaves out of a joint that it animates."""
    present = {(joint, path) for joint, path in clip.headers[:, :2].tolist()}
    for joint in clip.joints.tolist():
        yield from (
            constant(joint, path, skeleton.trs[joint]) for path in ChannelPath if (joint, path) not in present
        )


def linear_times(channel: Channel, tolerance: float) -> Doubles:
    """Return rising times between which a cubic channel is linear, within a part of its largest value."""
    times = np.unique(channel.times)
    tolerance *= np.abs(channel.values).max() or 1
    for _ in range(_MOST_HALVINGS):
        ends = np.column_stack([times[:-1], np.nextafter(times[1:], -np.inf)]).ravel()  # a key may be a step
        probes = times[:-1, None] + np.diff(times)[:, None] * _PROBES
        if not len(probes):
            break
        lines = Channel(channel.joint, channel.path, ends, channel.sample(ends))
        errors = np.abs(lines.sample(probes.ravel()) - channel.sample(probes.ravel()))
        bent = errors.reshape(len(probes), -1).max(1) > tolerance
        if not bent.any():
            break
        times = np.union1d(times, probes[bent, 1])
    return times


def linearised(channel: Channel) -> Channel:
    """Return a channel with linear keys only. A step becomes two keys at one time."""
    if channel.interpolation == Interpolation.STEP:
        times, values = channel.times.repeat(2)[1:], channel.values.repeat(2, axis=0)[:-1]
        return Channel(channel.joint, channel.path, times, values)
    if channel.interpolation == Interpolation.LINEAR:
        return channel
    times = linear_times(channel, _TOLERANCE)
    return Channel(channel.joint, channel.path, times, channel.sample(times))


def spanning(channel: Channel, duration: float) -> Channel:
    """Return a channel as linear keys from exactly 0 to `duration`."""
    channel = linearised(channel)
    if not duration:
        return channel._replace(times=np.zeros(1), values=channel.sample(np.zeros(1)))
    inside = (channel.times > 0) & (channel.times < duration)
    # Where a step lies at the very end, the value before it is the one that plays.
    first, last = channel.sample(np.array([0, np.nextafter(duration, 0)]))
    return channel._replace(
        times=np.concatenate([[0], channel.times[inside], [duration]]),
        values=np.concatenate([[first], channel.values[inside], [last]]),
    )


def rising(times: Doubles) -> Doubles:
    """Move apart those of (K,) times that float32 could not tell apart. None falls below 0.

    The earlier of two keys is the one that moves, so that a step is complete at its own time.
    """
    gap = max(STEP_SECONDS, float(times[-1]) * 2.0**-21)
    if (np.diff(times) >= gap).all():
        return times
    ramp = np.arange(len(times)) * gap
    return np.asarray(np.minimum.accumulate((times - ramp)[::-1])[::-1].clip(0) + ramp)


def visibility_keys(track: VisibilityTrack, duration: float) -> tuple[Doubles, Array]:
    """Return (K,) strictly rising times from 0 to at most `duration`, and the (K,) state from each on."""
    keys = {0.0: track[0][1]} | {max(float(np.float32(t)), 0.0): on for t, on in track if t <= duration}
    return np.array([*keys]), np.array([*keys.values()], bool)
