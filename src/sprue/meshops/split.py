"""Replaces a node with two, whose product is its transform."""

from dataclasses import replace

import numpy as np

from sprue.assets import Asset, ChannelPath, Clip, Skeleton
from sprue.assets.transforms import IDENTITY_TRS, compose
from sprue.clipops.linearize import constant
from sprue.core.arrays import Doubles
from sprue.core.names import Names
from sprue.meshops.hierarchy import with_parent


def split_node(asset: Asset, joint: int, parts: Doubles, suffix: str) -> Asset:
    """Give a node a new parent, whose name ends in `suffix`. The (2, 10) `parts` are its TRS and the node's.

    The parent takes the number `joint`, and is an identity in the clips that drive the node.
    """
    plain, names = asset.skeleton.trs[joint], asset.skeleton.names
    asset = with_parent(asset, joint, Names(names).claim(names[joint] + suffix))
    rest, trs = asset.skeleton.rest.copy(), asset.skeleton.trs.copy()
    rest[joint : joint + 2], trs[joint : joint + 2] = compose(parts), parts

    def adapted(clip: Clip) -> Clip:
        driven = {path for node, path in clip.headers[:, :2].tolist() if node == joint + 1}
        if not driven:
            return clip
        aside = [constant(joint, path, np.array(IDENTITY_TRS)) for path in ChannelPath]
        held = [constant(joint + 1, path, plain) for path in ChannelPath if path not in driven]
        return clip.with_channels([*clip.channels(), *aside, *held])

    clips = {name: adapted(clip) for name, clip in asset.clips.items()}
    skeleton = Skeleton(asset.skeleton.names, asset.skeleton.parents, rest, trs)
    return replace(asset, skeleton=skeleton, clips=clips)
