"""Finds the nodes that their `InheritType` puts elsewhere than the engine does, which ignores it.

Take a node with the rotation R, whose parent has the scale P. The engine always gives it P·R. In a
modelling tool, type 0 (RrSs) gives it R·P, so that it is not sheared, and type 2 (Rrs) leaves out the
parent's own scale. Its position is the same either way.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from sprue.assets import Asset, ChannelPath, Clip
from sprue.assets.transforms import ROTATION, SCALE, quaternion_matrix
from sprue.clipops.linearize import moves
from sprue.core.arrays import Doubles
from sprue.formats.fbx.records import InheritMode, Node

_TOLERANCE = 1e-3
"""The part of a node's size by which the two may differ. Exporters leave noise in scales of 1."""
_JOINTS_AT_ONCE = 1 << 17
"""Poses × joints in one step."""
_MOST_STEPS = 16
"""A clip with more poses than fit in so many steps is thinned out evenly."""


def misplaced_nodes(asset: Asset, nodes: Sequence[Node]) -> list[int]:
    """List the joints whose `InheritType` makes a difference, at rest or at a key of any clip."""
    skeleton, found = asset.skeleton, set[int]()
    modes = [node.inherit_mode for node in nodes]
    special = [joint for joint, mode in enumerate(modes) if mode != InheritMode.NORMAL]
    parents = skeleton.parents.tolist()
    scaling = [*{parents[joint] for joint in special} - {-1, 0}]
    if scaling:
        found.update(_differing(skeleton.trs[None], parents, modes))
        for clip in asset.clips.values():
            if (skeleton.trs[scaling, SCALE] != 1).any() or _scales(clip, scaling):
                for trs in _key_poses(clip, skeleton.trs):
                    found.update(_differing(trs, parents, modes))
    return sorted(found)


def _scales(clip: Clip, joints: list[int]) -> bool:
    """Whether a clip gives any of some joints a scale other than 1."""
    chosen = (clip.headers[:, 1] == ChannelPath.SCALE) & np.isin(clip.headers[:, 0], joints)
    return bool((clip.values[chosen.repeat(clip.headers[:, 3]), :3] != 1).any())


def _key_poses(clip: Clip, rest: Doubles) -> Iterator[Doubles]:
    """Yield (n, J, 10) TRS at the keys of a clip's rotations and scales and between them, a few at a time."""
    moving = (c.times for c in clip.channels() if c.path != ChannelPath.TRANSLATION and moves(c))
    keys = np.unique(np.concatenate([[0], *moving]).clip(0, clip.duration))
    times, step = np.union1d(keys, (keys[1:] + keys[:-1]) / 2), _JOINTS_AT_ONCE // len(rest) + 1
    times = times[:: len(times) // (step * _MOST_STEPS) + 1]
    for first in range(0, len(times), step):
        yield clip.sample(rest, times[first : first + step])


def _differing(trs: Doubles, parents: list[int], modes: list[InheritMode]) -> list[int]:
    """List the joints that their modes turn or scale otherwise in their parents, in (n, J, 10) poses."""
    own = trs[..., SCALE]
    inherited, whole = np.ones_like(own), own.copy()
    joints = [joint for joint, mode in enumerate(modes) if joint and mode != InheritMode.NORMAL]
    for joint in joints:
        source = whole if modes[joint] == InheritMode.COMPONENTWISE_SCALE else inherited
        inherited[:, joint] = source[:, parents[joint]]
        whole[:, joint] *= inherited[:, joint]
    turns = quaternion_matrix(trs[:, joints, ROTATION])[..., :3, :3]
    tool = turns * whole[:, joints, None, :]
    engine = whole[:, np.take(parents, joints), :, None] * turns * own[:, joints, None, :]
    apart = np.abs(tool - engine).max(-2) > _TOLERANCE * np.abs(tool).max(-2)
    return [*np.compress(apart.any((0, 2)), joints).tolist()]
