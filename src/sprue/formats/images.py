"""Decodes image files to pixels, checks them without decoding, and converts them for export."""

import io
import struct
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image, ImageFile

from sprue.core import limits
from sprue.core.arrays import Pixels
from sprue.core.errors import LimitError, SprueError
from sprue.core.png import encode_png
from sprue.core.text import refuse_lfs_pointer
from sprue.core.tree import suffix

IMAGE_SUFFIXES = (".png", ".tga", ".dds", ".jpg", ".jpeg", ".bmp", ".webp", ".avif", ".ktx2")
BAKED_IMAGES = (".png", ".tga")
"""The extensions of the textures that FOnline's engine has a reader for."""

STRIP_ROWS = 64
"""The height of every strip of an image but the last."""

_PNG, _JPEG = b"\x89PNG", b"\xff\xd8\xff"
_SIGNATURES = {
    ".png": (0, _PNG),
    ".jpg": (0, _JPEG),
    ".dds": (0, b"DDS "),
    ".bmp": (0, b"BM"),
    ".webp": (0, b"RIFF"),
    ".avif": (4, b"ftyp"),
    ".ktx2": (0, b"\xabKTX 20\xbb"),
}
"""The offset and the bytes that mark each format. TGA has none."""
_TGA_TYPE, _TGA_BITS = 2, 16
"""Offsets in a TGA header."""
_TRUE_COLOR = 2, 10
"""The TGA types of plain and of run-length coded colour."""
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, IndexError, OverflowError, struct.error)
_PIXEL_BYTES = {"BGRA": 4, "BGRX": 4, "RGBA": 4, "RGBX": 4, "BGR": 3, "RGB": 3, "L": 1}
_DECODED_BY_CHECK = 256 * 256
"""A compressed image of up to this many pixels is quick enough to decode that a check does so."""


class Strips(NamedTuple):
    """An image, a few rows at a time, so that no further copy of a large one is needed."""

    width: int
    height: int
    rows: Iterator[Pixels]
    """(rows, width, 4) RGBA, from the top."""


def image_suffix(data: bytes) -> str:
    """Return the extension of the format that an image's first bytes show, or "" if they show none."""
    return next((extension for extension, (at, mark) in _SIGNATURES.items() if data.startswith(mark, at)), "")


def decode_image(data: bytes, name: str) -> Pixels:
    """Return (height, width, 4) RGBA, top row first. The bytes decide the format. Errors quote `name`."""
    width, height, rows = decode_strips(data, name)
    with _faults_of(name):
        pixels = np.empty((height, width, 4), np.uint8)
    for number, strip in enumerate(rows):
        pixels[number * STRIP_ROWS :][:STRIP_ROWS] = strip
    return pixels


def decode_strips(data: bytes, name: str) -> Strips:
    """Return the pixels that `decode_image` does, in strips. Damage may be raised by the first strip."""
    image = _open(data, name)
    return Strips(*image.size, _strips(image, name))


def check_image(data: bytes, name: str) -> None:
    """Raise what `decode_image` would, as far as headers, lengths and checksums show it.

    Only an image that is small, run-length coded or seems damaged is decoded.
    """
    with suppress(*_DAMAGE):
        if _seems_whole(_open(data, name), data):
            return
    with _faults_of(name):
        _open(data, name).load()


def engine_image_fault(data: bytes, name: str) -> str:
    """Return why the engine refuses a whole image that is named as PNG or TGA, or "".

    The engine chooses its reader by the extension, and its TGA reader takes only true colour.
    """
    if suffix(name) not in BAKED_IMAGES:
        return ""
    named = suffix(name).removeprefix(".").upper()
    if (actual := _open(data, name).format) != named:
        return f"its content is {actual}, and not {named}"
    if named == "TGA" and (data[_TGA_TYPE] not in _TRUE_COLOR or data[_TGA_BITS] not in (24, 32)):
        return "it is a TGA with a palette, in grey, or of 16 bits"
    return ""


def engine_image(data: bytes, name: str) -> bytes:
    """Return an image as a true-colour TGA file if `name` says so, and otherwise as PNG."""
    pixels = decode_image(data, name)
    if suffix(name) != ".tga":
        return encode_png(pixels, trim_alpha=True)
    Image.fromarray(pixels).save(file := io.BytesIO(), "TGA")
    return file.getvalue()


