"""Normals for the rasteriser: those of vertices, of samples, and of the pixels of a normal map.

A normal is packed like a colour, with X lowest, and each part from −1 to 1 as a byte. Its alpha is 0 where
there is none.
"""

import math

import numpy as np

from sprue.core.arrays import Array, Floats
from sprue.kernels.jit import helper, kernel
from sprue.kernels.raster_texture import clamp
from sprue.kernels.simd import Vector, pack, splat
from sprue.kernels.vector3 import Vector3, cross, dot, triple, turned

LIT, UNLIT = 255, 1
"""The alpha of a sample's normal, which says whether its material takes light."""
FLAT = np.uint32(0xFFFF8080)
"""The pixel of a normal map that faces the viewer."""


@kernel
def normal_palette(palette: Floats, out: Floats) -> None:
    """Fill (B, 4, 4) `out` with the matrices that skin normals, as `transforms.normal_matrices` does."""
    out[:] = palette
    for n in range(len(palette)):
        x, y, z = _row(palette[n, 0]), _row(palette[n, 1]), _row(palette[n, 2])
        rows = cross(y, z), cross(z, x), cross(x, y)
        size = math.sqrt((dot(rows[0], rows[0]) + dot(rows[1], rows[1]) + dot(rows[2], rows[2])) / 3)
        scale = (-1 if dot(rows[0], x) < 0 else 1) / (size if size > 0 else 1)
        for i in range(3):
            for j in range(3):
                out[n, i, j] = rows[i][j] * scale


@kernel
def mirrors(palette: Floats) -> Array:
    """Return (B,): which of (B, 4, 4) matrices turn faces inside out."""
    mirrored = np.empty(len(palette), np.bool_)
    for n in range(len(palette)):
        mirrored[n] = dot(cross(_row(palette[n, 1]), _row(palette[n, 2])), _row(palette[n, 0])) < 0
    return mirrored


@helper
def _row(row: Floats) -> Vector3:
    return np.float64(row[0]), np.float64(row[1]), np.float64(row[2])


@kernel
def normalise(vectors: Floats) -> None:
    """Scale (V, 3) vectors to unit length. A zero vector stays zero."""
    for n in range(len(vectors)):
        x, y, z = vectors[n, 0], vectors[n, 1], vectors[n, 2]
        length = np.sqrt(x * x + y * y + z * z)
        length = length if length > 0 else np.float32(1)
        vectors[n, 0], vectors[n, 1], vectors[n, 2] = x / length, y / length, z / length


@helper
def packed_normal(normal: Vector3, alpha: int) -> Vector:
    """Pack sixteen normals, none of which is longer than 1."""
    x, y, z = normal
    return pack(
        (clamp(x * 127.5 + 128, 255), clamp(y * 127.5 + 128, 255), clamp(z * 127.5 + 128, 255), splat(alpha))
    )


@helper
def unpacked_normal(word: np.uint32) -> Vector3:
    """Return a packed normal, with each part from −127.5 to 127.5."""
    half = np.float32(127.5)
    x, y, z = np.int32(word & 255), np.int32(word >> 8 & 255), np.int32(word >> 16 & 255)
    return np.float32(x) - half, np.float32(y) - half, np.float32(z) - half


@helper
def facing_viewer(view: Floats, normal: Vector3) -> Vector3:
    """Turn a normal of any length by a (3, 3) `view`, into a unit one that does not point away."""
    x, y, z = turned((triple(view[0]), triple(view[1]), triple(view[2])), normal)
    z = max(z, np.float32(1e-3))
    scale = np.float32(1) / np.sqrt(x * x + y * y + z * z)
    return x * scale, y * scale, z * scale


@helper
def normal_pixel(normal: Vector3) -> np.uint32:
    """Return a unit normal as the opaque pixel of a normal map."""
    half, middle = np.float32(127.5), np.float32(128)
    x, y, z = normal[0] * half + middle, normal[1] * half + middle, normal[2] * half + middle
    return np.uint32(np.int32(x) | np.int32(y) << 8 | np.int32(z) << 16 | 0xFF000000)


@kernel
def resolve_normals(facings: Array, view: Floats, pixels: Array) -> None:
    """Average the normals of each of (H, W) pixels' samples, in the eye space of a (3, 3) `view`."""
    height, width = pixels.shape
    side, zero = len(facings) // height, np.float32(0)
    marks = np.empty(width * side, np.uint32)
    for row in range(height):
        for y in range(side):
            for x in range(width * side):
                marks[x] = facings[row * side + y, x] | (marks[x] if y else np.uint32(0))
        pixels[row] = FLAT
        x = 0
        while x < width * side:
            if not marks[np.uint32(x)]:
                x += 1
                continue
            column, total = np.uint32(x) // np.uint32(side), (zero, zero, zero)
            for y in range(row * side, row * side + side):
                for x in range(column * side, column * side + side):
                    word = facings[np.uint32(y), np.uint32(x)]
                    if word:
                        part = unpacked_normal(word)
                        total = total[0] + part[0], total[1] + part[1], total[2] + part[2]
            pixels[row, column], x = normal_pixel(facing_viewer(view, total)), (column + 1) * side
