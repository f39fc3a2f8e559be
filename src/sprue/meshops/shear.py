"""Finds sheared nodes, which few formats can hold, and replaces each with two plain ones."""

import numpy as np

from sprue.assets import Asset
from sprue.assets.transforms import SCALE, decompose, normalised
from sprue.core.arrays import Array, Doubles
from sprue.meshops.split import split_node

_SHEAR = 1e-4
"""The cosine between two axes past which a matrix counts as sheared. It is the engine's own figure."""


def is_sheared(matrices: Array) -> Array:
    """Return a mask of the (..., 4, 4) matrices that no translation, rotation and scale can make."""
    axes = normalised(np.swapaxes(matrices[..., :3, :3], -1, -2))
    return np.asarray(np.abs((axes * np.roll(axes, 1, -2)).sum(-1)).max(-1) > _SHEAR)


def _factors(matrix: Doubles) -> Doubles:
    """Factor any (4, 4) matrix into (2, 10): a parent's TRS and its child's."""
    left, scale, right = np.linalg.svd(matrix[:3, :3])
    signs = np.sign(np.linalg.det([left, right]))
    turns = np.tile(np.eye(4), (2, 1, 1))
    turns[:, :3, :3] = np.array([left, right]) * signs[:, None, None]
    turns[0, :3, 3] = matrix[:3, 3]
    trs = decompose(turns)
    trs[0, SCALE] = scale * signs.prod()
    return trs


def without_shear(asset: Asset) -> Asset:
    """Split each sheared node in two. The upper one is an identity in clips that drive the lower."""
    for joint in np.flatnonzero(is_sheared(asset.skeleton.rest))[::-1].tolist():
        asset = split_node(asset, joint, _factors(asset.skeleton.rest[joint]), "_shear")
    return asset
