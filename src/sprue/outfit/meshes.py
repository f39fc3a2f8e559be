"""The meshes that an outfit shows, which the passes edit and export reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from sprue.assets import Drawable, TextureRef
from sprue.meshops.select import select
from sprue.model import Resources
from sprue.outfit.compose import Outfit
from sprue.outfit.overrides import Textures

Maps = tuple[tuple[str, TextureRef], ...]


class OutfitMesh(NamedTuple):
    """The faces of one drawable that have the same textures. It is bound to the rig of its part."""

    part: int
    """An index into `Outfit.parts`."""
    drawable: int
    """An index into the drawables of that part's mesh."""
    textures: Textures
    maps: Maps
    """The materials' maps other than the base colour, which is slot 0 of `textures`."""
    effect: str | None
    mesh: Drawable
    """The faces, whose materials have the tints and the texture that the description has left in slot 0."""

    @property
    def source(self) -> object:
        """A key that tells the meshes of an outfit apart, and stays the same when one is edited or split."""
        return self.part, self.drawable, self.textures, self.maps


class AtlasPlace(NamedTuple):
    """Where a host has put a texture."""

    page: str
    rectangle: tuple[float, float, float, float]
    """Left, top, width and height, as parts of the page."""


@dataclass(frozen=True, eq=False)
class OutfitOptions:
    """What decides an outfit's meshes and batches, apart from the outfit. Caches compare it by identity."""

    atlas: Mapping[str, AtlasPlace] = field(default_factory=dict)
    """The place of each texture, by its key."""


@dataclass(frozen=True)
class PassContext:
    """What a pass may read. Contexts whose `key`, `options` and `detail` are equal share their results."""

    outfit: Outfit = field(compare=False)
    resources: Resources = field(compare=False)
    options: OutfitOptions
    key: object
    detail: float = 1.0
    """The part of the triangles to keep."""


def meshes_of(outfit: Outfit) -> list[OutfitMesh]:
    """List the drawables that no link hides, part by part, each split where its textures differ."""
    meshes = []
    for number, part in enumerate(outfit.parts):
        for index, (mesh, surface) in enumerate(zip(part.model.mesh.drawables, part.surfaces, strict=True)):
            if index in part.hidden:
                continue
            if surface.overrides.get(0) or surface.tints:
                mesh = replace(mesh, materials=tuple(map(surface.applied_to, mesh.materials)))
            alike: dict[tuple[Textures, Maps], list[int]] = {}
            for used in mesh.used_materials:
                material = mesh.materials[used]
                other_maps = material.with_texture(None).maps
                alike.setdefault((surface.textures(material), other_maps), []).append(used)
            for (textures, maps), materials in alike.items():
                own = mesh if len(alike) == 1 else select(mesh, np.isin(mesh.triangle_materials, materials))
                meshes.append(OutfitMesh(number, index, textures, maps, surface.effect, own))
    return meshes
