"""Depth as the three bytes of an opaque pixel, which any browser and engine reads back exactly."""

import numpy as np

from sprue.core.arrays import Floats, Pixels

_STEPS_PER_PIXEL = 256
_AT_ORIGIN = 1 << 23
_NOTHING = (1 << 24) - 1
_PLACES = np.array([1 << 16, 1 << 8, 1])


def encode(depth: Floats) -> Pixels:
    """Encode (h, w) depths, in pixels behind the origin, as (h, w, 3), red first. White is nothing."""
    steps = np.rint(depth * np.float32(_STEPS_PER_PIXEL) + np.float32(_AT_ORIGIN)).clip(0, _NOTHING)
    return steps.astype(">u4", order="C").view(np.uint8).reshape(*depth.shape, 4)[..., 1:]


def middle(encoded: Pixels) -> float:
    """Return the mean depth of what is drawn, in pixels; or the greatest depth, if nothing is."""
    steps = encoded @ _PLACES
    drawn = steps[steps != _NOTHING]
    return round(((float(drawn.mean()) if len(drawn) else _NOTHING) - _AT_ORIGIN) / _STEPS_PER_PIXEL, 2)
