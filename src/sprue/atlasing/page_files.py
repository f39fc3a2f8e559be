"""Turns painted pages into the files and the maps of one material."""

from collections.abc import Sequence

import numpy as np

from sprue.assets import Material, Sampler, TextureRef
from sprue.assets.material import BASE_COLOR, METALLIC_ROUGHNESS, NORMAL, OCCLUSION
from sprue.atlasing.encoding import smallest_file, smallest_png
from sprue.atlasing.pages import Page
from sprue.atlasing.sources import Source, is_flat_normal
from sprue.core.png import encode_png
from sprue.formats.images import image_suffix

_OCCLUSION, _ROUGHNESS = 0, 1
"""The channels from which glTF reads occlusion and roughness."""


def with_pages(
    material: Material, pages: dict[str, Page], sources: Sequence[Source], sampler: Sampler, *, compact: bool
) -> tuple[Material, dict[str, bytes]]:
    """Return a material that has some pages as its maps, and their files, which are named after it.

    With `compact` the files are as small as their look allows. Otherwise they are exact, and quick to write.
    """
    images = {}
    for names, page in _combined(pages, material).items():
        textures = [source.textures[name] for source in sources for name in names if name in source.textures]
        from_jpeg = all(texture.is_jpeg for texture in textures)
        # A normal that is off by one step of a byte shows in a polished surface.
        is_exact = not textures or sampler.mag_filter == "nearest" or (NORMAL in names and not from_jpeg)
        if not compact:
            data = encode_png(page.pixels, fast=True, trim_alpha=True)
        elif is_exact or (BASE_COLOR in names and any(texture.is_palette for texture in textures)):
            data = smallest_png(page.pixels)
        else:
            data = smallest_file(*page, from_jpeg=from_jpeg)
        key = f"{material.name}_{'_'.join(names)}{image_suffix(data)}"
        images[key] = data
        for name in names:
            material = material.with_map(name, TextureRef(key, sampler=sampler))
    return material, images


def _combined(pages: dict[str, Page], material: Material) -> dict[tuple[str, ...], Page]:
    """Return the pages that change something, by the maps that each serves. One channel makes a grey page."""
    found: dict[tuple[str, ...], Page] = {(name,): page for name, page in pages.items()}
    if (normal := pages.get(NORMAL)) and is_flat_normal(normal.pixels[normal.used]).all():
        del found[NORMAL,]
    occlusion, surface = found.pop((OCCLUSION,), None), found.pop((METALLIC_ROUGHNESS,), None)
    if occlusion and occlusion.pixels[..., _OCCLUSION].min() == 255:
        occlusion = None
    if occlusion and surface and occlusion.used.shape == surface.used.shape:
        blue = surface.pixels[..., 2 if material.metallic else _ROUGHNESS]
        both = np.dstack([occlusion.pixels[..., 0], surface.pixels[..., 1], blue, surface.pixels[..., 3]])
        return found | {(OCCLUSION, METALLIC_ROUGHNESS): Page(both, occlusion.used | surface.used)}
    if occlusion:
        found[OCCLUSION,] = _with_channels(occlusion, [_OCCLUSION] * 3)
    if surface:
        found[METALLIC_ROUGHNESS,] = _with_channels(
            surface, [3, 1, 2] if material.metallic else [_ROUGHNESS] * 3
        )
    return found


def _with_channels(page: Page, channels: list[int]) -> Page:
    """Return a solid page whose red, green and blue are some of another's channels."""
    return page._replace(pixels=page.pixels.take([*channels, 3], 2))
