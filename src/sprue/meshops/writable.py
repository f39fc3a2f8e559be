"""Rearranges an asset into the terms that the glTF and FBX writers share."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from sprue.assets import Asset, Drawable, Skeleton
from sprue.meshops.hierarchy import skin_bones, uses_root, with_leaves, with_parent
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
    nodes = _Leaves(asset.skeleton, np.flatnonzero(skin_bones(asset) & bare_bones).tolist())
    drawables = tuple(nodes.place(_with_distinct_faces(drawable)) for drawable in asset.drawables)
    return replace(asset, skeleton=nodes.skeleton(), drawables=drawables)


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


class _Leaves:
    """Adds identity nodes below others, where one node would have to serve twice."""

    def __init__(self, skeleton: Skeleton, taken: Iterable[int]) -> None:
        self._base = skeleton
        self._names, self._parents = list(skeleton.names), skeleton.parents.tolist()
        self._occupied = set(taken)
        self._doubles: dict[tuple[int, int], int] = {}

    def place(self, drawable: Drawable) -> Drawable:
        node = drawable.joint
        if node in self._occupied or self._names[node] != drawable.name:
            node = self._add(drawable.name, node)
        self._occupied.add(node)
        if drawable.is_rigid:
            drawable = transformed(drawable, drawable.offsets[0], np.eye(4)[None])
            return replace(drawable, joint=node, joints=np.array([node]))
        joints = drawable.joints.tolist()
        uses: dict[int, int] = {}
        for binding, joint in enumerate(joints):
            uses[joint] = uses.get(joint, 0) + 1
            if uses[joint] > 1:
                joints[binding] = self._double(joint, uses[joint])
        return replace(drawable, joint=node, joints=np.array(joints))

    def skeleton(self) -> Skeleton:
        return with_leaves(self._base, self._names[len(self._base) :], self._parents[len(self._base) :])

    def _double(self, joint: int, use: int) -> int:
        if (joint, use) not in self._doubles:
            self._doubles[joint, use] = self._add(f"{self._names[joint]}_bind{use}", joint)
        return self._doubles[joint, use]

    def _add(self, name: str, parent: int) -> int:
        self._names.append(name)
        self._parents.append(parent)
        return len(self._names) - 1
