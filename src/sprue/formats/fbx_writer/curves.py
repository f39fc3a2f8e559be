"""Turns channels into the straight lines that are written to FBX, within a budget of keys."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from sprue.assets import Channel, ChannelPath, Clip
from sprue.clipops.linearize import AT_ONCE, linearised, spanning, with_keys
from sprue.core.arrays import Array, Doubles
from sprue.formats.fbx_writer.euler import TOLERANCE, euler_curves
from sprue.formats.fbx_writer.key_times import Line

_MOST_KEYS = 10_000_000
"""About how many keys a clip may grow to. So many take 250 MB."""
_LEAST_ADDED = 2_000_000
"""A clip may gain this many keys, however many it has."""
_FEW_KEYS = 65_536
"""A clip with no more keys than these is always written at full precision."""
_TRIED = 4096
"""About how many intervals of a longer clip are tried, to estimate the keys that it needs."""


def linear_curves(
    channels: Sequence[Channel], duration: float, coarseness: float, shortest: float = 0.0
) -> Iterator[Line]:
    """Yield a float32 line from 0 to `duration` for each channel. Rotations are in degrees.

    `coarseness` multiplies how far the lines may stray. Euler angles get no further keys between two that
    lie at most `shortest` seconds apart, unless they turn widely. If that is infinite, they get none at all.
    """
    batch, keys, tolerance = [], 0, TOLERANCE * coarseness if shortest < np.inf else np.inf
    for number, channel in enumerate(channels, 1):
        batch.append(spanning(channel, duration, coarseness))
        keys += len(batch[-1].times)
        if keys >= AT_ONCE or number == len(channels):
            for times, values in _curves(batch, tolerance, shortest):
                yield Line(times, values.astype(np.float32))
            batch, keys = [], 0


def coarseness_of(clip: Clip) -> float:
    """Return the factor on the tolerances by which a clip stays within its budget of keys; mostly 1."""
    if len(clip.times) <= _FEW_KEYS:
        return 1.0
    channels = [channel for channel in clip.channels() if len(channel.times) > 1]
    rng, count = np.random.default_rng(0), max(_TRIED // max(len(channels), 1), 4)
    trials = [_some_intervals(channel, count, rng) for channel in channels]
    shares = [(len(channel.times) - 1) / count for channel in channels]
    coarseness, most = 1.0, max(_MOST_KEYS, len(clip.times) + _LEAST_ADDED)
    while (keys := len(clip.times) + float(np.dot(shares, _added_keys(trials, coarseness)))) > most:
        coarseness *= max((keys / most) ** 2, 1.25)  # twice the keys quarter the error
    return coarseness


def precision_losses(clips: Iterable[Clip]) -> Iterator[str]:
    """Yield a sentence for each clip that is too long to be written at full precision."""
    for clip in clips:
        if (coarseness := coarseness_of(clip)) > 1:
            yield (
                f"{clip.name!r} would need over {_MOST_KEYS:,} keys in FBX, so between its own keys "
                f"its joints may stray by about {np.degrees(TOLERANCE * coarseness):.2g}°"
            )


def _curves(
    channels: Sequence[Channel], tolerance: float, shortest: float = 0.0
) -> Iterator[tuple[Doubles, Array]]:
    turning = [channel for channel in channels if channel.path == ChannelPath.ROTATION]
    rotations = iter(euler_curves(turning, tolerance, shortest))
    return (next(rotations) if c.path == ChannelPath.ROTATION else (c.times, c.values) for c in channels)


def _some_intervals(channel: Channel, count: int, rng: np.random.Generator) -> Channel:
    """Return a channel of `count` random intervals of another, with a step from each to the next."""
    some = with_keys(channel, (rng.integers(len(channel.times) - 1, size=(count, 1)) + np.arange(2)).ravel())
    ends = np.append(0, np.cumsum(some.times[1::2] - some.times[::2]))
    return some._replace(times=ends.repeat(2)[1:-1])


def _added_keys(trials: Sequence[Channel], coarseness: float) -> list[int]:
    """Return how many keys each channel gains inside its intervals."""
    curves = _curves([linearised(trial, coarseness) for trial in trials], TOLERANCE * coarseness)
    return [
        int(np.isin(times, c.times, invert=True).sum()) for c, (times, _) in zip(trials, curves, strict=True)
    ]
