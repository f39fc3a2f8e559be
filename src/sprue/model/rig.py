"""The rig: a model's nodes, plus the joints that its clips add."""

import numpy as np

from sprue.assets import Clip, Skeleton
from sprue.clipops.copied_bones import copied_bones, with_copied_bones
from sprue.clipops.linearize import missing_channels
from sprue.core.arrays import Doubles, Ints
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.meshops.hierarchy import Leaf, with_leaves
from sprue.meshops.scale_helpers import helpers_of
from sprue.model.definition import Mount


class RigBuilder:
    """Grows a skeleton. The joints that it starts with keep their numbers."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._base = skeleton
        self._added: list[Leaf] = []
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
                joints[joint] = self._add(Leaf(name, joints[int(skeleton.parents[joint])]))
        return joints

    def adopt(self, clip: Clip, skeleton: Skeleton) -> Clip:
        """Return a clip of another file, moved onto this rig."""
        # Keys are absolute: what the clip leaves out of a joint that it animates comes from its own file.
        missing = [*missing_channels(clip, skeleton)]
        complete = clip.with_channels([*clip.channels(), *missing]) if missing else clip
        return with_copied_bones(complete.remapped(self.match(clip, skeleton)), copied_bones(self._base))

    def mount(self, mount: Mount) -> None:
        """Add a named joint."""
        if mount.parent and mount.parent not in self._by_name:
            hint = nearest_or_all(mount.parent, self._by_name)
            raise SprueError(f"the mount {mount.name!r} is on {mount.parent!r}, which is not a joint", hint)
        self._add(Leaf(mount.name, self._by_name.get(mount.parent, 0), mount.trs))

    def build(self) -> Skeleton:
        """Return the rig as it has grown so far."""
        return with_leaves(self._base, self._added)

    def _add(self, leaf: Leaf) -> int:
        joint = len(self._paths)
        self._added.append(leaf)
        self._paths.append((*self._paths[leaf.parent], leaf.name))
        self._by_path[self._paths[joint]] = joint
        if leaf.name:
            self._by_name.setdefault(leaf.name, joint)
        return joint


def shared_joints(child: Skeleton, parent: Skeleton, *, exact: bool = True) -> Ints:
    """Return, for each of a shared-skeleton child's (J,) joints, the parent's joint of that name, or -1.

    Unless the match is `exact`, faces follow the parent's scale, whichever of the two has a helper for it.
    """
    shared = np.array([parent.index.get(name, -1) for name in child.names], np.int32)
    ours, theirs = ({}, {}) if exact else (helpers_of(child), helpers_of(parent))
    if ours or theirs:
        for joint, match in enumerate(shared.tolist()):
            if match >= 0:
                shared[ours.get(joint, joint)] = theirs.get(match, match)
    return shared


def shared_pose(child: Skeleton, parent: Skeleton, world: Doubles, *, exact: bool = True) -> Doubles:
    """Pose a shared-skeleton child by its parent's (n, J, 4, 4) matrices, as the pose kernel does.

    Joints that the parent lacks rest on their own parents.
    """
    shared = shared_joints(child, parent, exact=exact)
    posed = world[:, np.maximum(shared, 0)]
    for joint in np.flatnonzero(shared < 0)[1:]:
        posed[:, joint] = posed[:, child.parents[joint]] @ child.rest[joint]
    return posed
