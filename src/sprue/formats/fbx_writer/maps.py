"""Rewrites a material's maps as FBX has them.

In FBX a texture replaces the factor beside it, where in glTF it multiplies that factor. So factors are
multiplied into copies of the images. Metal and roughness get a grey map each, and opacity goes into the
colour map's alpha, which is the one place where every importer looks for it.
"""

import posixpath
from collections.abc import Callable
from functools import cache

import numpy as np
from msgspec.structs import replace

from sprue.assets import Material, TextureRef
from sprue.assets.color import WHITE, to_linear, to_srgb
from sprue.assets.material import (
    BASE_COLOR,
    EMISSIVE,
    METALLIC,
    METALLIC_ROUGHNESS,
    NORMAL,
    OCCLUSION,
    OPACITY,
    ROUGHNESS,
)
from sprue.core.arrays import Array, Pixels
from sprue.core.digests import digest
from sprue.core.png import encode_png
from sprue.formats.images import decode_image, decode_strips
from sprue.formats.loose_maps import MapPacker

FBX_MAPS = {
    BASE_COLOR: "DiffuseColor",
    NORMAL: "NormalMap",
    EMISSIVE: "EmissiveColor",
    ROUGHNESS: "ShininessExponent",
    METALLIC: "ReflectionFactor",
    OPACITY: "TransparentColor",
    OCCLUSION: "AmbientColor",
}
"""The maps that are written, each with its property. Of the importers, only Sprue reads the last."""

_PACKED_CHANNELS = {ROUGHNESS: 1, METALLIC: 2}
_LEVELS = np.arange(256) / 255
_PNG_COLOR_TYPE, _PNG_ALPHA = 25, 4
"""An offset in a PNG file, and the bit there that marks an alpha channel."""


