"""Chooses the ticks of a clip's keys, so that FOnline's engine can tell all their times apart.

The engine refuses two times that differ and have one ratio; see `clipops.engine_keys`. Times that it adds
count too. So it is left no reason to add any, except the frames at which ufbx samples a sparse rotation.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sprue.clipops.engine_keys import FARTHEST_KEY, ratios
from sprue.clipops.linearize import STEP_SECONDS, rising
from sprue.core.arrays import Array, Doubles

TICKS_PER_SECOND = 46_186_158_000
_RATE = 30
"""The frames a second at which ufbx samples a sparse rotation for the engine."""
_MOST_FRAMES = 32
"""The most frames that ufbx adds between two keys."""
_STEPS_IN_CLIP = 10_000
"""A step takes no more than one of so many parts of a short clip."""
_KEYS_BETWEEN_MARKS = (FARTHEST_KEY + 1) // 4
_PROBED = 64
"""To place the marks, the keys so far are counted at one key in so many."""


class Line(NamedTuple):
    """A curve that runs straight from key to key, from 0 to the end of its clip."""

    times: Doubles
    """(K,) seconds, never falling."""
    values: Array
    """(K, 3)."""


def step_lengths(times: Doubles, duration: float) -> Doubles:
    """Return the seconds that a step takes, if it ends at each of some times."""
    return np.maximum(_least_gaps(times, duration), min(STEP_SECONDS, duration / _STEPS_IN_CLIP))


def timed(lines: Sequence[Line], duration: float) -> list[tuple[Array, Array]]:
    """Return the (K,) int64 ticks and the (K, 3) values of each line of a clip."""
    if not (lines and duration):
        return [(to_ticks(times), values) for times, values in lines]
    lines = _within_reach(lines)
    ticks = [to_ticks(_apart(times, duration)) for times, _ in lines]
    distinct = np.unique(np.concatenate(ticks))
    merged = _merged(distinct, int(to_ticks(duration)))
    if not np.array_equal(merged, distinct):
        ticks = [merged[np.searchsorted(distinct, each)] for each in ticks]
    return [(each, values) for each, (_, values) in zip(ticks, lines, strict=True)]


def count_times(lines: Sequence[Line], duration: float) -> float:
    """Return at least the number of distinct times that the engine makes of a clip's lines."""
    return len(np.unique(np.concatenate([[], *(line.times for line in lines)]))) + _RATE * duration


def to_ticks(seconds: Array | float) -> Array:
    """Return times in FBX's own unit, as int64."""
    return np.asarray(np.rint(seconds * TICKS_PER_SECOND), np.int64)


def _least_gaps(times: Doubles, duration: float) -> Doubles:
    """Return the seconds by which keys near some times must differ, to have different ratios as ticks.

    That takes two steps of float32, or one where its steps are as long as at the clip's end.
    """
    end, rounded = np.float32(duration), times.astype(np.float32)
    gaps = np.minimum(2 * np.spacing(rounded), np.where(rounded < end, np.spacing(end), np.inf))
    return np.asarray(1.01 * gaps.astype(float) + 2 / TICKS_PER_SECOND)


def _apart(times: Doubles, duration: float) -> Doubles:
    """Return the times of one line, each with a ratio of its own. Two that are too close become a step."""
    steps = np.diff(times) < _least_gaps(times[1:], duration)
    if not steps.any():
        return times
    lengths = step_lengths(times[1:], duration) * steps
    # Steps at the very start push keys later, where float32 is coarser.
    return rising(times, np.maximum(lengths, _least_gaps(np.maximum(times[1:], lengths.sum()), duration)))


def _merged(ticks: Array, end: int) -> Array:
    """Return rising ticks, with each group that has one ratio moved onto one float32 time.

    That is the clip's end if it has the ratio, else a frame that has it, else the earliest of the group.
    """
    duration, frame = end / TICKS_PER_SECOND, TICKS_PER_SECOND // _RATE
    parts = ratios(ticks / TICKS_PER_SECOND, duration)
    chosen = ticks[np.searchsorted(parts, parts)]
    for fixed in ((ticks + frame // 2) // frame * frame, np.array(end)):
        chosen = np.where(ratios(fixed / TICKS_PER_SECOND, duration) == parts, fixed, chosen)
    before, after = ((each / TICKS_PER_SECOND).astype(np.float32) for each in (ticks, chosen))
    return np.where(before == after, ticks, chosen)


def _within_reach(lines: Sequence[Line]) -> Sequence[Line]:
    """Add keys to each interval in which so many other keys lie that ozz would halve it.

    Marks cut the clip into stretches of equally many keys. An interval then spans less than three of them.
    """
    loads = [
        np.diff(line.times, append=line.times[-1]).clip(0, _MOST_FRAMES / _RATE) * _RATE for line in lines
    ]
    if sum(len(frames) + frames.sum() for frames in loads) < FARTHEST_KEY:
        return lines
    times = np.unique(np.append(0, np.sort(np.concatenate([line.times for line in lines]))[::-_PROBED]))
    so_far = np.zeros(len(times))
    for line, frames in zip(lines, loads, strict=True):
        so_far += np.interp(times, line.times, np.cumsum(frames + 1) - frames)
    marks = np.interp(np.arange(0, so_far[-1], _KEYS_BETWEEN_MARKS), so_far, times)
    return [_with_marks(line, marks) for line in lines]


def _with_marks(line: Line, marks: Doubles) -> Line:
    """Add a key at each mark that shares an interval with both its neighbours, unless the line is flat."""
    places = np.searchsorted(line.times, marks, "right")
    lonely = places[:-2] == places[2:]
    if not (lonely.any() and np.ptp(line.values, axis=0).any()):
        return line
    places, marks = places[1:-1][lonely], marks[1:-1][lonely]
    values = np.column_stack([np.interp(marks, line.times, column) for column in line.values.T])
    return Line(np.insert(line.times, places, marks), np.insert(line.values, places, values, axis=0))
