"""Random faces and images for the raster kernels."""

import numpy as np

from sprue.assets import Sampler
from sprue.assets.transforms import normalised
from sprue.rendering.cpu.meshes import Mesh, Patch
from sprue.rendering.cpu.mipmaps import UNTEXTURED, mipmaps_of

SIZE = 61, 47
PERSPECTIVE = np.array([[30, 0, -9, 30], [0, -23, -7, 23], [0, 0, 1, 0], [0, 0, -0.3, 1.0]])
SAMPLERS = [
    Sampler("clamp", "mirror", "linear", "linear_mipmap_linear"),
    Sampler("mirror", "repeat", "nearest", "nearest"),
    Sampler("repeat", "clamp", "nearest", "linear"),
    Sampler("clamp", "clamp", "linear", "nearest_mipmap_nearest"),
    Sampler("mirror", "mirror", "nearest", "linear_mipmap_nearest"),
    Sampler("repeat", "mirror", "linear", "nearest_mipmap_linear"),
]


def random_image(side, least_alpha=255):
    image = np.random.default_rng(side).integers(0, 256, (side, side, 4), np.uint8)
    image[..., 3] = np.maximum(image[..., 3], least_alpha)
    return image


def soup(seed, image, count=40, **patch):
    """Faces of all sizes that cross each other and the frame's edges."""
    random = np.random.default_rng(seed)
    spread = random.uniform(-1, 1, (count, 3, 3)) * random.uniform(0.02, 0.9, (count, 1, 1))
    positions = (random.uniform(-1, 1, (count, 1, 3)) + spread).reshape(-1, 3).astype(np.float32)
    normals, uvs = normalised(random.normal(size=(3 * count, 3))), random.uniform(-1, 2, (3 * count, 2))
    faces, texture = np.arange(3 * count).reshape(-1, 3), UNTEXTURED if image is None else mipmaps_of(image)
    return Mesh(
        positions, normals, uvs, random.uniform(0.2, 1, (3 * count, 4)), [Patch(faces, texture, **patch)]
    )


def mismatches(pixels, expected, tolerance=3):
    """The part of the pixels that are off. A few lie just on a cutoff, or on the border of two texels."""
    return (np.abs(pixels - expected).max(-1) > tolerance).mean()
