"""Plays visibility tracks by scaling joints, which every importer can.

Skinning ignores the scale of a mesh's own node. So a group gets a *switch*: a joint under the lowest bone
that carries all of the group, with copies of any bones below that. Scaling the switch shrinks the whole group
to one point.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sprue.assets import Channel, ChannelPath, Drawable, Interpolation, Skeleton, VisibilityTrack
from sprue.assets.transforms import IDENTITY_TRS
from sprue.clipops.linearize import visibility_keys
from sprue.core.names import Names

HIDDEN = 1e-4
"""The scale of a switch that is off. At 0 its matrix would have no inverse, which engines complain of."""


class Switches:
    """A skeleton and the channels of its clips, to which switches are added."""

    def __init__(self, skeleton: Skeleton, channels: Mapping[str, Sequence[Channel]]) -> None:
        self.skeleton = skeleton
        self.channels = {name: list(own) for name, own in channels.items()}
        self._names = Names(skeleton.names)

    def add(
        self, name: str, meshes: Sequence[Drawable], tracks: Mapping[str, VisibilityTrack]
    ) -> list[Drawable]:
        """Add a switch that follows a track in each clip, and return some meshes bound under it."""
        old, bound = self.skeleton, np.unique(np.concatenate([mesh.joints for mesh in meshes])).tolist()
        lines = np.array([old.with_ancestors([joint]) for joint in bound])
        anchor = int(np.flatnonzero(lines.all(0))[-1])
        below = np.flatnonzero(lines.any(0) & ~lines.all(0))
        copies = np.full(len(old), -1)
        copies[[anchor, *below]] = len(old) + np.arange(1 + len(below))
        names = [name, *(f"{name}_{old.names[joint]}" for joint in below)]
        self.skeleton = Skeleton(
            (*old.names, *map(self._names.claim, names)),
            np.concatenate([old.parents, [anchor], copies[old.parents[below]]]),
            np.concatenate([old.rest, [np.eye(4)], old.rest[below]]),
            np.concatenate([old.trs, [IDENTITY_TRS], old.trs[below]]),
        )
        for clip, channels in self.channels.items():
            channels += [c._replace(joint=int(copies[c.joint])) for c in channels if c.joint in below]
            times, shown = visibility_keys(tracks[clip], np.inf)
            scales = np.where(shown[:, None], np.ones(3), HIDDEN)
            channels.append(Channel(len(old), ChannelPath.SCALE, times, scales, Interpolation.STEP))
        return [replace(mesh, joints=copies[mesh.joints]) for mesh in meshes]
