"""A scene as the rasteriser takes it: skinned vertices, and runs of faces that are drawn alike."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from sprue.core.arrays import Array, Floats, Ints
from sprue.rendering.cpu.mipmaps import UNTEXTURED, Mipmaps
from sprue.rendering.cpu.textures import texture_of
from sprue.scene import DrawItem, DrawMaterial, Scene

_MOST_KEPT_VERTICES = 4_000_000


class Patch(NamedTuple):
    """Faces of one material."""

    faces: Ints
    """(T, 3) indices of vertices."""
    texture: Mipmaps = UNTEXTURED
    cull: bool = True
    cutoff: int = 0
    """The alpha, out of 255, from which a sample is solid."""
    blend: bool = False
    """Whether fainter samples are blended, rather than left out."""


class Mesh(NamedTuple):
    """Posed vertices in the world, and the faces between them."""

    positions: Floats
    normals: Floats
    uvs: Floats
    colors: Floats
    patches: list[Patch]
    origin: Array | None = None
    """(3,): where its wearer stands, if it casts a shadow."""


class Meshes:
    """The meshes of a scene. They are skinned once, or on each pass if a crowd is too large to keep them."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        vertices = sum(len(item.palettes) * len(item.geometry.positions) for item in scene.items)
        self._kept = list(self._skinned()) if vertices <= _MOST_KEPT_VERTICES else None

    def __iter__(self) -> Iterator[Mesh]:
        return self._skinned() if self._kept is None else iter(self._kept)

    def _skinned(self) -> Iterator[Mesh]:
        for item, wearer in self._scene.wearers():
            vertices = item.positions(wearer), item.normals(wearer), item.geometry.uvs, item.geometry.colors
            yield Mesh(
                *vertices, _patches(item, wearer), None if item.origins is None else item.origins[wearer]
            )


def _patches(item: DrawItem, wearer: int) -> list[Patch]:
    """Join neighbouring ranges that are drawn alike, except those that blend and must be sorted by depth."""

    def manner(index: int) -> tuple[object, ...]:
        material = item.materials[index]
        source, alpha = material.source, material.alpha_with(texture_of(material).see_through)
        return (index,) if alpha == "blend" else (source.texture, alpha, source.alpha_cutoff, material.cull)

    runs = (list(run) for _, run in groupby(item.shown(wearer), manner))
    return [_patch(item.faces(wearer, run), item.materials[run[0]]) for run in runs]


def _patch(faces: Ints, material: DrawMaterial) -> Patch:
    mipmaps, see_through = texture_of(material)
    source, alpha = material.source, material.alpha_with(see_through)
    cutoff = (
        math.ceil(min(max(source.alpha_cutoff, 0), 2) * 255) if alpha == "mask" else 255 * (alpha == "blend")
    )
    return Patch(faces, mipmaps, material.cull, cutoff, alpha == "blend")
