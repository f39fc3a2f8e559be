"""Which parts of an outfit cover which, and the faces that they hide."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import msgspec

from sprue.assets import Drawable
from sprue.core.arrays import Array, Pixels
from sprue.covering import Coverage, Hiding, Skin, hiding_of
from sprue.covering.opacity import opaque_faces
from sprue.covering.surface import Surface
from sprue.meshops.select import with_faces
from sprue.model import Cover, Resources
from sprue.model.recipes import Derive
from sprue.outfit.compose import Outfit, Part
from sprue.outfit.rest_pose import rest_pose


class _Step(msgspec.Struct, frozen=True, array_like=True):
    """A part on the way from the top model to another, with all that places it in the rest pose."""

    mesh: str
    bone: str
    matrix: tuple[float, ...]


Skins = dict[tuple[_Step, ...], Skin]
"""The parts that have been prepared for rays, by what places them."""


class Covering(msgspec.Struct, frozen=True):
    """The recipe of a `Coverage`: everything that decides what one garment does to one skin."""

    skin: tuple[_Step, ...]
    garment: tuple[_Step, ...]
    hidden: tuple[int, ...]
    """The garment's drawables that do not show."""
    textures: tuple[str, ...]
    """The colour maps of the garment that may have holes."""

    @property
    def files(self) -> tuple[str, ...]:
        """The files that the result is made from."""
        return (*(step.mesh for step in (*self.skin, *self.garment)), *self.textures)


class Covered(NamedTuple):
    """A part that garments cover."""

    garments: list[tuple[int, Cover]]
    """Each garment's number among the outfit's parts, and its `Cover` item for this part's layer."""
    drawables: list[Hiding]


def covered_parts(outfit: Outfit, resources: Resources) -> dict[int, Covered]:
    """Return what is hidden of each part that some `Cover` reaches, by the part's number."""
    if not outfit.has_covers:
        return {}
    found = coverages_of(outfit, resources.derived, resources.texture, {})
    return {
        number: Covered(
            [(garment, cover) for garment, cover, _ in over],
            hiding_of(outfit.parts[number].model.mesh.drawables, [coverage for _, _, coverage in over]),
        )
        for number, over in found.items()
    }


def coverages_of(
    outfit: Outfit, derived: Derive, texture: Callable[[str], Pixels], skins: Skins
) -> dict[int, list[tuple[int, Cover, Coverage]]]:
    """Return, for each covered part, each garment over it with its `Cover` item and its coverage.

    Outfits of one tree may share their `skins`, so that each is prepared for rays only once.
    """
    resting = _RestingOutfit(outfit, derived, texture, skins)
    found = {
        number: [
            (garment, cover, resting.coverage(number, garment))
            for garment, cover in garments_over(outfit, part)
        ]
        for number, part in enumerate(outfit.parts)
        if part.model.mesh.drawables
    }
    return {number: over for number, over in found.items() if over}


def garments_over(outfit: Outfit, skin: Part) -> Iterator[tuple[int, Cover]]:
    """Yield the parts that cover a skin. What a garment carries covers with it, and none covers itself."""
    covering: dict[int, Cover] = {}
    for number, part in enumerate(outfit.parts):
        own = (cover for cover in (part.link.covers if part.link else ()) if cover.layer == skin.tag)
        cover = next(own, None) or covering.get(part.parent or 0)
        if cover and skin.path[: len(part.path)] != part.path:
            covering[number] = cover
            yield number, cover


class _RestingOutfit:
    """An outfit in its rest pose. Each part is posed only if a coverage has to be made."""

    def __init__(
        self, outfit: Outfit, derived: Derive, texture: Callable[[str], Pixels], skins: Skins
    ) -> None:
        self._parts, self._derived, self._texture, self._skins = outfit.parts, derived, texture, skins
        self._garment = cache(self._make_garment)

    def coverage(self, skin: int, garment: int) -> Coverage:
        """Return what one part does to another, from the cache or the bake if it is there."""
        materials = (material for mesh in self._shown(garment) for material in mesh.shown_materials)
        textures = sorted({m.texture for m in materials if m.texture and m.alpha != "opaque"})
        hidden = tuple(sorted(self._parts[garment].hidden))
        recipe = Covering(self._steps(skin), self._steps(garment), hidden, tuple(textures))
        arrays = self._derived(recipe, partial(self._make_coverage, skin, garment))
        return Coverage.checked(
            arrays, self._parts[skin].model.mesh.drawables, self._parts[garment].model.path
        )

    def _make_coverage(self, skin: int, garment: int) -> dict[str, Array]:
        return self._skin(skin).coverage(self._garment(garment))._asdict()

    def _skin(self, number: int) -> Skin:
        if (steps := self._steps(number)) not in self._skins:
            meshes, size = self._parts[number].model.mesh.drawables, self._skin(0).size if number else None
            self._skins[steps] = Skin(meshes, rest_pose(self._parts, number), size)
        return self._skins[steps]

    def _make_garment(self, number: int) -> Surface:
        solid = (with_faces(mesh, opaque_faces(mesh, self._texture)) for mesh in self._shown(number))
        return Surface.of(solid, rest_pose(self._parts, number))

    def _shown(self, number: int) -> list[Drawable]:
        part = self._parts[number]
        meshes = zip(part.model.mesh.drawables, part.surfaces, strict=True)
        return [
            replace(mesh, materials=tuple(map(own.applied_to, mesh.materials))) if own.overrides else mesh
            for index, (mesh, own) in enumerate(meshes)
            if index not in part.hidden
        ]

    def _steps(self, number: int) -> tuple[_Step, ...]:
        part = self._parts[number]
        if part.link is None or part.parent is None:
            return (_Step(part.model.definition.mesh, "", ()),)
        own = _Step(part.model.definition.mesh, part.link.bone, tuple(part.matrix.ravel().tolist()))
        return (*self._steps(part.parent), own)
