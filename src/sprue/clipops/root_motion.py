"""Splits a clip into the path along which it travels, and the clip that is left in place.

The path is that of a joint on the way from the top of the rig to the hips. A joint on the ground, such as
`root`, gives all its travel and its turning. The hips give only what is level, and only if they really
leave their place, since they also sway, sit and fall. A clip that ends where it began does not travel.
"""

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from sprue.assets import Channel, ChannelPath, Clip, Skeleton
from sprue.assets.quaternions import inverse, product
from sprue.assets.transforms import ROTATION, compose, continuous, decompose, rotation
from sprue.clipops.resample import resample
from sprue.core.arrays import Array, Doubles

_GROUND = 0.1
"""A joint that rests within this part of the rig's height from the floor is on the ground."""
_ROOT_TRAVEL, _ROOT_CLIMB, _ROOT_TURN = 0.005, 0.05, np.radians(1)
"""The least that counts for a joint on the ground. Lengths are parts of the rig's height."""
_STRIDE, _LUNGE, _LEAP = 0.05, 0.5, 1.25
"""The least travel that counts for hips, as a part of their height: if the clip ends in the pose that it
began in; if only the hips are as upright and as high as they were; and otherwise."""
_VEER, _ABOUT_TURN = np.radians(5), np.radians(45)
"""The least turn that counts for hips, in the first two of those cases."""
_SAME_HEIGHT, _SAME_ANGLE = 0.1, np.radians(15)


class Travel(NamedTuple):
    """How a clip moves a model, in a space whose +Y is up."""

    times: Doubles
    """(F,) rising seconds."""
    path: Doubles
    """(F, 4): x, y and z by which the `pivot` has moved, and the radians by which the model has turned."""
    pivot: Doubles
    """(3,): where the joint that travels starts. The model turns about the vertical through it."""
    in_place: Clip
    """The clip with that taken out."""


class Trunk(NamedTuple):
    """The joints that carry a whole body."""

    joints: list[int]
    """From the top of the rig down to the hips, which are the first joint off the ground that clips move."""
    heights: Doubles
    """(J,): how high above the floor each joint of the rig rests."""
    height: float
    """That of the body's highest joint."""

    def is_on_ground(self, joint: int) -> bool:
        """Return whether a joint rests on the floor."""
        return bool(self.heights[joint] <= _GROUND * self.height)

    def carrier(self, clip: Clip) -> int | None:
        """Return the hips if a clip animates them, or else the lowest joint above them that it does."""
        return next((joint for joint in reversed(self.joints) if joint in clip.joints), None)


def trunk_of(rig: Skeleton, clips: Sequence[Clip], skinned: Array, upright: Doubles) -> Trunk:
    """Follow the children that carry most of the body: the `skinned` joints, and those that clips animate.

    `upright` is the (3, 3) turn to a space whose +Y is up.
    """
    body = np.isin(np.arange(len(rig)), np.concatenate([skinned, *(clip.joints for clip in clips)]))
    carried = body.astype(int)
    for joint in range(len(rig) - 1, 0, -1):
        carried[rig.parents[joint]] += carried[joint]
    heights = rig.rest_world[:, :3, 3] @ upright[1]
    heights = heights - heights[body].min(initial=0)
    trunk, joint = Trunk([], heights, float(heights[body].max(initial=0))), 0
    while (children := carried * (rig.parents == joint)).any():
        joint = int(children.argmax())
        trunk.joints.append(joint)
        if not trunk.is_on_ground(joint) and any(_moving_joints(clip, [joint]) for clip in clips):
            break
    return trunk


def split_travel(
    clip: Clip, rig: Skeleton, trunk: Trunk, upright: Doubles, *, turning: bool, interpolate: bool = True
) -> Travel | None:
    """Return a clip's travel, or `None` if it stays in place. Without `turning`, the pose keeps its turns."""
    moving = _moving_joints(clip, range(len(rig)))
    tops = [joint for joint in moving if rig.with_ancestors([joint])[moving].sum() == 1]
    if not (candidates := [joint for joint in trunk.joints if joint in moving]) or not clip.duration:
        return None
    needed = rig.with_ancestors([*tops, *candidates])
    coarse = clip.with_channels(channel for channel in clip.channels() if needed[channel.joint])
    times, local, world = _frames(coarse, rig, needed, interpolate)
    to_upright = np.eye(4)
    to_upright[:3, :3] = upright
    changed = _changed_joints(clip)
    for carrier in candidates:
        matrices = to_upright @ world[carrier]
        if (path := _path(matrices, carrier, trunk, turning, changed <= {carrier})) is not None:
            break
    else:
        return None

    travelled, pivot = rotation(1, np.degrees(path[:, 3])), matrices[0, :3, 3]
    travelled[:, :3, 3] = path[:, :3] + pivot - travelled[:, :3, :3] @ pivot
    undone = to_upright.T @ np.linalg.inv(travelled) @ to_upright
    channels = [
        channel
        for channel in clip.channels()
        if channel.joint not in tops or channel.path == ChannelPath.SCALE
    ]
    for joint in tops:
        above, trs = world[int(rig.parents[joint])], local[joint].copy()
        correction = np.linalg.pinv(above) @ undone @ above
        trs[:, :3] = (correction @ compose(trs))[:, :3, 3]
        trs[:, ROTATION] = continuous(product(decompose(correction)[:, ROTATION], trs[:, ROTATION]))
        channels += [
            Channel(joint, p, times, trs[:, p.columns]) for p in ChannelPath if p != ChannelPath.SCALE
        ]
    return Travel(times, path, pivot, clip.with_channels(channels))


