"""Finds the islands of a mesh's UVs, and which of their boxes are better kept together."""

import numpy as np

from sprue.core.arrays import Array, Doubles
from sprue.meshops.merge import weld

_COARSENESS = 4
"""Boxes that are equal to within this many texels are joined without a look at the others."""


def island_numbers(positions: Array, points: Array, triangles: Array) -> Array:
    """Return the (V,) island of each vertex, numbered from 0.

    Faces are in one island if they share a corner: one of (V, 3) `positions` with one of (V, 2) `points`.
    """
    firsts, kinds = weld(positions, points)
    corners = kinds[triangles]
    starts, ends, roots = corners[:, :2].ravel(), corners[:, 1:].ravel(), np.arange(len(firsts))
    while (apart := roots[starts] != roots[ends]).any():
        starts, ends = starts[apart], ends[apart]
        pairs = roots[starts], roots[ends]
        np.minimum.at(roots, np.maximum(*pairs), np.minimum(*pairs))
        while not np.array_equal(above := roots[roots], roots):
            roots = above
    return np.asarray(np.unique(roots, return_inverse=True)[1][kinds])


def boxes_around(lows: Array, highs: Array, numbers: Array) -> Doubles:
    """Return (k, 2, 2): for each of k numbers, the box around the (n, 2) `lows` and `highs` that have it."""
    boxes = np.full((numbers.max() + 1, 2, 2), [[np.inf], [-np.inf]])
    np.minimum.at(boxes[:, 0], numbers, lows)
    np.maximum.at(boxes[:, 1], numbers, highs)
    return boxes


def cluster_numbers(boxes: Doubles, margin: float) -> Array:
    """Return the (n,) cluster of each of (n, 2, 2) boxes, numbered from 0.

    Boxes are joined wherever the box around them takes no more room than they do, when each is `margin`
    wider and higher than its content.
    """
    rounded = np.hstack([np.floor(boxes[:, 0] / _COARSENESS), np.ceil(boxes[:, 1] / _COARSENESS)])
    numbers = np.unique(rounded, axis=0, return_inverse=True)[1].ravel()
    while True:
        clusters = boxes_around(boxes[:, 0], boxes[:, 1], numbers)
        joined = _joined_once(clusters, margin)
        if joined.max() + 1 == len(clusters):
            break
        numbers = joined[numbers]
    whole = (boxes[:, 1].max(0) - boxes[:, 0].min(0) + margin).prod()
    return numbers * bool((clusters[:, 1] - clusters[:, 0] + margin).prod(1).sum() < whole)


def _joined_once(boxes: Doubles, margin: float) -> Array:
    """Add each box, largest first, to the cluster with which it saves most room. Return its cluster."""
    own = (boxes[:, 1] - boxes[:, 0] + margin).prod(1)
    left, top, right, bottom, areas = table = np.empty((5, len(boxes)))
    numbers, count = np.empty(len(boxes), int), 0
    for index in np.argsort(-own, kind="stable").tolist():
        (x0, y0), (x1, y1) = boxes[index].tolist()
        lefts, tops = np.minimum(left[:count], x0), np.minimum(top[:count], y0)
        rights, bottoms = np.maximum(right[:count], x1), np.maximum(bottom[:count], y1)
        unions = (rights - lefts + margin) * (bottoms - tops + margin)
        growths = unions - areas[:count]
        if count and growths[best := int(growths.argmin())] <= own[index]:
            table[:, best] = lefts[best], tops[best], rights[best], bottoms[best], unions[best]
            numbers[index] = best
        else:
            table[:, count], numbers[index] = (x0, y0, x1, y1, own[index]), count
            count += 1
    return numbers
