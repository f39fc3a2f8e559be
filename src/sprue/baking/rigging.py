"""How a mesh file is rigged, in the terms in which the rules compare one file with another."""

from functools import cached_property

import numpy as np

from sprue.assets import Asset
from sprue.assets.transforms import normalised, uniform_scale
from sprue.meshops.weights import joint_weights, wrappers
from sprue.retargeting.rig import bare_name


class Rigging:
    """The weights, wrappers, scales and bone directions of a baked asset, each worked out on first use."""

    def __init__(self, asset: Asset) -> None:
        self._asset, self.skeleton = asset, asset.skeleton
        self.is_skinned = not all(drawable.is_rigid for drawable in asset.drawables)

    @cached_property
    def shares(self) -> dict[int, float]:
        """The part of all vertex weight that is on each weighted joint, heaviest first."""
        weights = joint_weights(self._asset)
        joints = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
        return dict(zip(joints.tolist(), (weights[joints] / weights.sum()).tolist(), strict=True))

    @cached_property
    def wrappers(self) -> frozenset[int]:
        """The root, and the nodes above the whole skeleton."""
        return wrappers(self._asset)

    @cached_property
    def movers(self) -> frozenset[str]:
        """The joints that move some face: the weighted ones, and their ancestors."""
        return frozenset(name for joint in self.shares for name in self.skeleton.paths[joint])

    @cached_property
    def scales(self) -> list[float]:
        """The scale of each joint at rest, with all that it inherits."""
        return [*uniform_scale(self.skeleton.rest_world).tolist()]

    @cached_property
    def bones(self) -> dict[tuple[str, str], tuple[float, float, float]]:
        """For each parent and child, the direction of the child in the parent's axes. No pose changes it."""
        names, parents = self.skeleton.names, self.skeleton.parents
        directions = normalised(self.skeleton.trs[:, :3]).tolist()
        joints = np.flatnonzero(self.skeleton.has_length).tolist()
        return {
            (names[parents[joint]], names[joint]): tuple(directions[joint])
            for joint in joints
            if parents[joint] not in self.wrappers and names[joint] in self.movers
        }

    def scaled_node(self, joint: int) -> str:
        """Return the name of the node, at or above a joint, that gives it most of its scale."""
        chain = np.flatnonzero(self.skeleton.with_ancestors([joint]))
        own = uniform_scale(self.skeleton.rest[chain])
        return self.skeleton.names[int(chain[np.abs(np.log(own + 1e-30)).argmax()])]

    def lookalike(self, name: str) -> str | None:
        """Return the joint that has this name but for a prefix, letter case or punctuation."""
        return self._by_bare_name.get(bare_name(name))

    @cached_property
    def _by_bare_name(self) -> dict[str, str]:
        return {
            bare: name for name in self.skeleton.index if name in self.movers and (bare := bare_name(name))
        }