def _moving_joints(clip: Clip, joints: Container[int]) -> list[int]:
    """List those of some joints that change their place or their rotation."""

    def moves(channel: Channel) -> bool:
        values = continuous(channel.values) if channel.path == ChannelPath.ROTATION else channel.values
        return (
            channel.path != ChannelPath.SCALE and np.ptp(values, axis=0).max() > 1e-5 * np.abs(values).max()
        )

    return sorted(
        {
            channel.joint
            for channel in clip.channels()
            if channel.joint in joints and len(channel.times) > 1 and moves(channel)
        }
    )


def _changed_joints(clip: Clip) -> set[int]:
    """Return the joints that end with another rotation than they start with."""
    turning = (channel for channel in clip.channels() if channel.path == ChannelPath.ROTATION)
    return {c.joint for c in turning if abs(c.values[0] @ c.values[-1]) < np.cos(_SAME_ANGLE / 2)}


def _frames(
    clip: Clip, rig: Skeleton, needed: Array, interpolate: bool
) -> tuple[Doubles, dict[int, Doubles], dict[int, Doubles]]:
    """Return (F,) times that lerp can join, and for each `needed` joint its (F, 10) TRS and its matrices."""
    joints = np.flatnonzero(needed)
    numbers = np.cumsum(needed) - 1
    small = Skeleton.from_trs([""] * len(joints), [-1, *numbers[rig.parents[joints[1:]]]], rig.trs[joints])
    renumbered = Clip.from_channels("", clip.duration, clip.channels()).remapped(numbers.tolist())
    frames = resample(renumbered, small, interpolate=interpolate)
    times = (
        frames[0] if frames else np.unique(np.append(clip.times, [0, clip.duration]).clip(0, clip.duration))
    )
    trs = frames[1] if frames else renumbered.sample(small.trs, times)
    local, world = trs.swapaxes(0, 1), small.world(compose(trs)).swapaxes(0, 1)
    return (
        times,
        dict(zip(joints.tolist(), local, strict=True)),
        dict(zip(joints.tolist(), world, strict=True)),
    )


def _path(matrices: Doubles, joint: int, trunk: Trunk, turning: bool, repeats: bool) -> Doubles | None:
    """Return the (F, 4) path that a joint's (F, 4, 4) upright matrices give, or `None` if it stays.

    `repeats` says whether all other joints end in the pose that they began in.
    """
    places, (turns, tilts) = matrices[:, :3, 3], _turns_and_tilts(decompose(matrices)[:, ROTATION])
    moves = places - places[0]
    level, rise, is_upright = np.hypot(moves[-1, 0], moves[-1, 2]), abs(moves[-1, 1]), tilts[-1] < _SAME_ANGLE
    if trunk.is_on_ground(joint):
        travels, climbs = level > _ROOT_TRAVEL * trunk.height, rise > _ROOT_CLIMB * trunk.height
        turns *= turning and is_upright and abs(turns[-1]) > _ROOT_TURN
    else:
        height = trunk.heights[joint]
        is_level = is_upright and rise < _SAME_HEIGHT * height
        travels, climbs = level > height * (_LEAP if not is_level else _STRIDE if repeats else _LUNGE), False
        turns *= turning and is_level and abs(turns[-1]) > (_VEER if repeats else _ABOUT_TURN)
    if not (travels or climbs or turns[-1]):
        return None
    moves[:, 1] *= climbs
    return np.column_stack([moves, turns])


def _turns_and_tilts(rotations: Doubles) -> tuple[Doubles, Doubles]:
    """Return, for (F, 4) rotations, the radians by which each has turned about Y and tilted since the first.

    A body that is on its head faces no way, so there the turn is interpolated.
    """
    _, y, _, w = product(rotations, inverse(rotations[0])).T
    tilts = 2 * np.arccos(np.hypot(y, w).clip(0, 1))
    known = np.flatnonzero(tilts < np.pi / 2)
    return np.interp(np.arange(len(y)), known, np.unwrap(2 * np.arctan2(y, w)[known])), tilts
