"""The studio of `rendering.environment`, as the kernels take it.

Each glow is round, and so is the blur of a rough surface. Blurring is then a product of their Legendre
coefficients, which is quick enough to do at each start.
"""

from functools import cache, lru_cache

import numpy as np
from numpy.polynomial import legendre

from sprue.assets.material import Sampler
from sprue.assets.transforms import normalised
from sprue.core.arrays import Array, Doubles, frozen
from sprue.kernels.raster_light import BRIGHTEST, Studio
from sprue.rendering.camera import Camera
from sprue.rendering.cpu.mipmaps import Mipmaps
from sprue.rendering.cpu.textures import Texture, filtering_of
from sprue.rendering.environment import FLOOR, GLOWS, LAMPS

ROOM_SIDES = (128, 128, 96, 64, 48, 32, 32, 32, 32, 32, 32)
"""The side of the room's table at each step of roughness, from 0 to 1."""
_RESPONSE_SIDE = 24
_DEGREE = 96
_STEPS = 256
"""How many values an integral is taken over."""


@lru_cache(maxsize=256)
def studio_for(camera: Camera) -> Studio:
    """Return the studio as it stands round a camera."""
    directions, colours = (np.array(column) for column in zip(*LAMPS, strict=True))
    (x, y), spread = camera.origin, 1 / (camera.zoom * camera.distance)
    in_eye_space = np.array([[-spread, 0, x * spread], [0, spread, -y * spread], [0, 0, 1]])
    arrays = np.hstack([normalised(directions), colours]), camera.level
    to_viewer = camera.level @ camera.view[:3, :3].T @ in_eye_space
    lamps, turn = (frozen(array, np.float32) for array in arrays)
    return Studio(lamps, turn, frozen(to_viewer, np.float32))


@cache
def studio_tables() -> tuple[Texture, Texture, Texture]:
    """Return the room as each roughness mirrors it, as it lights a matt surface, and `response_table`."""
    steps = zip(np.linspace(0, 1, len(ROOM_SIDES)), ROOM_SIDES, strict=True)
    rooms = [room_table(roughness, side) / BRIGHTEST for roughness, side in steps]
    matt = rooms[-1:]  # at a roughness of 1 the blur is a cosine
    return _table(rooms), _table(matt), _table([response_table()])


def _table(images: list[Doubles]) -> Texture:
    """Store (side, side, 3) values from 0 to 1 as the levels of a texture. Bytes hold their square roots."""
    padded = [np.pad(np.sqrt(image.clip(0, 1)) * 255 + 0.5, ((1, 1), (1, 1), (0, 1))) for image in images]
    words = [image.astype(np.uint8).view(np.uint32).ravel() for image in padded]
    starts, sides = np.cumsum([0, *map(len, words[:-1])]), [len(image) for image in images]
    levels = frozen(np.column_stack([starts, sides, sides]), np.int32)
    mipmaps = Mipmaps(frozen(np.concatenate(words), np.uint32), levels)
    return Texture(mipmaps, filtering=filtering_of(Sampler("clamp", "clamp")))


def room_table(roughness: float, side: int) -> Doubles:
    """The (side, side, 3) light that a surface mirrors head-on, on an equal-area disc centred straight up."""
    z, x = (np.mgrid[:side, :side] + 0.5) * (2 / side) - 1
    square = np.minimum(x * x + z * z, 1)
    directions = np.dstack([2 * x * np.sqrt(1 - square), 1 - 2 * square, 2 * z * np.sqrt(1 - square)])
    bounced = np.maximum(2 * _facet_cosines(roughness) ** 2 - 1, 0)
    blur = bounced @ legendre.legvander(bounced, _DEGREE) / bounced.sum()
    (cosines, polynomials, coefficients), light = _glows(), np.broadcast_to(FLOOR, directions.shape)
    for glow, profile in zip(GLOWS, (coefficients * blur) @ polynomials.T, strict=True):
        brightness = np.interp(directions @ normalised(np.array(glow.direction)), cosines, profile)
        light = light + brightness[..., None] * glow.colour
    return light


@cache
def _glows() -> tuple[Doubles, Doubles, Doubles]:
    """Some ascending cosines, the Legendre polynomials at them, and the coefficients of each glow."""
    angles = (np.arange(_STEPS)[::-1] + 0.5) * (np.pi / _STEPS)
    cosines, weights = np.cos(angles), np.sin(angles) * (np.pi / _STEPS)
    polynomials = np.asarray(legendre.legvander(cosines, _DEGREE), np.float64)
    falloffs = np.array([glow.falloff(cosines) for glow in GLOWS])
    return cosines, polynomials, (falloffs * weights) @ polynomials * (np.arange(_DEGREE + 1) + 0.5)


def _facet_cosines(roughness: float | Array) -> Doubles:
    """(..., steps): how far equally likely facets of GGX lean from the normal, as cosines."""
    share = (np.arange(_STEPS) + 0.5) / _STEPS
    return np.asarray(np.sqrt((1 - share) / (1 + (roughness**4 - 1) * share)))


def response_table() -> Doubles:
    """How much of a white room a surface mirrors: a gain on its reflectance in red, and a bias in green.

    The cosine of the viewer's angle runs across the (side, side, 3) table, and roughness down it.
    """
    steps = (np.arange(_RESPONSE_SIDE) + 0.5) / _RESPONSE_SIDE
    seen, roughness = steps[:, None], steps[:, None, None]
    upright, alpha2 = _facet_cosines(roughness), roughness**4
    sideways = np.sqrt(1 - upright**2) * np.cos(np.arange(_STEPS) * 2.39996)  # the golden angle
    head_on = np.maximum(sideways * np.sqrt(1 - seen**2) + upright * seen, 0)
    lit = np.maximum(2 * head_on * upright - seen, 0)
    hidden = lit * np.sqrt(alpha2 + (1 - alpha2) * seen**2) + seen * np.sqrt(alpha2 + (1 - alpha2) * lit**2)
    weights, fresnel = 2 * lit * head_on / (hidden * upright), (1 - head_on) ** 5
    gain, bias = (weights * (1 - fresnel)).mean(-1), (weights * fresnel).mean(-1)
    return np.dstack([gain, bias, np.zeros_like(gain)])
