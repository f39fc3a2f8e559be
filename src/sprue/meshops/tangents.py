"""Tangents for meshes whose files have none, by the rules of MikkTSpace, for which normal maps are baked.

Each face's direction of rising u is laid into the plane of a corner's normal. Corners of one position, normal
and UV share the mean, weighted by their angles, unless the map is mirrored between them.
"""

from dataclasses import replace

import numpy as np

from sprue.assets import Drawable
from sprue.assets.material import NORMAL
from sprue.assets.transforms import normalised
from sprue.core.arrays import Array, Floats
from sprue.meshops.merge import index_sums, weld


def generate_tangents(positions: Array, normals: Array, uvs: Array, triangles: Array) -> Floats:
    """Return (V, 4) unit vectors along +u, each with the sign that turns normal × tangent towards −v.

    A vertex on the line at which a map is mirrored gets the tangent of the side that is not.
    """
    tangents, _ = _tangents_by_side(positions, normals, uvs, triangles)
    return np.ascontiguousarray(tangents[:, 0])


def with_tangents(mesh: Drawable, faces: Array) -> Drawable:
    """Generate tangents for the normal maps of the faces in a (T,) mask.

    A vertex is copied if it needs two tangents, or if one of the other faces has it too.
    """
    count, corners = len(mesh.vertices), mesh.triangles[faces]
    tangents, mirrored = _tangents_by_side(mesh.positions, mesh.normals, mesh.map_uvs(NORMAL), mesh.triangles)
    sides = mirrored[faces, None] & (tangents[corners, 0, 3] > 0)
    copied = sides | np.isin(corners, mesh.triangles[~faces])
    copies, numbers = np.unique((corners * 2 + sides)[copied], return_inverse=True)
    vertices = mesh.vertices.take(np.append(np.arange(count), copies // 2))
    triangles, values = mesh.triangles.copy(), vertices.values("tangents").copy()
    own = corners.copy()
    own[copied] = count + numbers
    triangles[faces], values[own] = own, tangents[corners, sides.astype(int)]
    return replace(mesh, vertices=vertices.replace(tangents=values), triangles=triangles)


def _tangents_by_side(positions: Array, normals: Array, uvs: Array, triangles: Array) -> tuple[Floats, Array]:
    """Return (V, 2, 4) tangents for plain and for mirrored faces, and the (T,) mask of the mirrored ones.

    A vertex that has only mirrored faces has their tangent twice.
    """
    points, normals = positions[triangles].astype(float), normalised(normals.astype(float))
    ahead, behind, up = points[:, (1, 2, 0)] - points, points[:, (2, 0, 1)] - points, normals[triangles]
    (du1, dv1), (du2, dv2) = (uvs[triangles[:, 1:]].astype(float) - uvs[triangles[:, :1]]).transpose(1, 2, 0)
    turn = np.sign(du1 * dv2 - du2 * dv1)
    along_u = (ahead[:, 0] * dv2[:, None] - behind[:, 0] * dv1[:, None]) * turn[:, None]
    mirrored = turn * (np.cross(ahead[:, 0], behind[:, 0]) * up.sum(1)).sum(1) > 0
    angles = np.arccos((_in_plane(ahead, up) * _in_plane(behind, up)).sum(2).clip(-1, 1))
    shares = (_in_plane(along_u[:, None], up) * angles[..., None]).reshape(-1, 3)

    _, kinds = weld(positions, normals, uvs)
    groups = (kinds[triangles] * 2 + mirrored[:, None]).ravel()
    sums = index_sums(shares, groups, 2 * len(kinds)).reshape(-1, 2, 3)[kinds]
    tangents = np.dstack([normalised(sums), np.broadcast_to([1, -1], (len(kinds), 2))])
    has = np.asarray(sums.any(2))
    only_mirrored = has[:, 1] & ~has[:, 0]
    tangents[only_mirrored, 0] = tangents[only_mirrored, 1]
    # Where the UVs give no direction, any that lies in the surface will do.
    rows, sides = np.nonzero(~tangents[..., :3].any(2))
    tangents[rows, sides, :3] = _in_plane(np.eye(3)[np.abs(normals[rows]).argmin(1)], normals[rows])
    return tangents.astype(np.float32), mirrored


def _in_plane(vectors: Array, normals: Array) -> Array:
    """Return the unit vectors nearest to (..., 3) `vectors` that are square to unit `normals`, or zero."""
    flat = vectors - normals * (normals * vectors).sum(-1, keepdims=True)
    is_noise = (flat * flat).sum(-1, keepdims=True) <= 1e-18 * (vectors * vectors).sum(-1, keepdims=True)
    return np.where(is_noise, 0, normalised(flat))
