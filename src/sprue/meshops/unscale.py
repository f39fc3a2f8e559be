"""Works the scale of nodes into the vertices and the joints' positions, as "apply scale" does in Blender."""

from dataclasses import replace

import numpy as np

from sprue.assets import Asset, ChannelPath, Drawable
from sprue.assets.transforms import SCALE, scaling, uniform_scale
from sprue.core.arrays import Array, Doubles
from sprue.meshops.transform import reframed, transformed
from sprue.meshops.weights import joint_weights

_TOLERANCE = 1e-4
"""How far from 1 a scale may be by rounding alone."""


def without_scale(asset: Asset) -> Asset:
    """Return an asset that poses alike, whose nodes have a scale of 1 at rest.

    What stays is a bone's scale within a skeleton, a scale that a clip takes to 1, a mirror, and the part
    of an uneven scale that a node's children could not take without shear.
    """
    factors = np.insert(_factors(asset), 3, 1, axis=1)
    if (factors == 1).all():
        return asset
    asset = reframed(asset, factors[:, None] * np.eye(4))
    return replace(asset, drawables=tuple(map(_at_full_size, asset.drawables)))


def _at_full_size(mesh: Drawable) -> Drawable:
    """Work the scale of a skin's bindings into its vertices. A glTF skin ignores that of its own node."""
    size = float(np.median(uniform_scale(mesh.offsets)))
    if mesh.is_rigid or not size:
        return mesh
    return transformed(mesh, scaling(size, size, size), mesh.offsets @ scaling(*[1 / size] * 3))


def _factors(asset: Asset) -> Doubles:
    """Return the (J, 3) scale that each node loses, with all that it inherits."""
    skeleton = asset.skeleton
    own = np.abs(skeleton.trs[:, SCALE])
    parents = np.unique(skeleton.parents[1:])
    own[parents] = np.cbrt(own[parents].prod(1, keepdims=True))
    own[(np.abs(own - 1) < _TOLERANCE).all(1) | (own < 1e-12).any(1)] = 1
    if (own != 1).any():
        own[_is_posed(asset)] = 1
        for joint, parent in enumerate(skeleton.parents[1:], 1):
            own[joint] *= own[parent]
    return own


def _is_posed(asset: Asset) -> Array:
    """Return a (J,) mask of the nodes whose scale may be part of a pose.

    An FBX file stores whichever pose was showing. Its other files have another, and must keep fitting it.
    """
    skeleton, keyed = asset.skeleton, [joint for clip in asset.clips.values() for joint in clip.joints]
    inside = np.zeros(len(skeleton), bool)
    for joint, parent in enumerate(skeleton.parents[1:], 1):
        inside[joint] = inside[parent] or skeleton.has_length[parent]
    posed = inside & skeleton.with_ancestors([*keyed, *np.flatnonzero(joint_weights(asset, rigid=False))])
    for clip in asset.clips.values():
        joints, paths = np.repeat(clip.headers[:, :2], clip.headers[:, 3], axis=0).T
        is_one = (np.abs(clip.values[:, :3] - 1) < _TOLERANCE).all(1)
        posed[joints[is_one & (paths == ChannelPath.SCALE)]] = True
    return np.asarray(posed)
