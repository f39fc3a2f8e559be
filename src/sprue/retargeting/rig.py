"""A file's skeleton, with what the search for a humanoid asks about it."""

import math
import re
from collections import Counter
from functools import cached_property

import numpy as np

from sprue.assets import Asset
from sprue.clipops.copied_bones import copied_bones
from sprue.meshops.weights import joint_weights
from sprue.retargeting.frames import Pose, world_pose

_WORD = re.compile(r"(?i:left|right)|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_NAMESPACE = re.compile(r"^.*[:|](?!scale$)")
"""Maya's or Mixamo's. The `:scale` of a scale helper is part of its name."""
_CONTROLS = frozenset(
    {"ik", "fk", "pole", "target", "control", "ctrl", "ctl", "mch", "org", "tweak", "vis", "wgt", "goal"}
)
_TWISTS = frozenset({"twist", "roll"})
_TIPS = frozenset({"end", "nub", "leaf", "tip", "top", "site"})


class Rig:
    """The joints of an asset, with their places at rest, their weights, and the words of their names."""

    def __init__(self, asset: Asset) -> None:
        self.asset, self.skeleton = asset, asset.skeleton
        self.names, self.parents = asset.skeleton.names, [*asset.skeleton.parents.tolist()]
        self.places = asset.skeleton.rest_world[:, :3, 3]
        """(J, 3): where each joint rests."""
        self._points = self.places.tolist()
        skins = {joint for d in asset.drawables if not d.is_rigid for joint in d.joints.tolist()}
        meshes = {d.joint for d in asset.drawables} - skins - {*self.parents}
        others = {0, *meshes, *copied_bones(asset.skeleton)}
        self.bones = [joint for joint in range(len(self.names)) if joint not in others]
        """The joints that are neither the root, nor a copy of a bone, nor only the node of a drawable."""
        self.children: list[list[int]] = [[] for _ in self.names]
        """The `bones` right below each joint."""
        for joint in self.bones:
            self.children[self.parents[joint]].append(joint)

    @cached_property
    def rest(self) -> Pose:
        """The rest pose of every joint, in the file's space."""
        return world_pose(self.skeleton, self.skeleton.trs, range(len(self.names)))

    @cached_property
    def weighted(self) -> frozenset[int]:
        """The joints that move faces, by a skin or by carrying a drawable's node."""
        bones = set(self.bones)
        joints = np.flatnonzero(joint_weights(self.asset)).tolist()
        return frozenset(joint if joint in bones else max(self.parents[joint], 0) for joint in joints)

    @cached_property
    def words(self) -> list[list[str]]:
        """The words of each name in lower case, without a namespace or a prefix that most joints have."""
        words = [name_words(_NAMESPACE.sub("", name)) for name in self.names]
        while starts := Counter(each[0] for each in words if len(each) > 1).most_common(1):
            ((start, count),) = starts
            if count <= 0.6 * len(self.bones):
                break
            words = [each[1:] if len(each) > 1 and each[0] == start else each for each in words]
        return words

    def is_control(self, joint: int) -> bool:
        """Return whether a joint is one that an animator poses others with, such as the target of IK."""
        return not _CONTROLS.isdisjoint(self.words[joint]) and joint not in self.weighted

    def is_tip(self, joint: int) -> bool:
        """Return whether a joint only marks where its parent ends."""
        return not self.children[joint] and not _TIPS.isdisjoint(self.words[joint])

    def is_twist(self, joint: int) -> bool:
        """Return whether a joint is named as one that spreads a twist along a limb."""
        return not _TWISTS.isdisjoint(self.words[joint])

    def lineage(self, joint: int) -> list[int]:
        """Return the joints from the root down to one, which is included."""
        line = [joint]
        while line[-1]:
            line.append(self.parents[line[-1]])
        return line[::-1]

    def is_below(self, joint: int, ancestor: int) -> bool:
        """Return whether one joint is a descendant of another."""
        return ancestor in self.lineage(joint)[:-1]

    def fork(self, first: int, second: int) -> int:
        """Return the last joint that two joints have in their lineages."""
        return max(set(self.lineage(first)) & set(self.lineage(second)))

    def distance(self, first: int, second: int) -> float:
        """Return how far apart two joints rest."""
        return math.dist(self._points[first], self._points[second])

    def farthest_child(self, joint: int) -> int | None:
        """Return the child that rests farthest from a joint, or `None` if none rests away from it."""
        apart = [child for child in self.children[joint] if self.distance(joint, child) > 1e-9]
        return max(apart, key=lambda child: self.distance(joint, child), default=None)


def name_words(name: str) -> list[str]:
    """Split a name at punctuation, capitals and digits: `LeftUpLeg_01` has `left`, `up`, `leg` and `01`."""
    return [word.lower() for word in _WORD.findall(name)]


def bare_name(name: str) -> str:
    """Return a joint's name without Maya's or Mixamo's namespace, letter case and punctuation."""
    return re.sub(r"^mixamorig\d*|[\W_]", "", _NAMESPACE.sub("", name).casefold())
