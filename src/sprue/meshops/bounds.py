"""The exact box of skinned vertices through many poses, as a few dense matrix products."""

from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from sprue.assets import Drawable
from sprue.core.arrays import Array, Doubles

_NOTHING = np.array([[np.inf] * 3, [-np.inf] * 3])
"""The box that adds nothing to a union."""

_PATCH_VERTICES = 384
"""Few enough to be bound to a handful of joints, and for their posed coordinates to stay in the cache."""

_Patch = tuple[Array, Doubles]
"""(k,) joints, and (4k, V): each vertex in the space of each of those joints, times its weight."""

_patches: WeakKeyDictionary[Drawable, list[_Patch]] = WeakKeyDictionary()


def union(*boxes: Doubles) -> Doubles:
    """(2, 3): the box around (2, 3) boxes."""
    stack = np.array([_NOTHING, *boxes])
    return np.array([stack[:, 0].min(0), stack[:, 1].max(0)])


def swept_box(drawables: Sequence[Drawable], world: Doubles) -> Doubles:
    """(2, 3): around the vertices that faces use, under each of the (n, J, 4, 4) joint-to-model matrices."""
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
    """Sorting by binding puts vertices that share joints in one patch, and those that repeat side by side."""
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
