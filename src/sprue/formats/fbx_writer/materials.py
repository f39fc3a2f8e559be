"""Writes FBX materials and their textures. FBX has no metal or roughness, so those follow Blender's usage."""

import posixpath
import re
from collections.abc import Mapping

import numpy as np

from sprue.assets import Drawable, Material, TextureRef
from sprue.assets.color import to_linear
from sprue.assets.material import BASE_COLOR, OPACITY
from sprue.core.names import Names
from sprue.formats.fbx_writer.builder import FbxBuilder, prop, properties
from sprue.formats.fbx_writer.maps import FBX_MAPS, MapBaker, without_unused_alpha
from sprue.formats.fbx_writer.records import Long, Record, fields
from sprue.formats.fbx_writer.uv_sets import MapUvs, UvLayout, set_name, uv_layout
from sprue.formats.images import portable_image
from sprue.formats.surfaces import PLAIN_SPECULAR

_ALPHA_CHANNEL = 2
"""The `AlphaSource` of a texture whose opacity is its alpha, and not its brightness."""


class Materials:
    """Adds materials to an FBX file. Meshes share equal materials."""

    def __init__(self, fbx: FbxBuilder, images: Mapping[str, bytes]) -> None:
        self._fbx = fbx
        self._images = images
        self._baker = MapBaker(images.__getitem__)
        self._materials: dict[object, list[Long]] = {}
        self._assigned: set[tuple[Long, Long]] = set()
        self._textures: dict[object, Long] = {}
        self._videos: dict[str, tuple[Long, str]] = {}
        self._file_names = Names()

    def assign(self, material: Material, drawable: Drawable, model: Long) -> UvLayout:
        """Fill the next material slot of a drawable's node, and return the UVs that the material needs.

        A material that fills two slots of one node is written twice.
        """
        embedded = all(key in self._images for key in material.texture_keys())
        written = self._baker.baked(material) if embedded else without_unused_alpha(material)
        layout = uv_layout(written, drawable)
        copies = self._materials.setdefault((material, *layout.maps.values()), [])
        free = next((copy for copy in copies if (copy, model) not in self._assigned), None)
        if free is None:
            copies.append(free := self._material(written, layout, embedded))
        self._assigned.add((free, model))
        self._fbx.connect(free, model)
        return layout

    def _material(self, material: Material, layout: UvLayout, baked: bool) -> Long:
        header = fields(Version=102, ShadingModel="phong", MultiLayer=0)
        identity = self._fbx.add("Material", material.name, "", *header, _surface(material))
        for name, ref in material.maps:
            if name not in FBX_MAPS:
                continue
            # Unity and Maya blend only a material that has a texture on its transparency.
            blends = name == BASE_COLOR and baked and self._baker.has_alpha(ref.key)
            texture = self._texture(ref, layout.maps[name], baked or ref.key in self._images, blends)
            self._fbx.connect(texture, identity, FBX_MAPS[name])
            if blends:
                self._fbx.connect(texture, identity, FBX_MAPS[OPACITY])
        return identity

    def _texture(self, ref: TextureRef, uvs: MapUvs, embedded: bool, blends: bool) -> Long:
        clamps = int(ref.sampler.wrap_u == "clamp"), int(ref.sampler.wrap_v == "clamp")
        if (key := (ref.key, uvs, clamps, blends)) not in self._textures:
            video, path = self._video(ref.key, embedded)
            name = posixpath.basename(path)
            settings = properties(
                prop("UVSet", "KString", set_name(uvs.uv_set)),
                prop("WrapModeU", "enum", clamps[0]),
                prop("WrapModeV", "enum", clamps[1]),
                prop("Scaling", "Vector", *uvs.tiling, 1.0),
                prop("AlphaSource", "enum", _ALPHA_CHANNEL * blends),
                prop("UseMaterial", "bool", 1),
            )
            self._textures[key] = self._fbx.add(
                "Texture",
                name,
                "",
                *fields(Type="TextureVideoClip", Version=202, TextureName=f"{name}\0\1Texture"),
                settings,
                *fields(Media=f"{name}\0\1Video", FileName=path, RelativeFilename=path),
            )
            self._fbx.connect(video, self._textures[key])
        return self._textures[key]

    def _video(self, key: str, embedded: bool) -> tuple[Long, str]:
        """Add an image once, and return its id and its path."""
        if key not in self._videos:
            path, content = key, []
            if embedded:
                kind, data = portable_image(self._baker.image(key), key)
                path, content = self._file_name(key, kind), fields(Content=data)
            files = fields(Type="Clip", UseMipMap=0, Filename=path, RelativeFilename=path)
            video = self._fbx.add("Video", posixpath.basename(path), "Clip", *files, *content)
            self._videos[key] = video, path
        return self._videos[key]

    def _file_name(self, path: str, kind: str) -> str:
        """Return a plain and unique name for an embedded image, which importers unpack under that name."""
        stem = re.sub(r"[^\w.-]+", "_", posixpath.splitext(posixpath.basename(path))[0]).strip(".") or "image"
        return self._file_names.claim(stem, f".{kind}")


def _surface(material: Material) -> Record:
    """Return a material's factors, with its colours in linear light."""
    *color, alpha = to_linear(np.array(material.color)).tolist()
    gloss = 1.0 - material.roughness
    return properties(
        prop("DiffuseColor", "Color", *color),
        prop("DiffuseFactor", "Number", 1.0),
        prop("TransparentColor", "Color", 1.0, 1.0, 1.0),
        prop("TransparencyFactor", "Number", 1 - alpha),
        prop("Opacity", "double", alpha),
        prop("EmissiveColor", "Color", *map(float, material.emissive)),
        prop("EmissiveFactor", "Number", float(material.emissive_strength)),
        prop("BumpFactor", "double", float(material.normal_scale)),
        prop("SpecularColor", "Color", gloss, gloss, gloss),
        prop("SpecularFactor", "Number", PLAIN_SPECULAR),
        prop("Shininess", "Number", 100 * gloss**2),
        prop("ShininessExponent", "Number", 100 * gloss**2),
        prop("ReflectionColor", "Color", *color),
        prop("ReflectionFactor", "Number", float(material.metallic)),
    )
