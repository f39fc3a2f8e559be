"""The rig: a model's nodes, plus the joints that its clips add."""

from typing import NamedTuple

import numpy as np

from sprue.assets import Clip, Skeleton
from sprue.assets.transforms import IDENTITY_TRS, compose
from sprue.clipops.linearize import missing_channels
from sprue.core.arrays import Doubles, Ints
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.model.definition import Mount


class RigBuilder:
    """Grows a skeleton. The joints that it starts with keep their numbers."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._base = skeleton
        self._added: list[_Joint] = []
        self._by_name = dict(skeleton.index)
        self._by_path = {path: joint for joint, path in reversed(list(enumerate(skeleton.paths)))}
        self._paths = list(skeleton.paths)
        self.conflicts: list[tuple[tuple[str, ...], tuple[str, ...]]] = []
        """Joints that a clip knows under another path than the rig does: (the clip's, the rig's)."""

    def match(self, clip: Clip, skeleton: Skeleton) -> dict[int, int]:
        """Take in the joints that a clip of another file animates, and return each one's number on this rig.

        Joints match by their path of names. Failing that they match by name, which is noted as a conflict.
        """
        joints: dict[int, int] = {0: 0}
        needed = skeleton.with_ancestors(clip.nodes)
        for joint in np.flatnonzero(needed)[1:].tolist():
            path, name = skeleton.paths[joint], skeleton.names[joint]
            if path in self._by_path:
                joints[joint] = self._by_path[path]
            elif name in self._by_name:
                joints[joint] = self._by_name[name]
                self.conflicts.append((path, self._paths[joints[joint]]))
            else:
                joints[joint] = self._add(name, joints[int(skeleton.parents[joint])], IDENTITY_TRS)
        return joints

    def adopt(self, clip: Clip, skeleton: Skeleton) -> Clip:
        """Return a clip of another file, moved onto this rig."""
        # Keys are absolute: what the clip leaves out of a joint that it animates comes from its own file.
        complete = clip.with_channels([*clip.channels(), *missing_channels(clip, skeleton)])
        return complete.remapped(self.match(clip, skeleton))

    def mount(self, mount: Mount) -> None:
        """Add a named joint."""
        if mount.parent and mount.parent not in self._by_name:
            hint = nearest_or_all(mount.parent, self._by_name)
            raise SprueError(f"the mount {mount.name!r} is on {mount.parent!r}, which is not a joint", hint)
        self._add(mount.name, self._by_name.get(mount.parent, 0), mount.trs)

    def build(self) -> Skeleton:
        """Return the rig as it has grown so far."""
        if not self._added:
            return self._base
        names, parents, trs = zip(*self._added, strict=True)
        return Skeleton(
            (*self._base.names, *names),
            np.concatenate([self._base.parents, parents]),
            np.concatenate([self._base.rest, compose(trs)]),
            np.concatenate([self._base.trs, trs]),
        )

    def _add(self, name: str, parent: int, trs: tuple[float, ...]) -> int:
        joint = len(self._paths)
        self._added.append(_Joint(name, parent, trs))
        self._paths.append((*self._paths[parent], name))
        self._by_path[self._paths[joint]] = joint
        if name:
            self._by_name.setdefault(name, joint)
        return joint


def shared_joints(child: Skeleton, parent: Skeleton) -> Ints:
    """Return, for each of a shared-skeleton child's (J,) joints, the parent's joint of that name, or -1."""
    return np.array([parent.index.get(name, -1) for name in child.names], np.int32)


def shared_pose(child: Skeleton, parent: Skeleton, world: Doubles) -> Doubles:
    """Pose a shared-skeleton child by its parent's (n, J, 4, 4) matrices, as the pose kernel does.

    Joints that the parent lacks rest on their own parents.
    """
    shared = shared_joints(child, parent)
    posed = world[:, np.maximum(shared, 0)]
    for joint in np.flatnonzero(shared < 0)[1:]:
        posed[:, joint] = posed[:, child.parents[joint]] @ child.rest[joint]
    return posed


class _Joint(NamedTuple):
    name: str
    parent: int
    trs: tuple[float, ...]
