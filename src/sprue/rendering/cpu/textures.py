"""Loads each texture of a context once, straight from its file into mipmaps."""

from typing import NamedTuple

from sprue.core.arrays import Pixels
from sprue.formats.images import decode_strips
from sprue.model import Resources
from sprue.model.resources import image_bytes
from sprue.rendering.cpu.mipmaps import UNTEXTURED, Mipmaps, mipmaps_of
from sprue.scene import DrawMaterial


class Texture(NamedTuple):
    """A base-colour map, ready to draw."""

    mipmaps: Mipmaps = UNTEXTURED
    see_through: bool = False
    """Whether any of its pixels is not solid."""


def texture_of(material: DrawMaterial) -> Texture:
    """Return a material's base-colour map. One that cannot be read raises a `SprueError`."""
    key, alpha = material.source.texture, material.source.alpha != "opaque"
    if key is None:
        return Texture()
    if (key, alpha) not in material.prepared:
        material.prepared[key, alpha] = _load(material.resources, key, alpha)
    texture: Texture = material.prepared[key, alpha]
    return texture


def _load(resources: Resources, key: str, alpha: bool, *, in_memory: bool = False) -> Texture:
    image, see_through = decode_strips(image_bytes(resources, key), key), False

    def noted(rows: Pixels) -> Pixels:
        nonlocal see_through
        see_through = see_through or (alpha and bool(rows[..., 3].min() < 255))
        return rows

    try:
        mipmaps = mipmaps_of(image._replace(rows=map(noted, image.rows)), alpha=alpha, in_memory=in_memory)
    except OSError:  # a full or read-only disk costs only memory
        return _load(resources, key, alpha, in_memory=True)
    return Texture(mipmaps, see_through)
