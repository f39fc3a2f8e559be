"""Matrices and quaternions, on arrays of any leading shape.

Matrices act on column vectors, quaternions are (x, y, z, w), and angles are degrees. A *TRS* is ten
numbers: translation, rotation, scale.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sprue.core.arrays import Array, Doubles

TRANSLATION, ROTATION, SCALE = slice(0, 3), slice(3, 7), slice(7, 10)
IDENTITY_TRS = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0)
CUBE_CORNERS = (np.arange(8)[:, None] >> np.arange(3)) & 1
"""The (8, 3) corners of the cube from 0 to 1. Bit k of a corner's number is its place on axis k."""


def translation(x: float, y: float, z: float) -> Doubles:
    """Return the (4, 4) matrix that moves by a vector."""
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def scaling(x: float, y: float, z: float) -> Doubles:
    """Return the (4, 4) matrix that scales along the axes."""
    return np.diag((x, y, z, 1.0))


def rotation(axis: int, degrees: Any) -> Doubles:
    """Return the (..., 4, 4) matrices of right-handed turns about axis 0, 1 or 2."""
    radians = np.radians(degrees)
    matrix = np.zeros((*np.shape(radians), 4, 4))
    a, b = (axis + 1) % 3, (axis + 2) % 3
    matrix[..., axis, axis] = matrix[..., 3, 3] = 1
    matrix[..., a, a] = matrix[..., b, b] = np.cos(radians)
    matrix[..., b, a] = np.sin(radians)
    matrix[..., a, b] = -matrix[..., b, a]
    return matrix


def axis_angle(axis: ArrayLike, degrees: float) -> Doubles:
    """Return the (4,) quaternion of a right-handed turn about `axis`."""
    half = math.radians(degrees) / 2
    return np.append(normalised(np.asarray(axis, float)) * math.sin(half), math.cos(half))


def normalised(vectors: Array) -> Array:
    """Scale vectors, along the last axis, to unit length. A zero vector stays zero."""
    length = np.sqrt((vectors * vectors).sum(-1, keepdims=True))
    return np.asarray(vectors / np.where(length > 0, length, 1))


def compose(trs: ArrayLike) -> Doubles:
    """Turn (..., 10) TRS into (..., 4, 4) matrices."""
    trs = np.asarray(trs, float)
    x, y, z, w = np.moveaxis(normalised(trs[..., ROTATION]), -1, 0)
    matrix = np.zeros((*trs.shape[:-1], 4, 4))
    rows = (
        (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    )
    for i, row in enumerate(rows):
        for j, entry in enumerate(row):
            matrix[..., i, j] = entry * trs[..., 7 + j]
    matrix[..., :3, 3] = trs[..., TRANSLATION]
    matrix[..., 3, 3] = 1
    return matrix


def quaternion_matrix(quaternions: ArrayLike) -> Doubles:
    """Turn (..., 4) quaternions into (..., 4, 4) matrices."""
    trs = np.tile(IDENTITY_TRS, (*np.shape(quaternions)[:-1], 1))
    trs[..., ROTATION] = quaternions
    return compose(trs)


def decompose(matrices: ArrayLike) -> Doubles:
    """Turn (..., 4, 4) matrices into (..., 10) TRS. Shear is lost, and a mirror negates every scale."""
    matrices = np.asarray(matrices, float)
    entries = np.ascontiguousarray(matrices.reshape(-1, 4, 4)[:, :3].transpose(1, 2, 0))  # (3, 4, n)
    basis, count = entries[:, :3], entries.shape[2]
    scale = np.sqrt(np.add.reduce(basis * basis))
    np.negative(scale, out=scale, where=np.linalg.det(basis.T) < 0)
    outer = _OUTER @ (basis / (scale + (scale == 0))).reshape(9, count)
    outer[::5] += 1
    quaternion = outer.reshape(4, 4, count)[outer[::5].argmax(0), :, np.arange(count)].T
    quaternion /= np.sqrt(np.add.reduce(quaternion * quaternion))
    return np.concatenate([entries[:, 3], quaternion, scale]).T.copy().reshape(*matrices.shape[:-2], 10)


def _outer_table() -> Doubles:
    """Return the (16, 9) map from a rotation matrix to 4·q·qᵀ − I, whose largest row gives q most exactly."""
    m = np.eye(9).reshape(9, 3, 3)
    trace = np.trace(m, axis1=1, axis2=2)
    outer = np.empty((9, 4, 4))
    outer[:, :3, :3] = m + m.swapaxes(1, 2) - np.eye(3) * trace[:, None, None]
    outer[:, 3, :3] = outer[:, :3, 3] = m[:, (2, 0, 1), (1, 2, 0)] - m[:, (1, 2, 0), (2, 0, 1)]
    outer[:, 3, 3] = trace
    return outer.reshape(9, 16).T.copy()


_OUTER = _outer_table()


def continuous(quaternions: Array) -> Array:
    """Negate some of (K, ..., 4) quaternions, so that neighbours along the first axis agree in sign."""
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(-1, keepdims=True) < 0, -1, 1)
    return np.concatenate([quaternions[:1], quaternions[1:] * np.cumprod(flips, 0)])


