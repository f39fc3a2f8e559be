"""Which joints move an asset's faces, and which nodes only wrap its skeleton."""

import numpy as np

from sprue.assets import Asset
from sprue.core.arrays import Doubles


def joint_weights(asset: Asset, *, rigid: bool = True) -> Doubles:
    """Return the (J,) sum of the vertex weights on each joint. Without `rigid`, only skins count."""
    totals = np.zeros(len(asset.skeleton))
    for mesh in asset.drawables:
        if rigid or not mesh.is_rigid:
            by_binding = np.bincount(mesh.influences.ravel(), mesh.weights.ravel(), len(mesh.joints))
            np.add.at(totals, mesh.joints, by_binding)
    return totals


def wrappers(asset: Asset) -> frozenset[int]:
    """Return the root, and the nodes above a whole skeleton, such as Blender's `Armature` or a `root` bone.

    Hips are no wrapper even if they have no weight, since they lie away from their parent and fork.
    """
    skeleton, skinned, every = asset.skeleton, joint_weights(asset, rigid=False), joint_weights(asset)
    weighted = (skinned if skinned.any() else every) > 0
    carriers = skeleton.parents[skeleton.with_ancestors(np.flatnonzero(every))][1:]
    is_hips = skeleton.has_length & (np.bincount(carriers, minlength=len(skeleton)) > 1)
    branches: dict[int, list[int]] = {0: []}
    for joint in np.flatnonzero(skeleton.with_ancestors(np.flatnonzero(weighted)))[1:].tolist():
        branches[joint] = []
        branches[skeleton.parents[joint]].append(joint)
    found = {0}
    for node in branches[0]:
        while not weighted[node] and len(branches[node]) == 1 and not is_hips[node]:
            found.add(node)
            (node,) = branches[node]
        if not weighted[node] and not skeleton.has_length[node]:
            found.add(node)
    return frozenset(found)
