"""Boxes around skinned vertices. A box is (2, 3): its least and its greatest coordinates.

There are four kinds. Each includes morph targets, and whatever else comes to move vertices must be added:

- *exact*: one pose, skinned in NumPy (`Asset.bounds`);
- *swept*: the exact box through many poses (`swept_box`), which `model.bounds` pads and a bake stores;
- *posed*: one live pose, skinned by the kernel (`Instance.bounds`);
- *conservative*: a box for each binding (`binding_boxes`, `morph_boxes`), which `Crowd.bounds` poses.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sprue.assets import Drawable, MorphTarget
from sprue.assets.transforms import box_of, transform_points
from sprue.core.arrays import Array, Doubles

SweptWeights = Mapping[tuple[int, str], float | Doubles]
"""Morph weights by their drawable's node and their name: one for all poses, or (N,) with one for each."""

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


class _Morphing(NamedTuple):
    """The vertices of a drawable whose shape changes from pose to pose."""

    drawable: Drawable
    rows: Array
    positions: Doubles
    """(V, 3) positions under the weights that do not change."""
    changing: list[tuple[MorphTarget, Doubles]]
    """The other targets, each with its (N,) weights."""


_Still = tuple[float | None, ...]
"""The weight of each of a drawable's morph targets, or `None` for one that changes from pose to pose."""

_patches: WeakKeyDictionary[Drawable, tuple[_Still, _Patches]] = WeakKeyDictionary()
"""The patches that each drawable last had."""


def union(*boxes: Doubles) -> Doubles:
    """Return the box around some boxes."""
    stack = np.array([_NOTHING, *boxes])
    return np.array([stack[:, 0].min(0), stack[:, 1].max(0)])


def binding_boxes(positions: Array, influences: Array, weights: Array, offsets: Array) -> dict[int, Doubles]:
    """Return, for each binding that moves a vertex, the box around those vertices in its joint's space.

    A skinned vertex is an average of points within such boxes, so it never leaves the box around them.
    """
    bound = weights > 0
    return {
        binding: box_of(
            transform_points(offsets[binding], positions[((influences == binding) & bound).any(1)])
        )
        for binding in np.flatnonzero(np.bincount(influences[bound])).tolist()
    }


def morph_boxes(targets: Sequence[MorphTarget], influences: Array, weights: Array, offsets: Array) -> Doubles:
    """Return (M, B, 2, 3): the box around zero and each target's deltas, in each binding's joint's space.

    A morphed vertex stays within its `binding_boxes` when each has grown by these, times their weights.
    """
    boxes, linear = np.zeros((len(targets), len(offsets), 2, 3)), offsets * (1, 1, 1, 0)
    for own, target in zip(boxes, targets, strict=True):
        moved = target.deltas["positions"], influences[target.rows], weights[target.rows]
        for binding, box in binding_boxes(*moved, linear).items():
            own[binding] = union(own[binding], box)
    return boxes


def swept_box(
    drawables: Sequence[Drawable], poses: Iterable[Doubles], weights: SweptWeights | None = None
) -> Doubles:
    """Return the box around the vertices that faces use, through batches of (n, J, 4, 4) joint matrices.

    The box is exact, but a patch is skinned only in the poses where it might reach past the box so far.
    A morph target that `weights` lacks has the weight that its file gives it.
    """
    box, first = _NOTHING.copy(), 0
    shapes = [_shape(drawable, weights or {}) for drawable in drawables]
    for world in poses:
        rows = np.ascontiguousarray(world[:, :, :3].transpose(1, 3, 2, 0)).reshape(world.shape[1], 4, -1)
        for patches, morphing in shapes:
            if patches.points:
                _grow(box, patches, rows)
            if morphing:
                box = union(box, _morphing_box(morphing, world, first))
        first += len(world)
    return box


def _shape(drawable: Drawable, weights: SweptWeights) -> tuple[_Patches, _Morphing | None]:
    """Divide the vertices that faces use into patches of those that keep their shape, and the others."""
    own = [np.asarray(weights.get((drawable.joint, t.name), t.weight)) for t in drawable.morphs]
    still = tuple(None if np.ptp(weight) else weight.item(0) for weight in own)
    changing = [
        (t, weight) for t, weight, held in zip(drawable.morphs, own, still, strict=True) if held is None
    ]
    known = _patches.get(drawable)
    if known and known[0] == still and not changing:
        return known[1], None
    positions = drawable.vertices.morphed(
        {t.name: w or 0.0 for t, w in zip(drawable.morphs, still, strict=True)}
    )
    used, moves = (
        np.bincount(drawable.triangles.ravel(), minlength=len(positions)) > 0,
        np.zeros(len(positions), bool),
    )
    for target, _ in changing:
        moves[target.rows] = True
    if not known or known[0] != still:
        known = _patches[drawable] = still, _split(drawable, positions, np.flatnonzero(used & ~moves))
    rows = np.flatnonzero(used & moves)
    return known[1], _Morphing(drawable, rows, positions, changing) if len(rows) else None


def _morphing_box(morphing: _Morphing, world: Doubles, first: int) -> Doubles:
    """Return the box around the vertices that change shape, in the poses from number `first` on."""
    drawable, rows, positions, changing = morphing
    amounts = np.column_stack([weight[first : first + len(world)] for _, weight in changing])
    palettes = (world[:, drawable.joints] @ drawable.offsets)[:, :, :3]
    box = _NOTHING
    for start in range(0, len(rows), _PATCH_VERTICES):
        some = rows[start : start + _PATCH_VERTICES]
        deltas = np.zeros((len(changing), 3, len(some)))
        for own, (target, _) in zip(deltas, changing, strict=True):
            _, ours, theirs = np.intersect1d(some, target.rows, assume_unique=True, return_indices=True)
            own[:, ours] = target.deltas["positions"][theirs].T
        points, posed = (
            positions[some].T + np.tensordot(amounts, deltas, 1),
            np.zeros((len(world), 3, len(some))),
        )
        influences, weights = drawable.influences[some], drawable.weights[some]
        for binding in np.unique(influences[weights != 0]):
            matrices = palettes[:, binding]
            posed += (matrices[..., :3] @ points + matrices[..., 3:]) * (
                weights * (influences == binding)
            ).sum(1)
        box = union(box, np.array([posed.min((0, 2)), posed.max((0, 2))]))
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


def _split(drawable: Drawable, shape: Doubles, used: Array) -> _Patches:
    """Cut the distinct `used` vertices into patches, sorted so that those which share joints lie in one."""
    width = drawable.weights.shape[1]
    table = np.column_stack([drawable.influences[used], shape[used], drawable.weights[used]])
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
