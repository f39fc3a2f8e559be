"""Images in the two formats that every importer reads."""

from typing import Literal

from sprue.core import png
from sprue.core.arrays import Pixels
from sprue.formats.images import decode_image


def encode_png(pixels: Pixels) -> bytes:
    """(height, width, 4) RGBA as a PNG file, with no alpha channel if nothing shows through."""
    return png.encode_png(pixels, trim_alpha=True)


def portable_image(data: bytes, name: str) -> tuple[Literal["png", "jpeg"], bytes]:
    """A PNG or JPEG file as it is, and any other as PNG. `name` is for messages."""
    if data.startswith(b"\xff\xd8\xff"):
        return "jpeg", data
    if data.startswith(b"\x89PNG"):
        return "png", data
    return "png", encode_png(decode_image(data, name))
