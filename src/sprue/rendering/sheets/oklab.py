"""Björn Ottosson's Oklab, a space in which the distance between two colours is about what the eye sees."""

import numpy as np
from numpy.typing import ArrayLike

from sprue.assets.color import to_linear, to_srgb
from sprue.core.arrays import Doubles, Pixels

EMPHASIS = np.array([1.0, 2.4, 2.4])
"""Multiplies Oklab before colours are compared. A wrong hue shows more than a wrong lightness does."""

_TO_CONES = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ]
)
_TO_LAB = np.array(
    [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ]
)


def to_oklab(colours: ArrayLike) -> Doubles:
    """Convert (n, 3) sRGB from 0 to 255 into lightness from 0 to 1, green to red, and blue to yellow."""
    linear = to_linear(np.asarray(colours, float) / 255)
    return np.asarray(np.cbrt(linear @ _TO_CONES.T) @ _TO_LAB.T)


def from_oklab(colours: Doubles) -> Pixels:
    """Convert (n, 3) Oklab into sRGB from 0 to 255. What sRGB cannot show is clipped."""
    linear = (colours @ np.linalg.inv(_TO_LAB).T) ** 3 @ np.linalg.inv(_TO_CONES).T
    return np.asarray(np.rint(to_srgb(linear.clip(0, 1)) * 255), np.uint8)


def squared_distances(some: Doubles, others: Doubles) -> Doubles:
    """Return the (n, m) squared distances between (n, 3) and (m, 3) colours."""
    return np.asarray(sum((some[:, None, axis] - others[:, axis]) ** 2 for axis in range(3)))
