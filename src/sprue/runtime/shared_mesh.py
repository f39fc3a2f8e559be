"""One distinct mesh and material of a frame, at each of its levels of detail."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sprue.core.arrays import Array
from sprue.kernels.frame import LEVELS
from sprue.model.recipes import Derive
from sprue.outfit.batching import BatchPlan, pages_of
from sprue.outfit.compose import Outfit
from sprue.outfit.geometry import BatchGeometry
from sprue.outfit.meshes import AtlasPlace, OutfitMesh
from sprue.outfit.sections import Section

_SHRINKING = 0.45
"""Each level has about this part of the triangles of the one before."""
_WORTHWHILE = 0.75
"""A level that keeps more than this part of them is left out."""
_CAUTION = 1.5
"""A collapse's error is a mean, and the surface strays up to about this many times as far."""


class Levels:
    """The levels of detail of one section. They are worked out when a camera first asks for them."""

    def __init__(self, section: Section, derived: Derive) -> None:
        self._section, self._derived = section, derived
        self._items = {0: section.items}

    @cached_property
    def _steps(self) -> list[int]:
        counts, steps = self._section.collapses(self._derived).counts, [0]
        while len(steps) < LEVELS:
            step = min(int(np.count_nonzero(counts > _SHRINKING * counts[steps[-1]])), len(counts) - 1)
            if not 0 < counts[step] <= _WORTHWHILE * counts[steps[-1]]:
                break
            steps.append(step)
        return steps

    @cached_property
    def errors(self) -> Array:
        """(LEVELS,): how far each level strays, in the units of the resting model; infinity past the last."""
        errors = _CAUTION * self._section.collapses(self._derived).errors[self._steps]
        return np.pad(errors, (0, LEVELS - len(errors)), constant_values=np.inf)

    def items(self, level: int) -> list[OutfitMesh]:
        """Return the section's meshes at one level."""
        if level not in self._items:
            collapses = self._section.collapses(self._derived)
            self._items[level] = self._section.simplified(collapses, self._steps[level])
        return self._items[level]


class SharedMesh(NamedTuple):
    """Those meshes of a section that have one material, and are mirrored alike."""

    levels: Levels
    chosen: tuple[int, ...]
    """Their places among the section's items."""
    look: OutfitMesh
    """One of them, which has the textures and the material. `levels` may come from a section with others."""
    outfit: Outfit
    """An outfit that has them."""
    places: Array
    """(B,): the place of each of their bindings in its block of palettes."""
    is_mirrored: bool

    def geometry(self, level: int, atlas: Mapping[str, AtlasPlace]) -> BatchGeometry | None:
        """Return the geometry of one level, or `None` if no face is left at that."""
        items = [self.levels.items(level)[place] for place in self.chosen]
        painted = [
            self.look._replace(
                drawable=item.drawable, mesh=replace(item.mesh, materials=self.look.mesh.materials)
            )
            for item in items
        ]
        if not any(len(item.mesh.triangles) for item in items):
            return None
        plan = BatchPlan(self.look.effect, self.look.maps, pages_of(self.look, atlas), meshes=painted)
        return BatchGeometry(plan, self.outfit, atlas)
