"""Encodes frames as PNG, GIF and WebP files."""

import io
from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image

from sprue.core.arrays import Pixels
from sprue.core.png import encode_png

MOST_FPS = 50
"""Viewers slow down a loop that has more frames a second."""

_CLEAR = 255
"""The transparent entry of a GIF's palette."""
_PALETTE_SAMPLES = 200_000
_BAYER = (np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) + 0.5) * 16


def over(pixels: Pixels, colour: tuple[int, ...]) -> Pixels:
    """Lay (H, W, 4) RGBA over a plain background."""
    image = Image.fromarray(pixels)
    return np.array(Image.alpha_composite(Image.new("RGBA", image.size, colour), image))


def encode_webp(frames: Sequence[Pixels], seconds: float) -> bytes:
    """Encode a loop that lasts `seconds`, with full alpha and without loss."""
    images = [Image.fromarray(frame) for frame in frames]
    durations = _durations(len(frames), seconds, 1)
    return _save(images, "WEBP", duration=durations, loop=0, lossless=True, quality=25, method=1)


def encode_gif(frames: Sequence[Pixels], seconds: float) -> bytes:
    """Encode a loop that lasts `seconds`. All frames share one palette, so that nothing flickers.

    A GIF's pixel is either clear or solid. Edges are cut at half alpha, and shadows become a stipple.
    """
    solid = [_solid(frame) for frame in frames]
    step = max(1, sum(int(mask.sum()) for mask in solid) // _PALETTE_SAMPLES)
    seen = [frame[mask][::step, :3] for frame, mask in zip(frames, solid, strict=True)]
    colours = Image.fromarray(np.concatenate([np.zeros((1, 3), np.uint8), *seen])[None])
    palette = colours.quantize(_CLEAR, Image.Quantize.MAXCOVERAGE, kmeans=2)
    entries = (palette.getpalette() or [])[: 3 * _CLEAR]
    palette.putpalette(entries)
    images = []
    for frame, mask in zip(frames, solid, strict=True):
        indices = Image.fromarray(frame).convert("RGB").quantize(palette=palette, dither=Image.Dither.NONE)
        image = Image.fromarray(np.where(mask, np.asarray(indices), np.uint8(_CLEAR)))
        image.putpalette(entries + [0] * (768 - len(entries)))
        images.append(image)
    durations = _durations(len(frames), seconds, 10)
    clear = {} if all(mask.all() for mask in solid) else {"transparency": _CLEAR, "disposal": 2}
    return _save(images, "GIF", duration=durations if len(frames) > 1 else 0, loop=0, optimize=False, **clear)


ENCODERS: dict[str, Callable[[Sequence[Pixels], float], bytes]] = {
    ".png": lambda frames, seconds: encode_png(frames[0]),
    ".gif": encode_gif,
    ".webp": encode_webp,
}


def _solid(frame: Pixels) -> Pixels:
    """(H, W) bool: the pixels that a GIF keeps. What is pure black and not solid is a shadow."""
    height, width = frame.shape[:2]
    stipple = _BAYER[np.arange(height)[:, None] % 4, np.arange(width) % 4]
    black = (frame[..., 0] | frame[..., 1] | frame[..., 2]) == 0
    return np.asarray(frame[..., 3] >= np.where(black, stipple, 128))


def _durations(count: int, seconds: float, tick: int) -> list[int]:
    """Each frame's milliseconds, in whole ticks whose rounding does not add up."""
    ends = np.rint(np.linspace(0, seconds * 1000 / tick, count + 1)).astype(int) * tick
    return [max(1000 // MOST_FPS, int(duration)) for duration in np.diff(ends)]


def _save(images: list[Image.Image], format: str, **options: object) -> bytes:
    stream = io.BytesIO()
    images[0].save(stream, format, save_all=len(images) > 1, append_images=images[1:], **options)
    return stream.getvalue()
