"""Drops the keys that interpolation between their neighbours gives anyway.

It is Douglas and Peucker's method, on all channels at once: each round keeps the key that strays furthest
from each line.
"""

from collections.abc import Sequence

import numpy as np

from sprue.assets import Channel, ChannelPath, Interpolation
from sprue.assets.transforms import normalised, slerp
from sprue.clipops.linearize import with_keys
from sprue.core.arrays import Array, Doubles

_CAREFUL_ROUNDS = 12
"""Later rounds also halve each line that strays, so that a long clip takes few of them."""


def thinned(channels: Sequence[Channel], tolerances: Sequence[float]) -> list[Channel]:
    """Return channels with fewer keys, each within its tolerance of all its old keys.

    A tolerance is a distance between values, or radians for a rotation. The first and the last key stay, and
    so do steps. A cubic channel stays as it is.
    """
    done = [_without_repeats(c) if c.interpolation == Interpolation.STEP else c for c in channels]
    lines = [n for n, c in enumerate(done) if c.interpolation == Interpolation.LINEAR and len(c.times) > 2]
    for kind in {(done[n].path, done[n].values.shape[1]) for n in lines}:
        alike = [n for n in lines if (done[n].path, done[n].values.shape[1]) == kind]
        needed = _needed([done[n] for n in alike], np.take(tolerances, alike))
        for number, keys in zip(alike, needed, strict=True):
            done[number] = with_keys(done[number], keys)
    return done


def _without_repeats(channel: Channel) -> Channel:
    changes = np.append(True, (channel.values[1:] != channel.values[:-1]).any(1))
    changes[-1] = True
    return with_keys(channel, changes)


def _needed(channels: Sequence[Channel], tolerances: Doubles) -> list[Array]:
    """Return a mask of the keys to keep for each of some linear channels of one kind."""
    counts = np.array([len(channel.times) for channel in channels])
    times = np.concatenate([channel.times for channel in channels])
    values = np.concatenate([channel.values for channel in channels], dtype=float)
    is_rotation, allowed = channels[0].path == ChannelPath.ROTATION, np.repeat(tolerances, counts)

    def excess(keys: Array, starts: Array, ends: Array) -> Doubles:
        weights = (times[keys] - times[starts]) / (times[ends] - times[starts])
        strays = _turn_errors if is_rotation else _errors
        return np.asarray(strays(values[keys], values[starts], values[ends], weights) - allowed[keys])

    is_break = np.append(np.diff(times) <= 0, True)
    is_break[np.cumsum(counts) - 1] = True
    kept = is_break | np.roll(is_break, 1)
    keys = np.flatnonzero(~kept)
    # Most keys of real motion are not even given by the two beside them.
    kept[keys[excess(keys, keys - 1, keys + 1) > allowed[keys]]] = True
    keys, rounds = keys[~kept[keys]], 0
    while len(keys):
        posts = np.flatnonzero(kept)
        lines = posts.searchsorted(keys)
        over = excess(keys, posts[lines - 1], posts[lines])
        worst = np.zeros(len(posts))
        np.maximum.at(worst, lines, over)
        furthest = np.flatnonzero((over > 0) & (over == worst[lines]))
        bent, firsts = np.unique(lines[furthest], return_index=True)
        kept[keys[furthest[firsts]]] = True
        if (rounds := rounds + 1) > _CAREFUL_ROUNDS:
            kept[(posts[bent - 1] + posts[bent]) // 2] = True
        keys = keys[(worst[lines] > 0) & ~kept[keys]]
    return np.split(kept, np.cumsum(counts)[:-1])


def _errors(values: Doubles, starts: Doubles, ends: Doubles, weights: Doubles) -> Array:
    return np.asarray(np.linalg.norm(starts + weights[:, None] * (ends - starts) - values, axis=1))


def _turn_errors(values: Doubles, starts: Doubles, ends: Doubles, weights: Doubles) -> Array:
    """Return radians: the worse of what slerp misses by, and what Unity's lerp of the components does."""
    ends = ends * np.copysign(1, (starts * ends).sum(1, keepdims=True))
    guesses = np.array(
        [slerp(starts, ends, weights), normalised(starts + weights[:, None] * (ends - starts))]
    )
    guesses *= np.copysign(1, (guesses * values).sum(-1, keepdims=True))
    return np.asarray(2 * np.linalg.norm(guesses - normalised(values), axis=-1).max(0))
