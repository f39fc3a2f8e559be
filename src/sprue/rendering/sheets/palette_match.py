"""Finds the ramps of pixel art in a given palette. Colours are in Oklab.

The nearest colour is often the wrong one. In a small palette a dull green and a dull brown are both nearest
to grey, and the figure becomes one flat shape. So swatches also pay for the contrast that they lose.
"""

import numpy as np

from sprue.core.arrays import Array, Doubles
from sprue.kernels.raster_ramps import BASE, CONTOUR, HIGHLIGHT, SHADE
from sprue.rendering.sheets.oklab import EMPHASIS, squared_distances

_LOST_CONTRAST = 1.5
"""How much dearer it is for swatches to come closer to each other than for one to move as far."""
_ROUNDS = 4
"""How often each swatch chooses again, in view of what the others have chosen."""
_WRONG_HUE = 0.2**2
"""Past this squared error a hue is simply wrong, and lightness decides, as it must in a palette of greens."""
_FLAT_STEP = 0.07**2
"""The cost of a step that has its base's colour."""


def match_ramps(ideal: Doubles, weights: Doubles, offered: Doubles, *, unlit: bool) -> Array:
    """Return (k, 4) indices of (m, 3) `offered` colours, for rising ramps near (k, 4, 3) `ideal` ones.

    `weights` says how much each of the k swatches matters. With `unlit`, each step is its base.
    """
    ideal, offered = ideal * EMPHASIS, offered * EMPHASIS
    chosen = _bases(ideal[:, BASE], weights / weights.sum(), offered)[:, None].repeat(ideal.shape[1], 1)
    for step, after, way in () if unlit else ((SHADE, BASE, -1), (CONTOUR, SHADE, -1), (HIGHLIGHT, BASE, 1)):
        rise = way * (offered[:, 0] - offered[chosen[:, after], :1])
        flatness = np.where(rise < 0, np.inf, _FLAT_STEP * (rise == 0))
        chosen[:, step] = (_misfits(ideal[:, step], offered) + flatness).argmin(1)
    return chosen


def _bases(swatches: Doubles, shares: Doubles, offered: Doubles) -> Array:
    """Return the index of an offered colour for each of (k, 3) swatches, whose `shares` add up to 1."""
    misfits = _misfits(swatches, offered)
    wanted, apart = (np.sqrt(squared_distances(colours, colours)) for colours in (swatches, offered))
    chosen = misfits.argmin(1)
    for swatch in np.tile(np.argsort(-shares, kind="stable"), _ROUNDS):
        lost = (np.maximum(wanted[swatch] - apart[:, chosen], 0) ** 2 * shares).sum(1)
        chosen[swatch] = (misfits[swatch] + _LOST_CONTRAST * lost).argmin()
    return np.asarray(chosen)


def _misfits(wanted: Doubles, offered: Doubles) -> Doubles:
    """Return the (k, m) cost of showing each of (k, 3) colours as each of (m, 3)."""
    errors = (wanted[:, None] - offered) ** 2
    return np.asarray(errors[..., 0] + _WRONG_HUE * np.log1p(errors[..., 1:].sum(2) / _WRONG_HUE))
