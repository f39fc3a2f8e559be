"""The images that the page holds. Each is known by the digest of its file, and is sent once."""

import io
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from PIL import ExifTags, Image

from sprue.assets import MAPS, Material
from sprue.assets.material import EXTENSION_MAP
from sprue.core.diagnostics import Severity
from sprue.core.digests import digest
from sprue.core.errors import SprueError
from sprue.formats.images import check_image, decode_image, decode_strips
from sprue.scene import DrawMaterial

_LONGEST_SIDE = 4096
"""The largest texture, in pixels, that every WebGL driver can take."""
_FEW_PIXELS = 512 * 512
"""An image of up to this many pixels is quick to decode and to send."""
_SPARE_IMAGES, _SPARE_PIXELS = 48, 8 * _LONGEST_SIDE**2
"""How much of what is unused stays in the page, in case its outfit comes back."""


class _Held(NamedTuple):
    pixels: int
    see_through: bool
    """Whether any pixel may be less than solid."""


class Textures:
    """Keeps track of the page's images, and of the maps that cannot be read."""

    def __init__(self) -> None:
        self.failures: dict[str, tuple[SprueError, Severity]] = {}
        """Why some maps in use cannot be read, by key. Each shows as it last did, or is left out."""
        self._held: dict[str, _Held] = {}
        """By digest, with the most recently used last."""
        self._last_good: dict[str, str] = {}

    def update(self, materials: Iterable[DrawMaterial]) -> tuple[dict[DrawMaterial, Material], list[Any]]:
        """Take the materials that are now in use.

        Returns:
            Each material with just the maps that the page draws, whose keys are digests, and the images
            that the page lacks.
        """
        self.failures, new = {}, list[dict[str, Any]]()
        drawn = {material: self._drawn(material, new) for material in materials}
        self._trim({key for material in drawn.values() for key in material.texture_keys()})
        return drawn, new

    @property
    def kept(self) -> list[str]:
        """The digests of the images that the page must keep."""
        return list(self._held)

    def is_see_through(self, drawn: Material) -> bool:
        """Whether the base-colour map of one of `update`'s materials may let anything show through."""
        return drawn.texture is not None and self._held[drawn.texture].see_through

    def _drawn(self, material: DrawMaterial, new: list[dict[str, Any]]) -> Material:
        packed = self._packed(material)
        for name in dict(packed.maps).keys() - MAPS.keys():
            packed = packed.with_map(name, None)
        return packed.with_keys(lambda key: self._hold(material, key, new))

    def _packed(self, material: DrawMaterial) -> Material:
        """Return a material with its loose maps packed, but for those that cannot be read."""
        try:
            return material.packed
        except SprueError:
            for name, ref in material.source.maps:
                try:
                    if not name.startswith(EXTENSION_MAP):
                        decode_image(material.image(ref.key), ref.key)
                except SprueError as error:
                    self._fail(material, ref.key, error)
        readable = material.source.with_keys(lambda key: None if key in self.failures else key)
        return replace(material, source=readable).packed

    def _hold(self, material: DrawMaterial, key: str, new: list[dict[str, Any]]) -> str | None:
        """Return the digest of a map, and add its image to `new` if the page lacks it."""
        name: str | None = material.prepared.get((Textures, key))  # which lasts until a file changes
        try:
            if name not in self._held:
                data = material.image(key)
                if (name := digest(data)) not in self._held:
                    image, self._held[name] = _for_page(data, key)
                    new.append({"name": name, "key": key, **image})
                material.prepared[Textures, key] = self._last_good[key] = name
        except SprueError as error:
            self._fail(material, key, error)
            name = self._last_good.get(key)
        return name if name in self._held else None

    def _fail(self, material: DrawMaterial, key: str, error: SprueError) -> None:
        self.failures[key] = error, "error" if key == material.source.texture else "warning"

    def _trim(self, used: set[str]) -> None:
        spare = [(name, held) for name, held in self._held.items() if name not in used][-_SPARE_IMAGES:]
        while sum(held.pixels for _, held in spare) > _SPARE_PIXELS:
            del spare[0]
        self._held = dict(spare) | {name: held for name, held in self._held.items() if name in used}


def _for_page(data: bytes, key: str) -> tuple[dict[str, Any], _Held]:
    """Return an image as its `pixels`, or as its `file` if it is large and the browser can decode that."""
    width, height, _ = decode_strips(data, key)
    if width * height > _FEW_PIXELS and max(width, height) <= _LONGEST_SIDE and (image := _as_on_web(data)):
        check_image(data, key)
        return {"file": np.frombuffer(data, np.uint8)}, _Held(width * height, image.has_transparency_data)
    pixels = decode_image(data, key)
    if (factor := -(-max(width, height) // _LONGEST_SIDE)) > 1:
        pixels = np.asarray(Image.fromarray(pixels).reduce(factor))
    height, width, _ = pixels.shape
    held = _Held(width * height, bool(pixels[..., 3].min() < 255))
    return {"width": width, "height": height, "pixels": pixels}, held


def _as_on_web(data: bytes) -> Image.Image | None:
    """Return the header of a file that a browser decodes as Sprue does: one that Exif does not turn."""
    try:
        image, exif = Image.open(io.BytesIO(data), formats=("PNG", "JPEG")), Image.Exif()
        exif.load(image.info.get("exif", b""))
    except (OSError, SyntaxError):
        return None
    return image if image.mode != "CMYK" and exif.get(ExifTags.Base.Orientation, 1) == 1 else None
