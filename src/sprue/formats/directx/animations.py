"""Converts `AnimationSet` objects to clips. The keys of all the sets in a file are converted together."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sprue.assets import ChannelPath, Clip, Interpolation
from sprue.assets.transforms import decompose
from sprue.core import limits
from sprue.core.arrays import Array
from sprue.core.damage import MalformedError
from sprue.formats.directx.objects import NUMBER_BYTES, REFERENCE, Cursor, DataObject, XFile, text
from sprue.formats.polygons import runs
from sprue.formats.reading import Reading

DEFAULT_TICKS_PER_SECOND = 4800

_MATRIX = 3
_PATHS = np.array([ChannelPath.ROTATION, ChannelPath.SCALE, ChannelPath.TRANSLATION, _MATRIX, _MATRIX])
_WIDTHS = np.array([4, 3, 3, 16, 16])
"""`_PATHS` and `_WIDTHS` are indexed by the stored type of a key."""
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


def read_clips(file: XFile, joints: Mapping[bytes, int], reading: Reading) -> dict[str, Clip]:
    """Return the clips by name, in file order. Keys find their frames by name alone."""
    sets = [item for item in file.objects if item.kind == b"animationset" and item.children]
    if not sets:
        return {}
    limits.CLIPS.check(len(sets), reading.path)
    names = reading.clip_names([text(item.name) for item in sets])
    lists = _checked(file, _key_lists(sets, joints, reading), reading)
    times, offsets = _keys(file, lists, reading)
    durations = np.zeros(len(sets))
    np.maximum.at(durations, lists.clips, times[lists.counts.cumsum() - 1])

    sources, paths, rows = _channels(lists)
    times, counts = times[rows], lists.counts[sources]
    whole = _PATHS[lists.types[sources]] == _MATRIX
    values = _values(file, offsets[rows], paths.repeat(counts), whole.repeat(counts))
    headers = np.array([lists.joints[sources], paths, paths * 0 + Interpolation.LINEAR, counts], np.int32).T
    edges = lists.clips[sources].searchsorted(np.arange(len(sets) + 1)).tolist()
    key_edges = np.concatenate([[0], counts.cumsum()])[edges].tolist()
    turning = np.flatnonzero((paths == ChannelPath.ROTATION).repeat(counts))
    clips = {}
    for index, name in enumerate(names):
        own = slice(key_edges[index], key_edges[index + 1])
        turns = turning[slice(*turning.searchsorted((own.start, own.stop)))]
        values[turns] = reading.unit_rotations(values.take(turns, 0), name)
        own_headers = headers[edges[index] : edges[index + 1]]
        clips[name] = Clip(name, float(durations[index]), own_headers, times[own], values[own])
    return clips


def _key_lists(sets: list[DataObject], joints: Mapping[bytes, int], reading: Reading) -> Array:
    """Return (5, n): the clip and joint of each `AnimationKey`, the span of its numbers, and its gap."""
    rows: list[int] = []
    for clip, item in enumerate(sets):
        for animation in item.children:
            frame = b""
            for child in animation.children:
                if child.kind == REFERENCE:
                    frame = child.name
                    break
            joint = joints.get(frame, -1)
            for child in animation.children:
                if child.kind == b"animationkey":
                    rows += clip, joint, child.first, child.last, child.gap
            if joint < 0 and animation.kind == b"animation":
                reading.note("clip-node-missing", "there are keys for {}, but no such frame", text(frame))
    return np.array(rows, int).reshape(-1, 5).T


def _checked(file: XFile, table: Array, reading: Reading) -> _Lists:
    """Return the key lists that have keys, after checking that each holds all that it claims."""
    clips, joints, firsts, lasts, gaps = table
    if (lasts - firsts < 2).any():
        raise MalformedError("an AnimationKey is empty")
    types, counts = file.integers[firsts], file.integers[firsts + 1].astype(int)
    if ((types < 0) | (types >= len(_PATHS))).any():
        raise MalformedError("an AnimationKey is of an unknown type")
    spare = gaps * 2 // NUMBER_BYTES
    strides = _WIDTHS[types] + 2 + spare
    if ((counts < 0) | (firsts + 2 + counts * strides > lasts + spare)).any():
        raise MalformedError("an AnimationKey holds fewer numbers than it claims")
    reading.spend(limits.KEYS, int(counts @ np.where(_PATHS[types] == _MATRIX, 3, 1)))
    return _Lists(*np.array([clips, joints, types, counts, firsts + 2, strides, gaps])[:, counts > 0])


def _keys(file: XFile, lists: _Lists, reading: Reading) -> tuple[Array, Array]:
    """Return the time of every key and the byte offset of its value, with each list sorted by time."""
    counts, strides = lists.counts, lists.strides
    before = counts.cumsum() - counts
    keys = np.arange(counts.sum()) * strides.repeat(counts) + (lists.starts - before * strides).repeat(counts)
    if (file.integers[1:].take(keys) != _WIDTHS[lists.types].repeat(counts)).any():
        raise MalformedError("an animation key has the wrong number of values for its type")
    times = file.integers.take(keys) / _tick_rates(file)[lists.clips].repeat(counts)
    offsets = keys * NUMBER_BYTES + (lists.gaps + 2 * NUMBER_BYTES).repeat(counts)
    falling = times[1:] < times[:-1]
    falling[before[1:] - 1] = False
    if not falling.any():
        return times, offsets
    reading.note("mesh-repaired", "animation keys were out of order, and were sorted")
    order = np.lexsort((times, before.repeat(counts)))
    return times[order], offsets[order]


def _channels(lists: _Lists) -> tuple[Array | slice, Array, Array | slice]:
    """Return the list and path of each channel, and the rows of all their keys.

    A list of matrices gives three channels, and a list for a missing frame gives none.
    """
    paths = _PATHS[lists.types]
    copies = np.where(paths == _MATRIX, 3, 1) * (lists.joints >= 0)
    if (copies == 1).all():
        return slice(None), paths, slice(None)
    sources, parts = runs(copies)
    channels, steps = runs(lists.counts[sources])
    rows = (lists.counts.cumsum() - lists.counts)[sources][channels] + steps
    return sources, np.where(copies[sources] == 3, parts, paths[sources]), rows


def _tick_rates(file: XFile) -> Array:
    """Return each set's ticks per second: the last rate before the set, or else the file's first."""
    rates: list[int] = []
    latest: list[int] = []
    for item in file.objects:
        if item.kind == b"animtickspersecond" and (rate := Cursor(file, item).count()) > 0:
            rates.append(rate)
        elif item.kind == b"animationset" and item.children:
            latest.append(max(len(rates) - 1, 0))
    return np.array(rates or [DEFAULT_TICKS_PER_SECOND])[latest]


def _values(file: XFile, offsets: Array, paths: Array, whole: Array) -> Array:
    """Return (K, 4) right-handed values. `whole` marks the keys that are one part of a matrix."""
    turning = paths == ChannelPath.ROTATION
    values = file.rows(offsets + turning * NUMBER_BYTES, 4)  # a rotation is stored with w first
    values[:, 2] *= _Z_SIGNS.take(paths)
    values[:, 3] = file.rows(offsets, 1)[:, 0] * turning
    if whole.any():
        for path in ChannelPath:
            rows = np.flatnonzero(whole & (paths == path))
            part = decompose(file.matrices(offsets[rows]))[:, path.columns]
            values[rows, : part.shape[1]] = part
    return values
