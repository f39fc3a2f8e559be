"""Combines the coverages of the garments that are worn into the faces that they hide."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sprue.assets import Drawable
from sprue.core.arrays import Array, Floats
from sprue.covering.coverage import VIEWS, Coverage

_MOST_OPEN = 1
"""How many of a point's views may be open, with the point still covered."""
_LARGEST_ISLAND = 40
"""The most points in a patch of skin that is hidden for lying among hidden ones."""


class Hiding(NamedTuple):
    """What garments do to one drawable of a skin."""

    faces: Array
    """(T,) bool: the faces that are hidden."""
    tucks: Floats
    """(V, 3): the move that puts each covered vertex under its garment. It keeps the skin's edge out of sight."""
    garments: Array
    """(G, V) bool: the covered vertices that each garment helps to cover."""


def hiding_of(meshes: Sequence[Drawable], coverages: Sequence[Coverage]) -> list[Hiding]:
    """Return the effect of some coverages, at least one, on each drawable of their skin.

    A face is hidden if all its corners are covered, so the skin that remains reaches under each garment.
    """
    point_of = coverages[0].point_of
    count = int(point_of.max(initial=-1)) + 1
    blocked, tucks = np.zeros(count, np.int32), np.zeros((count, 3), np.float32)
    reached = np.zeros((len(coverages), count), bool)
    for own, (_, points, bits, moves) in zip(reached, coverages, strict=True):
        own[points] = True
        blocked[points] |= bits
        deeper = np.einsum("ni,ni->n", moves, moves) > np.einsum("ni,ni->n", tucks[points], tucks[points])
        tucks[points[deeper]] = moves[deeper]
    spans = np.split(point_of, np.cumsum([len(mesh.positions) for mesh in meshes])[:-1])
    triangles = [points[mesh.triangles.T] for points, mesh in zip(spans, meshes, strict=True)]
    open_views = VIEWS - np.bitwise_count(blocked)
    covered = open_views <= _MOST_OPEN
    covered |= _islands(np.hstack(triangles), covered, open_views)
    reached &= covered
    return [
        Hiding(np.asarray(covered[corners].all(0)), tucks[points], reached[:, points])
        for points, corners in zip(spans, triangles, strict=True)
    ]


def _islands(corners: Array, covered: Array, open_views: Array) -> Array:
    """Return a mask of the points in small patches that covered points surround, given (3, T) corners.

    Such a patch lies under a buckle or a lace, or sticks out too far to be known for what it is.
    """
    starts, ends = corners.ravel(), np.roll(corners, 1, 0).ravel()
    bare_start, bare_end = ~covered[starts], ~covered[ends]
    patches = _patches(starts[bare_start & bare_end], ends[bare_start & bare_end], len(covered))
    is_surrounded = np.zeros(len(covered), bool)
    is_surrounded[patches[starts[bare_start & ~bare_end]]] = True
    sizes = np.bincount(patches, minlength=len(covered))
    return np.asarray((is_surrounded & (sizes <= _LARGEST_ISLAND))[patches])


def _patches(starts: Array, ends: Array, count: int) -> Array:
    """Return, for each of some points, the lowest point that edges connect it with."""
    lowest = np.arange(count)
    while len(starts):
        low, high = np.minimum(starts, ends), np.maximum(starts, ends)
        lowest[high] = low
        while not np.array_equal(further := lowest[lowest], lowest):
            lowest = further
        starts, ends = lowest[starts], lowest[ends]
        starts, ends = starts[starts != ends], ends[starts != ends]
    return lowest
