"""Converts `AnimationSet` objects to clips. The keys of all the sets in a file are converted together."""

from collections.abc import Mapping, Sequence
from itertools import filterfalse, pairwise, repeat
from typing import NamedTuple

import numpy as np

from sprue.assets import ChannelPath, Clip, Interpolation
from sprue.assets.checks import in_range
from sprue.assets.transforms import decompose
from sprue.core import limits
from sprue.core.arrays import Array, any_true, runs
from sprue.core.damage import MalformedError
from sprue.formats.directx.objects import (
    ANIMATIONS,
    NUMBER_BYTES,
    REFERENCE,
    DataObject,
    XFile,
    right_handed,
    text,
)
from sprue.formats.directx.ticks import DEFAULT_RATE, note_wrong_rates, tick_rates
from sprue.formats.reading import Reading

_ROTATION, _LINEAR, _MATRIX = int(ChannelPath.ROTATION), int(Interpolation.LINEAR), 3
"""NumPy takes plain integers much faster than members of an enum."""
_PATHS = np.array([ChannelPath.ROTATION, ChannelPath.SCALE, ChannelPath.TRANSLATION, _MATRIX, _MATRIX])
_WIDTHS = np.array([4, 3, 3, 16, 16])
_CHANNELS = np.array([1, 1, 1, 3, 3])
"""`_PATHS`, `_WIDTHS` and `_CHANNELS` are indexed by the stored type of a key."""
_Z_SIGNS = np.array([-1, -1, 1], np.float32)
"""The factor that mirrors a key's Z, indexed by `ChannelPath`."""


class _Lists(NamedTuple):
    """(n,) columns, with a row for each `AnimationKey`."""

    clips: Array
    joints: Array
    """−1 for a frame that does not exist."""
    types: Array
    counts: Array
    starts: Array
    """The index of each list's first key among the file's numbers. Later keys lie `strides` apart."""
    strides: Array
    gaps: Array
    ends: Array
    """The number of keys up to the end of each list."""

    def take(self, rows: Array) -> "_Lists":
        """Return the lists at these rows."""
        taken = _Lists(*(column[rows] for column in self))
        return taken._replace(ends=taken.counts.cumsum())


def read_clips(file: XFile, joints: Mapping[bytes, int], reading: Reading) -> dict[str, Clip]:
    """Return the clips by name, in file order. Keys find their frames by name alone."""
    sets = [item for item in file.objects if item.kind == b"animationset" and item.children]
    if not sets:
        return {}
    limits.CLIPS.check(len(sets), reading.path)
    names = reading.clip_names([text(item.name) for item in sets])
    lists = _checked(file, _key_lists(sets, joints, reading), reading)
    rates = tick_rates(file)
    times, offsets = _keys(file, lists, rates, reading)
    durations = np.zeros(len(sets))
    np.maximum.at(durations, lists.clips, times.take(lists.ends - 1))

    channels, paths, rows = _channels(lists)
    times, values = times[rows], _values(file, offsets[rows], channels, paths)
    headers = np.empty((len(paths), 4), np.int32)
    headers[:, 0], headers[:, 1], headers[:, 2], headers[:, 3] = (
        channels.joints,
        paths,
        _LINEAR,
        channels.counts,
    )
    edges = channels.clips.searchsorted(np.arange(len(sets) + 1))
    key_edges = np.concatenate([[0], channels.ends]).take(edges)
    _normalise(values, (paths == _ROTATION).repeat(channels.counts), key_edges, names, reading)
    spans = zip(
        names, durations.tolist(), pairwise(edges.tolist()), pairwise(key_edges.tolist()), strict=True
    )
    clips = {
        name: Clip(name, duration, headers[first:last], times[start:end], values[start:end])
        for name, duration, (first, last), (start, end) in spans
    }
    note_wrong_rates(clips.values(), rates, reading)
    return clips


def _key_lists(sets: list[DataObject], joints: Mapping[bytes, int], reading: Reading) -> Array:
    """Return (5, n): the clip and joint of each `AnimationKey`, the span of its numbers, and its gap."""
    clips, targets, firsts, lasts, gaps = columns = [list[int]() for _ in range(5)]
    for clip, item in enumerate(sets):
        for animation in item.children:
            if animation.kind == ANIMATIONS:
                frames, edges = animation.strings, animation.edges
                targets += map(joints.get, frames, repeat(-1))
                firsts += edges[:-1]
                lasts += edges[1:]
                gaps += [animation.gap] * len(frames)
            else:
                frames = (next((child.name for child in animation.children if child.kind == REFERENCE), b""),)
                for child in animation.children:
                    if child.kind == b"animationkey":
                        targets.append(joints.get(frames[0], -1))
                        firsts.append(child.first)
                        lasts.append(child.last)
                        gaps.append(child.gap)
            if animation.kind in (ANIMATIONS, b"animation"):
                for frame in filterfalse(joints.__contains__, frames):
                    reading.note("clip-node-missing", "there are keys for {}, but no such frame", text(frame))
        clips += [clip] * (len(targets) - len(clips))
    return np.array(columns, int)


