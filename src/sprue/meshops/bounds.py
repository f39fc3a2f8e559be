"""Boxes around skinned vertices. A box is (2, 3): its least and its greatest coordinates.

There are four kinds, and whatever else comes to move vertices must be added to each:

- *exact*: one pose, skinned in NumPy (`Asset.bounds`);
- *swept*: the exact box through many poses (`swept_box`), which `model.bounds` pads and a bake stores;
- *posed*: one live pose, skinned by the kernel (`Instance.bounds`);
- *conservative*: a box for each binding (`binding_boxes`), which `Crowd.bounds` poses without skinning.
"""

from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from sprue.assets import Drawable
from sprue.assets.transforms import box_of, transform_points
from sprue.core.arrays import Array, Doubles

_NOTHING = np.array([[np.inf] * 3, [-np.inf] * 3])
"""The box that adds nothing to a union."""

_PATCH_VERTICES = 384
"""The size of a patch: few enough vertices to share a handful of joints, and to stay in the cache."""

_Patch = tuple[Array, Doubles]
"""(k,) joints, and (4k, V): each vertex in the space of each of those joints, times its weight."""

_patches: WeakKeyDictionary[Drawable, list[_Patch]] = WeakKeyDictionary()


def union(*boxes: Doubles) -> Doubles:
    """Return the box around some boxes."""
    stack = np.array([_NOTHING, *boxes])
    return np.array([stack[:, 0].min(0), stack[:, 1].max(0)])


def binding_boxes(positions: Array, influences: Array, weights: Array, offsets: Array) -> dict[int, Doubles]:
    """Return, for each binding that moves a vertex, the box around those vertices in its joint's space.

    A skinned vertex is an average of points within such boxes, so it never leaves the box around them.
    """
    return {
        binding: box_of(transform_points(offset, positions[moved]))
        for binding, offset in enumerate(offsets)
        if (moved := ((influences == binding) & (weights > 0)).any(1)).any()
    }


def swept_box(drawables: Sequence[Drawable], world: Doubles) -> Doubles:
    """Return the box around the vertices that faces use, through (n, J, 4, 4) joint-to-model matrices."""
    rows = np.ascontiguousarray(world[:, :, :3].transpose(2, 0, 1, 3)).reshape(-1, world.shape[1], 4)
    boxes = []
    for drawable in drawables:
        if drawable not in _patches:
            _patches[drawable] = list(_split(drawable))
        for joints, points in _patches[drawable]:
            posed = (rows.take(joints, 1).reshape(len(rows), -1) @ points).reshape(3, -1)
            boxes.append(np.array([posed.min(1), posed.max(1)]))
    return union(*boxes)


def _split(drawable: Drawable) -> Iterator[_Patch]:
    """Cut the distinct vertices into patches, sorted so that those which share joints lie in one."""
    used = np.flatnonzero(np.bincount(drawable.triangles.ravel(), minlength=len(drawable.positions)))
    width = drawable.weights.shape[1]
    table = np.column_stack([drawable.influences[used], drawable.positions[used], drawable.weights[used]])
    table = table[np.lexsort(table[:, : width + 3].T[::-1])]
    distinct = np.ones(len(table), bool)
    distinct[1:] = (table[1:] != table[:-1]).any(1)
    table = table[distinct]
    for first in range(0, len(table), _PATCH_VERTICES):
        influences, positions, weights = np.hsplit(table[first : first + _PATCH_VERTICES], [width, width + 3])
        bindings = np.unique(influences[weights != 0]).astype(np.intp)
        shares = ((influences == bindings[:, None, None]) * weights).sum(-1)
        points = drawable.offsets[bindings] @ np.vstack([positions.T, np.ones(len(positions))])
        if len(bindings):
            yield drawable.joints[bindings], (points * shares[:, None]).reshape(-1, len(positions))
