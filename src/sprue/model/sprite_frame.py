"""How the engine projects a model into the frame of a sprite, for every facing at once.

Pixels count from the model's position, with y downwards.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from sprue.assets.transforms import rotation, transform_points
from sprue.core.arrays import Array, Doubles
from sprue.core.settings import Engine
from sprue.model.links import Transform

PADDING = 2
SIZE_STEP = 16
LARGEST_FRAME = 2048

SHADOW_DROP, SHADOW_UP = 0.79054, (0.0, 0.90108, 0.43366)
"""The engine's shadow: a point drops by this part of its height, measured along this tilted direction."""
_SHADOW_DROP = SHADOW_DROP * np.array(SHADOW_UP)
"""How far a point's shadow lies below it, for each unit that the point is from the model's origin."""


class Rectangle(NamedTuple):
    """A rectangle in pixels. The model's position is at (−left, −top) within it."""

    left: int
    top: int
    width: int
    height: int


def swept_extent(points: Array, transform: Transform, scale: float, engine: Engine, shadow: bool) -> Doubles:
    """(2, 2): the least and greatest pixels that (n, 3) points of a model reach over all facings."""
    roots = root_matrices(transform, 0, np.array([0, 90, 180]), engine.camera_angle, scale)
    placed = transform_points(roots, points)
    if shadow:
        shade = placed.copy()
        shade[..., 1] -= (placed - transform.translation[:3, 3]) @ _SHADOW_DROP
        placed = np.concatenate([placed, shade], 1)
    at_0, at_90, at_180 = placed[..., :2] * (engine.pixels_per_unit, -engine.pixels_per_unit)
    centre = (at_0 + at_180) / 2
    reach = np.hypot((at_0 - at_180) / 2, at_90 - centre)
    return np.array([(centre - reach).min(0), (centre + reach).max(0)])


def root_matrices(transform: Transform, position: Any, facing: Any, tilt: Any, scale: Any) -> Doubles:
    """The (..., 4, 4) roots of placed models: `position · T · Rx(tilt) · Ry(facing) · R · scale · S`."""
    matrices = rotation(0, tilt) @ rotation(1, facing) @ (transform.rotation @ transform.scale)
    matrices[..., :3, :3] *= np.asarray(scale)[..., None, None]
    matrices[..., :3, 3] = transform.translation[:3, 3] + position
    return matrices


def padded(extent: Doubles) -> Rectangle:
    """The whole pixels around a (2, 2) extent, with a margin."""
    left, top = (math.floor(value) - PADDING for value in extent[0])
    right, bottom = (math.ceil(value) + PADDING for value in extent[1])
    return Rectangle(left, top, right - left, bottom - top)
