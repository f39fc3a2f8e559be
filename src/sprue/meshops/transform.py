"""Moves a drawable into another geometry space."""

from dataclasses import replace

import numpy as np

from sprue.assets import ATTRIBUTES, Drawable
from sprue.core.arrays import Doubles


def transformed(mesh: Drawable, matrix: Doubles, offsets: Doubles) -> Drawable:
    """Move the vertices by a (4, 4) matrix, and bind them with new (B, 4, 4) `offsets`.

    Under a mirror the faces are rewound, so that they keep facing outwards.
    """
    if np.array_equal(matrix, np.eye(4)):
        return replace(mesh, offsets=offsets)
    triangles = mesh.triangles[:, (0, 2, 1)] if np.linalg.det(matrix) < 0 else mesh.triangles
    return replace(mesh, vertices=mesh.vertices.transformed(matrix), triangles=triangles, offsets=offsets)


def rewound(mesh: Drawable) -> Drawable:
    """Reverse the winding and the bitangents, which is what a pose that mirrors the drawable calls for."""
    flipped = {
        name: values * (1, 1, 1, -1)
        for name, values in mesh.vertices.attributes.items()
        if ATTRIBUTES[name].kind == "tangent"
    }
    return replace(mesh, vertices=mesh.vertices.replace(**flipped), triangles=mesh.triangles[:, (0, 2, 1)])
