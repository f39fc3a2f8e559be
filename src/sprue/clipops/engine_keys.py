"""The key times that FOnline's engine makes of a clip, and what it refuses in them.

The engine casts times to float32, cuts each channel off at 0 and at the duration, and adds keys of its own.
Its animation library, ozz, then stores one rising list of all those times, each as a part of the duration.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sprue.assets import ChannelPath, Clip
from sprue.clipops.linearize import with_keys
from sprue.core.arrays import Array, Floats

MOST_TIMES = 65_534
"""The most distinct times in a clip, over all its channels."""
FARTHEST_KEY = 65_535
"""The most keys that ozz can skip to get from a channel's key to its next, among those of one path."""
UNSAMPLED_SECONDS = 0.0505
"""The engine's ufbx adds no frames between keys that are this close. Its limit is 1/19.5 s."""
WIDEST_TURN = 0.6006260
"""The radians past which a rotation step is halved. There normalised lerp strays 0.05° from slerp."""


class Keys(NamedTuple):
    """Keys of a clip, in no order."""

    channels: Array
    """(K,) the row of each key's channel in the clip's `headers`."""
    times: Floats
    """(K,) seconds."""
    added: Array
    """(K,) bool: whether the engine made the key, halfway between two others."""

    def take(self, chosen: Array) -> "Keys":
        """Return some of the keys, by index or by mask."""
        return Keys(*(column[chosen] for column in self))

    def count_times(self) -> int:
        """Return the number of distinct times."""
        return len(np.unique(self.times))


def ratios(times: Array, duration: float) -> Floats:
    """Return times as the engine stores them: as float32, multiplied by the reciprocal of the duration."""
    return np.asarray(times.astype(np.float32) * (np.float32(1) / np.float32(duration)))


def channels_of_keys(clip: Clip) -> Array:
    """Return the (K,) row in `headers` of each of a clip's keys."""
    return np.repeat(np.arange(len(clip.headers)), clip.headers[:, 3])


def first_times(clip: Clip) -> Floats:
    """Return the (C,) float32 time of each channel's first key; 0 for a channel that has no other."""
    counts = clip.headers[:, 3]
    return np.where(counts > 1, clip.times[np.cumsum(counts) - counts], 0).astype(np.float32)


def has_one_timeline(clip: Clip) -> bool:
    """Whether all channels have the same float32 times within the clip, and keys at both its ends."""
    end, times, count = np.float32(clip.duration), clip.times.astype(np.float32), len(clip.headers)
    inside = (times >= 0) & (times <= end)
    counts = np.bincount(channels_of_keys(clip)[inside], minlength=count)
    if not (count and counts[0]) or np.ptp(counts):
        return not count
    rows = times[inside].reshape(count, -1)
    return bool((rows == rows[0]).all() and rows[0, 0] == 0 and rows[0, -1] == end)


def as_engine_plays(clip: Clip) -> Clip:
    """Return a clip in which each channel that starts after the end holds its last value, not its first.

    A clip without such a channel is returned as it is.
    """
    after = first_times(clip) > np.float32(clip.duration)
    if not after.any():
        return clip
    pairs = zip(clip.channels(), after, strict=True)
    return clip.with_channels(with_keys(channel, np.s_[-1:]) if late else channel for channel, late in pairs)


def stored_keys(clip: Clip, *, interpolate: bool) -> Keys:
    """Return all the keys that the engine stores of a linear clip, which must have a length."""
    end, rows = np.float32(clip.duration), np.arange(len(clip.headers))
    channels, times = channels_of_keys(clip), clip.times.astype(np.float32)
    inside = (times > 0) & (times < end)
    keys = _joined(
        _keys(rows, np.zeros(len(rows), np.float32)),
        _keys(channels[inside], times[inside]),
        _keys(rows, np.full(len(rows), end)),
    )
    if interpolate:
        keys = _joined(keys, *_halved_turns(clip, channels, times))
    paths = clip.headers[keys.channels, 1]
    return _joined(*(_within_reach(keys.take(paths == path)) for path in ChannelPath))


def collision(keys: Keys, duration: float) -> Keys | None:
    """Return the earliest two keys that the engine cannot tell apart, if there are any.

    They have different times and one ratio, or else one was added at the very time of its neighbour.
    """
    keys = keys.take(np.lexsort((keys.channels, keys.times)))
    parts, same = ratios(keys.times, duration), np.diff(keys.times) == 0
    repeated = (np.diff(keys.channels) == 0) & (keys.added[1:] | keys.added[:-1])
    faulty = np.where(same, repeated, parts[1:] == parts[:-1])
    return keys.take(faulty.argmax() + np.arange(2)) if faulty.any() else None


def _keys(channels: Array, times: Array, *, added: bool = False) -> Keys:
    return Keys(channels, times, np.full(len(times), added))


def _joined(*parts: Keys) -> Keys:
    return Keys(*map(np.concatenate, zip(*parts, strict=True)))


def _halved_turns(clip: Clip, channels: Array, times: Floats) -> Iterator[Keys]:
    """Yield the keys by which the engine halves each wide rotation step, again and again."""
    end = np.float32(clip.duration)
    turning = (clip.headers[channels[1:], 1] == ChannelPath.ROTATION) & (channels[1:] == channels[:-1])
    first = np.flatnonzero(turning & (times[1:] > np.maximum(times[:-1], 0)) & (times[:-1] < end))
    a, b = clip.values[first].astype(float), clip.values[first + 1].astype(float)
    cosines = np.abs((a * b).sum(1)) / np.sqrt((a * a).sum(1) * (b * b).sum(1))
    channels, starts, ends = channels[first], times[first].clip(0), times[first + 1].clip(None, end)
    turns = 2 * np.arccos(cosines.clip(0, 1)) * (ends - starts) / (times[first + 1] - times[first])
    while (wide := turns > WIDEST_TURN).any():
        channels, starts, ends = channels[wide], starts[wide], ends[wide]
        middles = starts + (ends - starts) / 2
        yield _keys(channels, middles, added=True)
        channels, turns = np.tile(channels, 2), np.tile(turns[wide] / 2, 2)
        starts, ends = np.append(starts, middles), np.append(middles, ends)


def _within_reach(keys: Keys) -> Keys:
    """Add the keys by which ozz halves an interval in which over `FARTHEST_KEY` others of one path start.

    It orders keys by the time of the key before, so a channel's last interval may be of any length.
    """
    while len(keys.times) > FARTHEST_KEY:
        keys = keys.take(np.argsort(keys.times, kind="stable"))
        order = np.argsort(keys.channels, kind="stable")
        a, b = order[:-1], order[1:]
        far = (
            (keys.channels[a] == keys.channels[b]) & (b - a > FARTHEST_KEY) & (keys.times[b] < keys.times[-1])
        )
        starts, ends = keys.times[a[far]], keys.times[b[far]]
        middles = (starts + ends) / 2
        if not ((starts < middles) & (middles < ends)).any():
            break
        keys = _joined(keys, _keys(keys.channels[a[far]], middles, added=True))
    return keys