def _checked(file: XFile, table: Array, reading: Reading) -> _Lists:
    """Return the key lists that have keys, after checking that each holds all that it claims."""
    clips, joints, firsts, lasts, gaps = table
    if any_true(lasts - firsts < 2):
        raise MalformedError("an AnimationKey is empty")
    types, counts = file.integers.take(firsts).astype(int), file.integers[1:].take(firsts).astype(int)
    if not in_range(types, len(_PATHS)):
        raise MalformedError("an AnimationKey is of an unknown type")
    spare = gaps // (NUMBER_BYTES // 2)
    starts, strides = firsts + 2, _WIDTHS.take(types) + 2 + spare
    if any_true(counts < 0) or any_true(starts + counts * strides > lasts + spare):
        raise MalformedError("an AnimationKey holds fewer numbers than it claims")
    reading.spend(limits.KEYS, int(counts.dot(_CHANNELS.take(types))))
    lists = _Lists(clips, joints, types, counts, starts, strides, gaps, counts.cumsum())
    return lists.take(counts.nonzero()[0]) if any_true(counts == 0) else lists


def _keys(file: XFile, lists: _Lists, rates: Sequence[int | None], reading: Reading) -> tuple[Array, Array]:
    """Return the time of every key and the byte offset of its value, with each list sorted by time."""
    counts, strides = lists.counts, lists.strides
    before = lists.ends - counts
    keys = strides.repeat(counts)
    keys *= np.arange(len(keys))
    keys += (lists.starts - before * strides).repeat(counts)
    if any_true(file.integers[1:].take(keys) != _WIDTHS.take(lists.types).repeat(counts)):
        raise MalformedError("an animation key has the wrong number of values for its type")
    times = file.integers.take(keys).astype(float)
    times /= np.array([rate or DEFAULT_RATE for rate in rates], float).take(lists.clips).repeat(counts)
    offsets = keys * NUMBER_BYTES
    offsets += (lists.gaps + 2 * NUMBER_BYTES).repeat(counts)
    falling = times[1:] < times[:-1]
    falling[before[1:] - 1] = False
    if not any_true(falling):
        return times, offsets
    reading.note("mesh-repaired", "animation keys were out of order, and were sorted")
    order = np.lexsort((times, before.repeat(counts)))
    return times[order], offsets[order]


def _channels(lists: _Lists) -> tuple[_Lists, Array, Array | slice]:
    """Return the list and path of each channel, and the rows of all their keys.

    A list of matrices gives three channels, and a list for a missing frame gives none.
    """
    paths = _PATHS.take(lists.types)
    copies = _CHANNELS.take(lists.types) * (lists.joints >= 0)
    if not any_true(copies != 1):
        return lists, paths, slice(None)
    sources, parts = runs(copies)
    channels, steps = runs(lists.counts[sources])
    rows = (lists.ends - lists.counts)[sources][channels] + steps
    return lists.take(sources), np.where(copies[sources] == 3, parts, paths[sources]), rows


def _values(file: XFile, offsets: Array, channels: _Lists, paths: Array) -> Array:
    """Return the (K, 4) right-handed values of the channels' keys, which lie at these byte offsets."""
    counts, turning = channels.counts, paths == _ROTATION
    values = file.rows(offsets + (turning * NUMBER_BYTES).repeat(counts), 4)  # a rotation has w first
    values[:, 2] *= _Z_SIGNS.take(paths).repeat(counts)
    values[:, 3] = file.rows(offsets, 1)[:, 0] * turning.repeat(counts)
    if any_true(whole := _PATHS.take(channels.types) == _MATRIX):
        for path in ChannelPath:
            rows = np.flatnonzero((whole & (paths == path)).repeat(counts))
            part = decompose(right_handed(file.rows(offsets[rows], 16)))[:, path.columns]
            values[rows, : part.shape[1]] = part
    return values


def _normalise(values: Array, turning: Array, edges: Array, names: Sequence[str], reading: Reading) -> None:
    """Bring the (K, 4) values that `turning` marks to unit length. The clips' keys lie between `edges`."""
    rows = turning.nonzero()[0]
    rotations = values.take(rows, 0)
    for name, (first, last) in zip(names, pairwise(rows.searchsorted(edges).tolist()), strict=True):
        rotations[first:last] = reading.unit_rotations(rotations[first:last], name)
    values.view("V16").ravel()[rows] = rotations.view(
        "V16"
    ).ravel()  # whole rows move much faster than numbers
