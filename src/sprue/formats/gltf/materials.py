"""Reads glTF materials, and the images that they embed."""

import re
from collections.abc import Container, Iterator
from typing import Any, Literal, NamedTuple, TypeVar

import msgspec
import numpy as np

from sprue.assets import MAPS, Material
from sprue.assets.color import to_srgb
from sprue.assets.material import BASE_COLOR
from sprue.core import limits
from sprue.core.arrays import Array
from sprue.core.damage import MalformedError
from sprue.formats.gltf import schema
from sprue.formats.gltf.file import GltfFile, embedded, file_name, pick

_ALPHA: dict[str, Literal["opaque", "mask", "blend"]] = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "blend"}
_EXTENSIONS = {b"\xff\xd8": ".jpg", b"RI": ".webp", b"DD": ".dds"}
_MIRRORED_REPEAT = 33648
_DIFFUSE = "extensions/KHR_materials_pbrSpecularGlossiness/diffuseTexture"
_OTHER_SHADING = frozenset({"KHR_materials_unlit", "KHR_materials_pbrSpecularGlossiness"})
_DEEPEST_MAP = 3

T = TypeVar("T")


class PlacedMaterial(NamedTuple):
    """A material, with the UV set and the UV transform that its maps use."""

    material: Material
    uv_set: int = 0
    uv_transform: schema.TextureTransform | None = None

    def place(self, uvs: Array) -> Array:
        """Return (V, 2) coordinates after the texture's own scale, rotation and offset."""
        if self.uv_transform is None:
            return uvs
        cosine, sine = np.cos(self.uv_transform.rotation), np.sin(self.uv_transform.rotation)
        turned = (uvs * self.uv_transform.scale) @ np.array([[cosine, -sine], [sine, cosine]])
        return np.asarray(turned + self.uv_transform.offset)


class Materials:
    """The materials of one file, each read when first used."""

    def __init__(self, gltf: GltfFile) -> None:
        self.images: dict[str, bytes] = {}
        self._gltf = gltf
        self._materials: dict[int | None, PlacedMaterial] = {None: PlacedMaterial(Material(alpha="opaque"))}
        self._names: dict[int, str] = {}
        self._taken = {image.uri for image in gltf.root.images}

    def __getitem__(self, index: int | None) -> PlacedMaterial:
        if index is not None and index not in self._materials:
            self._materials[index] = self._read(pick(self._gltf.root.materials, index, "material"))
        return self._materials[index]

    def _read(self, json: dict[str, Any]) -> PlacedMaterial:
        source = _typed(json, schema.Material)
        uses = {path: _typed(use, schema.TextureUse) for path, use in _map_uses(json)}
        has_shading = bool(json.get("pbrMetallicRoughness") or source.emissive_factor or uses)
        is_pbr = has_shading and _OTHER_SHADING.isdisjoint(json.get("extensions", ()))
        color = source.pbr_metallic_roughness.base_color_factor
        if older := source.extensions.specular_glossiness:
            color = older.diffuse_factor
            uses.pop(MAPS[BASE_COLOR], None)
            uses |= {MAPS[BASE_COLOR]: uses.pop(_DIFFUSE)} if _DIFFUSE in uses else {}
        material = Material(
            source.name,
            tuple(to_srgb(np.clip(color, 0, 1)).tolist()),
            _ALPHA[source.alpha_mode],
            source.alpha_cutoff,
            source.double_sided,
        )
        # A mesh has one set of coordinates, so the first map decides it, and any that wants another is lost.
        placement = next((_placement(uses[path]) for path in MAPS.values() if path in uses), (0, None))
        for name, path in MAPS.items():
            if path in uses and _placement(uses[path]) == placement:
                material = material.with_texture(self._texture(uses.pop(path).index), name)
        for path in uses:
            message = f"the {path.rpartition('/')[2][:80]} of {{}} is not read"
            self._gltf.reading.note("mesh-content-dropped", message, source.name)
        return PlacedMaterial(_with_factors(material, source, is_pbr, dropped=uses), *placement)

    def _texture(self, index: int) -> str | None:
        root, reading = self._gltf.root, self._gltf.reading
        texture = pick(root.textures, index, "texture")
        choices = (texture, texture.extensions.webp, texture.extensions.dds)
        image = next((choice.source for choice in choices if choice and choice.source is not None), None)
        if image is None:
            reading.note("material-unreadable", "texture {} has no image that can be read", str(index))
            return None
        if image not in self._names:
            self._names[image] = self._image(image)
        if texture.sampler is not None:
            sampler = pick(root.samplers, texture.sampler, "sampler")
            if _MIRRORED_REPEAT in (sampler.wrap_s, sampler.wrap_t):
                reading.note("mesh-content-dropped", "{} repeats without mirroring", self._names[image])
        return self._names[image]

    def _image(self, index: int) -> str:
        """Return the name of an image's file. An embedded image is given a name that is safe for a file."""
        image = pick(self._gltf.root.images, index, "image")
        if image.buffer_view is not None:
            data = bytes(self._gltf.view(image.buffer_view))
        elif image.uri is None:
            raise MalformedError(f"image {index} has neither a URI nor a buffer view")
        elif (inline := embedded(image.uri)) is not None:
            data = inline
        else:
            return file_name(image.uri)
        self._gltf.reading.spend(limits.DECOMPRESSED_BYTES, len(data))
        stem = re.sub(r"[^\w-]+", "_", re.sub(r"\.\w{3,4}$", "", image.name))[:80] or f"image{index}"
        extension = _EXTENSIONS.get(data[:2], ".png")
        while stem + extension in self._taken:
            stem += f"_{index}"
        self._taken.add(stem + extension)
        self.images[stem + extension] = data
        return stem + extension


def _typed(json: Any, kind: type[T]) -> T:
    try:
        return msgspec.convert(json, kind, strict=False)
    except msgspec.ValidationError as error:
        raise MalformedError(f"a material is not valid glTF: {error}") from None


def _map_uses(json: dict[str, Any], above: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    """Yield the path and the JSON of each map of a material. By glTF's custom, its key ends in `Texture`."""
    for key, value in json.items():
        if key.endswith("Texture") and value is not None:
            yield "/".join((*above, key)), value
        elif isinstance(value, dict) and key != "extras" and len(above) + 1 < _DEEPEST_MAP:
            yield from _map_uses(value, (*above, key))


def _placement(use: schema.TextureUse) -> tuple[int, schema.TextureTransform | None]:
    transform = use.extensions.transform
    override = transform.tex_coord if transform else None
    return use.tex_coord if override is None else override, transform


def _with_factors(
    material: Material, source: schema.Material, is_pbr: bool, dropped: Container[str]
) -> Material:
    """Add the metal, roughness and emission factors.

    A factor scales its map, so it is dropped with it: alone, it would make the whole surface glow or shine.
    An unstated factor is 1, as in glTF, unless the material states no shading or uses another model of it.
    """
    pbr, emissive = source.pbr_metallic_roughness, source.emissive_factor
    factors = (pbr.metallic_factor, pbr.roughness_factor)
    if (is_pbr or factors != (None, None)) and "pbrMetallicRoughness/metallicRoughnessTexture" not in dropped:
        metallic, roughness = (1.0 if factor is None else min(max(factor, 0.0), 1.0) for factor in factors)
        material = msgspec.structs.replace(material, metallic=metallic, roughness=roughness)
    if emissive and "emissiveTexture" not in dropped:
        material = msgspec.structs.replace(material, emissive=tuple(np.clip(emissive, 0, 1).tolist()))
    return material
