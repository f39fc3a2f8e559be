"""Materials, in glTF's metallic-roughness model.

Code that only carries textures uses `texture_keys` and `with_keys`, and names no map.
"""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from sprue.core.arrays import Array

BASE_COLOR, METALLIC_ROUGHNESS = "base_color", "metallic_roughness"
NORMAL, OCCLUSION, EMISSIVE = "normal", "occlusion", "emissive"
OPACITY, METALLIC, ROUGHNESS = "opacity", "metallic", "roughness"

MAPS = {
    BASE_COLOR: "pbrMetallicRoughness/baseColorTexture",
    METALLIC_ROUGHNESS: "pbrMetallicRoughness/metallicRoughnessTexture",
    NORMAL: "normalTexture",
    OCCLUSION: "occlusionTexture",
    EMISSIVE: "emissiveTexture",
}
"""The maps of glTF's model, each with its place in a glTF material."""

LOOSE_MAPS = (OPACITY, METALLIC, ROUGHNESS)
"""Grey maps that FBX and MTL keep in files of their own. `formats.loose_maps` packs them into `MAPS`."""

EXTENSION_MAP = "extensions/"
"""How the name of an extension's map starts. The whole name is the map's place in a glTF material."""

UV_SETS = ("uvs", "uvs1", "uvs2", "uvs3")
"""The vertex attribute that holds each set of texture coordinates."""

Alpha = Literal["opaque", "mask", "blend"]
Wrap = Literal["repeat", "clamp", "mirror"]
MagFilter = Literal["nearest", "linear"]
MinFilter = Literal[
    "nearest",
    "linear",
    "nearest_mipmap_nearest",
    "linear_mipmap_nearest",
    "nearest_mipmap_linear",
    "linear_mipmap_linear",
]


class Sampler(NamedTuple):
    """How a texture is read. A filter of `None` is one that the file leaves open, and is drawn smooth."""

    wrap_u: Wrap = "repeat"
    wrap_v: Wrap = "repeat"
    mag_filter: MagFilter | None = None
    min_filter: MinFilter | None = None


class Placement(NamedTuple):
    """Where a map lies on a mesh: a set of coordinates, which is scaled, then turned, then offset."""

    uv_set: int = 0
    """An index into `UV_SETS`."""
    offset: tuple[float, float] = (0.0, 0.0)
    rotation: float = 0.0
    """Radians, as in glTF's `KHR_texture_transform`."""
    scale: tuple[float, float] = (1.0, 1.0)

    @property
    def is_transformed(self) -> bool:
        """Whether the coordinates are offset, turned or scaled."""
        return self != Placement(self.uv_set)

    @property
    def matrix(self) -> Array:
        """The (2, 3) matrix that takes (u, v, 1) to the place in the image."""
        cosine, sine = math.cos(self.rotation), math.sin(self.rotation)
        return np.column_stack([np.array([[cosine, sine], [-sine, cosine]]) * self.scale, self.offset])

    def applied_to(self, uvs: Array) -> Array:
        """Return the places in the image of (V, 2) coordinates of the set."""
        return np.asarray(uvs @ self.matrix[:, :2].T + self.offset) if self.is_transformed else uvs


class TextureRef(msgspec.Struct, frozen=True):
    """A material's use of a texture."""

    key: str
    """As read, the image's name in the file; once baked, a key for `Resources.texture`."""
    placement: Placement = Placement()
    sampler: Sampler = Sampler()


class Material(msgspec.Struct, frozen=True):
    """How a surface looks. The defaults are a white surface, rough and not metal."""

    name: str = ""
    color: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    """sRGB and alpha, from 0 to 1. It multiplies the base-colour map and the vertex colours."""
    alpha: Alpha = "blend"
    """How alpha is used. Only glTF files state it, and other formats blend."""
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    metallic: float = 0.0
    roughness: float = 1.0
    emissive: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Linear RGB. `metallic`, `roughness` and `emissive` run from 0 to 1, and multiply their maps."""
    maps: tuple[tuple[str, TextureRef], ...] = ()
    """Pairs of a map's name and its texture, sorted by name. Unlike a dict, they can be hashed."""
    emissive_strength: float = 1.0
    """A factor on `emissive`, which may take it past 1."""
    normal_scale: float = 1.0
    """A factor on the X and Y of the normal map."""
    occlusion_strength: float = 1.0
    """How much of the occlusion map applies, from 0 to 1."""
    unlit: bool = False
    """Whether the base colour shows as it is, with no shading."""
    extensions: tuple[tuple[str, str], ...] = ()
    """The name and the JSON of each glTF extension that is only carried. Its textures are among `maps`."""

    def map(self, name: str) -> TextureRef | None:
        """Return the texture of a map, if the material has that map."""
        return next((ref for own, ref in self.maps if own == name), None)

    @property
    def texture(self) -> str | None:
        """The key of the base-colour map, if there is one."""
        return next((ref.key for name, ref in self.maps if name == BASE_COLOR), None)

    def placement(self, name: str = BASE_COLOR) -> Placement:
        """Return where a map lies. One that the material lacks would lie on the first set of coordinates."""
        return ref.placement if (ref := self.map(name)) else Placement()

    def texture_keys(self) -> list[str]:
        """Return the key of every map."""
        return [ref.key for _, ref in self.maps]

    def with_map(self, name: str, ref: TextureRef | None) -> "Material":
        """Return a copy whose map `name` is `ref`, or which lacks that map if `ref` is `None`."""
        maps = dict(self.maps) | {name: ref}
        return replace(self, maps=tuple((own, ref) for own in sorted(maps) if (ref := maps[own])))

    def with_texture(self, key: str | None, name: str = BASE_COLOR) -> "Material":
        """Return a copy whose map `name` shows the texture `key`, or lacks that map if there is no key."""
        return self.with_map(name, replace(self.map(name) or TextureRef(key), key=key) if key else None)

    def tinted(self, tint: tuple[float, float, float]) -> "Material":
        """Return a copy whose colour is multiplied by an sRGB colour."""
        red, green, blue, alpha = self.color
        return replace(self, color=(red * tint[0], green * tint[1], blue * tint[2], alpha))

    def with_keys(self, change: Callable[[str], str | None]) -> "Material":
        """Return a copy with `change` applied to every key. A map whose key becomes `None` is dropped.

        A factor that only scaled a dropped map goes with it: alone, it would make the whole surface glow or
        turn to metal.
        """
        keys = {name: change(ref.key) for name, ref in self.maps}
        maps = tuple((name, replace(ref, key=key)) for name, ref in self.maps if (key := keys[name]))
        lost, material = {name for name, key in keys.items() if not key}, replace(self, maps=maps)
        if EMISSIVE in lost:
            material = replace(material, emissive=(0.0, 0.0, 0.0))
        return replace(material, metallic=0.0) if lost & {METALLIC, METALLIC_ROUGHNESS} else material


def is_map(name: str) -> bool:
    """Whether a material can have a map of this name."""
    return name in MAPS or name in LOOSE_MAPS or name.startswith(EXTENSION_MAP)
