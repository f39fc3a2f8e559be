"""The morph targets of a batch, and the plan by which their weights are found for many wearers at once."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sprue.assets import Drawable, MorphTarget
from sprue.assets.morph import MORPHED
from sprue.core.arrays import Array, Doubles, Floats, Ints, frozen, sealed
from sprue.model import MorphSlot
from sprue.outfit.compose import Outfit
from sprue.outfit.morphs import MorphSource

_Pieces = dict[MorphSource, list[tuple[int, MorphTarget]]]
"""The targets that have each source, each with the number of its mesh's first vertex in the batch."""


class WeightPlan(NamedTuple):
    """The sources of M weights, as arrays."""

    names: tuple[str, ...]
    still: Doubles
    """(M,): the weight that a `Morph` line gives, or else the mesh file."""
    fixed: Array
    """(M,) bool: whether a `Morph` line gives it."""
    driven: tuple[tuple[int, Ints], ...]
    """Each part whose clips may drive some weights, with (M,) places in its model's `morphs`, or -1."""


def plan_weights(outfit: Outfit, sources: Sequence[MorphSource]) -> WeightPlan:
    """Return the plan for some of an outfit's `morph_sources`."""
    driven = []
    for part in sorted({source.part for source in sources if source.fixed is None}):
        places = {slot: place for place, slot in enumerate(outfit.parts[part].model.morphs)}
        slots = [places[s.slot] if s.part == part and s.fixed is None else -1 for s in sources]
        driven.append((part, frozen(slots, np.int32)))
    return WeightPlan(
        tuple(source.slot.name for source in sources),
        frozen([s.slot.weight if s.fixed is None else s.fixed for s in sources], float),
        frozen([source.fixed is not None for source in sources], bool),
        tuple(driven),
    )


class BatchMorphs:
    """The M targets that move some vertex of a batch. They lie end to end, in arrays of N moved vertices.

    Targets that always have the same weight, such as a garment's and its wearer's, are one.
    """

    def __init__(self, outfit: Outfit, pieces: _Pieces) -> None:
        self.sources = tuple(pieces)
        self.plan = plan_weights(outfit, self.sources)
        counts = [sum(len(target.rows) for _, target in same) for same in pieces.values()]
        self.starts = frozen(np.cumsum([0, *counts]), np.int64)
        """(M + 1,): where each target starts among the N."""
        ordered = [piece for same in pieces.values() for piece in same]
        self.rows = sealed(np.concatenate([target.rows + first for first, target in ordered]), np.int32)
        """(N,): the vertices, which ascend within each target."""
        self.deltas: Mapping[str, Floats] = {
            name: _end_to_end([target for _, target in ordered], name)
            for name in MORPHED
            if any(name in target.deltas for _, target in ordered)
        }
        """(N + 2, 3) for each attribute that changes. The kernel reads whole vectors, hence rows to spare."""

    @classmethod
    def of(cls, outfit: Outfit, parts: Sequence[int], meshes: Sequence[Drawable]) -> "BatchMorphs | None":
        """Gather the targets of some parts' meshes, which lie end to end; `None` if none moves a vertex."""
        pieces: _Pieces = {}
        first = 0
        for part, mesh in zip(parts, meshes, strict=True):
            for target in mesh.morphs:
                if len(target.rows):
                    source = outfit.morph_sources[part][MorphSlot(mesh.joint, target.name, target.weight)]
                    pieces.setdefault(source, []).append((first, target))
            first += len(mesh.vertices)
        return cls(outfit, pieces) if pieces else None

    @cached_property
    def targets(self) -> tuple[MorphTarget, ...]:
        """Each target, as views of the arrays."""
        spans = (slice(*ends) for ends in pairwise(self.starts.tolist()))
        return tuple(
            MorphTarget(name, self.rows[span], {a: values[span] for a, values in self.deltas.items()}, weight)
            for name, span, weight in zip(self.plan.names, spans, self.plan.still.tolist(), strict=True)
        )


def _end_to_end(targets: Sequence[MorphTarget], attribute: str) -> Floats:
    deltas = (target.changes(attribute) for target in targets)
    return sealed(np.concatenate([*deltas, np.zeros((2, 3), np.float32)]), np.float32)
