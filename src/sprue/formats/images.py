"""Decodes image files to pixels, and converts them for export."""

import io
import struct
import warnings
from typing import Literal

import numpy as np
from PIL import Image, UnidentifiedImageError

from sprue.core import limits
from sprue.core.arrays import Pixels
from sprue.core.errors import LimitError, SprueError
from sprue.core.png import encode_png
from sprue.core.text import refuse_lfs_pointer

IMAGE_SUFFIXES = (".png", ".tga", ".dds", ".jpg", ".jpeg", ".bmp", ".webp")

_FORMATS = ("PNG", "JPEG", "DDS", "BMP", "WEBP", "TGA")  # TGA has no signature, so it is tried last
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, IndexError, OverflowError, struct.error)


def decode_image(data: bytes, name: str) -> Pixels:
    """Return (height, width, 4) RGBA, top row first. The bytes decide the format. Errors quote `name`."""
    from PIL import DdsImagePlugin, TgaImagePlugin, WebPImagePlugin  # noqa: F401 (or Pillow imports them all)

    refuse_lfs_pointer(data, name)
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow warns of sizes that our own limits refuse
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
        with image:
            limits.IMAGE_SIDE.check(max(image.size), name)
            limits.IMAGE_PIXELS.check(image.width * image.height, name)
            return _rgba(image)
    except UnidentifiedImageError as error:
        raise SprueError(
            f"{name} is not a PNG, TGA, DDS, JPEG, BMP or WebP image", "save it as PNG"
        ) from error
    except Image.DecompressionBombError as error:
        limit = limits.IMAGE_PIXELS
        raise LimitError(f"{name} is past the limit of {limit.most:,} {limit.what}") from error
    except MemoryError as error:
        raise LimitError(f"{name} does not fit in memory", "make it smaller") from error
    except _DAMAGE as error:
        raise SprueError(f"{name} is damaged or of an unusual kind: {error}", "save it as PNG") from error


def _rgba(image: Image.Image) -> Pixels:
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey rather than scale it
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    pixels = np.array(image if image.mode == "RGBA" else image.convert("RGBA"))
    if image.format in ("TGA", "BMP") and not pixels[..., 3].any():  # the fourth byte is only padding
        pixels[..., 3] = 255
    return pixels


def portable_image(data: bytes, name: str) -> tuple[Literal["png", "jpeg"], bytes]:
    """Return a PNG or JPEG file as it is, and any other image as PNG. `name` is for messages."""
    if data.startswith(b"\xff\xd8\xff"):
        return "jpeg", data
    if data.startswith(b"\x89PNG"):
        return "png", data
    return "png", encode_png(decode_image(data, name), trim_alpha=True)
