"""Materials as an atlas reads them: only the maps that vary, all on one grid of texels."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from msgspec.structs import replace

from sprue.assets import MAPS, Drawable, Material, Placement
from sprue.assets.color import to_linear, to_srgb
from sprue.assets.material import (
    BASE_COLOR,
    EMISSIVE,
    EXTENSION_MAP,
    METALLIC_ROUGHNESS,
    NORMAL,
    OCCLUSION,
    UV_SETS,
)
from sprue.atlasing.textures import Texture
from sprue.core.arrays import Array, Doubles
from sprue.core.errors import SprueError
from sprue.formats.loose_maps import MapPacker

FLAT_NORMAL = 128, 128, 255

_FOLLOWS_UVS = {"KHR_materials_anisotropy"}
"""The extensions that need a mesh's own UVs, even if they have no map."""


class UnpackableError(Exception):
    """A material that must keep its own textures. Its arguments are a `Note`'s code, cause and hint."""


class SourceReader:
    """Reads materials. Each image is decoded once."""

    def __init__(self, image: Callable[[str], bytes]) -> None:
        """`image` returns the file behind a texture's key."""
        self._packer = MapPacker(image)
        self._texture = cache(lambda key: Texture(self._packer.image(key), key))

    def source(self, material: Material, meshes: Sequence[Drawable]) -> "Source":
        """Return the source of the meshes that have one material, or raise an `UnpackableError`."""
        has_maps = any(name.startswith(EXTENSION_MAP) for name, _ in material.maps)
        if has_maps or _FOLLOWS_UVS & dict(material.extensions).keys():
            hint = "remove the extension to pack them"
            raise UnpackableError("export-atlas-extension", "an extension needs their own UVs", hint)
        try:
            material = self._packer.packed(material)
            if material.unlit:
                material = replace(
                    material, maps=tuple(item for item in material.maps if item[0] == BASE_COLOR)
                )
            textures = {name: self._texture(ref.key) for name, ref in material.maps}
        except SprueError as error:
            raise UnpackableError("export-texture-unreadable", error.message, error.hint) from None
        material = _without_constant_maps(_with_simplest_alpha(material, textures, meshes), textures)
        return Source(material, {name: textures[name] for name, _ in material.maps}, meshes)


class Source:
    """The meshes of one material, end to end, on the grid of that material's finest map."""

    def __init__(self, material: Material, textures: dict[str, Texture], meshes: Sequence[Drawable]) -> None:
        self.material, self.textures, self.meshes = material, textures, meshes
        self.refs = dict(material.maps)
        filters = {ref.sampler.mag_filter == "nearest" for ref in self.refs.values()}
        if len(filters) > 1:
            hint = "give all its maps one filter to pack them"
            raise UnpackableError("export-atlas-filter", "only some of their maps are drawn unfiltered", hint)
        self.is_nearest = True in filters
        # The grid lies as the normal map does, so that tangents that follow the UVs do not change.
        lead = material.placement(next((name for name in (NORMAL, *MAPS) if name in self.refs), NORMAL))
        to_texels = {
            name: texture.size[:, None] * _relation(lead, material.placement(name), meshes)
            for name, texture in textures.items()
        }
        self.density = np.max([(1, 1), *(np.linalg.norm(m[:, :2], axis=0) for m in to_texels.values())], 0)
        """(2,): the texels of the grid along U and along V."""
        self.matrices = {name: matrix / (*self.density, 1) for name, matrix in to_texels.items()}
        """For each map, the (2, 3) matrix from the grid's (x, y, 1) to its own texels."""
        places = [
            lead.applied_to(mesh.vertices.values(UV_SETS[lead.uv_set]).astype(float)) for mesh in meshes
        ]
        self.points: Doubles = np.concatenate(places) * self.density
        """(V, 2): the place of each vertex on the grid."""
        self.firsts = np.cumsum([0, *map(len, places)])
        """Where the vertices of each mesh start."""
        self.triangles = np.concatenate([m.triangles + n for m, n in zip(meshes, self.firsts, strict=False)])

    @property
    def period(self) -> Array:
        """(2,): how far apart on the grid every map repeats itself, or 0 along an axis where they do not."""
        if len({(ref.placement._replace(uv_set=0), ref.sampler[:2]) for ref in self.refs.values()}) != 1:
            return np.zeros(2)
        wraps = next(iter(self.refs.values())).sampler[:2]
        return np.asarray(self.density * [{"clamp": 0, "repeat": 1, "mirror": 2}[wrap] for wrap in wraps])


def is_flat_normal(texels: Array) -> Array:
    """Return which of (..., 4) texels of a normal map leave the normal as it is."""
    return np.asarray((np.abs(texels[..., :3].astype(np.int16) - FLAT_NORMAL) <= 1).all(-1))


def _relation(lead: Placement, own: Placement, meshes: Sequence[Drawable]) -> Doubles:
    """Return the (2, 3) matrix from the place in one map to the place in another."""
    sets = ([mesh.vertices.values(UV_SETS[each.uv_set]) for each in (lead, own)] for mesh in meshes)
    if lead.uv_set == own.uv_set or all(np.allclose(a, b, rtol=0, atol=1e-6) for a, b in sets):
        if lead[1:] == own[1:]:
            return np.eye(2, 3)
        if min(map(abs, lead.scale)) > 1e-9:
            return np.asarray(own.matrix @ np.linalg.inv(np.vstack([lead.matrix, (0, 0, 1)])))
    hint = "bake all the maps to one set of UVs to pack them"
    raise UnpackableError("export-atlas-uv-sets", "their maps lie on different UVs", hint)


def _with_simplest_alpha(
    material: Material, textures: dict[str, Texture], meshes: Sequence[Drawable]
) -> Material:
    """Return a material as opaque if nothing of it is ever seen through."""
    least = textures[BASE_COLOR].extremes[0, 3] / 255 if BASE_COLOR in textures else 1
    least *= material.color[3] * min(mesh.vertices.values("colors")[:, 3].min() for mesh in meshes)
    if material.alpha != "opaque" and least < (material.alpha_cutoff if material.alpha == "mask" else 1):
        return material
    return replace(material, alpha="opaque", color=(*material.color[:3], 1.0))


def _without_constant_maps(material: Material, textures: dict[str, Texture]) -> Material:
    """Drop the maps that change nothing, and work those of one value into the factors."""
    for name, texture in textures.items():
        low, high = texture.extremes / 255
        same = low == high
        if name == BASE_COLOR and same[: 3 if material.alpha == "opaque" else 4].all():
            texel = np.append(low[:3], 1 if material.alpha == "opaque" else low[3])
            color = to_srgb(to_linear(texel) * to_linear(np.array(material.color)))
            material = replace(material.with_map(name, None), color=tuple(color.tolist()))
        elif name == EMISSIVE and (same[:3].all() or not any(material.emissive)):
            emissive = to_linear(high)[:3] * material.emissive
            material = replace(material.with_map(name, None), emissive=tuple(emissive.tolist()))
        elif name == METALLIC_ROUGHNESS:
            material = replace(material, metallic=material.metallic if high[2] else 0.0)
            if (same[1] or not material.roughness) and (same[2] or not material.metallic):
                roughness, metallic = (high[1:3] * (material.roughness, material.metallic)).tolist()
                material = replace(material.with_map(name, None), roughness=roughness, metallic=metallic)
        elif (name == NORMAL and (is_flat_normal(texture.extremes).all() or not material.normal_scale)) or (
            name == OCCLUSION and (low[0] == 1 or not material.occlusion_strength)
        ):
            material = material.with_map(name, None)
    return material
