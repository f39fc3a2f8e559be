"""Works a clip's speed, reversal and looping into its keys, so that they play once, forwards, at speed 1."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sprue.assets import Channel, Clip, Interpolation, VisibilityTrack
from sprue.clipops.linearize import simplified, spanning, with_keys
from sprue.core.arrays import Array

_MANY_KEYS = 1000
"""A cubic channel with more keys stays cubic when it is reversed. As lines it takes many times the keys."""


class Timing(NamedTuple):
    """How a clip is played."""

    length: float
    """The clip's own seconds."""
    rate: float
    """The clip's seconds that pass in one real second."""
    reversed: bool

    @property
    def cycle(self) -> float:
        """The real seconds of one loop."""
        return self.length / self.rate

    def cycles(self, duration: float) -> int:
        """Return how many loops start within `duration` real seconds."""
        return max(math.ceil(duration / self.cycle - 1e-6), 1) if self.cycle else 1


def added_keys(channels: Iterable[Channel], timing: Timing, duration: float) -> int:
    """Return how many keys the loops after the first add. Channels that do not move add none."""
    loops = timing.cycles(duration) - 1
    return loops and loops * sum(len(c.times) for c in map(simplified, channels) if len(c.times) > 1)


def retimed(channel: Channel, timing: Timing, duration: float) -> Channel:
    """Return a channel on the real clock, looped or cut off to last for `duration`."""
    if len(channel.times) == 1:
        return channel._replace(times=np.zeros(1))
    if timing.reversed and channel.tangents is not None and len(channel.times) > _MANY_KEYS:
        slopes, backwards = -channel.tangents[::-1, ::-1], with_keys(channel, np.s_[::-1])
        channel = backwards._replace(times=timing.length - backwards.times, tangents=slopes)
        timing = timing._replace(reversed=False)
    inside = channel.times[0] >= 0 and channel.times[-1] <= timing.length
    if inside and not timing.reversed and timing.cycle == duration:
        tangents = None if channel.tangents is None else channel.tangents * timing.rate
        return channel._replace(times=channel.times / timing.rate, tangents=tangents)
    played = timing.length if timing.reversed else min(timing.length, duration * timing.rate)
    channel = spanning(channel, played)
    times, values = channel.times, channel.values
    if timing.reversed:
        times, values = timing.length - times[::-1], values[::-1]
    values = np.tile(values, (timing.cycles(duration), 1))
    return spanning(channel._replace(times=_looped(times, timing, duration), values=values), duration)


def retimed_visibility(times: Array, shown: Array, timing: Timing, duration: float) -> VisibilityTrack:
    """Return (K,) stepped keys, whose times rise from 0, on the real clock. Only the changes are kept."""
    starts = times[times < timing.length] if timing.length else np.zeros(1)
    shown = shown[: len(starts)]
    if (shown == shown[0]).all():
        return ((0.0, bool(shown[0])),)
    if timing.reversed:
        starts, shown = timing.length - np.append(starts[1:], timing.length)[::-1], shown[::-1]
    times, shown = _looped(starts, timing, duration), np.tile(shown, timing.cycles(duration))
    changes = np.append(True, (shown[1:] != shown[:-1]) & (times[1:] < duration))
    return tuple(zip(times[changes].tolist(), shown[changes].astype(bool).tolist(), strict=True))


def trimmed(clip: Clip) -> Clip:
    """Return a clip that starts at its first keys, without the time for which it holds them before."""
    if not (delay := min(clip.delay, clip.duration)):
        return clip
    return replace(
        clip,
        duration=clip.duration - delay,
        start=clip.start + delay,
        times=np.maximum(clip.times - delay, 0),
        visibility={j: tuple((max(t - delay, 0), on) for t, on in v) for j, v in clip.visibility.items()},
        curves=tuple(replace(curve, times=np.maximum(curve.times - delay, 0)) for curve in clip.curves),
    )


def stepped(channel: Channel) -> Channel:
    """Return the stepped channel that always has the value of the nearest key."""
    times = np.append(channel.times[0], (channel.times[1:] + channel.times[:-1]) / 2)
    return Channel(channel.joint, channel.path, times, channel.values, Interpolation.STEP)


def _looped(times: Array, timing: Timing, duration: float) -> Array:
    starts = np.arange(timing.cycles(duration))[:, None] * timing.cycle
    # Rounding must not let a cycle start before the last has ended.
    return np.maximum.accumulate((starts + times / timing.rate).ravel())
