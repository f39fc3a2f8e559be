"""Builds sparse morph targets on a drawable's vertices from shapes on the file's own."""

from collections.abc import Sequence

import numpy as np

from sprue.assets import Drawable, MorphTarget
from sprue.assets.checks import all_finite
from sprue.assets.transforms import area_normals, normalised
from sprue.core import limits
from sprue.core.arrays import Array
from sprue.formats.fbx import records
from sprue.formats.fbx.blend_channels import TargetPlan
from sprue.formats.reading import Reading
from sprue.meshops.merge import index_sums, weld

_LEAST_TURN = 1e-4
"""The smallest change of a normal that is kept, where Sprue works it out."""


def morph_targets(
    plans: Sequence[TargetPlan], drawable: Drawable, sources: Array, count: int, reading: Reading
) -> list[MorphTarget]:
    """Return a drawable's targets. `sources` gives the number of each vertex among the file's `count`."""
    shapes, targets = _Shapes(drawable, sources, count), []
    for plan in plans:
        reading.spend(limits.MORPH_SPAN, max(count, len(sources), len(drawable.triangles) // 2))
        deltas = np.zeros((len(sources), 6))
        for factor, shape in plan.terms:
            deltas += factor * shapes.deltas(shape)
        changes = {"positions": deltas[:, :3]} | ({"normals": deltas[:, 3:]} if deltas[:, 3:].any() else {})
        weight = float(plan.weights(np.array([plan.channel.weight]))[0])
        targets.append(MorphTarget.from_dense(plan.name, changes, weight))
        reading.spend(limits.MORPH_DELTAS, len(targets[-1].rows))
    return targets


class _Shapes:
    """Applies shapes to one drawable. A fan is the vertices that share a source and a normal."""

    def __init__(self, drawable: Drawable, sources: Array, count: int) -> None:
        self._drawable, self._sources, self._count = drawable, sources, count
        firsts, self._fans = weld(sources, drawable.normals)
        self._corners = drawable.positions[drawable.triangles].astype(float)
        self._areas = area_normals(self._corners)
        self._triangle_fans = self._fans[drawable.triangles]
        self._fan_areas = index_sums(self._areas.repeat(3, 0), self._triangle_fans.ravel(), len(firsts))

    def deltas(self, shape: records.Shape) -> Array:
        """Return (V, 6): how a shape changes each position and normal. Most files leave the normals at 0."""
        vertices = np.frombuffer(shape.vertices, np.int32)
        masks = np.frombuffer(shape.masks)[:, None] if shape.masks else 1.0

        def spread(stored: bytes) -> Array:
            values = np.frombuffer(stored).reshape(-1, 3) * masks
            return index_sums(values, vertices, self._count).take(self._sources, 0)

        moves, stored = spread(shape.positions), np.frombuffer(shape.normals).astype(np.float32)
        has_normals = stored.any() and all_finite(stored)
        return np.hstack([moves, spread(shape.normals) if has_normals else self._turns(moves)])

    def _turns(self, moves: Array) -> Array:
        """Return the (V, 3) changes that make each normal follow the faces of its fan."""
        triangles, turns = self._drawable.triangles, np.zeros(moves.shape)
        moved = np.asarray(moves.any(1))
        faces = np.flatnonzero(moved[triangles[:, 0]] | moved[triangles[:, 1]] | moved[triangles[:, 2]])
        gains = area_normals(self._corners[faces] + moves[triangles[faces]]) - self._areas[faces]
        gains = index_sums(gains.repeat(3, 0), self._triangle_fans[faces].ravel(), len(self._fan_areas))
        rows = np.flatnonzero(gains.any(1).take(self._fans))
        before, normals = self._fan_areas[self._fans[rows]], self._drawable.normals[rows]
        after, before = normalised(before + gains[self._fans[rows]]), normalised(before)
        # Faces that are wound against their normals turn them the other way.
        sides = np.where((before * normals).sum(1, keepdims=True) < 0, -1, 1)
        change = normalised(normals + sides * (after - before)) - normals
        kept = after.any(1) & before.any(1) & (np.abs(change).max(1, initial=0) > _LEAST_TURN)
        turns[rows[kept]] = change[kept]
        return turns
