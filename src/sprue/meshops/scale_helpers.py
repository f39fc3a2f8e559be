"""Gives the files of one rig the same scale helpers.

In FBX a child need not inherit its parent's scale. The reader then gives the parent a *helper*, `Name:scale`,
which holds the scale, the faces and the children that do inherit it. A file in which the parent is never
scaled has no such helper, so a model, its clips and its garments may differ.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from sprue.assets import Asset, ChannelPath, Clip, Skeleton
from sprue.assets.transforms import IDENTITY_TRS, SCALE
from sprue.clipops.copied_bones import copied_bones
from sprue.clipops.curves import with_moved_curves
from sprue.clipops.linearize import constant
from sprue.clipops.rewrap import rewrapped
from sprue.core.arrays import Array
from sprue.meshops.hierarchy import renumbered

HELPER_SUFFIX = ":scale"
"""Ends the name of a joint that holds the scale of its parent, for the children that inherit it."""


def helpers_of(skeleton: Skeleton) -> dict[int, int]:
    """Return the helper of each joint that has one."""
    names, parents = skeleton.names, skeleton.parents
    named = (joint for joint, name in enumerate(names) if name.endswith(HELPER_SUFFIX))
    return {int(parents[j]): j for j in named if names[j] == names[parents[j]] + HELPER_SUFFIX}


def owner_name(name: str) -> str:
    """Return the name that a joint has in the modelling tool, where it is one node with its helper."""
    return name.removesuffix(HELPER_SUFFIX)


def with_helpers(asset: Asset, guides: Iterable[Skeleton]) -> Asset:
    """Return an asset that poses alike and has the helpers of the `guides`: `asset` itself if it has them."""
    skeleton, numbers, holders = _with_helpers(asset.skeleton, guides)
    if skeleton is asset.skeleton:
        return asset
    drawables = tuple(
        replace(d, joint=int(holders[d.joint]), joints=holders[d.joints]) for d in asset.drawables
    )
    clips = {name: _remapped(clip, numbers, holders) for name, clip in asset.clips.items()}
    return replace(renumbered(replace(asset, clips={}), skeleton, numbers), drawables=drawables, clips=clips)


def fitted(
    clip: Clip, source: Skeleton, target: Skeleton, wrappers: Collection[int]
) -> tuple[Clip, Skeleton]:
    """Return a clip of `source`, on a skeleton that has the helpers and the `wrappers` of `target`.

    Keys are absolute, so a clip that places a joint and its children also sets the scale of the joint's
    helper. Where there is nothing to change, the clip and `source` come back as they are.
    """
    skeleton, numbers, holders = _with_helpers(source, [target])
    clip = clip if skeleton is source else _remapped(clip, numbers, holders)
    held = []
    for owner, helper in helpers_of(skeleton).items():
        match = target.index.get(skeleton.names[helper])
        if match and not np.allclose(skeleton.trs[helper, SCALE], target.trs[match, SCALE]):
            family = {owner, *np.flatnonzero(skeleton.parents == owner).tolist()}
            if family - {*clip.joints.tolist(), *clip.visibility} == {helper}:
                held.append(constant(helper, ChannelPath.SCALE, skeleton.trs[helper]))
    clip = clip.with_channels([*clip.channels(), *held]) if held else clip
    return rewrapped(clip, skeleton, target, wrappers)


def _remapped(clip: Clip, numbers: Array, holders: Array) -> Clip:
    """Renumber a clip's joints. A curve goes with the faces that it changes, to the joint's holder."""
    moved = dict(zip(numbers.tolist(), holders.tolist(), strict=True))
    return with_moved_curves(clip.remapped(numbers.tolist()), lambda curve: [moved[curve.joint]])


def _with_helpers(old: Skeleton, guides: Iterable[Skeleton]) -> tuple[Skeleton, Array, Array]:
    """Add each helper that a skeleton lacks, as an identity right after its joint.

    Also return two (J,) arrays: the new number of each old joint, and that of the joint which has its faces.
    """
    unscaled: dict[str, set[str]] = {}  # for each joint, the children that do not inherit its scale
    for guide in guides:
        for owner in helpers_of(guide):
            children = np.flatnonzero(guide.parents == owner)
            unscaled.setdefault(guide.names[owner], set()).update(guide.names[j] for j in children)
    lacking = {old.index[name] for name in unscaled if name in old.index} - helpers_of(old).keys()
    numbers = np.arange(len(old))
    if not lacking:
        return old, numbers, numbers
    owners = sorted(lacking | {copy for copy, original in copied_bones(old).items() if original in lacking})
    gains = np.isin(numbers, owners)
    numbers = numbers + np.cumsum(gains) - gains
    holders, places, names = numbers + gains, np.add(owners, 1), [*old.names]
    inherits = [name not in unscaled.get(names[p], ()) for name, p in zip(names, old.parents, strict=True)]
    parents = np.append(-1, np.where(inherits, holders[old.parents], numbers[old.parents])[1:])
    for owner in reversed(owners):
        names.insert(owner + 1, names[owner] + HELPER_SUFFIX)
    skeleton = Skeleton(
        tuple(names),
        np.insert(parents, places, numbers[owners]),
        np.insert(old.rest, places, np.eye(4), axis=0),
        np.insert(old.trs, places, IDENTITY_TRS, axis=0),
    )
    return skeleton, numbers, holders
