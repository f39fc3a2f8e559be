"""The studio that lights materials in linear light: two distant lamps, and a room with soft boxes.

Like the lights of plain materials, it stands still relative to the camera. Directions are in the camera's
*level space*: X is right, Y is straight up, and Z points at the viewer along the ground. Colours are linear
RGB, and pictures are encoded as sRGB with no tone mapping.

To light a three.js scene alike, give each of `LAMPS` a `DirectionalLight` of intensity π, make `panorama` the
scene's equirectangular `environment`, and turn both about Y with the camera.
"""

from typing import NamedTuple

import numpy as np

from sprue.assets.transforms import normalised
from sprue.core.arrays import Array, Doubles, Floats

Vector3 = tuple[float, float, float]


class Lamp(NamedTuple):
    """A distant light."""

    direction: Vector3
    """The way to the lamp. It need not have unit length."""
    colour: Vector3
    """The radiance of a white, matt surface that faces it. Its irradiance is π times this."""


class Glow(NamedTuple):
    """A round part of the room that gives off light."""

    direction: Vector3
    """The way to its centre. It need not have unit length."""
    inner: float
    outer: float
    """The degrees from its centre at which it starts to fade, and at which it has faded to nothing."""
    colour: Vector3
    """Its radiance."""

    def falloff(self, cosines: Array) -> Doubles:
        """Return its brightness, from 0 to 1, at some cosines of the angle from its centre."""
        degrees = np.degrees(np.arccos(np.clip(cosines, -1, 1)))
        t = np.clip((self.outer - degrees) / (self.outer - self.inner), 0, 1)
        return np.asarray(t * t * (3 - 2 * t))


LAMPS = (
    Lamp((-0.55, 0.72, 0.62), (0.66, 0.61, 0.53)),  # a warm key, which alone throws shadows
    Lamp((0.75, 0.5, -0.65), (0.5, 0.55, 0.65)),  # a cool rim
)

FLOOR: Vector3 = (0.16, 0.145, 0.135)
"""The radiance of the room where nothing glows. Each of `GLOWS` adds to it."""

GLOWS = (
    Glow((0.0, 1.0, 0.0), 88.0, 100.0, (0.12, 0.135, 0.165)),  # the sky, down to a soft horizon
    Glow((-0.55, 0.72, 0.62), 16.0, 28.0, (1.5, 1.38, 1.2)),  # a soft box round the key
    Glow((0.8, 0.12, 0.6), 14.0, 26.0, (1.1, 1.22, 1.45)),  # a cool fill
    Glow((-0.1, 0.0, 1.0), 10.0, 65.0, (0.26, 0.25, 0.24)),  # the wall behind the viewer
)


def radiance(directions: Array) -> Doubles:
    """Return the (..., 3) light that the room sends from (..., 3) unit directions, without the lamps."""
    light = np.broadcast_to(FLOOR, directions.shape)
    for glow in GLOWS:
        light = (
            light + glow.falloff(directions @ normalised(np.array(glow.direction)))[..., None] * glow.colour
        )
    return light


def panorama(height: int = 128) -> Floats:
    """Return the room as a (height, 2 × height, 3) equirectangular image, laid out as three.js's data is.

    The first row looks straight down. The middle column looks along +X, and later ones turn towards +Z.
    """
    rows, columns = (np.mgrid[:height, : 2 * height] + 0.5) * (np.pi / height)
    across = np.sin(rows)
    directions = np.stack([-np.cos(columns) * across, -np.cos(rows), -np.sin(columns) * across], -1)
    return radiance(directions).astype(np.float32)
