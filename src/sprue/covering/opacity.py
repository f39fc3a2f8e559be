"""Finds the faces that nothing can be seen through, since only those cover."""

from collections.abc import Callable

import numpy as np

from sprue.assets import Drawable, Material
from sprue.core.arrays import Array, Pixels

_SOLID = 0.98
"""The least alpha of a blended surface that still hides what lies behind it."""


def opaque_faces(mesh: Drawable, texture: Callable[[str], Pixels]) -> Array:
    """Return a (T,) mask of the faces that are neither see-through nor cut out anywhere."""
    opaque = np.ones(len(mesh.triangles), bool)
    for index in mesh.used_materials:
        material, own = mesh.materials[index], mesh.triangle_materials == index
        if any(name == "KHR_materials_transmission" for name, _ in material.extensions):
            opaque[own] = False
        elif material.alpha != "opaque":
            opaque[own] = _is_solid(mesh, mesh.triangles[own], material, texture)
    return opaque


def _is_solid(
    mesh: Drawable, triangles: Array, material: Material, texture: Callable[[str], Pixels]
) -> Array:
    least = material.alpha_cutoff if material.alpha == "mask" else _SOLID
    solid = mesh.vertices.values("colors")[triangles, 3].min(1) * material.color[3] >= least
    if material.texture is None:
        return np.asarray(solid)
    holes = texture(material.texture)[..., 3] < 255 * least / max(material.color[3], least, 1e-6)
    return np.asarray(solid & ~_has_holes(holes, mesh.uvs[triangles]) if holes.any() else solid)


def _has_holes(holes: Array, uvs: Array) -> Array:
    """Return whether the box round each face's (T, 3, 2) UVs has a hole of a repeating (H, W) mask."""
    size = np.array(holes.shape[::-1])
    sums = np.pad(holes.cumsum(0, np.int32).cumsum(1, np.int32), ((1, 0), (1, 0)))
    low, high = uvs.min(1), uvs.max(1)
    tile = np.floor(low + 1e-4)
    wraps = high - tile > 1 + 1e-4
    first = np.where(wraps, 0, np.floor((low - tile) * size + 0.01)).clip(0, size - 1).astype(int)
    last = np.where(wraps, size, np.ceil((high - tile) * size - 0.01)).clip(first + 1, size).astype(int)
    (left, top), (right, bottom) = first.T, last.T
    return np.asarray(sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left] > 0)
