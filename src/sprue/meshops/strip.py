"""Drops the vertex attributes that no map of a mesh reads."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sprue.assets import Drawable
from sprue.assets.material import NORMAL, UV_SETS


def without_idle_attributes(mesh: Drawable) -> Drawable:
    """Drop the sets of UVs after the last that a map lies on, and the tangents that no material needs.

    Faces of one material would be two primitives if only some of them had tangents.
    """
    last = max((ref.placement.uv_set for each in mesh.materials for _, ref in each.maps), default=0)
    vertices = mesh.vertices.replace(**dict.fromkeys(UV_SETS[last + 1 :]))
    if "tangents" in vertices.attributes:
        needs = np.array([bool(each.map(NORMAL) or each.extensions) for each in mesh.materials])
        is_needed = np.zeros((len(vertices), 1), bool)
        is_needed[mesh.triangles[needs[mesh.triangle_materials]]] = True
        tangents = np.where(is_needed, vertices.attributes["tangents"], 0)
        vertices = vertices.replace(tangents=tangents if tangents.any() else None)
    return replace(mesh, vertices=vertices)


def materials_that_lost_uvs(before: Drawable, after: Drawable) -> Iterator[str]:
    """Yield the name of each material with a set of UVs that is gone, and was neither used nor a copy."""
    attributes = before.vertices.attributes
    for number, name in enumerate(UV_SETS):
        if name in attributes and name not in after.vertices.attributes:
            is_own = attributes[name].any(1) & (attributes[name] != attributes[UV_SETS[0]]).any(1)
            for index in np.unique(before.triangle_materials[is_own[before.triangles].any(1)]):
                if all(ref.placement.uv_set != number for _, ref in before.materials[index].maps):
                    yield before.materials[index].name
