"""Makes one material of those that differ only in whether the backs of their faces are drawn."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from sprue.assets import Drawable, Material, Note
from sprue.assets.transforms import area_normals
from sprue.atlasing.plan import listed_names
from sprue.core.arrays import Array

_OPEN = 0.1
"""A shell counts as closed if its holes are less than this part of its area."""
_THINNEST = 1e-3
"""The least volume of a shell of unit area. A sphere has 0.094."""


def with_common_sides(
    meshes: Sequence[Drawable], before: Sequence[Drawable]
) -> tuple[list[Drawable], list[Note]]:
    """Make each single-sided material double-sided if it has such a twin, and say so.

    A shell that is inside out, as for an outline, would then hide what it holds, so it stays single-sided.
    `before` has the same meshes with the materials that the notes name.
    """
    twins = {_two_sided(each) for mesh in meshes for each in mesh.materials if each.double_sided}
    done, changed, shells = [], list[str](), list[str]()
    for mesh, old in zip(meshes, before, strict=True):
        materials = list(mesh.materials)
        for index, was in enumerate(old.shown_materials):
            if (own := materials[index]).double_sided or _two_sided(own) not in twins:
                continue
            if _is_inside_out(mesh, mesh.triangles[mesh.triangle_materials == index]):
                materials[index] = msgspec.structs.replace(own, name=f"{own.name}_single_sided")
                shells.append(was.name)
            else:
                materials[index] = _two_sided(own)
                changed.append(was.name)
        done.append(replace(mesh, materials=tuple(materials)))
    messages = (
        ("these become double-sided, as others in their atlas are", changed),
        ("these are inside out and must stay single-sided, so they get a draw call of their own", shells),
    )
    hint = "make all the materials single-sided to avoid that"
    return done, [
        Note("export-atlas-sides", f"{text}: {listed_names(own)}", hint) for text, own in messages if own
    ]


def _two_sided(material: Material) -> Material:
    return msgspec.structs.replace(material, double_sided=True)


def _is_inside_out(mesh: Drawable, triangles: Array) -> bool:
    """Whether some faces enclose a volume, and their normals point into it."""
    corners = mesh.positions[triangles].astype(float)
    sides = area_normals(corners)
    sides *= np.sign((sides * mesh.normals[triangles].sum(1)).sum(1, keepdims=True))
    area, centres = np.linalg.norm(sides, axis=1).sum(), corners.mean(1)
    is_closed = np.linalg.norm(sides.sum(0)) < _OPEN * area
    volume = ((centres - centres.mean(0)) * sides).sum() / 3
    return bool(is_closed and volume < -_THINNEST * area**1.5)
