"""Loads each texture of a context once, straight from its file into mipmaps."""

from functools import cache
from typing import NamedTuple

from sprue.assets.material import BASE_COLOR, EMISSIVE, Sampler
from sprue.core.arrays import Pixels
from sprue.formats.images import decode_strips
from sprue.kernels.raster_texture import CLAMP, LINEAR, MIRROR, NEAREST, NO_MIPMAPS, REPEAT, Filtering
from sprue.rendering.cpu.mipmaps import UNTEXTURED, Mipmaps, mipmaps_of
from sprue.scene import DrawMaterial

_WRAPS = {"repeat": REPEAT, "clamp": CLAMP, "mirror": MIRROR}
_FILTERS = {"linear": LINEAR, "nearest": NEAREST, "": NO_MIPMAPS}


@cache
def filtering_of(sampler: Sampler) -> Filtering:
    """Return a sampler as the kernels take it. A filter that it leaves open is the smoothest."""
    minified, _, between = (sampler.min_filter or "linear_mipmap_linear").partition("_mipmap_")
    filters = _FILTERS[sampler.mag_filter or "linear"], _FILTERS[minified], _FILTERS[between]
    return _WRAPS[sampler.wrap_u], _WRAPS[sampler.wrap_v], *filters


SMOOTH = filtering_of(Sampler())


class Texture(NamedTuple):
    """A map, ready to draw."""

    mipmaps: Mipmaps = UNTEXTURED
    see_through: bool = False
    """Whether any of its pixels is not solid."""
    filtering: Filtering = SMOOTH


def texture_of(material: DrawMaterial, name: str = BASE_COLOR) -> Texture:
    """Return one of a material's packed maps. One that cannot be read raises a `SprueError`."""
    if (ref := material.packed.map(name)) is None:
        return Texture()
    alpha = name == BASE_COLOR and material.source.alpha != "opaque"
    linear = name in (BASE_COLOR, EMISSIVE) and material.shading != "plain"
    if (key := (ref.key, alpha, linear)) not in material.prepared:
        material.prepared[key] = _load(material.image(ref.key), *key)
    mipmaps, see_through = material.prepared[key]
    return Texture(mipmaps, see_through, filtering_of(ref.sampler))


def _load(data: bytes, key: str, alpha: bool, linear: bool, in_memory: bool = False) -> tuple[Mipmaps, bool]:
    image, see_through = decode_strips(data, key), False

    def noted(rows: Pixels) -> Pixels:
        nonlocal see_through
        see_through = see_through or (alpha and bool(rows[..., 3].min() < 255))
        return rows

    try:
        strips = image._replace(rows=map(noted, image.rows))
        mipmaps = mipmaps_of(strips, alpha=alpha, linear=linear, in_memory=in_memory)
    except OSError:  # a full or read-only disk costs only memory
        return _load(data, key, alpha, linear, in_memory=True)
    return mipmaps, see_through
