"""Materials that are shaded in linear light, as the kernels take them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sprue.assets import Material
from sprue.assets.color import to_linear
from sprue.assets.material import BASE_COLOR, EMISSIVE, METALLIC_ROUGHNESS, NORMAL, OCCLUSION
from sprue.core.arrays import Array, frozen
from sprue.core.errors import SprueError
from sprue.kernels.raster_light import Factors, Textures
from sprue.kernels.simd import LANES
from sprue.rendering.cpu.studio import studio_tables
from sprue.rendering.cpu.textures import Texture, texture_of
from sprue.scene import DrawMaterial

DRAWN_MAPS = (BASE_COLOR, NORMAL, METALLIC_ROUGHNESS, OCCLUSION, EMISSIVE)
"""The maps, in the order of `kernels.raster_queue`."""


class Surface(NamedTuple):
    """A material, ready to shade."""

    textures: Textures
    factors: Factors
    faults: tuple[str, ...] = ()
    """Why each map that is left out cannot be read."""


def surface_of(material: DrawMaterial, tint: Array | None = None) -> Surface:
    """Return a material whose shading is not plain, with its base colour times a (3,) sRGB tint.

    Only a base-colour map that cannot be read raises a `SprueError`. Any other is left out.
    """
    if (key := (Surface, material.source)) not in material.prepared:
        material.prepared[key] = _load(material)
    surface: Surface = material.prepared[key]
    if tint is None:
        return surface
    colour = _linear(np.multiply(material.source.color, [*tint, 1]))
    return surface._replace(factors=surface.factors._replace(colour=colour))


def surface_from(material: Material, maps: Sequence[Texture]) -> Surface:
    """Return a material's factors with the five textures of `DRAWN_MAPS`. A missing one is `Texture()`."""
    textures = *maps, *studio_tables()
    texels, levels = zip(*(texture.mipmaps for texture in textures), strict=True)
    tables = np.zeros((len(textures), 3, LANES), np.float32)
    for table, own in zip(tables, levels, strict=True):
        table.view(np.int32)[0, : len(own)], table[1:, : len(own)] = own[:, 0], own[:, 1:].T
    filterings = tuple(texture.filtering for texture in textures)
    red, green, blue = (np.float32(part * material.emissive_strength) for part in material.emissive)
    numbers = material.metallic, material.roughness, material.normal_scale, material.occlusion_strength
    metallic, roughness, scale, strength = map(np.float32, numbers)
    colour = _linear(np.array(material.color))
    factors = Factors(colour, (red, green, blue), metallic, roughness, scale, strength, material.unlit)
    return Surface(Textures(texels, levels, filterings, frozen(tables, np.float32)), factors)


def _load(material: DrawMaterial) -> Surface:
    maps, faults = dict.fromkeys(DRAWN_MAPS, Texture()), {}
    maps[BASE_COLOR] = texture_of(material)
    for name in () if material.source.unlit else DRAWN_MAPS[1:]:
        if ref := material.packed.map(name):
            try:
                maps[name] = texture_of(material, name)
            except SprueError as error:
                faults[ref.key] = str(error)
    readable = material.packed.with_keys(lambda key: None if key in faults else key)
    return surface_from(readable, list(maps.values()))._replace(faults=tuple(faults.values()))


def _linear(colour: Array) -> tuple[np.float32, ...]:
    return tuple(to_linear(colour).astype(np.float32))
