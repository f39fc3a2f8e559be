"""The vertices and faces of a batch, which every wearer of an outfit shares."""

from collections.abc import Mapping
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import msgspec
import numpy as np

from sprue.assets import Material
from sprue.assets.transforms import transform_points
from sprue.core.arrays import Array, Floats, Ints, frozen, sealed
from sprue.meshops.tangents import generate_tangents
from sprue.model import Resources
from sprue.outfit.batching import BatchPlan, Submesh, bundle
from sprue.outfit.compose import Outfit
from sprue.outfit.cuts import apply_cuts


class AtlasPlace(NamedTuple):
    """Where a host has put a texture."""

    page: str
    rectangle: tuple[float, float, float, float]
    """Left, top, width and height, as parts of the page."""


class Range(NamedTuple):
    """The faces of one material of one drawable."""

    part: int
    """Among the outfit's parts."""
    drawable: int
    """Among those of that part's mesh."""
    tag: int
    group: int | None
    """Its visibility group."""
    material: Material
    """With the texture that the description has left in slot 0."""
    vertices: slice
    faces: slice
    binding: int
    """One that moves it. While that is mirrored, its faces wind the other way."""


class PaletteRange(NamedTuple):
    """Neighbouring bindings that belong to one part."""

    part: int
    first: int
    joints: Ints
    offsets: Floats


class BatchGeometry:
    """Its arrays are read-only."""

    def __init__(self, batch: BatchPlan, outfit: Outfit, atlas: Mapping[str, AtlasPlace]) -> None:
        self.effect, self.textures = batch.effect, batch.pages
        self.cut = any(part.cuts for part in outfit.parts)
        """Cuts leave holes, through which the backs of faces must show."""

        width = max(4, *(submesh.mesh.weights.shape[1] for submesh in batch.submeshes))
        ranges: list[Range] = []
        columns = []
        vertices = faces = bindings = 0
        for submesh in batch.submeshes:
            part, mesh = outfit.parts[submesh.part], submesh.mesh
            group = part.model.visibility.groups[submesh.drawable]
            for index in np.flatnonzero(np.bincount(mesh.triangle_materials)):
                material = msgspec.structs.replace(mesh.materials[index], texture=submesh.textures[0])
                used, triangles = _compacted(mesh.triangles[mesh.triangle_materials == index])
                columns.append((*_attributes(submesh, used, material, bindings, width), triangles + vertices))
                spans = slice(vertices, vertices + len(used)), slice(faces, faces + len(triangles))
                binding = bindings + int(np.bincount(mesh.influences[used, 0]).argmax())
                ranges.append(
                    Range(submesh.part, submesh.drawable, part.tag, group, material, *spans, binding)
                )
                vertices, faces = spans[0].stop, spans[1].stop
            bindings += len(mesh.joints)
        self.ranges = tuple(ranges)

        arrays = [np.concatenate(column) for column in zip(*columns, strict=True)]
        self.positions, self.normals, self.uvs, self.colors, self._tangents, self.weights = (
            sealed(array, np.float32) for array in arrays[:6]
        )
        self.joint_indices, self.triangles = (sealed(array, np.int32) for array in arrays[6:])
        self.atlas_uvs = self._remapped(atlas) if atlas else self.uvs
        self.bindings = frozen(
            [(p.part, joint) for p in batch.submeshes for joint in p.mesh.joints], np.int32
        )
        """(B, 2): the part and the joint of each."""
        self.offsets = frozen(
            np.concatenate([submesh.mesh.offsets for submesh in batch.submeshes]), np.float32
        )
        """(B, 4, 4): from the bind pose to each joint."""

    @cached_property
    def tangents(self) -> Floats:
        """(V, 4): the file's own, or else generated."""
        generated = generate_tangents(self.positions, self.normals, self.uvs, self.triangles)
        return sealed(np.where(self._tangents[:, 3:] != 0, self._tangents, generated), np.float32)

    @cached_property
    def points(self) -> Floats:
        """(V, 4): the positions as the skin kernel takes them."""
        return frozen(np.pad(self.positions, ((0, 0), (0, 1)), constant_values=1), np.float32)

    @cached_property
    def directions(self) -> Floats:
        """(V, 4): the normals as the skin kernel takes them."""
        return frozen(np.pad(self.normals, ((0, 0), (0, 1))), np.float32)

    @cached_property
    def runs(self) -> tuple[PaletteRange, ...]:
        """The bindings, part by part."""
        runs, first = [], 0
        for part, same in groupby(self.bindings[:, 0].tolist()):
            span = slice(first, first + len(list(same)))
            runs.append(
                PaletteRange(part, first, frozen(self.bindings[span, 1], np.int32), self.offsets[span])
            )
            first = span.stop
        return tuple(runs)

    @cached_property
    def joint_boxes(self) -> tuple[tuple[int, Ints, Floats], ...]:
        """For each run: its part, the joints that move a vertex, and their boxes as `grow_boxes` takes them.

        A skinned vertex is an average of points within such boxes, so it never leaves the box around them.
        """
        found = []
        for run in self.runs:
            joints, boxes = [], []
            for binding, (joint, offset) in enumerate(zip(run.joints, run.offsets, strict=True), run.first):
                moved = ((self.joint_indices == binding) & (self.weights > 0)).any(1)
                if moved.any():
                    points = transform_points(offset, self.positions[moved])
                    low, high = points.min(0), points.max(0)
                    joints.append(joint)
                    boxes.append([[*(high + low) / 2, 1], [*(high - low) / 2, 0]])
            found.append(
                (run.part, np.array(joints, np.int32), np.array(boxes, np.float32).reshape(-1, 2, 4))
            )
        return tuple(found)

    def _remapped(self, atlas: Mapping[str, AtlasPlace]) -> Floats:
        uvs = self.uvs.copy()
        for span in self.ranges:
            if place := atlas.get(span.material.texture or ""):
                uvs[span.vertices] = uvs[span.vertices] * place.rectangle[2:] + place.rectangle[:2]
        return sealed(uvs, np.float32)


