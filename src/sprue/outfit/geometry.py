"""The vertices and faces of a batch, which every wearer of an outfit shares."""

from collections.abc import Mapping
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from sprue.assets import Material, Placement
from sprue.assets.material import BASE_COLOR, NORMAL, UV_SETS
from sprue.core.arrays import Array, Floats, Ints, frozen, sealed
from sprue.meshops.bounds import binding_boxes, morph_boxes
from sprue.meshops.merge import concatenate
from sprue.meshops.select import sorted_by_material
from sprue.meshops.tangents import generate_tangents
from sprue.outfit.batch_morphs import BatchMorphs
from sprue.outfit.batching import BatchPlan
from sprue.outfit.compose import Outfit
from sprue.outfit.meshes import NO_PAGES, AtlasPlace, Pages

_LEAST_INFLUENCES = 4
"""Engines expect room for four weights a vertex, even where a mesh needs fewer."""


class Range(NamedTuple):
    """The faces of one material of one drawable."""

    part: int
    """An index into `Outfit.parts`."""
    drawable: int
    """An index into the drawables of that part's mesh."""
    tag: int
    group: int | None
    """The drawable's visibility group."""
    material: Material
    """The material, with the texture that the description has left in slot 0."""
    vertices: slice
    faces: slice
    binding: int
    """The binding that moves most of the vertices. While it is mirrored, the faces wind the other way."""


class PaletteRange(NamedTuple):
    """Neighbouring bindings that belong to one part."""

    part: int
    first: int
    joints: Ints
    offsets: Floats


class MorphingBoxes(NamedTuple):
    """The boxes of those B joints of one part whose vertices M morph targets move."""

    part: int
    joints: Ints
    boxes: Floats
    """(B, 2, 4): the boxes with every weight at 0, as `grow_boxes` takes them."""
    shifts: Floats
    """(M, B, 4): what each centre gains for each unit of weight."""
    growths: Floats
    """(M, B, 4): what each half size gains for each unit of weight, of either sign."""

    def under(self, weights: Array) -> Floats:
        """Return the (k, B, 2, 4) boxes under (k, M) weights."""
        weights = weights.astype(np.float32)
        changes = np.tensordot(weights, self.shifts, 1), np.tensordot(np.abs(weights), self.growths, 1)
        return frozen(np.stack(changes, 2) + self.boxes, np.float32)


