"""How far the vertices of a part can get from its wearer's root, however its joints turn.

That needs no pose, so a frame is culled without reading a joint, and alike where a GPU does the posing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sprue.animation.packed_rig import PackedRig
from sprue.assets import ChannelPath
from sprue.assets.transforms import transform_points
from sprue.core.arrays import Array, Doubles
from sprue.outfit.compose import Part
from sprue.outfit.geometry import BatchGeometry
from sprue.outfit.rest_pose import followed_joints
from sprue.runtime.context import Context


class Reach(NamedTuple):
    """Limits on the J joints of a rig, in the units of the top model's root."""

    distances: Doubles
    """(J,): the farthest that each gets from that root."""
    scales: Doubles
    """(J,): the most that each lengthens a vector."""


class Reaches:
    """The reach of parts under the clips that have been played so far. It is out of date once another is."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._known: dict[object, Reach] = {}

    def radius(self, parts: Sequence[Part], number: int, joints: Array, radii: Doubles) -> float:
        """Return how far points get that lie at (B,) `radii` from some joints of one part."""
        distances, scales = self._reach(parts, number)
        return float((distances[joints] + scales[joints] * radii).max(initial=0))

    def _reach(self, parts: Sequence[Part], number: int) -> Reach:
        part = parts[number]
        above = None if part.parent is None else self._reach(parts, part.parent)
        if (key := (part.model, part.path, above and (part.fit, id(above)))) not in self._known:
            lengths, factors = _local_limits(self._context.packed_rig(part.model))
            reach, followed = Reach(0 * lengths, 0 * factors + 1), np.full(len(lengths), -1)
            if above and part.parent is not None:
                wearer = parts[part.parent].model
                bone = wearer.joint_named(part.bone) if part.bone else 0
                followed = followed_joints(part, wearer)
                reach.distances[0] = above.distances[bone] + above.scales[bone] * np.linalg.norm(
                    part.matrix[:3, 3]
                )
                reach.scales[0] = above.scales[bone] * np.linalg.norm(part.matrix[:3, :3], 2)
            for joint, parent in enumerate(part.model.rig.parents[1:].tolist(), 1):
                if above and followed[joint] >= 0:
                    reach.distances[joint], reach.scales[joint] = (each[followed[joint]] for each in above)
                else:
                    reach.distances[joint] = reach.distances[parent] + reach.scales[parent] * lengths[joint]
                    reach.scales[joint] = reach.scales[parent] * factors[joint]
            self._known[key] = reach
        return self._known[key]


def binding_radii(geometry: BatchGeometry) -> tuple[Doubles, Doubles]:
    """Return, twice (B,): how far each binding's vertices lie from its joint, and what morph targets add.

    That is with each target at a weight of 1 or -1.
    """
    moves = np.zeros(len(geometry.positions))
    for target in geometry.morphs.targets if geometry.morphs else ():
        moves[target.rows] += np.linalg.norm(target.deltas["positions"], axis=1)
    radii, growths = np.zeros((2, len(geometry.offsets)))
    for b, offset in enumerate(geometry.offsets.astype(float)):
        own = ((geometry.joint_indices == b) & (geometry.weights > 0)).any(1)
        radii[b] = np.linalg.norm(transform_points(offset, geometry.positions[own]), axis=1).max(initial=0)
        growths[b] = moves[own].max(initial=0) * np.linalg.norm(offset[:3, :3], 2)
    return radii, growths


def _local_limits(rig: PackedRig) -> tuple[Doubles, Doubles]:
    """Return each joint's longest translation, and its largest scale, at rest or in a prepared clip."""
    rest = rig.model.rig.rest
    lengths, factors = np.linalg.norm(rest[:, :3, 3], axis=1), np.linalg.norm(rest[:, :3, :3], 2, (1, 2))
    for channel in (
        channel for clip in tuple(rig.clips.ready) for channel in rig.model.clips[clip].channels()
    ):
        if channel.path == ChannelPath.TRANSLATION:
            lengths[channel.joint] = max(lengths[channel.joint], np.linalg.norm(channel.values, axis=1).max())
        elif channel.path == ChannelPath.SCALE:
            factors[channel.joint] = max(factors[channel.joint], np.abs(channel.values).max())
    return lengths, factors
