"""The meshes that an outfit shows, which the passes edit and export reads."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from sprue.assets import Drawable, Material, TextureRef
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


class Pages(NamedTuple):
    """The pages that an outfit's textures are packed into."""

    files: Mapping[str, bytes]
    """The file of each page, by its key."""
    sources: frozenset[str]
    """The keys of the textures that the outfit had before."""


NO_PAGES = Pages({}, frozenset())


@dataclass(frozen=True, eq=False)
class OutfitOptions:
    """What decides an outfit's meshes and batches, apart from the outfit. Caches compare it by identity."""

    atlas: Mapping[str, AtlasPlace] = field(default_factory=dict)
    """The place of each texture, by its key."""
    page_size: int | None = None
    """The longest side of the pages that each outfit's textures are packed into, or `None` for no packing."""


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
            for textures, maps, own in split_by_maps(mesh, surface.textures):
                meshes.append(OutfitMesh(number, index, textures, maps, surface.effect, own))
    return meshes


def split_by_maps(
    mesh: Drawable, textures_of: Callable[[Material], Textures]
) -> Iterator[tuple[Textures, Maps, Drawable]]:
    """Yield each set of textures and other maps that a mesh's materials have, with the faces that have it."""
    alike: dict[tuple[Textures, Maps], list[int]] = {}
    for used in mesh.used_materials:
        material = mesh.materials[used]
        alike.setdefault((textures_of(material), material.with_texture(None).maps), []).append(used)
    for (textures, maps), materials in alike.items():
        own = mesh if len(alike) == 1 else select(mesh, np.isin(mesh.triangle_materials, materials))
        yield textures, maps, own
