"""Moves vertices from a joint's further bindings to its main one, where that hardly changes any pose.

A garment that was bound in another pose than its wearer has its own offset for some joints. Each influence
of a vertex then asks for another place under the main offsets, and the vertex gets their weighted mean.
Their spread about that mean bounds its error in every pose that scales no joint.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sprue.assets import Drawable, Vertices
from sprue.assets.transforms import transform_points
from sprue.core.arrays import Array, Doubles


def rebound(meshes: Sequence[Drawable], tolerances: Sequence[float]) -> list[Drawable]:
    """Drop further bindings from meshes that all have the same, so that no vertex strays past a tolerance.

    Each mesh has its tolerance, in its own units. The results have the same bindings too: one for each joint
    in the order of the joints, and then the further ones that must stay.
    """
    joints, offsets = meshes[0].joints, meshes[0].offsets
    own = np.arange(len(joints))
    mains = _main_bindings(meshes)
    if (mains == own).all():
        return list(meshes)
    changes = np.linalg.pinv(offsets[mains]) @ offsets
    is_exact = np.isclose(offsets[mains] @ changes, offsets, 0, 1e-9 * np.abs(offsets).max()).all((1, 2))
    may_go = (mains != own) & is_exact & (np.linalg.det(changes) > 0)
    changes[~may_go], goes = np.eye(4), may_go.copy()
    for mesh, tolerance in zip(meshes, tolerances, strict=True):
        goes[_straying(mesh, may_go, changes, tolerance)] = False

    order = np.lexsort((joints, mains != own))
    order = order[~goes[order]]
    numbers = np.zeros(len(joints), np.int32)
    numbers[order] = np.arange(len(order))

    def moved(vertices: Vertices) -> Vertices:
        """A vertex on a binding that goes leaves all its further bindings, and any other stays as it is."""
        rows, influences = _rows_on(vertices, goes), vertices.influences.copy()
        influences[rows] = np.where(may_go, mains, own)[influences[rows]]
        return _moved(vertices, rows, changes).replace(influences=numbers[influences])

    return [
        replace(m, vertices=moved(m.vertices), joints=joints[order], offsets=offsets[order]) for m in meshes
    ]


def _main_bindings(meshes: Sequence[Drawable]) -> Array:
    """Return, for each binding, the one of the same joint that the largest meshes use.

    Whole meshes count, so that neighbouring joints tend to keep their bindings from the same pose.
    """
    joints = meshes[0].joints
    sizes = np.zeros(len(joints))
    for mesh in meshes:
        sizes[np.unique(mesh.influences[mesh.weights > 0])] += len(mesh.vertices)
    order = np.lexsort((-sizes, joints))
    return np.asarray(order[joints[order].searchsorted(joints)])


def _rows_on(vertices: Vertices, bindings: Array) -> Array:
    """Return the vertices that have weight on any binding of a (B,) mask."""
    return np.flatnonzero((bindings[vertices.influences] & (vertices.weights > 0)).any(1))


def _straying(mesh: Drawable, may_go: Array, changes: Doubles, tolerance: float) -> Array:
    """Return the bindings of the vertices that would stray too far."""
    rows = _rows_on(mesh.vertices, may_go)
    influences, weights = mesh.influences[rows], mesh.weights[rows]
    places = transform_points(changes[influences], mesh.positions[rows, None, None])[:, :, 0]
    means = (places * weights[..., None]).sum(1, keepdims=True)
    strays = (np.linalg.norm(places - means, axis=-1) * weights).sum(1) > tolerance
    return np.asarray(influences[strays][weights[strays] > 0])


def _moved(vertices: Vertices, rows: Array, changes: Doubles) -> Vertices:
    """Move some vertices by the weighted mean of the (B, 4, 4) changes of their bindings."""
    if not len(rows):
        return vertices
    means = np.tile(np.eye(4), (len(vertices), 1, 1))
    means[rows] = np.einsum("vk,vkij->vij", vertices.weights[rows], changes[vertices.influences[rows]])
    return vertices.transformed(means)
