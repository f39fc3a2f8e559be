"""Adds and renumbers the nodes of an asset, while every vertex stays where it was in every pose."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sprue.assets import Asset, Skeleton
from sprue.assets.transforms import IDENTITY_TRS, compose
from sprue.core.arrays import Array


class Leaf(NamedTuple):
    """A node that is to be appended to a skeleton."""

    name: str
    parent: int
    trs: tuple[float, ...] = IDENTITY_TRS


def renumbered(asset: Asset, skeleton: Skeleton, numbers: Array) -> Asset:
    """Move an asset onto another skeleton, in which joint j has the number `numbers[j]`."""
    new = numbers.tolist()
    return replace(
        asset,
        skeleton=skeleton,
        drawables=tuple(replace(d, joint=new[d.joint], joints=numbers[d.joints]) for d in asset.drawables),
        clips={name: clip.remapped(new) for name, clip in asset.clips.items()},
        visible={new[joint]: on for joint, on in asset.visible.items()},
        mesh_groups={new[joint]: group for joint, group in asset.mesh_groups.items()},
        z_up_joints=asset.z_up_joints and tuple(new[joint] for joint in asset.z_up_joints),
    )


def with_parent(asset: Asset, joint: int, name: str) -> Asset:
    """Insert an identity node above `joint`. It takes that number, and later joints move up by one."""
    old = asset.skeleton
    numbers = np.arange(len(old)) + (np.arange(len(old)) >= joint)
    parents = np.insert(np.where(old.parents < 0, -1, numbers[old.parents]), joint + 1, joint)
    skeleton = Skeleton(
        (*old.names[:joint], name, *old.names[joint:]),
        parents,
        np.insert(old.rest, joint, np.eye(4), axis=0),
        np.insert(old.trs, joint, IDENTITY_TRS, axis=0),
    )
    return renumbered(asset, skeleton, numbers)


def with_leaves(skeleton: Skeleton, leaves: Sequence[Leaf]) -> Skeleton:
    """Append nodes to a skeleton. A leaf's parent may be an earlier leaf."""
    if not leaves:
        return skeleton
    names, parents, trs = zip(*leaves, strict=True)
    return Skeleton(
        (*skeleton.names, *names),
        np.concatenate([skeleton.parents, parents]),
        np.concatenate([skeleton.rest, compose(trs)]),
        np.concatenate([skeleton.trs, trs]),
    )


def top_nodes(skeleton: Skeleton) -> Array:
    """Return, for each of the (J,) joints, the child of the root that it is or lies under."""
    tops = np.arange(len(skeleton))
    for joint, parent in enumerate(skeleton.parents.tolist()):
        if parent > 0:
            tops[joint] = tops[parent]
    return tops


def uses_root(asset: Asset) -> bool:
    """Whether joint 0 does anything, and so cannot stand for the scene itself."""
    used = {*asset.visible, *asset.mesh_groups}
    for drawable in asset.drawables:
        used.update((drawable.joint, *drawable.joints.tolist()))
    for clip in asset.clips.values():
        used.update(clip.nodes)
    return 0 in used or not np.array_equal(asset.skeleton.rest[0], np.eye(4))


def skin_bones(asset: Asset) -> Array:
    """Return a (J,) mask of the joints of every skin, and their ancestors."""
    joints = {joint for d in asset.drawables if not d.is_rigid for joint in d.joints.tolist()}
    return asset.skeleton.with_ancestors(joints) & bool(joints)
