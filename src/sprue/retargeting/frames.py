"""Samples all the clips of a file at once, and turns the results back into clips.

The frames of all clips lie end to end on one axis, so that a large library takes few calls of NumPy.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sprue.assets import ChannelPath, Clip, Interpolation, Skeleton
from sprue.assets.quaternions import product, turned
from sprue.assets.transforms import ROTATION, SCALE, TRANSLATION, continuous, normalised, slerp
from sprue.clipops.linearize import STEP_SECONDS, linearised, moves
from sprue.core import limits
from sprue.core.arrays import Array, Doubles

_LONGEST_GAP = 1 / 20
"""The seconds past which frames are added between two keys, since only frames put feet on the floor."""
_MOST_PIECES = 64
_COARSENESS = 20
"""Lines may stray from a cubic channel by about a twentieth of a degree."""
_STILL, _NOTICEABLE = 2e-6, 1e-2
"""The changes, as parts of a channel's largest value, that are only noise, and that can be seen."""


class Pose(NamedTuple):
    """Where joints are. Each array starts with an axis of joints, which one of frames may follow."""

    places: Doubles
    turns: Doubles
    scales: Doubles

    @classmethod
    def of(cls, trs: Doubles) -> "Pose":
        """Split (..., 10) TRS."""
        return cls(trs[..., TRANSLATION], trs[..., ROTATION], trs[..., SCALE])

    def at(self, joints: Array | Sequence[int] | int) -> "Pose":
        """Return the pose of some of the joints."""
        return Pose(self.places[joints], self.turns[joints], self.scales[joints])

    def carrying(self, child: "Pose") -> "Pose":
        """Return a pose that is given in this one's frame, in the frame that this one is given in."""
        places = self.places + turned(self.turns, self.scales * child.places)
        return Pose(places, product(self.turns, child.turns), self.scales * child.scales)


def world_pose(skeleton: Skeleton, trs: Doubles, needed: Iterable[int]) -> Pose:
    """Turn (J, ..., 10) local TRS into a pose in the file's space, for some joints and their ancestors."""
    world = Pose.of(trs.copy())
    depths = np.array([*map(len, skeleton.paths)]) * skeleton.with_ancestors(needed)
    for depth in range(1, depths.max() + 1):
        joints = np.flatnonzero(depths == depth)
        posed = world.at(skeleton.parents[joints]).carrying(world.at(joints))
        world.places[joints], world.turns[joints], world.scales[joints] = posed
    return world


def nonzero(scales: Doubles) -> Doubles:
    """Return scales with 1 in place of 0, to divide by."""
    return np.asarray(np.where(scales != 0, scales, 1))


def moving_joints(clips: Sequence[Clip]) -> list[int]:
    """List the joints that move within some clip."""
    if not clips:
        return []
    joints, _, _, counts = np.concatenate([clip.headers for clip in clips]).T
    values = np.concatenate([clip.values for clip in clips])
    return [*np.unique(joints[_changes(values, np.cumsum(counts) - counts, 0, _NOTICEABLE)]).tolist()]


class Channels(NamedTuple):
    """One part of the transforms of n joints, through all the frames."""

    joints: Sequence[int]
    path: ChannelPath
    values: Doubles
    """(n, F, 3 or 4), or (n, 1, 3 or 4) if they never change."""
    keyed: Array | None = None
    """(n, clips): which clips have each channel. `None` stands for all."""


class Frames:
    """The clips of a file, each sampled at every time at which it has a key."""

    def __init__(self, clips: Sequence[Clip], skeleton: Skeleton, name: str) -> None:
        """Sample at least one clip of a skeleton. Messages call their file `name`."""
        self._clips = clips = [*map(_linear, clips)]
        headers = np.concatenate([clip.headers for clip in clips])
        owners = np.repeat(np.arange(len(clips)), [len(clip.headers) for clip in clips])
        times, values = (np.concatenate([getattr(c, field) for c in clips]) for field in ("times", "values"))
        joints, paths, _, counts = headers.T
        firsts = np.cumsum(counts) - counts
        moving = np.flatnonzero(_changes(values, firsts, 0))
        keys = _ranges(firsts[moving], counts[moving])
        channel_of_key = np.repeat(np.arange(len(moving)), counts[moving])

        self.keyed = np.zeros((len(skeleton), len(clips)), bool)
        """(J, clips): whether each clip has a channel for each joint."""
        self.keyed[joints, owners] = True
        self.times, self.counts = _frame_times(clips, times[keys], channel_of_key, owners[moving])
        """The (F,) seconds of each frame within its clip, and the (clips,) number of frames of each."""
        self.starts = np.cumsum(self.counts) - self.counts
        limits.RETARGETED_POSES.check(len(self.times) * len(skeleton), name)

        held = np.repeat(skeleton.trs[:, None], len(clips), 1)
        _put(held, joints, owners, paths, values[firsts])
        self.trs = np.repeat(held, self.counts, 1)
        """(J, F, 10): each joint's local TRS in each frame."""
        frames = _ranges(self.starts[owners[moving]], self.counts[owners[moving]])
        channels = np.repeat(np.arange(len(moving)), self.counts[owners[moving]])
        turning = paths[moving][channels] == ChannelPath.ROTATION
        sampled = _sampled(times[keys], values[keys], counts[moving], channels, self.times[frames], turning)
        _put(self.trs, joints[moving][channels], frames, paths[moving][channels], sampled)
        self.trs[..., ROTATION] = normalised(self.trs[..., ROTATION])

    def clips(self, channels: Iterable[Channels]) -> Iterator[Clip]:
        """Yield each clip with these channels in place of its own. One that holds still gets a single key."""
        channels = [each for each in channels if len(each.joints)]
        rows = [(joint, each.path, Interpolation.LINEAR, 1) for each in channels for joint in each.joints]
        headers = np.array(rows, np.int32).reshape(-1, 4)
        values = np.zeros((len(headers), len(self.times), 4), np.float32)
        keyed, first = np.ones((len(headers), len(self._clips)), bool), 0
        for joints, path, own, mask in channels:
            is_turn = path == ChannelPath.ROTATION
            own = continuous(own.swapaxes(0, 1)).swapaxes(0, 1) if is_turn else own
            values[first : first + len(joints), :, : own.shape[2]] = own
            keyed[first : first + len(joints)] = True if mask is None else mask
            first += len(joints)
        moving = _changes(values, self.starts, 1) & keyed
        kept = np.repeat(moving, self.counts, 1)
        kept[:, self.starts] = keyed
        for number, (clip, start, count) in enumerate(
            zip(self._clips, self.starts, self.counts, strict=True)
        ):
            headers[:, 3] = np.where(moving[:, number], count, 1)
            channels, frames = np.nonzero(kept[:, start : start + count])
            keys = {"times": self.times[start + frames], "values": values[channels, start + frames]}
            yield replace(clip, headers=headers[keyed[:, number]], tangents=None, **keys)


