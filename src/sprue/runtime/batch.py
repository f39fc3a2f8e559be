"""Batches: what to hand to a renderer, one draw call each."""

from collections.abc import Callable, Sequence

import numpy as np

from sprue.animation.visibility import visible_groups
from sprue.assets.transforms import normal_matrices, normalised
from sprue.core.arrays import Array, Floats, Ints, aligned, frozen
from sprue.kernels.skin import fill_palettes, skin
from sprue.outfit.geometry import BatchGeometry, Range
from sprue.runtime.request import PartRows


class BaseBatch:
    """The geometry of a batch as its k wearers see it. Its arrays are shared, and so read-only."""

    def __init__(self, geometry: BatchGeometry, parts: Callable[[], Sequence[PartRows]]) -> None:
        """`parts` poses the wearers, and returns their rows for each part of the outfit."""
        self._geometry, self._parts = geometry, parts
        self.effect = geometry.effect
        """The name of an effect file, or `None` for the host's default."""
        self.textures = geometry.textures
        """For each slot: a key for `Library.texture`, an atlas page, or `None`."""

    @property
    def geometry(self) -> BatchGeometry:
        """The vertices and faces, which are one object for all who wear the outfit."""
        return self._geometry

    @property
    def bind_positions(self) -> Floats:
        """(V, 3): the positions in the bind pose."""
        return self._geometry.positions.view()

    @property
    def bind_normals(self) -> Floats:
        """(V, 3): the normals in the bind pose."""
        return self._geometry.normals.view()

    @property
    def tangents(self) -> Floats:
        """(V, 4): the tangents in the bind pose. The last number is the sign of the bitangent."""
        return self._geometry.tangents.view()

    @property
    def uvs(self) -> Floats:
        """(V, 2): texture coordinates, with the origin at the top left of the image."""
        return self._geometry.atlas_uvs.view()

    @property
    def colors(self) -> Floats:
        """(V, 4) sRGB and alpha: the vertex's colour times its material's."""
        return self._geometry.colors.view()

    @property
    def joint_indices(self) -> Ints:
        """(V, 4): each vertex's places in the palette; wider if the tree allows more bones per vertex."""
        return self._geometry.joint_indices.view()

    @property
    def weights(self) -> Floats:
        """The weight of each of `joint_indices`."""
        return self._geometry.weights.view()

    @property
    def cull(self) -> bool:
        """Whether the backs of faces may be left out."""
        return not self.geometry.cut and not any(span.material.double_sided for span in self.geometry.ranges)

    @property
    def palettes(self) -> Floats:
        """(k, B, 4, 4): the matrices from the bind pose to each wearer's posed joints, made on reading."""
        return _palettes(self._geometry, self._parts())

    @property
    def visible(self) -> Array:
        """(k, R) bool: which of the geometry's ranges show on each wearer."""
        parts, ranges = self._parts(), self._geometry.ranges
        shown = np.ones((len(parts[0].rows), len(ranges)), bool)
        switched = {span.part for span in ranges if span.group is not None}
        groups = {part: visible_groups(parts[part].mixer, parts[part].rows) for part in switched}
        for index, span in enumerate(ranges):
            if span.group is not None:
                shown[:, index] = groups[span.part] >> np.uint64(span.group) & np.uint64(1)
        return shown


class Batch(BaseBatch):
    """One draw call of an instance. What is posed follows the instance, and is made on reading."""

    @property
    def palette(self) -> Floats:
        """(B, 4, 4): a posed vertex is `Σ weights · palette[joint_indices] · bind position`."""
        return np.asarray(self.palettes[0])

    @property
    def positions(self) -> Floats:
        """(V, 3): the posed positions."""
        return posed_positions(self.geometry, self.palette)

    @property
    def normals(self) -> Floats:
        """(V, 3): the posed normals, of unit length."""
        return posed_normals(self.geometry, self.palette)

    @property
    def ranges(self) -> list[Range]:
        """The ranges that show now."""
        return [span for span, shows in zip(self.geometry.ranges, self.visible[0], strict=True) if shows]

    @property
    def triangles(self) -> Ints:
        """(T, 3): the faces that show now, anticlockwise seen from outside."""
        return outward_faces(self.geometry, self.ranges, self.palette)

    def faces(self, *spans: Range) -> Ints:
        """Return (T, 3): the faces of some of its ranges, in their order."""
        return outward_faces(self.geometry, spans, self.palette)


class GroupBatch(BaseBatch):
    """One instanced draw call, for the members of a crowd who wear one outfit."""

    @property
    def ranges(self) -> tuple[Range, ...]:
        """All the ranges, shown or not."""
        return self.geometry.ranges

    @property
    def triangles(self) -> Ints:
        """(T, 3): every face, anticlockwise seen from outside."""
        first = [PartRows(mixer, rows[:1]) for mixer, rows, _ in self._parts()]
        return outward_faces(self.geometry, self.ranges, _palettes(self.geometry, first)[0])


def posed_positions(geometry: BatchGeometry, palette: Floats) -> Floats:
    """(V, 3): the positions under one (B, 4, 4) palette."""
    return _skinned(geometry, palette, geometry.points)


def posed_normals(geometry: BatchGeometry, palette: Floats) -> Floats:
    """(V, 3): the unit normals under one (B, 4, 4) palette."""
    palette = palette.copy()
    palette[:, :3, :3] = normal_matrices(palette.astype(float))
    return normalised(_skinned(geometry, palette, geometry.directions))


def outward_faces(geometry: BatchGeometry, ranges: Sequence[Range], palette: Floats) -> Ints:
    """(T, 3): the faces of some ranges, anticlockwise however a (B, 4, 4) palette mirrors them."""
    triangles = geometry.triangles
    mirrored = np.linalg.det(palette[[span.binding for span in ranges], :3, :3].astype(float)) < 0
    if len(ranges) == len(geometry.ranges) and not mirrored.any():
        return triangles.view()
    faces = [
        triangles[r.faces, (0, 2, 1)] if m else triangles[r.faces]
        for r, m in zip(ranges, mirrored, strict=True)
    ]
    return frozen(np.concatenate([triangles[:0], *faces]), np.int32)


def _skinned(geometry: BatchGeometry, palette: Floats, points: Floats) -> Floats:
    out = np.empty((1, len(points), 3), np.float32)
    skin(frozen(palette[None], np.float32), geometry.joint_indices, geometry.weights, points, out, 0)
    return np.asarray(out[0])


def _palettes(geometry: BatchGeometry, parts: Sequence[PartRows]) -> Floats:
    shape = (len(parts[0].rows), len(geometry.bindings), 4, 4)
    out = aligned(shape[0] * shape[1] * 16, zeroed=False).reshape(shape)
    for run in geometry.runs:
        mixer, rows, _ = parts[run.part]
        fill_palettes(mixer.matrices, rows, run.joints, run.offsets, out, run.first)
    return out
