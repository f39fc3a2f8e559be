"""Limits the size of an asset's images, and counts the memory that they take."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace

from sprue.assets import Asset, Material, TextureRef
from sprue.assets.material import BASE_COLOR
from sprue.atlasing.encoding import closest_jpeg, smallest_png
from sprue.atlasing.resampling import Filter, Kind, kind_of, shrunk
from sprue.core import arguments, limits
from sprue.core.names import Names
from sprue.formats.images import decode_image, decode_strips, image_suffix


def limit_textures(asset: Asset, most: int) -> Asset:
    """Return an asset none of whose images has a side of over `most` pixels.

    A larger image keeps its proportions, and is a JPEG file if it was one. The others keep their bytes.
    One that serves as two kinds of map, such as colour and normals, is shrunk once for each.

    Raises:
        SprueError: `most` is not a whole number of pixels, or an image cannot be read.
    """
    most = arguments.whole(most, "most", 1, limits.IMAGE_SIDE.most)
    uses: dict[str, dict[Kind, list[Filter]]] = {
        key: {} for key, data in asset.images.items() if max(image_size(data, key)) > most
    }
    if not uses:
        return asset
    for material in (material for drawable in asset.drawables for material in drawable.materials):
        for name, ref in material.maps:
            if ref.key in uses:
                uses[ref.key].setdefault(kind_of(name), []).append(filter_of(material, name, ref))
    images, names, keys = dict(asset.images), Names(asset.images), dict[tuple[str, Kind], str]()
    for key, kinds in uses.items():
        for number, filters in enumerate(kinds.values() or [[Filter("color", by_alpha=True)]]):
            own = keys[key, filters[0].kind] = names.claim(*posixpath.splitext(key)) if number else key
            images[own] = _limited(asset.images[key], key, most, _suiting_all(filters))

    def with_own_keys(material: Material) -> Material:
        for name, ref in material.maps:
            material = material.with_texture(keys.get((ref.key, kind_of(name)), ref.key), name)
        return material

    drawables = (
        replace(mesh, materials=tuple(map(with_own_keys, mesh.materials))) for mesh in asset.drawables
    )
    return replace(asset, drawables=tuple(drawables), images=images)


def texture_bytes(asset: Asset) -> int:
    """Return the GPU memory of an asset's images, as RGBA8 with every mipmap. Only headers are read."""
    return sum(
        4 * max(width >> level, 1) * max(height >> level, 1)
        for width, height in (image_size(data, key) for key, data in asset.images.items())
        for level in range(max(width, height).bit_length())
    )


def image_size(data: bytes, name: str) -> tuple[int, int]:
    """Return the width and the height that an image's header gives. Errors quote `name`."""
    return decode_strips(data, name)[:2]


def filter_of(material: Material, name: str, ref: TextureRef) -> Filter:
    """Return how one of a material's maps is shrunk."""
    by_alpha = name == BASE_COLOR and material.alpha != "opaque"
    is_cut_out = by_alpha and material.alpha == "mask" and material.color[3] > 0
    cutoff = material.alpha_cutoff / material.color[3] if is_cut_out else None
    return Filter(kind_of(name), by_alpha, cutoff, ref.sampler.mag_filter == "nearest")


def _suiting_all(filters: Sequence[Filter]) -> Filter:
    """Return one filter for all the uses of an image as one kind of map."""
    cutoffs = {each.cutoff for each in filters if each.by_alpha}
    cutoff = next(iter(cutoffs)) if len(cutoffs) == 1 else None
    return Filter(filters[0].kind, bool(cutoffs), cutoff, all(each.nearest for each in filters))


def _limited(data: bytes, key: str, most: int, how: Filter) -> bytes:
    size = image_size(data, key)
    width, height = (max(round(side * most / max(size)), 1) for side in size)
    pixels = shrunk(decode_image(data, key), (width, height), how)
    return closest_jpeg(pixels)[0] if image_suffix(data) == ".jpg" else smallest_png(pixels)
