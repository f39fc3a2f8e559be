"""The members of a crowd that wear one outfit."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sprue.core.arrays import Array, Floats, frozen
from sprue.kernels.skin import grow_boxes, skin
from sprue.outfit.compose import Outfit
from sprue.runtime.batch import GroupBatch, PartRows
from sprue.runtime.particles import on_bone

if TYPE_CHECKING:
    from sprue.runtime.context import Context


class Emitters(NamedTuple):
    """One `AttachParticles`, on every member of a group."""

    name: str
    bone: str
    matrices: Floats
    """(k, 4, 4)."""


class Group:
    """What instanced drawing needs. It follows the crowd's updates, until members or their outfits change."""

    def __init__(
        self, context: "Context", outfit: Outfit, ids: Array, seats: Callable[[Outfit, Array], PartRows]
    ) -> None:
        self._context, self._outfit, self._ids = context, outfit, frozen(ids, np.int64)
        self._seats = partial(seats, outfit, self._ids)

    def __repr__(self) -> str:
        return f"<Group of {len(self.ids)} wearing {self.layers}>"

    @property
    def ids(self) -> Array:
        """(k,)."""
        return self._ids.view()

    @property
    def outfit(self) -> Outfit:
        """What they wear, and why."""
        return self._outfit

    @property
    def layers(self) -> dict[int, int]:
        """Layer values that give this outfit."""
        return dict(self.outfit.layers)

    @property
    def batches(self) -> list[GroupBatch]:
        """The geometry to upload once."""
        return list(self._batches)

    @property
    def palettes(self) -> list[Floats]:
        """For each batch, (k, B, 4, 4). They are made when this is read."""
        return [batch.palettes for batch in self.batches]

    @property
    def particles(self) -> list[Emitters]:
        """Where the outfit's particle attachments are now."""
        found = []
        for part, (rows, which) in zip(self.outfit.parts, self._seats(), strict=True):
            for link in (part.model.definition.links[index] for index in part.particles):
                joints = rows.matrices[which, part.model.joint_named(link.bone)]
                found.append(Emitters(link.child, link.bone, on_bone(link, joints)))
        return found

    def skin(self) -> Floats:
        """(k, V, 3): the posed vertices of all the batches, end to end."""
        sizes = [len(batch.weights) for batch in self.batches]
        out, first = np.empty((len(self.ids), sum(sizes), 3), np.float32), 0
        for batch, size in zip(self.batches, sizes, strict=True):
            skin(batch.palettes, batch.joint_indices, batch.weights, batch.geometry.points, out, first)
            first += size
        return out

    def bounds(self) -> Floats:
        """(k, 2, 3): boxes that hold every vertex, found from the joints with no skinning."""
        seats = self._seats()
        out = np.empty((len(self.ids), 2, 3), np.float32)
        out[:, 0], out[:, 1] = np.inf, -np.inf
        for part, joints, boxes in (run for batch in self.batches for run in batch.geometry.joint_boxes):
            grow_boxes(seats[part][0].matrices, seats[part][1], joints, boxes, out)
        return out if self.batches else np.zeros_like(out)

    @cached_property
    def _batches(self) -> tuple[GroupBatch, ...]:
        return tuple(GroupBatch(geometry, self._seats) for geometry in self._context.geometry(self._outfit))
