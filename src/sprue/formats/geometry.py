"""Vertex data to drawables: the steps that all the mesh readers share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sprue.assets import Drawable, Material
from sprue.assets.checks import MalformedError, check_indices
from sprue.assets.transforms import normalised
from sprue.core.arrays import Array
from sprue.formats.reading import Reading
from sprue.formats.skins import Skin

DEFAULT_MATERIAL = Material()


class Vertices(NamedTuple):
    """The attributes of a `Drawable`, one row a vertex."""

    positions: Array
    normals: Array
    uvs: Array | None = None
    colors: Array | None = None
    tangents: Array | None = None

    def take(self, rows: Array, normals: Array | None = None) -> "Vertices":
        """These rows of every attribute, with new `normals` if they are given."""
        optional = (None if values is None else values[rows] for values in self[2:])
        return Vertices(self.positions[rows], self.normals[rows] if normals is None else normals, *optional)


class Faces(NamedTuple):
    """The triangles of a `Drawable`, with their materials."""

    triangles: Array
    materials: Sequence[Material] = (DEFAULT_MATERIAL,)
    triangle_materials: Array | None = None


def make_drawable(name: str, joint: int, vertices: Vertices, faces: Faces, skin: Skin) -> Drawable:
    """Put the parts together. Missing UVs and material numbers are zero."""
    positions, normals, uvs, colors, tangents = vertices
    triangles, materials, numbers = faces
    uvs = np.zeros((len(positions), 2), np.float32) if uvs is None else uvs
    numbers = np.zeros(len(triangles), np.int32) if numbers is None else numbers
    try:
        return Drawable(
            name,
            joint,
            positions,
            normals,
            uvs,
            triangles,
            tuple(materials),
            numbers,
            *skin,
            colors,
            tangents,
        )
    except MalformedError as error:
        raise MalformedError(f"in {name!r}, {error.message}") from error


def check_range(indices: Array, count: int, what: str) -> Array:
    """`indices`, once all are known to lie in `range(count)`."""
    check_indices(indices, count, what)
    return indices


def weld(*columns: Array | None) -> tuple[Array, Array]:
    """Merge the rows that are alike in all these (n,) or (n, k) arrays, as float32.

    Gives the first row of each kind, in their old order, and for every row the number of its kind.
    """
    table = np.column_stack([c.astype(np.float32) for c in columns if c is not None]) + np.float32(0)  # no −0
    rows = np.ascontiguousarray(table).view(f"V{table.shape[1] * 4}").ravel()
    _, firsts, kinds = np.unique(rows, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    numbers = np.empty(len(order), np.int32)
    numbers[order] = np.arange(len(order))
    return firsts[order], numbers[kinds]


def smooth_normals(positions: Array, triangles: Array) -> Array:
    """(V, 3) unit normals, weighted by area."""
    a, b, c = positions[triangles.T].astype(float)
    areas = np.repeat(np.cross(b - a, c - a), 3, axis=0)
    return normalised(np.column_stack([np.bincount(triangles.ravel(), x, len(positions)) for x in areas.T]))


def clamped_colors(colors: Array, name: str, reading: Reading) -> Array:
    """Vertex colours within 0..1."""
    if not np.isfinite(colors).all():
        raise MalformedError(f"a vertex colour of {name!r} is not finite")
    if ((colors < 0) | (colors > 1)).any():
        reading.note("mesh-color-range", "{} has vertex colours outside 0..1, which were clamped", name)
    return np.clip(colors, 0, 1)


def plain_material(name: str, color: Sequence[float], texture: str | None) -> Material:
    """A material of a format in which a texture replaces the colour.

    An opacity of 0 is read as 1: several exporters write it for materials that are not transparent at all.
    """
    red, green, blue, alpha = [0.0 if part < 0 else float(part) if part < 1 else 1.0 for part in color]
    if texture:
        red = green = blue = 1.0
    return Material(name, (red, green, blue, alpha or 1.0), texture or None)


def merge(parts: Sequence[Drawable]) -> Drawable:
    """The parts of one node as one drawable. Equal bindings are shared."""
    if len(parts) == 1:
        return parts[0]
    bases = np.cumsum([0, *(len(part.positions) for part in parts)])
    slots = np.cumsum([0, *(len(part.materials) for part in parts)])
    colors = [np.ones((len(part.positions), 4)) if part.colors is None else part.colors for part in parts]
    tangents = [part.tangents for part in parts if part.tangents is not None]
    vertices = Vertices(
        np.concatenate([part.positions for part in parts]),
        np.concatenate([part.normals for part in parts]),
        np.concatenate([part.uvs for part in parts]),
        np.concatenate(colors) if any(part.colors is not None for part in parts) else None,
        np.concatenate(tangents) if len(tangents) == len(parts) else None,
    )
    faces = Faces(
        np.concatenate([part.triangles + base for part, base in zip(parts, bases, strict=False)]),
        [material for part in parts for material in part.materials],
        np.concatenate([part.triangle_materials + slot for part, slot in zip(parts, slots, strict=False)]),
    )
    return make_drawable(parts[0].name, parts[0].joint, vertices, faces, _merged_skin(parts))


def _merged_skin(parts: Sequence[Drawable]) -> Skin:
    joints = np.concatenate([part.joints for part in parts])
    offsets = np.concatenate([part.offsets for part in parts])
    firsts, numbers = weld(joints, offsets.reshape(-1, 16))
    width = max(part.weights.shape[1] for part in parts)
    influences, weights, base = [], [], 0
    for part in parts:
        padding = ((0, 0), (0, width - part.weights.shape[1]))
        influences.append(np.pad(numbers[part.influences + base], padding))
        weights.append(np.pad(part.weights, padding))
        base += len(part.joints)
    return Skin(joints[firsts], offsets[firsts], np.concatenate(influences), np.concatenate(weights))