def portable_image(data: bytes, name: str) -> tuple[Literal["png", "jpeg"], bytes]:
    """Return a PNG or JPEG file as it is, and any other image as PNG. `name` is for messages."""
    if data.startswith(_JPEG):
        return "jpeg", data
    if data.startswith(_PNG):
        return "png", data
    return "png", encode_png(decode_image(data, name), trim_alpha=True)


def _open(data: bytes, name: str) -> ImageFile.ImageFile:
    """Read an image's header. `Image.open` would apply a lower limit, which is the host program's to set."""
    from PIL import BmpImagePlugin, JpegImagePlugin, PngImagePlugin, TgaImagePlugin, WebPImagePlugin

    from sprue.formats.dds import DdsFile
    from sprue.formats.ktx2 import Ktx2File

    readers: dict[str, Callable[[io.BytesIO], ImageFile.ImageFile]] = {
        ".png": PngImagePlugin.PngImageFile,
        ".jpg": JpegImagePlugin.JpegImageFile,
        ".dds": DdsFile,
        ".bmp": BmpImagePlugin.BmpImageFile,
        ".webp": WebPImagePlugin.WebPImageFile,
        ".avif": _avif,
        ".ktx2": lambda file: Ktx2File(file, name),
    }
    refuse_lfs_pointer(data, name)
    reader = readers.get(image_suffix(data))
    with _faults_of(name), warnings.catch_warnings(action="ignore"):  # Pillow warns of faulty metadata
        try:
            image = (reader or TgaImagePlugin.TgaImageFile)(io.BytesIO(data))  # TGA has no signature
        except SyntaxError as error:
            if reader:
                raise
            message = f"{name} is not a PNG, TGA, DDS, JPEG, BMP, WebP, AVIF or KTX2 image"
            raise SprueError(message, "save it as PNG") from error
    limits.IMAGE_SIDE.check(max(image.size), name)
    return image


def _avif(file: io.BytesIO) -> ImageFile.ImageFile:
    from PIL import AvifImagePlugin  # its library is large, so only an AVIF file loads it

    if not AvifImagePlugin.SUPPORTED:
        raise NotImplementedError("this build of Pillow reads no AVIF")
    return AvifImagePlugin.AvifImageFile(file)


@contextmanager
def _faults_of(name: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, Image.DecompressionBombError) as error:
        raise LimitError(f"{name} does not fit in memory", "make it smaller") from error
    except _DAMAGE as error:
        raise SprueError(f"{name} is damaged or of an unusual kind: {error}", "save it as PNG") from error


def _strips(image: Image.Image, name: str) -> Iterator[Pixels]:
    with _faults_of(name):
        image.load()
        alpha = image.info.get("alpha") if image.format == "DDS" else None
        if image.format in ("TGA", "BMP") and not any(strip[..., 3].any() for strip in _rgba(image)):
            alpha = "unused"  # the fourth byte is only padding
        yield from _rgba(image, alpha)


def _rgba(image: Image.Image, alpha: str | None = None) -> Iterator[Pixels]:
    for top in range(0, image.height, STRIP_ROWS):
        strip = image.crop((0, top, image.width, min(top + STRIP_ROWS, image.height)))
        if strip.mode.startswith("I"):  # Pillow would clip 16-bit grey rather than scale it
            strip = Image.fromarray((np.asarray(strip) >> 8).astype(np.uint8))
        elif strip.mode == "RGBA" and alpha == "premultiplied":
            strip = Image.frombytes("RGBa", strip.size, strip.tobytes())
        strip = strip.convert("RGBA")
        if alpha == "unused":
            strip.putalpha(255)
        yield np.asarray(strip)


def _seems_whole(image: ImageFile.ImageFile, data: bytes) -> bool:
    """Return whether an image's file shows, short of decoding, that all of its pixels are there."""
    width, height = image.size
    for codec, _, start, arguments in image.tile:
        if codec == "bcn" and isinstance(arguments, tuple):
            blocks = ((width + 3) // 4) * ((height + 3) // 4)
            return len(data) >= start + blocks * (8 if arguments[0] in (1, 4) else 16)
        if codec == "raw" and isinstance(arguments, tuple) and arguments[0] in _PIXEL_BYTES:
            return bool(len(data) >= start + height * (arguments[1] or width * _PIXEL_BYTES[arguments[0]]))
    if width * height <= _DECODED_BY_CHECK:
        return False
    if image.format == "PNG":
        image.verify()
        return len(data) * 1032 * 8 >= width * height  # no deflate stream packs more than 1,032 to one
    return image.format == "WEBP" or (image.format == "JPEG" and data.endswith(b"\xff\xd9"))
