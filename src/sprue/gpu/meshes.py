"""Geometry on the GPU, as `shaders/stage.wgsl` reads it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sprue.assets.color import to_linear
from sprue.assets.morph import MORPHED
from sprue.core.arrays import Array, Ints
from sprue.gpu.device import Gpu
from sprue.outfit.geometry import BatchGeometry
from sprue.rendering.cpu.surfaces import DRAWN_MAPS
from sprue.scene import DrawMaterial

VERTEX_WIDTHS = 3, 3, 4, 4, 4, 4, 2
"""The floats of each attribute: the position, the normal, the tangent, the colour, and five pairs of UVs."""
_MORPH_WORDS = 10


class GpuMesh(NamedTuple):
    """One geometry. Its faces are there twice, and the second time wound the other way."""

    vertices: Any
    indices: Any
    skin: Any
    """The bind group of its influences and morph targets."""
    face_count: int


def upload_mesh(
    gpu: Gpu,
    layout: Any,
    geometry: BatchGeometry,
    materials: Sequence[DrawMaterial],
    joints: Ints,
    faces: Ints,
) -> GpuMesh:
    """Upload a geometry with some `joint_indices` and `triangles`. `materials` has one for each range."""
    count, what = len(geometry.positions), "the vertices of a mesh"
    colours = np.array(geometry.attributes.get("colors", np.ones((count, 4))), np.float32)
    for span, material in zip(geometry.ranges, materials, strict=True):
        if material.shading != "plain":
            colours[span.vertices] = to_linear(colours[span.vertices])
    tangents = geometry.attributes.get("tangents", np.zeros((count, 4)))
    columns = geometry.positions, geometry.normals, tangents, colours, *map(geometry.map_uvs, DRAWN_MAPS)
    return GpuMesh(
        gpu.buffer(np.hstack(columns, dtype=np.float32), "VERTEX", what),
        gpu.buffer(np.concatenate([faces, faces[:, (0, 2, 1)]]), "INDEX", what),
        gpu.group(layout, gpu.buffer(_skin_words(geometry, joints), "STORAGE", what)),
        len(faces),
    )


def _skin_words(geometry: BatchGeometry, joints: Ints) -> Array:
    """Return the influences and the morph targets as words.

    First come the number of influences, and where the targets' starts are, or 0. Then each influence has its
    joint and its weight, each vertex where its deltas start, and each delta its target and nine numbers.
    """
    influences = np.stack([joints, geometry.weights.view(np.int32)], -1).ravel()
    if not (morphs := geometry.morphs):
        return np.concatenate([[joints.shape[1], 0], influences], dtype=np.int32)
    count, order = len(morphs.rows), np.argsort(morphs.rows, kind="stable")
    targets = np.repeat(np.arange(len(morphs.starts) - 1), np.diff(morphs.starts))
    deltas = (
        morphs.deltas.get(name, np.zeros((count, 3), np.float32))[:count].view(np.int32) for name in MORPHED
    )
    first = 2 + len(influences)
    starts = (
        first + len(joints) + 1 + _MORPH_WORDS * morphs.rows[order].searchsorted(np.arange(len(joints) + 1))
    )
    entries = np.column_stack([targets, *deltas])[order].ravel()
    return np.concatenate([[joints.shape[1], first], influences, starts, entries], dtype=np.int32)
