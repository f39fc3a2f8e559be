"""Sections: the drawables of a part that always show together, and are always painted alike.

An outfit has a section whole or not at all. So a section is what outfits share, and what is simplified as
one, with no crack between its drawables or its materials.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
import numpy as np

from sprue.assets import Drawable
from sprue.core.arrays import Array
from sprue.core.digests import digest
from sprue.meshops.select import split_by_material
from sprue.meshops.simplify import Collapses, collapses_of, simplified
from sprue.model import Model
from sprue.model.recipes import Derive
from sprue.outfit.compose import Outfit
from sprue.outfit.meshes import OutfitMesh


class Simplifying(msgspec.Struct, frozen=True):
    """The recipe of a section's `Collapses`."""

    mesh: str
    shape: str
    """A digest of the section's vertices, faces and bindings, as the passes have left them."""

    @property
    def files(self) -> tuple[str, ...]:
        """The mesh file."""
        return (self.mesh,)


class Section(NamedTuple):
    """The meshes of one section of one part. Each has one material."""

    model: Model
    items: list[OutfitMesh]

    @property
    def shape(self) -> str:
        """A digest that is equal for sections that differ only in their materials' colours and textures."""
        meshes = [item.mesh for item in self.items]
        arrays = [array for mesh in meshes for array in _arrays_of(mesh, self.model.rig.rest_world)]
        names = [
            (item.drawable, item.mesh.joint, [(t.name, t.weight) for t in item.mesh.morphs])
            for item in self.items
        ]
        mapped = [(bool(mesh.materials[0].maps), mesh.materials[0].placement()) for mesh in meshes]
        return digest(
            repr((names, mapped, [array.shape for array in arrays])), *(a.tobytes() for a in arrays)
        )

    def collapses(self, derived: Derive) -> Collapses:
        """Return how it is simplified, from the cache or the bake if it is there."""
        meshes = [item.mesh for item in self.items]
        rest = self.model.rig.rest_world
        file = self.model.definition.mesh
        arrays = derived(Simplifying(file, self.shape), lambda: collapses_of(meshes, rest)._asdict())
        return Collapses.checked(arrays, sum(len(mesh.vertices) for mesh in meshes), file)

    def simplified(self, collapses: Collapses, step: int) -> list[OutfitMesh]:
        """Return its items after so many of its collapses. Some may have no face left."""
        meshes = simplified([item.mesh for item in self.items], self.model.rig.rest_world, collapses, step)
        return [item._replace(mesh=mesh) for item, mesh in zip(self.items, meshes, strict=True)]


@lru_cache(1024)
def section_drawables(model: Model) -> tuple[tuple[int, ...], ...]:
    """Return the drawables of each section: those of one visibility group that the same lines name."""
    naming: dict[str, list[tuple[int, int]]] = {}
    for number, link in enumerate((model.definition.default, *model.definition.links)):
        named: tuple[Any, ...] = link.disabled_meshes, link.enabled_meshes, link.overrides, link.tints
        for kind, items in enumerate(named):
            for item in (item for item in items if item.mesh):
                naming.setdefault(item.mesh, []).append((number, kind))
    sections: dict[object, list[int]] = {}
    for index, (drawable, group) in enumerate(
        zip(model.mesh.drawables, model.visibility.groups, strict=True)
    ):
        sections.setdefault((group, *naming.get(drawable.name, ())), []).append(index)
    return tuple(map(tuple, sections.values()))


def section_of(model: Model, part: int, drawables: Sequence[int], meshes: Iterable[OutfitMesh]) -> Section:
    """Pick one section of one part from an outfit's meshes. It has no items if nothing of it is left."""
    own = (item for item in meshes if item.part == part and item.drawable in drawables)
    return Section(model, [item._replace(mesh=mesh) for item in own for mesh in split_by_material(item.mesh)])


def sections_of(outfit: Outfit, meshes: Sequence[OutfitMesh]) -> Iterator[tuple[int, Section]]:
    """Yield each section of which an outfit's meshes have something, with the number of its part."""
    for number, part in enumerate(outfit.parts):
        for drawables in section_drawables(part.model):
            if (section := section_of(part.model, number, drawables, meshes)).items:
                yield number, section


def _arrays_of(mesh: Drawable, rest: Array) -> list[Array]:
    morphs = [array for target in mesh.morphs for array in (target.rows, *target.deltas.values())]
    bindings: list[Array] = [mesh.joints, mesh.offsets, rest[mesh.joints].astype(np.float32)]
    return [*mesh.vertices.columns.values(), mesh.triangles, *bindings, *morphs]
