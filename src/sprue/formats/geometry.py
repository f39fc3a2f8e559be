"""The steps from vertex data to a drawable, which all the mesh readers share."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sprue.assets import Drawable, Material, MorphTarget, Vertices
from sprue.assets.checks import check_indices
from sprue.assets.transforms import area_normals, normalised
from sprue.core.arrays import Array
from sprue.core.damage import MalformedError
from sprue.formats.reading import Reading
from sprue.formats.skins import Skin
from sprue.meshops.merge import index_sums

DEFAULT_MATERIAL = Material()


Attributes = Mapping[str, Array]
"""Vertex attributes by their names in `ATTRIBUTES`, one row a vertex, and not yet checked."""


class Faces(NamedTuple):
    """The triangles of a `Drawable`, with their materials."""

    triangles: Array
    materials: Sequence[Material] = (DEFAULT_MATERIAL,)
    triangle_materials: Array | None = None


def make_drawable(
    name: str,
    joint: int,
    attributes: Attributes,
    faces: Faces,
    skin: Skin,
    rows: Array | None = None,
    morphs: Sequence[MorphTarget] = (),
) -> Drawable:
    """Build a drawable from all the vertices, or from those at `rows`. Missing material numbers are zero.

    The `morphs` count vertices as the `attributes` do.
    """
    columns = {**attributes, "influences": skin.influences, "weights": skin.weights}
    triangles, materials, numbers = faces
    if rows is not None:
        columns, morphs = take(columns, rows), [target.take(rows, len(skin.weights)) for target in morphs]
    try:
        return Drawable(
            name=name,
            joint=joint,
            vertices=Vertices(morphs, **columns),
            triangles=triangles,
            materials=tuple(materials),
            triangle_materials=np.zeros(len(triangles), np.int32) if numbers is None else numbers,
            joints=skin.joints,
            offsets=skin.offsets,
        )
    except MalformedError as error:
        raise MalformedError(f"in {name!r}, {error.message}") from error


def present(**attributes: Array | None) -> dict[str, Array]:
    """Return the attributes that are not `None`."""
    return {name: values for name, values in attributes.items() if values is not None}


def take(attributes: Attributes, rows: Array) -> dict[str, Array]:
    """Return some rows of every attribute."""
    return {name: values[rows] for name, values in attributes.items()}


def check_range(indices: Array, count: int, what: str) -> Array:
    """Return `indices`, after checking that all lie in `range(count)`."""
    check_indices(indices, count, what)
    return indices


def smooth_normals(positions: Array, triangles: Array) -> Array:
    """Return (V, 3) unit normals, weighted by area."""
    areas = np.repeat(area_normals(positions[triangles].astype(float)), 3, axis=0)
    return normalised(index_sums(areas, triangles.ravel(), len(positions)))


def signed_tangents(tangents: Array, bitangents: Array, normals: Array) -> Array:
    """Return (V, 4) unit tangents, each with the sign that gives its bitangent, from three (V, 3) arrays."""
    mirrored = (np.cross(normals, tangents) * bitangents).sum(-1) < 0
    return np.column_stack([normalised(tangents), np.where(mirrored, -1, 1) * tangents.any(1)])


def clamped_colors(colors: Array, name: str, reading: Reading) -> Array:
    """Return vertex colours clamped to 0..1, and note if any lay outside."""
    if not np.isfinite(colors).all():
        raise MalformedError(f"a vertex colour of {name!r} is not finite")
    if ((colors < 0) | (colors > 1)).any():
        message = "{} has vertex colours outside 0..1, which were clamped"
        reading.note("mesh-color-range", message, name, "export colours from 0 to 1, or none")
    return np.clip(colors, 0, 1)


def painted_colors(colors: Array, name: str, reading: Reading) -> Array:
    """Return (V, 4) `clamped_colors`. An alpha that is 0 throughout is a mask or unpainted, and becomes 1."""
    colors = clamped_colors(colors, name, reading)
    if not colors[:, 3].any():
        message = "the vertex colours of {} have an alpha of 0 throughout, which is read as solid"
        reading.note("mesh-repaired", message, name, "paint the alpha, or export without that colour set")
        colors[:, 3] = 1
    return colors
