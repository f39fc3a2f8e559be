"""Tangents for meshes whose files have none. They are not MikkTSpace's, so they are never exported."""

import numpy as np

from sprue.assets.transforms import normalised
from sprue.core.arrays import Array, Floats


def generate_tangents(positions: Array, normals: Array, uvs: Array, triangles: Array) -> Floats:
    """Return (V, 4) unit vectors along +u, each with the sign that turns normal × tangent towards −v."""
    edges = (positions[triangles[:, 1:]] - positions[triangles[:, :1]]).astype(float)
    (du1, dv1), (du2, dv2) = (uvs[triangles[:, 1:]] - uvs[triangles[:, :1]]).transpose(1, 2, 0)[..., None]
    weight = (
        np.sign(du1 * dv2 - du2 * dv1) * np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1)[:, None]
    )
    along_u, along_v = np.zeros((2, len(positions), 3))
    np.add.at(along_u, triangles, (normalised(edges[:, 0] * dv2 - edges[:, 1] * dv1) * weight)[:, None])
    np.add.at(along_v, triangles, (normalised(edges[:, 1] * du1 - edges[:, 0] * du2) * weight)[:, None])

    normals = normalised(normals.astype(float))
    tangents = normalised(along_u - normals * (normals * along_u).sum(1, keepdims=True))
    # Where the UVs give no direction, any that lies in the surface will do.
    lost = np.abs((tangents * normals).sum(1)) + np.abs(np.linalg.norm(tangents, axis=1) - 1) > 1e-3
    axes = np.eye(3)[np.abs(normals[lost]).argmin(1)]
    tangents[lost] = normalised(axes - normals[lost] * (normals[lost] * axes).sum(1, keepdims=True))
    signs = np.where((np.cross(normals, tangents) * along_v).sum(1) > 0, -1, 1)
    return np.column_stack([tangents, signs]).astype(np.float32)
