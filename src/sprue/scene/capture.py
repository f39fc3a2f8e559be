"""The scene: what there is to draw at one moment."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sprue.core.arrays import Array, Doubles, Floats, Ints, frozen
from sprue.outfit.geometry import BatchGeometry
from sprue.runtime import Crowd, Instance
from sprue.runtime.batch import BaseBatch, outward_faces, posed_normals, posed_positions, posed_tangents
from sprue.runtime.context import Context
from sprue.scene.materials import DrawMaterial, draw_materials
from sprue.scene.subjects import Subject, members_of


class DrawItem(NamedTuple):
    """One batch, for the k who wear it. An instance is k = 1. All its arrays are read-only."""

    geometry: BatchGeometry
    materials: tuple[DrawMaterial, ...]
    """One for each of the geometry's R ranges."""
    palettes: Floats
    """(k, B, 4, 4): from the bind pose to the world."""
    visible: Array
    """(k, R) bool: the ranges that show on each wearer."""
    rigs: Array
    """(k,): each wearer's top model among `capture_rigs`. A range's rig is that number plus its `part`."""
    origins: Doubles | None
    """(k, 3): where each wearer stands, or `None` if they cast no shadow."""
    tints: Floats | None = None
    """(k, 3) sRGB: what multiplies each wearer's base colours, or `None` if no wearer is tinted."""
    morph_weights: Doubles | None = None
    """(k, M): the weights of the geometry's morph targets, or `None` if it has none."""

    def shown(self, wearer: int) -> list[int]:
        """List the ranges that show on one wearer."""
        return [index for index, shows in enumerate(self.visible[wearer].tolist()) if shows]

    def positions(self, wearer: int) -> Floats:
        """Return the (V, 3) morphed and posed positions of one wearer."""
        return posed_positions(self.geometry, self.palettes[wearer], self._weights(wearer))

    def normals(self, wearer: int) -> Floats:
        """Return the (V, 3) morphed and posed normals of one wearer."""
        return posed_normals(self.geometry, self.palettes[wearer], self._weights(wearer))

    def tangents(self, wearer: int) -> Floats:
        """Return the (V, 4) morphed and posed tangents of one wearer, each with the sign of its bitangent."""
        return posed_tangents(self.geometry, self.palettes[wearer], self._weights(wearer))

    def faces(self, wearer: int, ranges: Sequence[int]) -> Ints:
        """Return the (T, 3) faces of some ranges, anticlockwise from outside even on a mirrored part."""
        return outward_faces(self.geometry, [self.geometry.ranges[i] for i in ranges], self.palettes[wearer])

    def _weights(self, wearer: int) -> Doubles | None:
        return None if self.morph_weights is None else self.morph_weights[None, wearer]


class Scene(NamedTuple):
    """Everything that a subject shows at one moment. It does not change when the subject does."""

    items: tuple[DrawItem, ...]

    def wearers(self) -> Iterator[tuple[DrawItem, int]]:
        """Yield each item with each wearer on whom some of it shows."""
        for item in self.items:
            yield from ((item, wearer) for wearer in np.flatnonzero(item.visible.any(1)).tolist())

    def only(self, rig: int) -> "Scene":
        """Return the scene with just one of `capture_rigs` showing."""

        def narrowed(item: DrawItem) -> DrawItem:
            own = item.rigs[:, None] + [span.part for span in item.geometry.ranges] == rig
            return item._replace(visible=frozen(item.visible & own, bool))

        return Scene(tuple(map(narrowed, self.items)))

    @property
    def triangle_count(self) -> int:
        """How many triangles show."""
        return sum(
            (span.faces.stop - span.faces.start) * int(wearers)
            for item in self.items
            for span, wearers in zip(item.geometry.ranges, item.visible.sum(0), strict=True)
        )


def capture(subject: Subject) -> Scene:
    """Return what a subject shows now. Nothing is skinned yet, and the subject is left as it was."""
    items, first = list[DrawItem](), 0
    for member in members_of(subject):
        if isinstance(member, Crowd):
            ids, parts = member.ids, np.zeros(len(member), int)
            groups = [(group, np.searchsorted(ids, group.ids)) for group in member.groups]
            for group, places in groups:
                parts[places] = len(group.outfit.parts)
            rigs, first = first + np.cumsum(parts) - parts, first + int(parts.sum())
            for group, places in groups:
                origins = member.matrices[places, 0, :3, 3] if member.model.definition.shadow else None
                items += _items(group.batches, member.context, rigs[places], origins)
        else:
            for instance in member.walk():
                items += _items(instance.batches, instance.context, np.array([first]), _origin(instance))
                first += len(instance.outfit.parts)
    return Scene(tuple(items))


def _items(
    batches: Sequence[BaseBatch], context: Context, rigs: Array, origins: Array | None
) -> Iterator[DrawItem]:
    where = frozen(rigs, int), None if origins is None else frozen(origins, float)
    tints = frozen(batches[0].tints, np.float32) if batches and batches[0].is_tinted else None
    for batch in batches:
        materials, weights = draw_materials(batch.geometry, context), batch.weigh_morphs()
        posed = frozen(batch.palettes, np.float32), frozen(batch.visible, bool)
        yield DrawItem(
            batch.geometry,
            materials,
            *posed,
            *where,
            tints,
            None if weights is None else frozen(weights, float),
        )


def _origin(instance: Instance) -> Array | None:
    """(1, 3): where an instance's shadow is cast from. Joined instances stand on their carrier's ground."""
    while instance.shadow and instance.host is not None:
        instance = instance.host
    return instance.matrices[:1, :3, 3] if instance.shadow else None
