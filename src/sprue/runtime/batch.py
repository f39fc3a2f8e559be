"""Batches: what to hand to a renderer, one draw call each."""

from collections.abc import Callable, Sequence

import numpy as np

from sprue.animation.mixer import Mixer
from sprue.assets.transforms import normal_matrices, normalised
from sprue.core.arrays import Array, Floats, Ints, aligned, frozen
from sprue.kernels.skin import fill_palettes, skin
from sprue.outfit.geometry import BatchGeometry, Range

PartRows = Sequence[tuple[Mixer, Array]]
"""Where k wearers of one outfit are: for each part, its posed rows and the (k,) that are theirs."""


class BindPose:
    """What a batch offers whoever wears it. Kernels index by its arrays, which are shared and read-only."""

    def __init__(self, geometry: BatchGeometry, seats: Callable[[], PartRows]) -> None:
        self._geometry, self._seats = geometry, seats
        self.effect = geometry.effect
        """The name of an effect file, or `None` for the host's default."""
        self.textures = geometry.textures
        """For each slot: a key for `Library.texture`, an atlas page, or `None`."""

    @property
    def geometry(self) -> BatchGeometry:
        """One object for all who wear the outfit."""
        return self._geometry

    @property
    def bind_positions(self) -> Floats:
        """(V, 3)."""
        return self._geometry.positions.view()

    @property
    def bind_normals(self) -> Floats:
        """(V, 3)."""
        return self._geometry.normals.view()

    @property
    def uvs(self) -> Floats:
        """(V, 2), with the origin at the top left of the image."""
        return self._geometry.atlas_uvs.view()

    @property
    def colors(self) -> Floats:
        """(V, 4) sRGB and alpha: the vertex's colour times its material's."""
        return self._geometry.colors.view()

    @property
    def joint_indices(self) -> Ints:
        """(V, 4) places in the palette; wider if the tree allows more bones per vertex."""
        return self._geometry.joint_indices.view()

    @property
    def weights(self) -> Floats:
        """One for each of `joint_indices`."""
        return self._geometry.weights.view()

    @property
    def tangents(self) -> Floats:
        """(V, 4) in the bind pose; the last number is the sign of the bitangent."""
        return self._geometry.tangents.view()

    @property
    def cull(self) -> bool:
        """Whether the backs of faces may be left out."""
        return not self.geometry.cut and not any(span.material.double_sided for span in self.geometry.ranges)

    def _faces(self, ranges: Sequence[Range], palette: Floats) -> Ints:
        """The faces of some ranges, anticlockwise however they are mirrored."""
        triangles = self.geometry.triangles
        mirrored = np.linalg.det(palette[[span.binding for span in ranges], :3, :3].astype(float)) < 0
        if len(ranges) == len(self.geometry.ranges) and not mirrored.any():
            return triangles.view()
        faces = [
            triangles[r.faces, (0, 2, 1)] if m else triangles[r.faces]
            for r, m in zip(ranges, mirrored, strict=True)
        ]
        return frozen(np.concatenate([triangles[:0], *faces]), np.int32)


class Batch(BindPose):
    """An instance's view of shared geometry. What is posed follows the instance, and is made on reading."""

    @property
    def palette(self) -> Floats:
        """(B, 4, 4): a posed vertex is `Σ weights · palette[joint_indices] · bind position`."""
        return np.asarray(palettes(self.geometry, self._seats())[0])

    @property
    def positions(self) -> Floats:
        """(V, 3), posed."""
        return self._skinned(self.palette, self.geometry.points)

    @property
    def normals(self) -> Floats:
        """(V, 3), posed and of unit length."""
        palette = self.palette
        palette[:, :3, :3] = normal_matrices(palette.astype(float))
        return normalised(self._skinned(palette, self.geometry.directions))

    @property
    def ranges(self) -> list[Range]:
        """Those that show now."""
        shown = visible(self.geometry, self._seats())[0]
        return [span for span, shows in zip(self.geometry.ranges, shown, strict=True) if shows]

    @property
    def triangles(self) -> Ints:
        """(T, 3): the faces that show now, anticlockwise seen from outside."""
        return self._faces(self.ranges, self.palette)

    def faces(self, *spans: Range) -> Ints:
        """(T, 3): the faces of some of its ranges, in their order."""
        return self._faces(spans, self.palette)

    def _skinned(self, palette: Floats, points: Floats) -> Floats:
        out = np.empty((1, len(points), 3), np.float32)
        skin(palette[None], self.joint_indices, self.weights, points, out, 0)
        return np.asarray(out[0])


class GroupBatch(BindPose):
    """The view that the k wearers of an outfit have of its geometry, for instanced drawing."""

    @property
    def palettes(self) -> Floats:
        """(k, B, 4, 4), made when it is read."""
        return palettes(self.geometry, self._seats())

    @property
    def ranges(self) -> tuple[Range, ...]:
        """All of them."""
        return self.geometry.ranges

    @property
    def visible(self) -> Array:
        """(k, R) bool: which ranges show on each wearer."""
        return visible(self.geometry, self._seats())

    @property
    def triangles(self) -> Ints:
        """(T, 3): every face, anticlockwise seen from outside."""
        first = [(rows, which[:1]) for rows, which in self._seats()]
        return self._faces(self.ranges, palettes(self.geometry, first)[0])


def palettes(geometry: BatchGeometry, seats: PartRows) -> Floats:
    """(k, B, 4, 4): from the bind pose to each wearer's posed joints."""
    shape = (len(seats[0][1]), len(geometry.bindings), 4, 4)
    out = aligned(shape[0] * shape[1] * 16, zeroed=False).reshape(shape)
    for run in geometry.runs:
        rows, which = seats[run.part]
        fill_palettes(rows.matrices, which, run.joints, run.offsets, out, run.first)
    return out


def visible(geometry: BatchGeometry, seats: PartRows) -> Array:
    """(k, R) bool."""
    shown = np.ones((len(seats[0][1]), len(geometry.ranges)), bool)
    masks = {
        part: seats[part][0].masks(seats[part][1])
        for part in {r.part for r in geometry.ranges if r.group is not None}
    }
    for index, span in enumerate(geometry.ranges):
        if span.group is not None:
            shown[:, index] = masks[span.part] >> np.uint64(span.group) & np.uint64(1)
    return shown
