"""Selects some of a drawable's faces, and drops the vertices, bindings and weights that are not needed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sprue.assets import Drawable, Material
from sprue.core.arrays import Array


class MaterialSpan(NamedTuple):
    """Where the vertices and faces of one material lie, after `sorted_by_material`."""

    material: Material
    vertices: slice
    faces: slice


def with_faces(mesh: Drawable, faces: Array | slice) -> Drawable:
    """Keep the faces that a mask, indices or a slice select. Vertices and bindings stay as they are."""
    return replace(mesh, triangles=mesh.triangles[faces], triangle_materials=mesh.triangle_materials[faces])


def select(mesh: Drawable, faces: Array | slice) -> Drawable:
    """Keep some faces, with only the vertices and bindings that they use, each in its old order."""
    rows, triangles = compacted(mesh.triangles[faces])
    vertices = mesh.vertices.take(rows)
    bindings, influences = compacted(
        np.where(vertices.weights > 0, vertices.influences, vertices.influences[:, :1])
    )
    return replace(
        mesh,
        vertices=vertices.replace(influences=influences),
        triangles=triangles,
        triangle_materials=mesh.triangle_materials[faces],
        joints=mesh.joints[bindings],
        offsets=mesh.offsets[bindings],
    )


def compacted(indices: Array) -> tuple[Array, Array]:
    """Return the rows that `indices` name, ascending, and the indices counted among just those rows."""
    used = np.bincount(indices.ravel()) > 0
    return np.flatnonzero(used), (np.cumsum(used, dtype=np.int32) - 1).take(indices)


def with_material(mesh: Drawable, material: Material) -> Drawable:
    """Put one material on every face."""
    return replace(mesh, materials=(material,), triangle_materials=np.zeros(len(mesh.triangles), np.int32))


def split_by_material(mesh: Drawable) -> Iterator[Drawable]:
    """Yield the selected faces of each material in use, as a drawable with just that material."""
    for index in mesh.used_materials:
        yield with_material(select(mesh, mesh.triangle_materials == index), mesh.materials[index])


def sorted_by_material(mesh: Drawable) -> tuple[Drawable, list[MaterialSpan]]:
    """Give each material a run of faces and a run of vertices of its own. Unused vertices are dropped."""
    materials, count = mesh.used_materials, len(mesh.vertices)
    if not materials:
        return replace(mesh, vertices=mesh.vertices.take(np.zeros(0, int))), []
    if len(materials) == 1 and np.count_nonzero(np.bincount(mesh.triangles.ravel())) == count:
        return mesh, [
            MaterialSpan(mesh.materials[materials[0]], slice(0, count), slice(0, len(mesh.triangles)))
        ]
    rows, triangles, spans = [], [], []
    vertices = faces = slice(0, 0)
    for index in materials:
        used, own = compacted(mesh.triangles[mesh.triangle_materials == index])
        vertices = slice(vertices.stop, vertices.stop + len(used))
        faces = slice(faces.stop, faces.stop + len(own))
        rows.append(used)
        triangles.append(own + vertices.start)
        spans.append(MaterialSpan(mesh.materials[index], vertices, faces))
    return replace(
        mesh,
        vertices=mesh.vertices.take(np.concatenate(rows)),
        triangles=np.concatenate(triangles),
        triangle_materials=np.sort(mesh.triangle_materials),
    ), spans


def split_by_bindings(mesh: Drawable, most: int) -> Iterator[Drawable]:
    """Split a drawable into parts of at most `most` bindings, by first fit.

    A face that needs more bindings than that by itself is kept whole.
    """
    if len(mesh.joints) <= most:
        yield mesh
        return
    corners = np.where(mesh.weights > 0, mesh.influences, mesh.influences[:, :1])[mesh.triangles]
    needs = np.sort(corners.reshape(len(corners), -1))
    rows = needs.astype(">u4").view(f"V{4 * needs.shape[1]}")  # bytes sort five times as fast as rows do
    _, firsts, kinds = np.unique(rows, return_index=True, return_inverse=True)
    palettes: list[set[int]] = []
    homes = []
    for need in map(set, needs[firsts].tolist()):
        home = next((i for i, have in enumerate(palettes) if len(have | need) <= most), len(palettes))
        if home == len(palettes):
            palettes.append(set())
        palettes[home] |= need
        homes.append(home)
    face_homes = np.array(homes)[kinds.ravel()]
    for home in range(len(palettes)):
        yield select(mesh, face_homes == home)


def with_heaviest_weights(mesh: Drawable, most: int) -> Drawable:
    """Keep the `most` heaviest influences of each vertex, and normalise their weights."""
    if mesh.weights.shape[1] <= most:
        return mesh
    weights = mesh.weights[:, :most]
    total = weights.sum(1, keepdims=True)
    shares = weights / np.where(total, total, 1)
    return replace(mesh, vertices=mesh.vertices.replace(influences=mesh.influences[:, :most], weights=shares))