class MapBaker:
    """Makes the images that FBX materials need, each once."""

    def __init__(self, image: Callable[[str], bytes]) -> None:
        """`image` returns the file behind a texture's key."""
        self._packer = MapPacker(image)
        self._made: dict[str, bytes] = {}
        self.has_alpha = cache(self._has_alpha)
        """Whether any pixel of the image behind a key is not solid."""

    def image(self, key: str) -> bytes:
        """Return the file behind a key of a baked material."""
        return self._made[key] if key in self._made else self._packer.image(key)

    def baked(self, material: Material) -> Material:
        """Return a material that looks the same, has only `FBX_MAPS`, and has no factor that FBX ignores.

        An image that needs no change keeps its key. Other maps are left out; see `fbx_losses`.

        Raises:
            SprueError: One of the images cannot be read.
        """
        material = self._with_occlusion(self._with_emission(self.with_color(material)))
        for name in _PACKED_CHANNELS:
            material = self._with_grey(material, name)
        return replace(material, maps=tuple(item for item in material.maps if item[0] in FBX_MAPS))

    def with_color(self, material: Material) -> Material:
        """Return a material whose colour map, if it has one, holds its colour and its opacity map too.

        The opacity stays a factor beside a colour map that is solid throughout.
        """
        material = without_unused_alpha(material)
        base = material.map(BASE_COLOR)
        if opacity := material.map(OPACITY):
            pair = Material().with_map(BASE_COLOR, base).with_map(OPACITY, opacity)
            base = self._packer.packed(pair).map(BASE_COLOR)
            material = material.with_map(OPACITY, None)
        if base is None:
            return material
        factors, alpha = to_linear(np.array(material.color)), 1.0
        if not self.has_alpha(base.key):  # Blender heeds the opacity only if there is no alpha channel
            alpha, factors[3] = material.color[3], 1
            solid = alpha < 1 and _may_have_alpha(self.image(base.key))
        else:
            solid = material.alpha == "opaque"
        if solid or material.color[:3] != WHITE or factors[3] < 1:
            base = self._multiplied(base, factors, solid=solid)
        return replace(material.with_map(BASE_COLOR, base), color=(*WHITE, alpha))

    def _with_emission(self, material: Material) -> Material:
        ref = material.map(EMISSIVE)
        if ref is None or material.emissive == WHITE:
            return material
        if not any(material.emissive):  # the map is kept, for a game that makes it glow
            return replace(material, emissive=WHITE, emissive_strength=0.0)
        ref = self._multiplied(ref, np.append(material.emissive, 1), solid=True)
        return replace(material.with_map(EMISSIVE, ref), emissive=WHITE)

    def _with_occlusion(self, material: Material) -> Material:
        """Make the occlusion map grey. In glTF only its red counts; the rest may be metal and roughness."""
        if (ref := material.map(OCCLUSION)) is None:
            return material
        table = _table(1 + material.occlusion_strength * (_LEVELS - 1))
        ref = self._derived(ref, OCCLUSION, material.occlusion_strength, lambda pixels: table[pixels[..., 0]])
        return replace(material.with_map(OCCLUSION, ref), occlusion_strength=1.0)

    def _with_grey(self, material: Material, name: str) -> Material:
        """Give metal or roughness a grey map of its own, unless its factor makes it 0 everywhere."""
        factor, loose = getattr(material, name), material.map(name)
        ref = loose or material.map(METALLIC_ROUGHNESS)
        if ref is None or not factor:
            return material.with_map(name, None)

        def grey(pixels: Pixels) -> Pixels:
            return _table(_LEVELS * factor)[pixels[..., _PACKED_CHANNELS[name]]]

        if not loose or factor != 1:  # a loose map is grey, so any of its channels will do
            ref = self._derived(ref, name, factor, grey)
        return replace(material.with_map(name, ref), **{name: 1.0})

    def _multiplied(self, ref: TextureRef, factors: Array, *, solid: bool) -> TextureRef:
        """Multiply a texture in linear light by (4,) factors. `solid` leaves out its alpha."""
        tables = _table(to_srgb(to_linear(_LEVELS[:, None].repeat(4, 1)) * factors))

        def product(pixels: Pixels) -> Pixels:
            return np.dstack([tables[:, n][pixels[..., n]] for n in range(3 if solid else 4)])

        label = "solid" if (factors == 1).all() else _table(to_srgb(factors))[:3].tobytes().hex()
        return self._derived(ref, label, (factors.tolist(), solid), product)

    def _derived(
        self, ref: TextureRef, label: str, recipe: object, edit: Callable[[Pixels], Pixels]
    ) -> TextureRef:
        """Return a texture with an edited copy of its image. `recipe` tells the edits of one label apart."""
        key = f"{posixpath.splitext(ref.key)[0]}_{label}_{digest(repr((ref.key, recipe)).encode())[:6]}.png"
        if key not in self._made:
            pixels = edit(decode_image(self.image(ref.key), ref.key))
            self._made[key] = encode_png(pixels, fast=True, trim_alpha=pixels.ndim == 3)
        return replace(ref, key=key)

    def _has_alpha(self, key: str) -> bool:
        data = self.image(key)
        return _may_have_alpha(data) and any(r[..., 3].min() < 255 for r in decode_strips(data, key).rows)


def without_unused_alpha(material: Material) -> Material:
    """Return an opaque material with no alpha in its colour, and no opacity map. FBX would blend by them."""
    if material.alpha != "opaque":
        return material
    return replace(material.with_map(OPACITY, None), color=(*material.color[:3], 1.0))


def _may_have_alpha(data: bytes) -> bool:
    """Return `False` if an image file shows, without being decoded, that it has no alpha channel."""
    if data.startswith(b"\x89PNG") and len(data) > _PNG_COLOR_TYPE:
        return bool(data[_PNG_COLOR_TYPE] & _PNG_ALPHA) or b"tRNS" in data
    return not data.startswith(b"\xff\xd8")


def _table(values: Array) -> Pixels:
    return np.asarray(np.rint(values.clip(0, 1) * 255), np.uint8)
