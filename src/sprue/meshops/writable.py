"""Rearranges an asset into the terms that the glTF and FBX writers share."""

from collections import Counter
from dataclasses import replace

import numpy as np

from sprue.assets import Asset, Drawable
from sprue.clipops.curves import with_moved_curves
from sprue.meshops.hierarchy import Leaf, skin_bones, uses_root, with_leaves, with_parent
from sprue.meshops.shear import without_shear
from sprue.meshops.transform import transformed


def for_writing(asset: Asset, *, bare_bones: bool = False) -> Asset:
    """Return an asset that poses alike, and that both glTF and FBX can hold.

    No node is sheared, and joint 0 is only the scene. A drawable has a node of its own name to itself, and
    no offset unless it has a skin. A skin names each joint once. Drawables with no faces are gone.
    With `bare_bones`, no drawable has one of `skin_bones` for its node.
    """
    asset = without_shear(replace(asset, drawables=tuple(d for d in asset.drawables if len(d.triangles))))
    if uses_root(asset):
        asset = with_parent(asset, 0, "")
    names = asset.skeleton.names
    occupied = set(np.flatnonzero(skin_bones(asset)).tolist() if bare_bones else ())
    leaves: dict[object, tuple[int, Leaf]] = {}

    def leaf(key: object, name: str, parent: int) -> int:
        """Return the identity node that stands in for `parent`, where that would have to serve twice."""
        return leaves.setdefault(key, (len(names) + len(leaves), Leaf(name, parent)))[0]

    drawables: list[Drawable] = []
    moved: dict[tuple[int, str], list[int]] = {}
    for mesh in map(_with_distinct_faces, asset.drawables):
        node = mesh.joint
        if node in occupied or names[node] != mesh.name:
            node = leaf(len(drawables), mesh.name, node)
        occupied.add(node)
        for target in mesh.morphs:
            moved.setdefault((mesh.joint, target.name), []).append(node)
        if mesh.is_rigid:
            mesh, joints = transformed(mesh, mesh.offsets[0], np.eye(4)[None]), [node]
        else:
            joints, uses = [], Counter[int]()
            for joint in mesh.joints.tolist():
                uses[joint] = use = uses[joint] + 1
                joints.append(joint if use == 1 else leaf((joint, use), f"{names[joint]}_bind{use}", joint))
        drawables.append(replace(mesh, joint=node, joints=np.array(joints)))
    skeleton = with_leaves(asset.skeleton, [added for _, added in leaves.values()])
    clips = {
        name: with_moved_curves(clip, lambda curve: moved.get((curve.joint, curve.name), ()))
        for name, clip in asset.clips.items()
    }
    return replace(asset, skeleton=skeleton, drawables=tuple(drawables), clips=clips)


def _with_distinct_faces(drawable: Drawable) -> Drawable:
    """Copy the vertices of each face that has one twice, or repeats another face: Blender drops those."""
    corners = np.sort(drawable.triangles)
    repeats = np.ones(len(corners), bool)
    repeats[np.unique(corners, axis=0, return_index=True)[1]] = False
    repeats |= (np.diff(corners) == 0).any(1)
    if not repeats.any():
        return drawable
    count, triangles = len(drawable.positions), drawable.triangles.copy()
    vertices = np.append(np.arange(count), triangles[repeats])
    triangles[repeats] = np.arange(count, len(vertices)).reshape(-1, 3)
    return replace(drawable, triangles=triangles, vertices=drawable.vertices.take(vertices))
