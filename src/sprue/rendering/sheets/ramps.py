"""Chooses the colours of pixel art: a few swatches for the subject, and a ramp of light for each.

As in a palette that an artist would make, shades lean to violet and highlights to yellow, and ramps share
the colours in which they come close.
"""

from collections.abc import Sequence

import numpy as np

from sprue.core.arrays import Array, Doubles, Pixels
from sprue.kernels.raster_ramps import BASE, CONTOUR, HIGHLIGHT, SHADE
from sprue.rendering.sheets.oklab import EMPHASIS, from_oklab, squared_distances, to_oklab
from sprue.rendering.sheets.palette_match import match_ramps
from sprue.rendering.sheets.style import Inks, Rgb

MOST_COLOURS = 31
"""In a palette that Sprue makes. An indexed image needs a thirty-second for what is clear."""

_MOST_SWATCHES = 18
_LIKE = 0.105
"""Colours nearer than this are one swatch. Its ramp then gives them their light and shade."""
_CELL, _MOST_CELLS = 0.025, 400
"""Colours are first gathered in cubes of this side, and only so many of the fullest cubes count."""
_STEPS = {
    CONTOUR: ((0.54, 0.75, 0.75), (0.0, 0.014, -0.024), 0.4),
    SHADE: ((0.84, 0.98, 0.98), (-0.02, 0.009, -0.02), 0.7),
    BASE: ((1.0, 1.0, 1.0), (0.0, 0.0, 0.0), 1.0),
    HIGHLIGHT: ((0.95, 0.98, 0.98), (0.135, -0.002, 0.016), 0.35),
}
"""For each step: factors on the swatch's Oklab, what is then added, and how much of a sprite it may fill."""
_SAME = 0.04
"""Steps nearer than this share one colour."""
_LIFT = 0.06
"""How much lighter black is lit. Dark colours need room below them for their shades."""
_SAME_RAMP = 8.0
"""How much dearer it is to merge two steps of one ramp than of two."""
_SHADOW: Rgb = (44, 40, 58)


def choose_inks(colours: Pixels, given: Sequence[Rgb] | None, outline: Rgb | None, *, unlit: bool) -> Inks:
    """Return the inks for (n, 3) samples of a subject's base colours, from a palette if one is `given`."""
    swatches, weights = _swatches(colours, MOST_COLOURS - 2 if unlit else _MOST_SWATCHES)
    factors, shifts, shares = (
        np.array(column) for column in zip(*map(_STEPS.get, sorted(_STEPS)), strict=True)
    )
    lit = swatches + np.outer((1 - swatches[:, 0]) ** 2, (_LIFT, 0, 0))
    ideal = swatches[:, None].repeat(len(_STEPS), 1) if unlit else lit[:, None] * factors + shifts
    if given is None:
        ramps = _shared(ideal, np.outer(weights, shares), MOST_COLOURS - 1 - (outline is not None))
        shadow, used = _SHADOW, _rgbs(ramps.reshape(-1, 3))
        given = sorted({*used, shadow}, key=lambda colour: (to_oklab([colour])[0, 0], colour))
    else:
        offered = to_oklab(given)
        ramps = np.array(given)[match_ramps(ideal, weights, offered, unlit=unlit)]
        shadow = given[int(squared_distances(to_oklab([_SHADOW]), offered).argmin())]
    palette = dict.fromkeys([*given, *([outline] if outline else [])])
    return Inks(_rgbs(from_oklab(swatches)), tuple(map(_rgbs, ramps)), shadow, tuple(palette))


def _swatches(colours: Pixels, most: int) -> tuple[Doubles, Doubles]:
    """Return (k, 3) Oklab colours that stand for (n, 3) sRGB ones, and how much each matters."""
    words, counts = np.unique(colours @ np.array([1 << 16, 1 << 8, 1]), return_counts=True)
    points = to_oklab(words[:, None] >> np.array([16, 8, 0]) & 255) * EMPHASIS
    _, cells = np.unique(np.rint(points / _CELL) @ [1e6, 1e3, 1], return_inverse=True)
    totals = np.bincount(cells, counts)
    means = np.column_stack([np.bincount(cells, counts * axis) for axis in points.T]) / totals[:, None]
    fullest = np.argsort(-totals, kind="stable")[:_MOST_CELLS]
    # The root lets a small patch of a colour of its own, such as an eye, outweigh the shades of a large one.
    centres, weights, _ = _merged(means[fullest], np.sqrt(totals[fullest]), most, _LIKE)
    order = np.argsort(centres[:, 0], kind="stable")
    return centres[order] / EMPHASIS, np.sqrt(weights[order])


def _shared(ideal: Doubles, weights: Doubles, most: int) -> Pixels:
    """Return (k, 4, 3) sRGB ramps that have at most so many colours, and come near the `ideal` Oklab ones."""
    ramp = np.arange(len(ideal)).repeat(ideal.shape[1])
    shown = to_oklab(from_oklab(ideal.reshape(-1, 3))) * EMPHASIS
    centres, _, groups = _merged(shown, weights.ravel(), most, _SAME, ramp[:, None] == ramp)
    return from_oklab(centres / EMPHASIS)[groups].reshape(ideal.shape)


def _merged(
    points: Doubles, weights: Doubles, most: int, like: float, related: Array | None = None
) -> tuple[Doubles, Doubles, Array]:
    """Cluster (n, 3) points by Ward's method, until at `most` so many remain, none nearer than `like`.

    Pairs that are `related`, by an (n, n) table, are kept apart longer. Returns the clusters' centres and
    weights, and the cluster of each point.
    """
    points, weights, groups = points.copy(), weights.copy(), np.arange(len(points))
    dearness = np.ones((len(points),) * 2) if related is None else np.where(related, _SAME_RAMP, 1)
    apart = squared_distances(points, points) + np.diag(np.full(len(points), np.inf))
    costs = apart * dearness / np.add.outer(1 / weights, 1 / weights)
    alive = np.ones(len(points), bool)
    for count in range(len(points), 1, -1):
        choices = costs if count > most else np.where(apart < like**2, costs, np.inf)
        a, b = np.unravel_index(choices.argmin(), costs.shape)
        if choices[a, b] == np.inf:
            break
        points[a] += (points[b] - points[a]) * weights[b] / (weights[a] + weights[b])
        weights[a] += weights[b]
        groups[groups == b], alive[b] = a, False
        dearness[a] = dearness[:, a] = np.maximum(dearness[a], dearness[b])
        apart[a] = np.where(alive & (groups != a), ((points - points[a]) ** 2).sum(1), np.inf)
        apart[:, a] = apart[a]
        costs[a] = costs[:, a] = apart[a] * dearness[a] / (1 / weights + 1 / weights[a])
        apart[b] = apart[:, b] = costs[b] = costs[:, b] = np.inf
    return points[alive], weights[alive], (np.cumsum(alive) - 1)[groups]


def _rgbs(colours: Array) -> tuple[Rgb, ...]:
    return tuple((red, green, blue) for red, green, blue in colours.tolist())
