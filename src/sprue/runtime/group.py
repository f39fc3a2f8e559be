"""The members of a crowd that wear one outfit."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sprue.core.arrays import Array, Floats, frozen
from sprue.kernels.skin import grow_boxes
from sprue.outfit.compose import Outfit
from sprue.outfit.geometry import BatchGeometry
from sprue.runtime.batch import GroupBatch, detail_ratio, skin_into
from sprue.runtime.group_rows import GroupRows
from sprue.runtime.particles import on_bone

Geometries = Callable[[float], tuple[BatchGeometry, ...]]
"""Returns the geometry of each batch of an outfit, given the part of its triangles to keep."""


class Emitters(NamedTuple):
    """One `AttachParticles`, on every member of a group."""

    name: str
    bone: str
    matrices: Floats
    """(k, 4, 4): where each member's emitter is."""


class Group:
    """The members who wear one outfit. It follows the crowd's updates, until they or their outfit change."""

    def __init__(self, outfit: Outfit, ids: Array, rows: GroupRows, geometry: Geometries) -> None:
        self._outfit = outfit
        self._ids = frozen(ids, np.int64)
        self._parts = rows.posed
        self.geometries = geometry

    def __repr__(self) -> str:
        return f"<Group of {len(self.ids)} wearing {self.layers}>"

    @property
    def ids(self) -> Array:
        """(k,): the ids of its members."""
        return self._ids.view()

    @property
    def outfit(self) -> Outfit:
        """What its members wear, and why."""
        return self._outfit

    @property
    def layers(self) -> dict[int, int]:
        """Layer values that give this outfit."""
        return dict(self.outfit.layers)

    @property
    def batches(self) -> list[GroupBatch]:
        """The draw calls of the outfit, whose geometry is uploaded once."""
        return list(self._batches)

    def lod(self, ratio: float) -> list[GroupBatch]:
        """Return batches with about this part of the triangles, as `Instance.lod` does."""
        return [GroupBatch(geometry, self._parts) for geometry in self.geometries(detail_ratio(ratio))]

    @property
    def palettes(self) -> list[Floats]:
        """The (k, B, 4, 4) palettes of each batch, made on reading."""
        return [batch.palettes for batch in self.batches]

    @property
    def tints(self) -> Floats:
        """(k, 3) sRGB: what multiplies each member's colours."""
        mixer, rows, _ = self._parts()[0]
        return mixer.tints(rows).astype(np.float32)

    @property
    def particles(self) -> list[Emitters]:
        """Where the outfit's particle attachments are now."""
        found = []
        for part, (mixer, rows, _) in zip(self.outfit.parts, self._parts(), strict=True):
            for link in (part.model.definition.links[index] for index in part.particles):
                joints = mixer.matrices[rows, part.model.joint_named(link.bone)]
                found.append(Emitters(link.child, link.bone, on_bone(link, joints)))
        return found

    def skin(self) -> Floats:
        """Return (k, V, 3): the posed vertices of all the batches, end to end."""
        sizes = [len(batch.weights) for batch in self.batches]
        out, first = np.empty((len(self.ids), sum(sizes), 3), np.float32), 0
        for batch, size in zip(self.batches, sizes, strict=True):
            geometry = batch.geometry
            skin_into(
                out, first, geometry, batch.palettes, batch.weigh_morphs(), "positions", geometry.points
            )
            first += size
        return out

    def bounds(self) -> Floats:
        """Return (k, 2, 3): boxes that hold every vertex, found from the joints with no skinning."""
        parts = self._parts()
        out = np.empty((len(self.ids), 2, 3), np.float32)
        out[:, 0], out[:, 1] = np.inf, -np.inf
        for batch in self.batches:
            runs = list(batch.geometry.joint_boxes)
            if (weights := batch.weigh_morphs()) is not None:
                runs += [(run.part, run.joints, run.under(weights)) for run in batch.geometry.morphing_boxes]
            for part, joints, boxes in runs:
                grow_boxes(parts[part].mixer.matrices, parts[part].rows, joints, boxes, out)
        return out if self.batches else np.zeros_like(out)

    @cached_property
    def _batches(self) -> tuple[GroupBatch, ...]:
        return tuple(GroupBatch(geometry, self._parts) for geometry in self.geometries(1.0))
