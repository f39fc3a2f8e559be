"""Reads glTF textures: their images, their samplers and where they lie."""

import re

from sprue.assets import Placement, Sampler, TextureRef
from sprue.core import limits
from sprue.core.damage import MalformedError
from sprue.formats.gltf import schema
from sprue.formats.gltf.file import GltfFile, embedded, file_name, pick
from sprue.formats.images import image_suffix


class Textures:
    """The textures of one file. Each image is read when first used."""

    def __init__(self, gltf: GltfFile) -> None:
        self.images: dict[str, bytes] = {}
        """The embedded images that were read, by the names that they were given."""
        self._gltf = gltf
        self._names: dict[int, str] = {}
        self._taken = {image.uri for image in gltf.root.images}

    def ref(self, use: schema.TextureUse) -> TextureRef | None:
        """Return the texture of a map, with the file's own number for its UV set, if it has an image."""
        if (key := self._texture(use.index)) is None:
            return None
        moved = use.extensions.transform or schema.TextureTransform()
        uv_set = use.tex_coord if moved.tex_coord is None else moved.tex_coord
        placement = Placement(uv_set, moved.offset, moved.rotation, moved.scale)
        return TextureRef(key, placement, self._sampler(self._gltf.root.textures[use.index].sampler))

    def _sampler(self, index: int | None) -> Sampler:
        """Read a sampler. A number that glTF does not define counts as one that is left out."""
        if index is None:
            return Sampler()
        source = pick(self._gltf.root.samplers, index, "sampler")
        wrap_u, wrap_v = (schema.WRAPS.get(code, "repeat") for code in (source.wrap_s, source.wrap_t))
        filters = schema.MAG_FILTERS.get(source.mag_filter or 0), schema.FILTERS.get(source.min_filter or 0)
        return Sampler(wrap_u, wrap_v, *filters)

    def _texture(self, index: int) -> str | None:
        root, reading = self._gltf.root, self._gltf.reading
        texture = pick(root.textures, index, "texture")
        others = texture.extensions
        choices = (texture, others.webp, others.avif, others.dds, others.basisu)
        image = next((choice.source for choice in choices if choice and choice.source is not None), None)
        if image is None:
            reading.note("material-unreadable", "texture {} has no image that can be read", str(index))
            return None
        if image not in self._names:
            self._names[image] = self._image(image)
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
        extension = image_suffix(data) or ".png"
        while stem + extension in self._taken:
            stem += f"_{index}"
        self._taken.add(stem + extension)
        self.images[stem + extension] = data
        return stem + extension
