"""Writes FBX materials and their textures."""

import posixpath
import re
from collections.abc import Mapping

from sprue.assets import Material
from sprue.core.names import Names
from sprue.formats.fbx_writer.builder import FbxBuilder, prop, properties
from sprue.formats.fbx_writer.records import Long, fields
from sprue.formats.images import portable_image


class Materials:
    """Adds materials to an FBX file. Meshes share equal materials."""

    def __init__(self, fbx: FbxBuilder, images: Mapping[str, bytes]) -> None:
        self._fbx = fbx
        self._images = images
        self._materials: dict[Material, list[Long]] = {}
        self._assigned: set[tuple[Long, Long]] = set()
        self._textures: dict[str, Long] = {}
        self._file_names = Names()

    def assign(self, material: Material, model: Long) -> None:
        """Fill a node's next material slot. A material that fills two slots of one node is written twice."""
        copies = self._materials.setdefault(material, [])
        free = next((copy for copy in copies if (copy, model) not in self._assigned), None)
        if free is None:
            copies.append(free := self._material(material))
        self._assigned.add((free, model))
        self._fbx.connect(free, model)

    def _material(self, material: Material) -> Long:
        *color, alpha = map(float, material.color)
        surface = properties(
            prop("DiffuseColor", "Color", *color),
            prop("DiffuseFactor", "Number", 1.0),
            prop("TransparentColor", "Color", 1.0, 1.0, 1.0),
            prop("TransparencyFactor", "Number", 1 - alpha),
            prop("Opacity", "double", alpha),
        )
        header = fields(Version=102, ShadingModel="lambert", MultiLayer=0)
        identity = self._fbx.add("Material", material.name, "", *header, surface)
        if material.texture:
            if material.texture not in self._textures:
                self._textures[material.texture] = self._texture(material.texture)
            self._fbx.connect(self._textures[material.texture], identity, "DiffuseColor")
        return identity

    def _texture(self, path: str) -> Long:
        content = []
        if path in self._images:
            kind, data = portable_image(self._images[path], path)
            path, content = self._file_name(path, kind), fields(Content=data)
        name = posixpath.basename(path)
        files = fields(Type="Clip", UseMipMap=0, Filename=path, RelativeFilename=path)
        video = self._fbx.add("Video", name, "Clip", *files, *content)
        texture = self._fbx.add(
            "Texture",
            name,
            "",
            *fields(Type="TextureVideoClip", Version=202, TextureName=f"{name}\0\1Texture"),
            properties(prop("UseMaterial", "bool", 1)),
            *fields(Media=f"{name}\0\1Video", FileName=path, RelativeFilename=path),
        )
        self._fbx.connect(video, texture)
        return texture

    def _file_name(self, path: str, kind: str) -> str:
        """Return a plain and unique name for an embedded image, which importers unpack under that name."""
        stem = re.sub(r"[^\w.-]+", "_", posixpath.splitext(posixpath.basename(path))[0]).strip(".") or "image"
        return self._file_names.claim(stem, f".{kind}")
