"""Finds the texels that faces show, and spreads their colours into the padding."""

import numpy as np
from PIL import Image, ImageDraw

from sprue.atlasing.textures import as_pixels
from sprue.core.arrays import Array, Pixels
from sprue.meshops.merge import weld

_JUMPS = 1, 1, 2, 4
"""Each step copies only from the band that those before it have added. Together they reach 8 texels."""


def covered_texels(corners: Array, size: Array) -> Array:
    """Return the (height, width) mask of the texels that a filtered sample in (T, 3, 2) faces can read."""
    image = Image.new("1", size.tolist())
    draw, faces = ImageDraw.Draw(image), np.floor(corners).astype(np.int32).reshape(-1, 6)
    for face in faces[weld(faces)[0]].tolist():
        draw.polygon(face, fill=1)
        draw.line(face + face[:2], fill=1)  # a thin face has no inside
    mask = np.array(image, np.uint8) > 0
    for lines in (mask, mask.T):
        lines[1:] |= lines[:-1]
        lines[:-1] |= lines[1:]
    return mask


def padded(pixels: Pixels, covered: Array, start: Array, size: Array) -> Pixels:
    """Return RGBA of a width and a height that has the `covered` texels of `pixels`, from (x, y) `start` on.

    The texels around them repeat the nearest, and those further off have their mean, which packs well.
    """
    out, filled = np.empty((*size[::-1], 4), np.uint8), np.zeros(size[::-1], bool)
    words = out.view(np.uint32)[..., 0]
    window = np.s_[start[1] : start[1] + len(covered), start[0] : start[0] + covered.shape[1]]
    own = np.ascontiguousarray(pixels).view(np.uint32)[..., 0]
    words[:], filled[window] = mean_texel(own[covered]), covered
    np.copyto(words[window], own, where=covered)
    for jump in _JUMPS:
        for values, known in ((words, filled), (words.T, filled.T)):
            for near, far in ((np.s_[jump:], np.s_[:-jump]), (np.s_[:-jump], np.s_[jump:])):
                new = known[far] > known[near]
                np.copyto(values[near], values[far], where=new)
                known[near] |= new
    return out


def mean_texel(words: Array) -> int:
    """Return about the mean of (n,) RGBA texels that are one number each, as one number."""
    some = as_pixels(words[:: len(words) // 4096 + 1])
    return int(some.mean(0).round().astype(np.uint8).view(np.uint32)[0])
