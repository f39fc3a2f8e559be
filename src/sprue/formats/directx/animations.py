"""`AnimationSet` objects to clips. The keys of all the sets in a file are converted together."""

from collections.abc import Mapping

import numpy as np

from sprue.assets import Clip, Interpolation, Path
from sprue.assets.checks import MalformedError
from sprue.assets.transforms import decompose
from sprue.core import limits
from sprue.core.arrays import Array
from sprue.formats.directx.objects import REFERENCE, Cursor, DataObject, Document, matrices, text
from sprue.formats.polygons import runs
from sprue.formats.reading import Reading

DEFAULT_TICKS_PER_SECOND = 4800

_MATRIX = 3
_PATHS = np.array([Path.ROTATION, Path.SCALE, Path.TRANSLATION, _MATRIX, _MATRIX])
_WIDTHS = np.array([4, 3, 3, 16, 16])
"""Both by the stored type of key."""


def read_clips(document: Document, joints: Mapping[bytes, int], reading: Reading) -> list[Clip]:
    """The clips in file order. Keys find their frames by name alone."""
    sets = [item for item in document.objects if item.kind == b"animationset" and item.children]
    if not sets:
        return []
    limits.CLIPS.check(len(sets), reading.path)
    names = reading.clip_names([text(item.name) for item in sets])
    clips, targets, types, counts, starts = _channels(document, _key_lists(sets, joints, reading), reading)
    channels, steps = runs(counts)
    keys = starts[channels] + steps * (_WIDTHS[types] + 2)[channels]
    if (document.integers[keys + 1] != _WIDTHS[types][channels]).any():
        raise MalformedError("an animation key has the wrong number of values for its type")
    times = document.integers[keys] / _tick_rates(document)[clips][channels]
    if ((times[1:] < times[:-1]) & (steps[1:] > 0)).any():
        reading.note("mesh-repaired", "animation keys were out of order, and were sorted")
        order = np.lexsort((times, channels))
        keys, times = keys[order], times[order]
    durations = np.zeros(len(sets))
    np.maximum.at(durations, clips, times[np.cumsum(counts) - 1])

    # A matrix key becomes three, and the keys of missing frames go.
    copies = np.where(targets < 0, 0, np.where(_PATHS[types] == _MATRIX, 3, 1))
    sources, parts = runs(copies)
    whole = copies[sources] == 3
    paths = np.where(whole, parts, _PATHS[types][sources])
    if (copies != 1).any():
        channels, steps = runs(counts[sources])
        rows = (np.cumsum(counts) - counts)[sources][channels] + steps
        keys, times = keys[rows], times[rows]
    values = _values(document.floats, keys + 2, paths[channels], whole[channels])
    headers = np.column_stack([targets[sources], paths, paths * 0 + Interpolation.LINEAR, counts[sources]])
    edges = np.searchsorted(clips[sources], np.arange(len(sets) + 1))
    key_edges = np.append(0, np.cumsum(headers[:, 3]))[edges].tolist()
    turning = paths[channels] == Path.ROTATION
    result = []
    for index, name in enumerate(names):
        own = slice(key_edges[index], key_edges[index + 1])
        values[own][turning[own]] = reading.unit_rotations(values[own][turning[own]], name)
        own_headers = headers[edges[index] : edges[index + 1]]
        result.append(Clip(name, float(durations[index]), own_headers, times[own], values[own]))
    return result


def _key_lists(sets: list[DataObject], joints: Mapping[bytes, int], reading: Reading) -> Array:
    """(n, 4): the clip and joint of each `AnimationKey`, and the span of its numbers. −1 is no joint."""
    rows: list[int] = []
    for clip, item in enumerate(sets):
        for animation in item.children:
            frame = next((child.name for child in animation.children if child.kind == REFERENCE), b"")
            joint = joints.get(frame, -1)
            for child in animation.children:
                if child.kind == b"animationkey":
                    rows += clip, joint, child.first, child.last
            if joint < 0 and animation.kind == b"animation":
                reading.note("clip-node-missing", "there are keys for {}, but no such frame", text(frame))
    return np.array(rows, int).reshape(-1, 4)


def _channels(document: Document, lists: Array, reading: Reading) -> Array:
    """(5, n): the clip, joint, type, number of keys and first key of each list that has keys."""
    clips, targets, firsts, lasts = lists.T
    if (lasts - firsts < 2).any():
        raise MalformedError("an AnimationKey is empty")
    types, counts = document.integers[firsts], document.integers[firsts + 1].astype(int)
    if ((types < 0) | (types >= len(_PATHS))).any():
        raise MalformedError("an AnimationKey is of an unknown type")
    if ((counts < 0) | (firsts + 2 + counts * (_WIDTHS[types] + 2) > lasts)).any():
        raise MalformedError("an AnimationKey holds fewer numbers than it claims")
    reading.spend(limits.KEYS, int(counts.sum() + 2 * counts[_PATHS[types] == _MATRIX].sum()))
    return np.array([clips, targets, types, counts, firsts + 2])[:, counts > 0]


def _tick_rates(document: Document) -> Array:
    """For each set, the last rate before it, or else the file's first."""
    rates: list[int] = []
    latest: list[int] = []
    for item in document.objects:
        if item.kind == b"animtickspersecond" and (rate := Cursor(document, item).count()) > 0:
            rates.append(rate)
        elif item.kind == b"animationset" and item.children:
            latest.append(max(len(rates) - 1, 0))
    return np.array(rates or [DEFAULT_TICKS_PER_SECOND])[latest]


def _values(floats: Array, starts: Array, paths: Array, whole: Array) -> Array:
    """(K, 4) right-handed values. `whole` marks the keys that are one part of a matrix."""
    turning = paths == Path.ROTATION
    first = starts + turning  # a rotation is stored with w first
    values = np.empty((len(starts), 4), np.float32)
    values[:, 0], values[:, 1] = floats[first], floats[first + 1]
    values[:, 2] = floats[first + 2] * np.where(paths == Path.SCALE, np.float32(1), np.float32(-1))
    values[:, 3] = floats[starts] * turning
    if whole.any():
        for path in Path:
            rows = np.flatnonzero(whole & (paths == path))
            stored = matrices(floats[starts[rows, None] + np.arange(16)])
            part = decompose(stored)[:, path.columns]
            values[rows, : part.shape[1]] = part
    return values
