"""Combines the coverages of the garments that are worn into the faces that they hide."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sprue.assets import Drawable
from sprue.core.arrays import Array, Floats
from sprue.covering.coverage import VIEWS, Coverage

_MOST_OPEN = 1
"""How many of a point's views may be open, with the point still covered."""
_LARGEST_ISLAND, _LARGEST_SPECK = 0.002, 0.005
"""The largest patch that is bare among covered points, or covered among bare ones, as parts of all points."""


class Hiding(NamedTuple):
    """What garments do to one drawable of a skin."""

    faces: Array
    """(T,) bool: the faces that are hidden."""
    tucks: Floats
    """(V, 3): the move that puts each covered vertex under its garment, and so hides the skin's edge."""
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
    covered = _smoothed(
        np.hstack(triangles), VIEWS - np.bitwise_count(blocked) <= _MOST_OPEN, np.asarray(tucks.any(1))
    )
    reached &= covered
    return [
        Hiding(np.asarray(covered[corners].all(0)), tucks[points], reached[:, points])
        for points, corners in zip(spans, triangles, strict=True)
    ]


def _smoothed(corners: Array, covered: Array, sticks_out: Array) -> Array:
    """Return a mask of covered points without its small patches, given the (3, T) corners of the faces.

    A bare island lies under a buckle, or sticks out too far to be recognised. A covered speck is a crevice,
    such as the inside of an ear, and stays unless some of it sticks out of the garment.
    """
    starts, ends, count = corners.ravel(), np.roll(corners, 1, 0).ravel(), len(covered)
    is_border = covered[starts] != covered[ends]
    patches = _patches(starts[~is_border], ends[~is_border], count)
    sizes = np.bincount(patches, minlength=count)
    is_small = np.zeros(count, bool)
    is_small[patches[starts[is_border]]] = True
    is_small &= sizes <= count * np.where(covered, _LARGEST_SPECK, _LARGEST_ISLAND)
    is_small[patches[covered & sticks_out]] = False
    return np.asarray(covered != is_small[patches])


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