def _linear(clip: Clip) -> Clip:
    """Return a clip whose moving channels all have linear keys."""
    counts, curved = clip.headers[:, 3], clip.headers[:, 2] != Interpolation.LINEAR
    if not curved.any():
        return clip
    if clip.tangents is None and not (curved & _changes(clip.values, np.cumsum(counts) - counts, 0)).any():
        return clip
    return clip.with_channels(linearised(c, _COARSENESS) if moves(c) else c for c in clip.channels())


def _changes(values: Array, starts: Array, axis: int, least: float = _STILL) -> Array:
    """Return whether each run of (..., 4) keys along an axis changes by more than a part of its size."""
    high, low = np.maximum.reduceat(values, starts, axis), np.minimum.reduceat(values, starts, axis)
    return np.asarray((high - low).max(-1) > least * np.maximum(high, -low).max(-1))


def _ranges(starts: Array, counts: Array) -> Array:
    """Return runs of numbers end to end, each counting up from its start."""
    return np.asarray(np.arange(counts.sum()) + np.repeat(starts - np.cumsum(counts) + counts, counts))


def _put(trs: Doubles, joints: Array, frames: Array, paths: Array, values: Array) -> None:
    """Write (n, 4) values into (J, F, 10) TRS, each to its joint, frame and part."""
    for path in ChannelPath:
        own = paths == path
        trs[joints[own], frames[own], path.columns] = values[own, : 3 + (path == ChannelPath.ROTATION)]


def _frame_times(
    clips: Sequence[Clip], times: Doubles, channels: Array, owners: Array
) -> tuple[Doubles, Array]:
    """Return the times of all frames, and their number in each clip, given the keys of the moving channels.

    A step gets a second frame, just before it.
    """
    is_step = np.append(False, (np.diff(times) == 0) & (np.diff(channels) == 0))[: len(times)]
    ends = np.searchsorted(owners[channels], np.arange(len(clips) + 1))
    found = []
    for clip, first, last in zip(clips, ends, ends[1:], strict=False):
        own = times[first:last]
        own = np.concatenate([[0, clip.duration], own, own[is_step[first:last]] - STEP_SECONDS])
        own = np.unique(own.clip(0, clip.duration))
        pieces = np.ceil(np.diff(own) / _LONGEST_GAP - 1e-3).clip(1, _MOST_PIECES).astype(int)
        if first < last and (pieces > 1).any():
            own = np.interp(np.arange(pieces.sum() + 1), np.append(0, np.cumsum(pieces)), own)
        found.append(own)
    return np.concatenate(found), np.array([*map(len, found)])


def _sampled(
    times: Doubles, values: Array, counts: Array, channels: Array, at: Doubles, turning: Array
) -> Doubles:
    """Return the (n, 4) values of n `channels`, each `at` a time. Their linear keys lie end to end."""
    firsts, pairs = np.cumsum(counts) - counts, np.repeat(np.arange(len(counts)), counts) + 1j * times
    after = np.searchsorted(pairs, channels + 1j * at, "right")  # complex numbers sort by both parts in turn
    before, after = (
        np.maximum(after - 1, firsts[channels]),
        np.minimum(after, (firsts + counts - 1)[channels]),
    )
    sampled = values[before].astype(float)
    between = np.flatnonzero((after > before) & (at > times[before]))
    before, after, turning = before[between], after[between], turning[between]
    weights = (at[between] - times[before]) / (times[after] - times[before])
    sampled[between] += weights[:, None] * (values[after] - values[before])
    sampled[between[turning]] = slerp(values[before[turning]], values[after[turning]], weights[turning])
    return np.asarray(sampled)
