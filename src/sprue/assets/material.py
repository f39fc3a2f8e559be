"""Materials. Code that only carries textures uses `texture_keys` and `with_keys`, and names no map."""

from collections.abc import Callable
from typing import Literal

import msgspec
from msgspec.structs import replace

BASE_COLOR = "base_color"

MAPS = {
    BASE_COLOR: "pbrMetallicRoughness/baseColorTexture",
}
"""The maps that a material can have, each with its place in a glTF material."""


class TextureRef(msgspec.Struct, frozen=True):
    """A material's use of a texture."""

    key: str
    """As read, the image's name in the file; once baked, a key for `Resources.texture`."""


class Material(msgspec.Struct, frozen=True):
    """How a surface looks. The defaults are a white surface, rough and not metal."""

    name: str = ""
    color: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    """sRGB and alpha, from 0 to 1. It multiplies the base-colour map and the vertex colours."""
    alpha: Literal["opaque", "mask", "blend"] = "blend"
    """How alpha is used. Only glTF files state it, and other formats blend."""
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    metallic: float = 0.0
    roughness: float = 1.0
    emissive: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Linear RGB. `metallic`, `roughness` and `emissive` run from 0 to 1, as in glTF."""
    maps: tuple[tuple[str, TextureRef], ...] = ()
    """Pairs of a name in `MAPS` and its texture, sorted by name. Unlike a dict, they can be hashed."""

    @property
    def texture(self) -> str | None:
        """The key of the base-colour map, if there is one."""
        return next((ref.key for name, ref in self.maps if name == BASE_COLOR), None)

    def texture_keys(self) -> list[str]:
        """Return the key of every map."""
        return [ref.key for _, ref in self.maps]

    def with_texture(self, key: str | None, name: str = BASE_COLOR) -> "Material":
        """Return a copy whose map `name` shows the texture `key`, or lacks that map if there is no key."""
        maps = dict(self.maps)
        old = maps.pop(name, None)
        if key:
            maps[name] = replace(old, key=key) if old else TextureRef(key)
        return replace(self, maps=tuple(sorted(maps.items())))

    def with_keys(self, change: Callable[[str], str | None]) -> "Material":
        """Return a copy with `change` applied to every key. A map whose key becomes `None` is dropped."""
        maps = ((name, replace(ref, key=key)) for name, ref in self.maps if (key := change(ref.key)))
        return replace(self, maps=tuple(maps))
