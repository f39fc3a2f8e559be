"""Writes images in the smallest form of glTF's core formats that keeps their look."""

import io

import numpy as np
from PIL import Image

from sprue.core.arrays import Array, Pixels
from sprue.core.png import encode_png

MOST_JPEG_ERROR = 1.5
"""The root mean square, out of 255, by which a JPEG file may stray from the texels that it stands for."""
_WORST_OVER_MEAN = 16
"""No single texel may stray by more than this many times `MOST_JPEG_ERROR`."""

_QUALITIES = 85, 90, 93, 95, 97
_LEAST_SAVING = 32 * 1024
"""A JPEG file takes the place of a PNG file only if it is half the size, and saves this many bytes."""


def smallest_png(pixels: Pixels) -> bytes:
    """Return RGBA as PNG: without alpha, in grey or with a palette, wherever that loses nothing."""
    channels = _needed_channels(pixels)
    files = [encode_png(channels)]
    if channels.shape[2:] == (3,) and (counts := Image.fromarray(channels).getcolors(256)):
        colors = np.sort(np.array([(*color, 255) for _, color in counts], np.uint8).view(np.uint32).ravel())  # type: ignore[misc]
        words = np.ascontiguousarray(pixels).view(np.uint32)[..., 0]
        image = Image.fromarray(colors.searchsorted(words).astype(np.uint8))
        image.putpalette(colors.view(np.uint8).reshape(-1, 4)[:, :3].tobytes())
        image.save(file := io.BytesIO(), "PNG")
        files.append(file.getvalue())
    return min(files, key=len)


def closest_jpeg(pixels: Pixels, used: Array | None = None) -> tuple[bytes, float]:
    """Return solid RGBA as JPEG, at the lowest quality that is within `MOST_JPEG_ERROR`, or else the highest.

    Also return its error, over the texels in the (height, width) mask `used`. Colour keeps its full
    resolution, so no block of 8 × 8 texels changes another.
    """
    channels, where = _needed_channels(pixels), np.s_[:] if used is None else used
    wanted = channels[where].astype(np.float32)
    for quality in _QUALITIES:
        with Image.open(io.BytesIO(data := _jpeg(channels, quality))) as stored:
            errors = np.abs(np.asarray(stored)[where] - wanted)
        error = max(float(np.sqrt(np.square(errors).mean())), float(errors.max()) / _WORST_OVER_MEAN)
        if error <= MOST_JPEG_ERROR:
            break
    # Pillow gives the optimiser a buffer of one byte a pixel, and fails if that is too small.
    is_small = len(data) < pixels.shape[0] * pixels.shape[1]
    return _jpeg(channels, quality, optimize=True) if is_small else data, error


def smallest_file(pixels: Pixels, used: Array, *, from_jpeg: bool) -> bytes:
    """Return RGBA as JPEG if it is solid, and either comes from JPEG files or loses little; else as PNG."""
    if pixels[..., 3].min() < 255:
        return smallest_png(pixels)
    jpeg, error = closest_jpeg(pixels, used)
    png = smallest_png(pixels)
    is_harmless = error <= MOST_JPEG_ERROR and len(png) - len(jpeg) >= max(len(jpeg), _LEAST_SAVING)
    return jpeg if is_harmless or (from_jpeg and len(jpeg) < len(png)) else png


def _jpeg(channels: Pixels, quality: int, *, optimize: bool = False) -> bytes:
    Image.fromarray(channels).save(
        file := io.BytesIO(), "JPEG", quality=quality, subsampling=0, optimize=optimize
    )
    return file.getvalue()


def _needed_channels(pixels: Pixels) -> Pixels:
    """Return RGBA as it is, or as (height, width, 3) if it is solid, or (height, width) if it is grey too."""
    if pixels[..., 3].min() < 255:
        return pixels
    red, green, blue, _ = np.moveaxis(pixels, 2, 0)
    is_grey = np.array_equal(red, green) and np.array_equal(red, blue)
    return np.ascontiguousarray(red if is_grey else pixels[..., :3])
