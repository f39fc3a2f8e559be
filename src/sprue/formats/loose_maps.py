"""Packs the separate opacity, metal and roughness maps of FBX and MTL into the maps of glTF's model."""

import posixpath
from collections.abc import Callable, Mapping

import numpy as np
from msgspec.structs import replace
from PIL import Image

from sprue.assets import Material, TextureRef
from sprue.assets.material import BASE_COLOR, LOOSE_MAPS, METALLIC, METALLIC_ROUGHNESS, OPACITY, ROUGHNESS
from sprue.core.arrays import Pixels
from sprue.core.digests import digest
from sprue.core.png import encode_png
from sprue.formats.images import decode_image

_GREEN, _BLUE, _ALPHA = 1, 2, 3

_PACKED = {BASE_COLOR: {OPACITY: _ALPHA}, METALLIC_ROUGHNESS: {ROUGHNESS: _GREEN, METALLIC: _BLUE}}
"""For each map of glTF's, the loose maps that go into it, with the channel that each multiplies."""


class MapPacker:
    """Packs materials' loose maps. Each combination of images is made once."""

    def __init__(self, image: Callable[[str], bytes]) -> None:
        """`image` returns the file behind a texture's key."""
        self._source = image
        self._made: dict[str, bytes] = {}

    def image(self, key: str) -> bytes:
        """Return the file behind a key of a packed material."""
        return self._made[key] if key in self._made else self._source(key)

    def packed(self, material: Material) -> Material:
        """Return a material without loose maps. A packed map lies where the first of its sources does.

        Raises:
            SprueError: One of the images that are to be packed cannot be read.
        """
        for name, channels in _PACKED.items():
            refs = {own: ref for own in (name, *channels) if (ref := material.map(own))}
            if refs.keys() - {name}:
                first = next(iter(refs.values()))
                material = material.with_map(name, replace(first, key=self._make(name, refs)))
        return replace(material, maps=tuple(item for item in material.maps if item[0] not in LOOSE_MAPS))

    def _make(self, name: str, refs: Mapping[str, TextureRef]) -> str:
        """Make one packed image from the textures of its maps, and return its key."""
        keys = {own: ref.key for own, ref in refs.items()}
        stem = posixpath.splitext(next(iter(keys.values())))[0]
        key = f"{stem}_{'_'.join(own for own in keys if own != name)}_{digest(repr(keys).encode())[:6]}.png"
        if key not in self._made:
            images = {own: decode_image(self._source(each), each) for own, each in keys.items()}
            height, width, _ = np.max([image.shape for image in images.values()], axis=0).tolist()
            pixels = np.full((height, width, 4), 255, np.uint8)
            if name in images:
                # Channel by channel, or Pillow would premultiply them and blacken clear pixels.
                channels = np.moveaxis(images.pop(name), 2, 0)
                pixels = np.dstack([_resized(channel, width, height) for channel in channels])
            for own, image in images.items():
                channel = pixels[..., _PACKED[name][own]]
                channel[:] = (channel * _resized(_levels(own, image), width, height).astype(int) + 127) // 255
            self._made[key] = encode_png(pixels, fast=True, trim_alpha=True)
        return key


def _levels(name: str, image: Pixels) -> Pixels:
    """Return the (height, width) values of a loose map: its grey, or its alpha if an opacity map has any."""
    if name == OPACITY and image[..., _ALPHA].min() < 255:
        return image[..., _ALPHA]
    return np.asarray(Image.fromarray(image).convert("L"))


def _resized(image: Pixels, width: int, height: int) -> Pixels:
    return np.asarray(Image.fromarray(image).resize((width, height), Image.Resampling.BILINEAR))