class BatchGeometry:
    """The vertices, faces and bindings of one batch in the bind pose. Its arrays are read-only."""

    def __init__(
        self, plan: BatchPlan, outfit: Outfit, atlas: Mapping[str, AtlasPlace], pages: Pages = NO_PAGES
    ) -> None:
        self.effect, self.textures = plan.effect, plan.pages
        self.pages = pages
        """What the outfit's textures are packed into, if they are."""
        self.cut = outfit.has_cuts
        """Whether the outfit has cuts, whose holes show the backs of faces."""
        self.assets = tuple(part.model.mesh for part in outfit.parts)
        """The mesh file of each part of the outfit."""

        meshes, ranges = [], []
        vertices = faces = bindings = 0
        for item in plan.meshes:
            part, (mesh, spans) = outfit.parts[item.part], sorted_by_material(item.mesh)
            group = part.model.visibility.groups[item.drawable]
            for span in spans:
                binding = bindings + int(np.bincount(mesh.influences[span.vertices, 0]).argmax())
                place = _shifted(span.vertices, vertices), _shifted(span.faces, faces)
                ranges.append(
                    Range(item.part, item.drawable, part.tag, group, span.material, *place, binding)
                )
            meshes.append(mesh)
            vertices, faces = vertices + len(mesh.vertices), faces + len(mesh.triangles)
            bindings += len(mesh.joints)
        self.ranges = tuple(ranges)

        self.morphs = BatchMorphs.of(outfit, [item.part for item in plan.meshes], meshes)
        """The morph targets, or `None` if none moves a vertex."""
        joined = concatenate(meshes, _LEAST_INFLUENCES)
        arrays = {name: sealed(values, np.float32) for name, values in joined.vertices.attributes.items()}
        self.attributes: Mapping[str, Floats] = arrays
        """Every vertex attribute that one of the meshes has, as their files have them."""
        self.positions, self.normals = arrays["positions"], arrays["normals"]
        self.uvs = self.map_uvs(BASE_COLOR)
        self.atlas_uvs = self._on_pages(atlas) if atlas else self.uvs
        self.weights = sealed(joined.weights, np.float32)
        self.joint_indices = sealed(joined.influences, np.int32)
        self.triangles = sealed(joined.triangles, np.int32)
        owners = [item.part for item in plan.meshes for _ in range(len(item.mesh.joints))]
        self.bindings = frozen(np.column_stack([owners, joined.joints]), np.int32)
        """(B, 2): the part and the joint of each binding."""
        self.offsets = frozen(joined.offsets, np.float32)
        """(B, 4, 4): from the bind pose to each joint."""

    def map_uvs(self, name: str) -> Floats:
        """Return the (V, 2) places in one map of each range's material, after its set and its transform."""
        uvs = self.attributes["uvs"]
        placed = [span for span in self.ranges if span.material.placement(name) != Placement()]
        if not placed:
            return uvs
        uvs = uvs.copy()
        for span in placed:
            placement = span.material.placement(name)
            own = self.attributes.get(UV_SETS[placement.uv_set], np.zeros_like(uvs))
            uvs[span.vertices] = placement.applied_to(own[span.vertices])
        return sealed(uvs, np.float32)

    @cached_property
    def colors(self) -> Floats:
        """(V, 4) sRGB and alpha: each vertex's colour times its material's."""
        counts = [span.vertices.stop - span.vertices.start for span in self.ranges]
        colors = np.repeat([span.material.color for span in self.ranges], counts, axis=0)
        return sealed(colors * self.attributes.get("colors", 1), np.float32)

    @cached_property
    def tangents(self) -> Floats:
        """(V, 4) tangents: the file's own, or else generated."""
        generated = generate_tangents(self.positions, self.normals, self.map_uvs(NORMAL), self.triangles)
        own = self.attributes.get("tangents", generated)
        return sealed(np.where(own[:, 3:] != 0, own, generated), np.float32)

    @cached_property
    def points(self) -> Floats:
        """The (V, 4) positions, as the skin kernel takes them."""
        return frozen(np.pad(self.positions, ((0, 0), (0, 1)), constant_values=1), np.float32)

    @cached_property
    def directions(self) -> Floats:
        """The (V, 4) normals, as the skin kernel takes them."""
        return frozen(np.pad(self.normals, ((0, 0), (0, 1))), np.float32)

    @cached_property
    def tangent_directions(self) -> Floats:
        """The (V, 4) tangents, as the skin kernel takes them."""
        return frozen(self.tangents * (1, 1, 1, 0), np.float32)

    @cached_property
    def runs(self) -> tuple[PaletteRange, ...]:
        """The bindings, in runs that each belong to one part."""
        runs, first = [], 0
        for part, same in groupby(self.bindings[:, 0].tolist()):
            span = slice(first, first + len(list(same)))
            joints = frozen(self.bindings[span, 1], np.int32)
            runs.append(PaletteRange(part, first, joints, self.offsets[span]))
            first = span.stop
        return tuple(runs)

    @cached_property
    def joint_boxes(self) -> tuple[tuple[int, Ints, Floats], ...]:
        """For each run: its part, the joints that move a vertex, and their boxes for `grow_boxes`."""
        boxes = binding_boxes(self.positions, self.joint_indices, self.weights, self.offsets)
        found = []
        for run in self.runs:
            own = {b: box for b, box in boxes.items() if 0 <= b - run.first < len(run.joints)}
            halves = [[[*(high + low) / 2, 1], [*(high - low) / 2, 0]] for low, high in own.values()]
            joints = frozen(self.bindings[[*own], 1], np.int32)
            found.append((run.part, joints, frozen(halves, np.float32).reshape(-1, 2, 4)))
        return tuple(found)

    @cached_property
    def morphing_boxes(self) -> tuple[MorphingBoxes, ...]:
        """For each run that morph targets reach, how they change its `joint_boxes`."""
        if not self.morphs:
            return ()
        low, high = np.moveaxis(
            morph_boxes(self.morphs.targets, self.joint_indices, self.weights, self.offsets), 2, 0
        )
        shifts, growths = (np.pad(sums / 2, ((0, 0), (0, 0), (0, 1))) for sums in (high + low, high - low))
        bound, found = np.unique(self.joint_indices[self.weights > 0]), []
        for run, (part, joints, boxes) in zip(self.runs, self.joint_boxes, strict=True):
            own = bound[(bound >= run.first) & (bound < run.first + len(run.joints))]
            if (reached := growths[:, own].any((0, 2))).any():
                changes = (frozen(each[:, own[reached]], np.float32) for each in (shifts, growths))
                found.append(
                    MorphingBoxes(
                        part, frozen(joints[reached], np.int32), frozen(boxes[reached], np.float32), *changes
                    )
                )
        return tuple(found)

    def _on_pages(self, atlas: Mapping[str, AtlasPlace]) -> Floats:
        uvs = self.uvs.copy()
        for span in self.ranges:
            if place := atlas.get(span.material.texture or ""):
                uvs[span.vertices] = uvs[span.vertices] * place.rectangle[2:] + place.rectangle[:2]
        return sealed(uvs, np.float32)


def _shifted(span: slice, by: int) -> slice:
    return slice(span.start + by, span.stop + by)
