"""glTF materials, and the images that they embed."""

import re
from typing import Literal, NamedTuple

import numpy as np

from sprue.assets import Material
from sprue.assets.checks import MalformedError
from sprue.core import limits
from sprue.core.arrays import Array
from sprue.formats.gltf import schema
from sprue.formats.gltf.document import Document, embedded, file_name, pick

_ALPHA: dict[str, Literal["opaque", "mask", "blend"]] = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "blend"}
_EXTENSIONS = {b"\xff\xd8": ".jpg", b"RI": ".webp", b"DD": ".dds"}
_MIRRORED_REPEAT = 33648


class Surface(NamedTuple):
    """A material, with the texture coordinates that it wants."""

    material: Material
    uv_set: int = 0
    uv_transform: schema.TextureTransform | None = None

    def place(self, uvs: Array) -> Array:
        """(V, 2) coordinates after the texture's own scale, rotation and offset."""
        if self.uv_transform is None:
            return uvs
        cosine, sine = np.cos(self.uv_transform.rotation), np.sin(self.uv_transform.rotation)
        turned = (uvs * self.uv_transform.scale) @ np.array([[cosine, -sine], [sine, cosine]])
        return np.asarray(turned + self.uv_transform.offset)


def to_srgb(colors: Array) -> Array:
    """(..., 4) linear colours within 0..1 to sRGB. Alpha stays as it is."""
    encoded = np.where(colors <= 0.0031308, colors * 12.92, 1.055 * colors ** (1 / 2.4) - 0.055)
    encoded[colors == 1] = 1
    encoded[..., 3] = colors[..., 3]
    return encoded


class Materials:
    """The materials of a document, each read when first used."""

    def __init__(self, document: Document) -> None:
        self.images: dict[str, bytes] = {}
        self._document = document
        self._surfaces: dict[int | None, Surface] = {None: Surface(Material(alpha="opaque"))}
        self._names: dict[int, str] = {}
        self._taken = {image.uri for image in document.root.images}

    def __getitem__(self, index: int | None) -> Surface:
        if index is not None and index not in self._surfaces:
            self._surfaces[index] = self._surface(pick(self._document.root.materials, index, "material"))
        return self._surfaces[index]

    def _surface(self, source: schema.Material) -> Surface:
        pbr = source.pbr_metallic_roughness
        factor, use = pbr.base_color_factor, pbr.base_color_texture
        if older := source.extensions.specular_glossiness:
            factor, use = older.diffuse_factor, older.diffuse_texture
        if (
            source.normal_texture
            or source.occlusion_texture
            or source.emissive_texture
            or pbr.metallic_roughness_texture
        ):
            self._document.reading.note(
                "mesh-extras-dropped", "only the colour map of {} is read", source.name
            )
        material = Material(
            source.name,
            tuple(to_srgb(np.nan_to_num(np.clip(factor, 0, 1))).tolist()),
            self._texture(use.index) if use else None,
            _ALPHA[source.alpha_mode],
            source.alpha_cutoff,
            source.double_sided,
        )
        if use is None:
            return Surface(material)
        transform = use.extensions.transform
        override = transform.tex_coord if transform else None
        return Surface(material, use.tex_coord if override is None else override, transform)

    def _texture(self, index: int) -> str | None:
        root, reading = self._document.root, self._document.reading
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
        """The name of an image's file. An embedded one is given a name that is safe as a file's."""
        image = pick(self._document.root.images, index, "image")
        if image.buffer_view is not None:
            data = bytes(self._document.view(image.buffer_view))
        elif image.uri is None:
            raise MalformedError(f"image {index} has neither a URI nor a buffer view")
        elif (inline := embedded(image.uri)) is not None:
            data = inline
        else:
            return file_name(image.uri)
        self._document.reading.spend(limits.DECOMPRESSED_BYTES, len(data))
        stem = re.sub(r"[^\w-]+", "_", re.sub(r"\.\w{3,4}$", "", image.name))[:80] or f"image{index}"
        extension = _EXTENSIONS.get(data[:2], ".png")
        while stem + extension in self._taken:
            stem += f"_{index}"
        self._taken.add(stem + extension)
        self.images[stem + extension] = data
        return stem + extension