def slerp(a: Array, b: Array, weight: Any) -> Array:
    """Interpolate from (..., 4) unit quaternions `a` towards `b` by (...) `weight`, the short way round."""
    weight = np.asarray(weight, float)[..., None]
    cosine = (a * b).sum(-1, keepdims=True)
    # sinc keeps the ratio of sines finite where the two are equal; the common factor is normalised away.
    turns = np.arccos(np.minimum(np.abs(cosine), 1)) / np.pi
    towards = np.where(cosine < 0, -weight, weight) * np.sinc(weight * turns)
    return normalised((1 - weight) * np.sinc((1 - weight) * turns) * a + towards * b)


def transform_points(matrix: Array, points: Array) -> Array:
    """Apply a (..., 4, 4) matrix to (..., n, 3) points."""
    return np.asarray(points @ np.swapaxes(matrix[..., :3, :3], -1, -2) + matrix[..., None, :3, 3])


def uniform_scale(matrices: Array) -> Array:
    """Return the (...) factors by which (..., 4, 4) matrices scale lengths, on average."""
    return np.asarray(np.cbrt(np.abs(np.linalg.det(matrices[..., :3, :3]))))


def normal_matrices(matrices: Array) -> Array:
    """Return the (..., 3, 3) matrices for the normals of (..., 4, 4) matrices, with the scale taken out."""
    basis = matrices[..., :3, :3]
    cofactors = np.cross(basis[..., (1, 2, 0), :], basis[..., (2, 0, 1), :])
    sign = np.where((cofactors[..., 0, :] * basis[..., 0, :]).sum(-1) < 0, -1, 1)
    size = np.sqrt((cofactors * cofactors).sum((-1, -2)) / 3)
    return np.asarray(cofactors * (sign / np.where(size > 0, size, 1))[..., None, None])


def area_normals(triangles: Array) -> Array:
    """Return the (T, 3) normals of (T, 3, 3) triangles, each with a length of twice its area."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def box_of(points: Array) -> Doubles:
    """Return the (2, 3) box around (..., 3) points, or zeros if there are none."""
    points = points.reshape(-1, 3)
    return np.array([points.min(0), points.max(0)], float) if len(points) else np.zeros((2, 3))


def box_around(clouds: Iterable[Array]) -> Doubles:
    """Return the (2, 3) box around several (n, 3) arrays of points, or zeros if there are none."""
    return box_of(np.array([box_of(points) for points in clouds if len(points)]))


def box_corners(box: Array) -> Array:
    """Return the (..., 8, 3) corners of (..., 2, 3) boxes."""
    return box[..., CUBE_CORNERS, np.arange(3)]
