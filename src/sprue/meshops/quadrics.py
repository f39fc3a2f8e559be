"""Quadrics: how far a vertex would stray from the faces around it, in place and in its attributes.

This is Garland and Heckbert's measure, with Hoppe's terms for attributes. The quadrics of vertices that are
joined simply add up.
"""

import numpy as np

from sprue.assets.transforms import normalised
from sprue.core.arrays import Array, Doubles
from sprue.meshops.merge import index_sums

_ROWS, _COLUMNS = np.triu_indices(4)
_EDGE_WEIGHT = 0.2
"""An open edge weighs as much as a face whose area is this part of the square of its length."""


def squares(forms: Doubles, positions: Doubles, values: Doubles) -> Doubles:
    """Return the (n,) weighted sums of squares of n quadrics, at (n, 3) positions with (n, C) attributes."""
    points = np.column_stack([positions, np.ones(len(positions))])
    products = points[:, _ROWS] * points[:, _COLUMNS] * np.where(_ROWS == _COLUMNS, 1, 2)
    expected = np.einsum("nck,nk->nc", forms[:, len(_ROWS) : -1].reshape(len(forms), -1, 4), points)
    of_values = np.einsum("nc,nc->n", values, values * forms[:, -1:] - 2 * expected)
    return np.asarray(np.einsum("nf,nf->n", forms[:, : len(_ROWS)], products) + of_values)


def quadrics(positions: Doubles, values: Doubles, triangles: Array) -> Doubles:
    """Return each vertex's quadric. Its last number is its area, by which `squares` become a mean."""
    forms = _face_quadrics(positions, values, triangles)
    ends, walls, weights = _edge_planes(positions, triangles)
    of_edges = walls[:, _ROWS] * walls[:, _COLUMNS] * weights[:, None]
    forms[:, : len(_ROWS)] += index_sums(of_edges.repeat(2, 0), ends.ravel(), len(positions))
    return forms


def _face_quadrics(positions: Doubles, values: Doubles, triangles: Array) -> Doubles:
    corners = positions[triangles]
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    crossed = np.cross(first, second)
    doubled = np.linalg.norm(crossed, axis=1)
    normals, areas = normalised(crossed), doubled / 2

    # Each attribute is a plane over the face too: its gradient, and its value at the origin.
    duals = np.stack([np.cross(second, normals), np.cross(normals, first)], 1)
    rises = values[triangles[:, 1:]] - values[triangles[:, :1]]
    gradients = (
        rises.swapaxes(1, 2)
        @ duals
        / np.maximum(doubled, 1e-12 * doubled.max(initial=0) + 1e-300)[:, None, None]
    )
    slopes = _planes(gradients, corners[:, :1], values[triangles[:, 0]])
    planes = np.concatenate([_planes(normals[:, None], corners[:, :1], 0.0), slopes], 1)
    products = (planes.swapaxes(1, 2) @ planes)[:, _ROWS, _COLUMNS]
    of_faces = (
        np.column_stack([products, slopes.reshape(len(areas), 4 * values.shape[1]), np.ones(len(areas))])
        * areas[:, None]
    )
    return index_sums(of_faces.repeat(3, 0), triangles.ravel(), len(positions)).astype(float)


def _planes(normals: Doubles, through: Doubles, heights: Doubles | float) -> Doubles:
    """Return (..., 4): the linear functions with these gradients that have some heights at some points."""
    return np.concatenate([normals, (heights - (normals * through).sum(-1))[..., None]], -1)


def _edge_planes(positions: Doubles, triangles: Array) -> tuple[Array, Doubles, Doubles]:
    """Return the (3T, 2) edges, the plane through each at right angles to its face, and its weight.

    That weight is full on a border, a seam or a fold, and nothing inside a flat surface.
    """
    ends = np.stack([triangles, np.roll(triangles, -1, 1)], -1).reshape(-1, 2)
    along = positions[ends[:, 1]] - positions[ends[:, 0]]
    normals = normalised(np.cross(along[::3], along[1::3]))
    outwards = normalised(np.cross(along, normals.repeat(3, 0)))
    kinds, same = np.unique(ends.min(1) * np.int64(len(positions)) + ends.max(1), return_inverse=True)
    sharpness = np.minimum((index_sums(outwards, same, len(kinds)) ** 2).sum(1), 1)[same]
    weights = _EDGE_WEIGHT * sharpness**2 * (along**2).sum(1)
    return ends, _planes(outwards, positions[ends[:, 0]], 0.0), weights
