"""Works out, once for every renderer, how each range of a batch is drawn."""

from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from sprue.assets import Material
from sprue.core.arrays import Pixels
from sprue.core.errors import SprueError
from sprue.model import Resources
from sprue.outfit.geometry import BatchGeometry


class DrawMaterial(NamedTuple):
    """A range's material, with its texture loaded and its way of drawing decided."""

    source: Material
    texture: Pixels | None
    """(height, width, 4): the base-colour map, if it has one that can be read."""
    alpha: Literal["opaque", "mask", "blend"]
    """As the source says, except that what could blend is opaque if nothing shows through it."""
    cull: bool
    """Whether the backs of faces may be left out. They show through the holes that cuts leave."""
    failure: SprueError | None = None
    """Why its texture cannot be read."""


_resolved: WeakKeyDictionary[BatchGeometry, tuple[DrawMaterial, ...]] = WeakKeyDictionary()


def draw_materials(geometry: BatchGeometry, resources: Resources) -> tuple[DrawMaterial, ...]:
    """The material of each range. They are kept for as long as the geometry lives, unless one failed."""
    if known := _resolved.get(geometry):
        return known
    keys = dict.fromkeys(span.material.texture for span in geometry.ranges)
    textures = {key: _load(key, resources) for key in keys}
    materials = []
    for span in geometry.ranges:
        source, (pixels, see_through, failure) = span.material, textures[span.material.texture]
        solid = source.alpha == "blend" and not see_through and geometry.colors[span.vertices, 3].min() >= 1
        cull = not (geometry.cut or source.double_sided)
        materials.append(DrawMaterial(source, pixels, "opaque" if solid else source.alpha, cull, failure))
    if not any(material.failure for material in materials):
        _resolved[geometry] = tuple(materials)
    return tuple(materials)


def _load(key: str | None, resources: Resources) -> tuple[Pixels | None, bool, SprueError | None]:
    """A texture's pixels, whether any of them is not solid, and the failure to read it."""
    try:
        pixels = None if key is None else resources.texture(key)
    except SprueError as error:
        return None, False, error
    return pixels, pixels is not None and bool(pixels[..., 3].min() < 255), None
