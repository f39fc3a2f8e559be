"""The lights of plain materials. They move with the camera, so that every facing is lit alike."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sprue.assets.transforms import normalised
from sprue.core.arrays import Floats, frozen
from sprue.rendering.camera import Camera


class Light(NamedTuple):
    """A distant light."""

    direction: tuple[float, float, float]
    """The way to the light: right, up, and to the viewer."""
    wrap: float
    """0 lights one half of a ball, 1 reaches all the way round, and a negative one makes a rim."""
    colour: tuple[float, float, float]
    """Linear RGB, on a surface that faces it."""


LIGHTS = (
    Light((-0.55, 0.72, 0.62), 0.05, (0.86, 0.79, 0.68)),  # a warm key
    Light((0.8, 0.05, 0.6), 0.4, (0.2, 0.23, 0.29)),  # a cool fill
    Light((0.75, 0.5, -0.65), 0.0, (0.62, 0.68, 0.8)),  # a rim
    Light((0.0, 1.0, 0.0), 1.0, (0.11, 0.13, 0.16)),  # the sky
    Light((0.0, 0.0, 0.0), 1.0, (0.42, 0.38, 0.39)),  # half of this comes from everywhere
)

KEY = 0
"""The light that throws shadows. It has the same place and direction among `environment.LAMPS`."""

DARKNESS: Floats = frozen(np.zeros((0, 7)), np.float32)
EVEN_WHITE: Floats = frozen([[0, 0, 0, 1, 1, 1, 1]], np.float32)
"""The light under which a plain material shows its colours as they are stored."""


@lru_cache(maxsize=256)
def lights_for(camera: Camera) -> Floats:
    """The (L, 7) lights of a camera, in the world and as the rasteriser takes them."""
    directions, wraps, colours = (np.array(column) for column in zip(*LIGHTS, strict=True))
    rows = np.column_stack([normalised(directions) @ camera.level, wraps, colours / (1 + wraps[:, None])])
    return frozen(rows, np.float32)
