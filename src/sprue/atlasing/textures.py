"""Decoded textures, and reading them past their edges as a sampler does."""

from functools import cached_property

import numpy as np
from PIL import Image

from sprue.assets import Sampler
from sprue.assets.material import Wrap
from sprue.core.arrays import Array, Doubles, Pixels
from sprue.formats.images import decode_image, image_suffix

_SWATCHES = 64
"""An image with no side longer than this counts as a palette."""
_REPEATED = 0.9
"""An image counts as a palette if this part of its texels equal their left or upper neighbour."""


class Texture:
    """One image. It is decoded when it is made, which raises a `SprueError` if it is damaged."""

    def __init__(self, data: bytes, key: str) -> None:
        self.pixels = decode_image(data, key)
        """(height, width, 4) RGBA."""
        self.size = np.array(self.pixels.shape[1::-1])
        """The width and the height."""
        self.is_jpeg = image_suffix(data) == ".jpg"
        self.words = self.pixels.view(np.uint32)[..., 0]
        """(height, width): each texel as one number."""

    @cached_property
    def extremes(self) -> Array:
        """(2, 4): the least and the greatest value of each channel."""
        return np.array(Image.fromarray(self.pixels).getextrema()).T

    @cached_property
    def is_palette(self) -> bool:
        """Whether it is made of swatches, whose colours were picked one by one and must stay exact."""
        if self.is_jpeg or self.size.max() <= _SWATCHES or self.size.min() == 1:
            return not self.is_jpeg
        own = self.words[1:, 1:]
        return bool(((own == self.words[1:, :-1]) | (own == self.words[:-1, 1:])).mean() >= _REPEATED)

    def at(self, sampler: Sampler, columns: Array, rows: Array) -> Array:
        """Return the `words` of some texels, which may lie outside the image."""
        width, height = self.size
        return np.asarray(
            self.words[_wrapped(rows, height, sampler.wrap_v), _wrapped(columns, width, sampler.wrap_u)]
        )

    def crop(self, sampler: Sampler, low: Array, high: Array) -> Array:
        """Return the `words` from one (x, y) up to another, which may lie outside the image."""
        rows = _wrapped(np.arange(low[1], high[1]), self.size[1], sampler.wrap_v)
        columns = _wrapped(np.arange(low[0], high[0]), self.size[0], sampler.wrap_u)
        return np.asarray(self.words[rows[:, None], columns])

    def sampled(self, sampler: Sampler, matrix: Doubles, size: Array) -> Pixels:
        """Return RGBA of a width and a height. A (2, 3) matrix takes its (x, y, 1) to the texture's texels.

        The matrix must not shrink the texture. One that only moves it by whole texels copies them exactly.
        """
        shift = np.rint(matrix[:, 2]).astype(np.int64)
        if np.allclose(matrix, np.column_stack([np.eye(2), shift]), rtol=0, atol=1e-7):
            return as_pixels(self.crop(sampler, shift, shift + size))
        corners = matrix @ [[0, size[0], 0, size[0]], [0, 0, size[1], size[1]], [1, 1, 1, 1]]
        low = np.floor(corners.min(1)).astype(np.int64) - 1
        high = np.ceil(corners.max(1)).astype(np.int64) + 1
        terms = np.column_stack([matrix[:, :2], matrix[:, 2] - low]).ravel().tolist()
        window = Image.Resampling.NEAREST if sampler.mag_filter == "nearest" else Image.Resampling.BILINEAR
        # Channel by channel and as floats, or Pillow would premultiply them and round them down.
        planes = np.moveaxis(as_pixels(self.crop(sampler, low, high)), 2, 0)
        images = (Image.fromarray(plane + np.float32(0.5)) for plane in planes)
        turned = (image.transform(size.tolist(), Image.Transform.AFFINE, terms, window) for image in images)
        return np.dstack([np.asarray(image).astype(np.uint8) for image in turned])


def as_pixels(words: Array) -> Pixels:
    """Return (..., 4) RGBA of texels that are one number each."""
    return np.ascontiguousarray(words[..., None], np.uint32).view(np.uint8)


def _wrapped(indices: Array, count: int, wrap: Wrap) -> Array:
    if wrap == "clamp":
        return indices.clip(0, count - 1)
    if wrap == "repeat":
        return indices % count
    return np.asarray(np.minimum(indices % (2 * count), (-1 - indices) % (2 * count)))
