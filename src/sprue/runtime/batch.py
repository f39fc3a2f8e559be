"""Batches: what to hand to a renderer, one draw call each."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from sprue.animation.visibility import visible_groups
from sprue.assets import MorphTarget
from sprue.assets.material import LOOSE_MAPS, MAPS
from sprue.assets.transforms import normalised
from sprue.core.arguments import one_of, real
from sprue.core.arrays import Array, Doubles, Floats, Ints, aligned, frozen
from sprue.kernels.morph import skin_morphed
from sprue.kernels.raster_normals import normal_palette, normalise
from sprue.kernels.skin import fill_palettes, skin
from sprue.outfit.geometry import BatchGeometry, Range
from sprue.runtime.morphs import morph_weights
from sprue.runtime.request import PartRows


class GeometryView:
    """The vertices of a batch or a draw. Its arrays are shared, and so read-only."""

    def __init__(self, geometry: BatchGeometry) -> None:
        self._geometry = geometry
        self.effect = geometry.effect
        """The name of an effect file, or `None` for the host's default."""
        self.textures = geometry.textures
        """For each slot: a key for `Library.texture`, an atlas page, or `None`."""

    @property
    def geometry(self) -> BatchGeometry:
        """The vertices and faces, which are one object for all its wearers."""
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

    def map_uvs(self, name: str) -> Floats:
        """Return (V, 2): the places in one map of each range's material, after its UV set and transform."""
        return self._geometry.map_uvs(one_of(name, "name", [*MAPS, *LOOSE_MAPS])).view()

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
    def morphs(self) -> tuple[MorphTarget, ...]:
        """The M morph targets, each with the `rows` of the vertices that it moves and their `deltas`."""
        return self._geometry.morphs.targets if self._geometry.morphs else ()

    @property
    def cull(self) -> bool:
        """Whether the backs of faces may be left out."""
        return not self.geometry.cut and not any(span.material.double_sided for span in self.geometry.ranges)


class BaseBatch(GeometryView):
    """The geometry of a batch as its k wearers see it."""

    def __init__(
        self,
        geometry: BatchGeometry,
        parts: Callable[[], Sequence[PartRows]],
        led: Callable[[], Mapping[str, float]] = dict,
    ) -> None:
        """`parts` poses the wearers, and returns their rows for each part of the outfit.

        `led` returns the morph weights that the wearer takes from its host.
        """
        super().__init__(geometry)
        self._parts, self._led = parts, led

    @property
    def tints(self) -> Floats:
        """(k, 3) sRGB: what multiplies each wearer's `colors`."""
        mixer, rows, _ = self._parts()[0]
        return mixer.tints(rows).astype(np.float32)

    @property
    def is_tinted(self) -> bool:
        """Whether any wearer has a tint other than white."""
        mixer, rows, _ = self._parts()[0]
        return bool(mixer.appearance and (mixer.tints(rows) != 1).any())

    def weigh_morphs(self) -> Doubles | None:
        """Return the (k, M) weights of `morphs` for each wearer, or `None` if there are no targets."""
        morphs = self._geometry.morphs
        return morph_weights(morphs.plan, self._parts(), self._led()) if morphs else None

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
        return posed_positions(self.geometry, self.palette, self.weigh_morphs())

    @property
    def normals(self) -> Floats:
        """(V, 3): the posed normals, of unit length."""
        return posed_normals(self.geometry, self.palette, self.weigh_morphs())

    @property
    def posed_tangents(self) -> Floats:
        """(V, 4): the posed tangents, of unit length, each with the sign of its bitangent."""
        return posed_tangents(self.geometry, self.palette, self.weigh_morphs())

    @property
    def morph_weights(self) -> Floats:
        """(M,): the weight that each of `morphs` has now."""
        weights = self.weigh_morphs()
        return np.zeros(0, np.float32) if weights is None else weights[0].astype(np.float32)

    @property
    def tint(self) -> Floats:
        """(3,) sRGB: what multiplies `colors`."""
        return np.asarray(self.tints[0])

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
    def morph_weights(self) -> Floats:
        """(k, M): the weight that each of `morphs` has now on each wearer."""
        weights = self.weigh_morphs()
        return (
            np.zeros((len(self._parts()[0].rows), 0), np.float32)
            if weights is None
            else weights.astype(np.float32)
        )

    @property
    def triangles(self) -> Ints:
        """(T, 3): every face, anticlockwise seen from outside."""
        first = [PartRows(mixer, rows[:1]) for mixer, rows, _ in self._parts()]
        return outward_faces(self.geometry, self.ranges, _palettes(self.geometry, first)[0])


def detail_ratio(ratio: float) -> float:
    """Check a caller's part of the triangles to keep."""
    return real(ratio, "ratio", 0.001, 1)


def posed_positions(geometry: BatchGeometry, palette: Floats, weights: Doubles | None) -> Floats:
    """(V, 3): the positions under one (B, 4, 4) palette and (1, M) morph weights."""
    return _skinned(geometry, palette, weights, "positions", geometry.points)


def posed_normals(geometry: BatchGeometry, palette: Floats, weights: Doubles | None) -> Floats:
    """(V, 3): the unit normals under one (B, 4, 4) palette and (1, M) morph weights."""
    normal_palette(frozen(palette, np.float32), matrices := np.empty(palette.shape, np.float32))
    normalise(normals := _skinned(geometry, matrices, weights, "normals", geometry.directions))
    return normals


def posed_tangents(geometry: BatchGeometry, palette: Floats, weights: Doubles | None) -> Floats:
    """(V, 4): the unit tangents under one palette and (1, M) morph weights. A mirror turns their signs."""
    directions = normalised(_skinned(geometry, palette, weights, "tangents", geometry.tangent_directions))
    mirrored = np.linalg.det(palette[:, :3, :3].astype(float)) < 0
    signs = geometry.tangents[:, 3]
    return np.column_stack([directions, np.where(mirrored[geometry.joint_indices[:, 0]], -signs, signs)])


def skin_into(
    out: Floats,
    first: int,
    geometry: BatchGeometry,
    palettes: Floats,
    weights: Doubles | None,
    attribute: str,
    points: Floats,
) -> None:
    """Morph and skin the (V, 4) `points` of one attribute for k wearers, into `out[:, first:]`."""
    arrays = frozen(palettes, np.float32), geometry.joint_indices, geometry.weights, points, out, first
    if weights is not None and (morphs := geometry.morphs) and attribute in morphs.deltas:
        skin_morphed(*arrays, (morphs.starts, morphs.rows, morphs.deltas[attribute]), frozen(weights, float))
    else:
        skin(*arrays)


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


def _skinned(
    geometry: BatchGeometry, palette: Floats, weights: Doubles | None, attribute: str, points: Floats
) -> Floats:
    out = np.empty((1, len(points), 3), np.float32)
    skin_into(out, 0, geometry, palette[None], weights, attribute, points)
    return np.asarray(out[0])


def _palettes(geometry: BatchGeometry, parts: Sequence[PartRows]) -> Floats:
    shape = (len(parts[0].rows), len(geometry.bindings), 4, 4)
    out = aligned(shape[0] * shape[1] * 16, zeroed=False).reshape(shape)
    for run in geometry.runs:
        mixer, rows, _ = parts[run.part]
        fill_palettes(mixer.matrices, rows, run.joints, run.offsets, out, run.first)
    return out
