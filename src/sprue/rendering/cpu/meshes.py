"""A scene as the rasteriser takes it: skinned vertices, and runs of faces that are drawn alike."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sprue.assets.color import to_linear
from sprue.assets.material import Alpha
from sprue.core.arrays import Array, Floats, Ints, frozen
from sprue.kernels.raster_normals import mirrors
from sprue.kernels.raster_pbr import Varyings
from sprue.kernels.raster_texture import Filtering
from sprue.outfit.geometry import BatchGeometry
from sprue.rendering.cpu.mipmaps import UNTEXTURED, Mipmaps
from sprue.rendering.cpu.surfaces import DRAWN_MAPS, Surface, surface_of
from sprue.rendering.cpu.textures import SMOOTH, texture_of
from sprue.scene import DrawItem, DrawMaterial, Scene

_MOST_KEPT_VERTICES = 4_000_000
NO_TANGENTS: Floats = frozen(np.zeros((0, 4)), np.float32)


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
    filtering: Filtering = SMOOTH
    surface: Surface | None = None
    """The material, if it is shaded in linear light. Then `texture` serves only for its alpha."""


class Mesh(NamedTuple):
    """Posed vertices in the world, and the faces between them."""

    positions: Floats
    normals: Floats
    uvs: Floats
    colors: Floats
    patches: list[Patch]
    origin: Array | None = None
    """(3,): where its wearer stands, if it casts a shadow."""
    varyings: Varyings | None = None
    """The vertices as a patch with a `surface` needs them, if there is such a patch."""
    is_frozen: bool = False

    def frozen(self) -> "Mesh":
        """Return the mesh with read-only float32 vertices. Numba would compile anew for any other mix."""
        positions, normals, uvs, colors = [frozen(array, np.float32) for array in self[:4]]
        return Mesh(positions, normals, uvs, colors, self.patches, self.origin, self.varyings, True)


class Meshes:
    """The meshes of a scene. They are skinned once, or on each pass if a crowd is too large to keep them."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        vertices = sum(len(item.palettes) * len(item.geometry.positions) for item in scene.items)
        self._kept = list(self._skinned()) if vertices <= _MOST_KEPT_VERTICES else None

    def __iter__(self) -> Iterator[Mesh]:
        return self._skinned() if self._kept is None else iter(self._kept)

    def _skinned(self) -> Iterator[Mesh]:
        return (_mesh(item, wearer) for item, wearer in self._scene.wearers())


def _mesh(item: DrawItem, wearer: int) -> Mesh:
    tint, colors = None if item.tints is None else item.tints[wearer], item.geometry.colors
    mesh = Mesh(
        item.positions(wearer),
        item.normals(wearer),
        item.geometry.uvs,
        colors if tint is None else colors * np.append(tint, np.float32(1)),
        _kept_patches(item, wearer, tint),
        None if item.origins is None else item.origins[wearer],
    ).frozen()
    if not any(patch.surface for patch in mesh.patches):
        return mesh
    tangents = NO_TANGENTS
    if (own := item.geometry.attributes.get("tangents")) is not None:
        tangents = item.tangents(wearer) * np.abs(own[:, 3:])  # a face finds better ones than the generated
    return mesh._replace(varyings=Varyings(*mesh[:2], frozen(tangents, np.float32), *_paint(item)))


_painted: WeakKeyDictionary[BatchGeometry, tuple[Floats, tuple[Floats, ...]]] = WeakKeyDictionary()


def _paint(item: DrawItem) -> tuple[Floats, tuple[Floats, ...]]:
    """Return the linear vertex colours, and the places in each map. They are kept with the geometry."""
    if (geometry := item.geometry) not in _painted:
        colors = geometry.attributes.get("colors")
        linear = np.ones((len(geometry.positions), 4)) if colors is None else to_linear(colors)
        uvs = tuple(frozen(geometry.map_uvs(name), np.float32) for name in DRAWN_MAPS)
        _painted[geometry] = frozen(linear, np.float32), uvs
    return _painted[geometry]


_patched: WeakKeyDictionary[BatchGeometry, tuple[object, list[Patch]]] = WeakKeyDictionary()


def _kept_patches(item: DrawItem, wearer: int, tint: Floats | None) -> list[Patch]:
    """Return a wearer's patches. They seldom change from one moment to the next, so the last are kept."""
    mirrored = mirrors(item.palettes[wearer])
    key = item.materials, item.visible[wearer].tobytes(), mirrored.tobytes(), tint is None or tint.tobytes()
    if (kept := _patched.get(item.geometry)) is None or kept[0] != key:
        kept = _patched[item.geometry] = key, _patches(item, wearer, tint)
    return kept[1]


def _patches(item: DrawItem, wearer: int, tint: Floats | None) -> list[Patch]:
    """Join neighbouring ranges that are drawn alike, except those that blend and must be sorted by depth."""

    def manner(index: int) -> tuple[object, ...]:
        material = item.materials[index]
        source, texture = material.packed, texture_of(material)
        if (alpha := material.alpha_with(texture.see_through)) == "blend":
            return (index,)
        if material.shading != "plain":
            return source, alpha, material.cull
        return source.texture, texture.filtering, alpha, source.alpha_cutoff, material.cull

    runs = (list(run) for _, run in groupby(item.shown(wearer), manner))
    return [_patch(item.faces(wearer, run), item.materials[run[0]], tint) for run in runs]


def _patch(faces: Ints, material: DrawMaterial, tint: Floats | None) -> Patch:
    mipmaps, see_through, filtering = texture_of(material)
    alpha = material.alpha_with(see_through)
    surface = None if material.shading == "plain" else surface_of(material, tint)
    return Patch(
        faces, mipmaps, material.cull, cutoff_of(material, alpha), alpha == "blend", filtering, surface
    )


def cutoff_of(material: DrawMaterial, alpha: Alpha) -> int:
    """Return the alpha, out of 255, from which a sample of a material is solid under an alpha mode."""
    if alpha == "mask":
        return math.ceil(min(max(material.source.alpha_cutoff, 0), 2) * 255)
    return 255 * (alpha == "blend")
