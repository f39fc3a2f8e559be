"""Boxes around skinned vertices. A box is (2, 3): its least and its greatest coordinates.

There are four kinds, and whatever else comes to move vertices must be added to each:

- *exact*: one pose, skinned in NumPy (`Asset.bounds`);
- *swept*: the exact box through many poses (`swept_box`), which `model.bounds` pads and a bake stores;
- *posed*: one live pose, skinned by the kernel (`Instance.bounds`);
- *conservative*: a box for each binding (`binding_boxes`), which `Crowd.bounds` poses without skinning.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sprue.assets import Drawable
from sprue.assets.transforms import box_of, transform_points
from sprue.core.arrays import Array, Doubles

_NOTHING = np.array([[np.inf] * 3, [-np.inf] * 3])
"""The box that adds nothing to a union."""

_PATCH_VERTICES = 384
"""The size of a patch: few enough vertices to share a handful of joints, and to stay in the cache."""

_SLACK = 1e-5
"""The part of a coordinate by which a vertex may leave its boxes, as its weights sum to 1 only roughly."""


class _Patches(NamedTuple):
    """A drawable's distinct vertices in P patches, which have B bindings in all."""

    points: list[Doubles]
    """For each patch, (4k, V): its vertices in the space of each of its k joints, times their weights."""
    starts: Array
    """(P,) the first binding of each patch."""
    joints: Array
    """(B,) the joint of each binding."""
    centres: Doubles
    """(B, 1, 4) the centre of the box around the vertices that a binding moves, in its joint's space."""
    reaches: Doubles
    """(B, 1, 4) half the sides of that box, with the slack."""


_patches: WeakKeyDictionary[Drawable, _Patches] = WeakKeyDictionary()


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


def swept_box(drawables: Sequence[Drawable], poses: Iterable[Doubles]) -> Doubles:
    """Return the box around the vertices that faces use, through batches of (n, J, 4, 4) joint matrices.

    The box is exact, but a patch is skinned only in the poses where it might reach past the box so far.
    """
    box = _NOTHING.copy()
    for world in poses:
        rows = np.ascontiguousarray(world[:, :, :3].transpose(1, 3, 2, 0)).reshape(world.shape[1], 4, -1)
        for drawable in drawables:
            if drawable not in _patches:
                _patches[drawable] = _split(drawable)
            if _patches[drawable].points:
                _grow(box, _patches[drawable], rows)
    return box


def _grow(box: Doubles, patches: _Patches, rows: Doubles) -> None:
    """Grow a box around patches. (J, 4, 3n) `rows` has each joint's matrix rows, by axis and then by pose."""
    rows = rows[patches.joints]
    centres, reaches = patches.centres @ rows, patches.reaches @ np.abs(rows)
    lows = np.minimum.reduceat(centres - reaches, patches.starts).reshape(len(patches.points), 3, -1)
    highs = np.maximum.reduceat(centres + reaches, patches.starts).reshape(lows.shape)
    low, high = lows.min(2), highs.max(2)
    depths = np.minimum(low - low.min(0), high.max(0) - high).min(1)
    for patch in depths.argsort(kind="stable").tolist():  # the outermost first, which rules out the most
        inside = (lows[patch] >= box[0, :, None]) & (highs[patch] <= box[1, :, None])
        if len(chosen := np.flatnonzero(~inside)):
            points, first = patches.points[patch], patches.starts[patch]
            posed = rows[first : first + len(points) // 4].reshape(len(points), -1)[:, chosen].T @ points
            axes = chosen // inside.shape[1]
            np.minimum.at(box[0], axes, posed.min(1))
            np.maximum.at(box[1], axes, posed.max(1))


def _split(drawable: Drawable) -> _Patches:
    """Cut the distinct vertices into patches, sorted so that those which share joints lie in one."""
    used = np.flatnonzero(np.bincount(drawable.triangles.ravel(), minlength=len(drawable.positions)))
    width = drawable.weights.shape[1]
    table = np.column_stack([drawable.influences[used], drawable.positions[used], drawable.weights[used]])
    table = table[np.lexsort(table[:, : width + 3].T[::-1])]
    distinct = np.ones(len(table), bool)
    distinct[1:] = (table[1:] != table[:-1]).any(1)
    table = table[distinct]
    weighted: list[Doubles] = []
    joints: list[int] = []
    starts, boxes = [], [np.zeros((2, 0, 4))]
    for first in range(0, len(table), _PATCH_VERTICES):
        influences, positions, weights = np.hsplit(table[first : first + _PATCH_VERTICES], [width, width + 3])
        bindings = np.unique(influences[weights != 0]).astype(np.intp)
        shares = ((influences == bindings[:, None, None]) * weights).sum(-1)[:, None]
        points = drawable.offsets[bindings] @ np.vstack([positions.T, np.ones(len(positions))])
        if len(bindings):
            weighted.append((points * shares).reshape(-1, len(positions)))
            starts.append(len(joints))
            joints += drawable.joints[bindings].tolist()
            moved = np.where(shares != 0, points, np.nan)
            boxes.append(np.array([np.fmin.reduce(moved, 2), np.fmax.reduce(moved, 2)]))
    low, high = np.concatenate(boxes, 1)[:, :, None]
    reaches = (high - low) / 2 + _SLACK * np.maximum(-low, high)
    return _Patches(weighted, np.array(starts), np.array(joints), (low + high) / 2, reaches)
