"""Converts rotation keys to curves of Euler angles, X first, which is all that FBX can animate."""

from collections.abc import Sequence

import numpy as np

from sprue.assets import Channel
from sprue.assets.transforms import normalised, slerp
from sprue.clipops.engine_keys import WIDEST_TURN
from sprue.clipops.linearize import batches
from sprue.core.arrays import Array, Doubles, runs
from sprue.formats.fbx_writer.key_times import step_lengths

TOLERANCE = 1e-4
"""The most radians between a curve and slerp. A chain of ten joints then stays within 1e-3 of its length."""
_PROBES = np.array([0.25, 0.5, 0.75])
_MOST_PIECES = 8
_WIDEST_TURN = 0.95 * WIDEST_TURN
"""The most radians between two keys, so that the engine adds none of its own."""
_SMALL_STEP = 0.5
"""The radians within which the bow of a curve can be worked out, and need not be measured."""


def euler_angles(quaternions: Array) -> Doubles:
    """Convert (..., 4) quaternions to (..., 3) radians, such that the rotation is Rz · Ry · Rx.

    The half sum and half difference of X and Z come straight from the quaternion, which keeps
    the rotation exact at gimbal lock, where only one of the two means anything.
    """
    x, y, z, w = np.moveaxis(np.asarray(quaternions, float), -1, 0)
    total, difference = np.arctan2(x + z, w - y), np.arctan2(x - z, w + y)
    plus, minus = np.hypot(x - z, w + y), np.hypot(x + z, w - y)
    total = np.where(minus < 1e-6, difference, total)
    difference = np.where(plus < 1e-6, total, difference)
    pitch = np.where(plus + minus > 0, 2 * np.arctan2(plus, minus) - np.pi / 2, 0)
    return _wrapped(np.stack([total + difference, pitch, total - difference], -1))


def euler_curves(
    channels: Sequence[Channel], tolerance: float = TOLERANCE, shortest: float = 0.0
) -> list[tuple[Doubles, Doubles]]:
    """Return (K,) times and (K, 3) degrees for each linear rotation channel.

    Keys are added until the curves follow slerp within `tolerance`, or lie at most `shortest` seconds apart.
    A wide turn is split even if it takes no time. With an infinite tolerance, no key is added at all.
    All channels are worked on at once.
    """
    if not channels:
        return []
    owners = np.repeat(np.arange(len(channels)), [len(channel.times) for channel in channels])
    times = np.concatenate([channel.times for channel in channels])
    turns = normalised(np.concatenate([channel.values for channel in channels], dtype=float))
    angles = euler_angles(turns)
    # `doubtful` marks the keys that start an interval which has not yet been found good.
    doubtful = np.append(owners[1:] == owners[:-1], False) & np.isfinite(tolerance)
    duration = times.max()
    while len(starts := np.flatnonzero(doubtful)):
        pieces = np.ones(len(times), int)
        for some in batches(starts):
            # The error falls with the square of the interval. Near gimbal lock it does not, hence the rounds.
            wanted = np.ceil(np.sqrt(_errors(turns, angles, some, tolerance) / tolerance))
            gaps = times[some + 1] - times[some]
            room = np.ceil(gaps / shortest) if shortest else gaps // step_lengths(times[some + 1], duration)
            turn = 2 * np.arccos(np.abs((turns[some] * turns[some + 1]).sum(1)).clip(0, 1))
            needed = np.ceil(turn / _WIDEST_TURN)
            pieces[some] = np.maximum(np.minimum(wanted, room), needed).clip(1, _MOST_PIECES)
        if pieces.max() == 1:
            break
        key, steps = runs(pieces)
        fraction = steps / pieces[key]
        new, before = fraction > 0, key[fraction > 0]
        added = slerp(turns[before], turns[before + 1], fraction[new])
        times = times[key] + fraction * np.diff(times, append=0)[key]
        owners, turns, angles, doubtful = owners[key], turns[key], angles[key], pieces[key] > 1
        turns[new], angles[new] = added, euler_angles(added)
    ends = np.flatnonzero(np.diff(owners)) + 1
    degrees = (np.degrees(_continuous(each)) for each in np.split(angles, ends))
    return list(zip(np.split(times, ends), degrees, strict=True))


def _errors(turns: Array, angles: Array, starts: Array, tolerance: float) -> Array:
    """Return the radians between straight angles and slerp after each of some keys; 0 if surely tolerable."""
    steps, _ = _step(angles[starts], angles[starts + 1])
    # Angles that change evenly accelerate a rotation by the products of their steps. It bows by an eighth.
    x, y, z = np.abs(steps).T
    bent = np.hypot(y * (x + z), x * z) / 8 > 0.9 * tolerance
    bent |= x + y + z > _SMALL_STEP
    keys, errors = starts[bent], np.zeros(len(starts))
    straight = _quaternions(angles[keys, None] + _PROBES[:, None] * steps[bent, None])
    exact = slerp(turns[keys, None], turns[keys + 1, None], _PROBES)
    sign = np.sign((straight * exact).sum(-1, keepdims=True))
    errors[bent] = 2 * np.linalg.norm(straight - sign * exact, axis=-1).max(1)
    return errors


def _step(start: Array, end: Array) -> tuple[Array, Array]:
    """Return the shortest (n, 3) change from `start` to `end`, and whether it ends at the other angles."""
    direct, other = _wrapped(end - start), _wrapped(_other_angles(end) - start)
    flipped = np.abs(other).sum(-1) < np.abs(direct).sum(-1)
    return np.where(flipped[:, None], other, direct), flipped


def _continuous(angles: Array) -> Array:
    """Return the same (K, 3) rotations, each with the angles that are nearest to those before it."""
    flipped = np.append(False, np.logical_xor.accumulate(_step(angles[:-1], angles[1:])[1]))
    return np.unwrap(np.where(flipped[:, None], _other_angles(angles), angles), axis=0)


def _other_angles(angles: Array) -> Array:
    """Return the second set of Euler angles that gives the same rotation."""
    return np.asarray(angles * (1, -1, 1) + np.pi)


def _wrapped(angles: Array) -> Doubles:
    return np.asarray(angles - 2 * np.pi * np.round(angles / (2 * np.pi)))


def _quaternions(angles: Array) -> Array:
    halves = np.moveaxis(angles / 2, -1, 0)
    (cx, cy, cz), (sx, sy, sz) = np.cos(halves), np.sin(halves)
    parts = (
        sx * cy * cz - cx * sy * sz,
        cx * sy * cz + sx * cy * sz,
        cx * cy * sz - sx * sy * cz,
        cx * cy * cz + sx * sy * sz,
    )
    return np.stack(parts, -1)
