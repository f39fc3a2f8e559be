"""Images in the two formats that every importer reads."""

from typing import Literal

from sprue.core.png import encode_png
from sprue.formats.images import decode_image


def portable_image(data: bytes, name: str) -> tuple[Literal["png", "jpeg"], bytes]:
    """Return a PNG or JPEG file as it is, and any other image as PNG. `name` is for messages."""
    if data.startswith(b"\xff\xd8\xff"):
        return "jpeg", data
    if data.startswith(b"\x89PNG"):
        return "png", data
    return "png", encode_png(decode_image(data, name), trim_alpha=True)