def build_geometry(
    outfit: Outfit, resources: Resources, atlas: Mapping[str, AtlasPlace]
) -> tuple[BatchGeometry, ...]:
    """Batch an outfit, then cut it. A batch that is cut away whole is left out."""
    batches = bundle(
        outfit, resources.settings.limits.bones, lambda key: atlas[key].page if key in atlas else key
    )
    for batch in batches:
        batch.submeshes = [p for p in apply_cuts(batch.submeshes, outfit, resources) if len(p.mesh.triangles)]
    return tuple(BatchGeometry(batch, outfit, atlas) for batch in batches if batch.submeshes)


def _compacted(triangles: Array) -> tuple[Array, Array]:
    """The vertices that some faces use, in their order, and the faces counted among those."""
    used = np.bincount(triangles.ravel()) > 0
    return np.flatnonzero(used), (np.cumsum(used) - 1)[triangles]


def _attributes(
    submesh: Submesh, used: Array, material: Material, first_binding: int, width: int
) -> list[Array]:
    """Positions, normals, UVs, colours, tangents, weights and joint indices."""
    mesh = submesh.mesh
    colors = np.ones((len(used), 4), np.float32) if mesh.colors is None else mesh.colors[used]
    tangents = np.zeros((len(used), 4), np.float32) if mesh.tangents is None else mesh.tangents[used]
    weights, influences = np.zeros((len(used), width), np.float32), np.zeros((len(used), width), np.int32)
    given = slice(mesh.weights.shape[1])
    weights[:, given], influences[:, given] = mesh.weights[used], mesh.influences[used]
    surface = [mesh.positions[used], mesh.normals[used], mesh.uvs[used], colors * material.color, tangents]
    return [*surface, weights, influences + first_binding]
