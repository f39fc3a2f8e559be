"""Writes materials, with their textures, samplers and images."""

import posixpath
from collections.abc import Mapping
from functools import reduce
from urllib.parse import quote

import msgspec
import numpy as np

from sprue.assets import MAPS, Material, Placement, Sampler, TextureRef
from sprue.assets.color import to_linear
from sprue.assets.material import NORMAL, OCCLUSION
from sprue.formats.gltf import schema
from sprue.formats.gltf.extensions import (
    EMISSIVE_STRENGTH,
    SPECULAR_GLOSSINESS,
    TRANSFORM,
    UNLIT,
    texture_slots,
)
from sprue.formats.gltf_writer.builder import GlbBuilder, Json
from sprue.formats.images import portable_image

_CODES = {name: code for code, name in (*schema.WRAPS.items(), *schema.FILTERS.items())}


class Materials:
    """Adds materials to a GLB file. Equal materials, textures, samplers and images are stored once."""

    def __init__(self, glb: GlbBuilder, images: Mapping[str, bytes]) -> None:
        self._glb = glb
        self._files = images
        self._images: dict[str, int] = {}

    def add(self, material: Material) -> int:
        """Add a material that has no loose maps, and return its index."""
        item = _factors(material)
        extensions = {name: self._extension(material, name, text) for name, text in material.extensions}
        if material.unlit:
            extensions[UNLIT] = {}
        if material.emissive_strength != 1 and any(material.emissive):
            extensions[EMISSIVE_STRENGTH] = {"emissiveStrength": material.emissive_strength}
        if extensions:
            item["extensions"] = extensions
        factors = {
            NORMAL: ("scale", material.normal_scale),
            OCCLUSION: ("strength", material.occlusion_strength),
        }
        for name, path in MAPS.items():
            if ref := material.map(name):
                *above, key = path.split("/")
                use = reduce(lambda json, step: json.setdefault(step, {}), above, item)[key] = self._use(ref)
                if name in factors and factors[name][1] != 1:
                    use.update([factors[name]])
        for name in item.get("extensions", ()):
            self._glb.use(name)
        return self._glb.share("materials", item)

    def _extension(self, material: Material, name: str, text: str) -> Json:
        """Return a carried extension, with this file's textures. One that the material lacks is left out."""
        body = msgspec.json.decode(text, type=Json)
        if name == SPECULAR_GLOSSINESS:
            body |= {"diffuseFactor": _linear_color(material), "diffuseTexture": {"index": 0}}
        for slot in texture_slots(name, body):
            if ref := material.map(slot.name):
                slot.holder[slot.key] |= self._use(ref)
            elif isinstance(slot.holder, dict):
                del slot.holder[slot.key]
            else:
                slot.holder[slot.key] = None  # the others of the list keep their places
        return body

    def _use(self, ref: TextureRef) -> Json:
        """Return the JSON by which a material refers to a texture."""
        texture = {"source": self._image(ref.key)}
        if ref.sampler != Sampler():
            stated = zip(("wrapS", "wrapT", "magFilter", "minFilter"), ref.sampler, strict=True)
            texture["sampler"] = self._glb.share(
                "samplers", {key: _CODES[name] for key, name in stated if name}
            )
        use: Json = {"index": self._glb.share("textures", texture)}
        if ref.placement.uv_set:
            use["texCoord"] = ref.placement.uv_set
        if ref.placement.is_transformed:
            self._glb.use(TRANSFORM)
            parts = {key: getattr(ref.placement, key) for key in ("offset", "rotation", "scale")}
            use["extensions"] = {TRANSFORM: {k: v for k, v in parts.items() if v != getattr(Placement(), k)}}
        return use

    def _image(self, name: str) -> int:
        if name not in self._images:
            image: Json = {"uri": quote(name, errors="surrogateescape")}
            if name in self._files:
                kind, data = portable_image(self._files[name], name)
                image = {
                    "name": posixpath.basename(name).encode(errors="replace").decode(),
                    "mimeType": f"image/{kind}",
                    "bufferView": self._glb.view(data),
                }
            self._images[name] = self._glb.add("images", image)
        return self._images[name]


def _linear_color(material: Material) -> list[float]:
    return [*to_linear(np.array(material.color)).tolist()]


def _factors(material: Material) -> Json:
    """Return a material's JSON, without its maps and extensions."""
    surface: Json = {"baseColorFactor": _linear_color(material), "metallicFactor": material.metallic or 0}
    if material.roughness != 1:
        surface["roughnessFactor"] = material.roughness
    item: Json = {
        "name": material.name,
        "pbrMetallicRoughness": surface,
        "alphaMode": material.alpha.upper(),
        "doubleSided": material.double_sided,
    }
    if material.alpha == "mask":
        item["alphaCutoff"] = material.alpha_cutoff
    if any(material.emissive):
        item["emissiveFactor"] = material.emissive
    return item
