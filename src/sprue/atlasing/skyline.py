"""Packs rectangles of very different sizes, by dropping each to the lowest place that it can reach."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sprue.core.arrays import Array

_WIDTHS_TRIED = 12


def pack(sizes: Array, side: int, *, tightly: bool = True) -> Array | None:
    """Return the (n, 2) top left corners of (n, 2) whole sizes in a square, or `None` if they do not fit.

    With `tightly`, several widths are tried, for the least area.
    """
    area = int(sizes.prod(1).sum())
    if sizes.max() > side or area > side**2:
        return None
    narrowest = max(sizes[:, 0].max(), area / side, 0.7 * area**0.5)
    widest = min(side, max(sizes[:, 0].max(), 2 * area**0.5))
    widths = np.geomspace(narrowest, widest, _WIDTHS_TRIED if tightly else 0).round().astype(int).tolist()
    orders = [np.lexsort(-sizes.T), np.lexsort(-sizes.T[::-1])]
    tried = (_dropped(sizes, order, width) for width in dict.fromkeys([*widths, side]) for order in orders)
    extents = ((places, (places + sizes).max(0)) for places in tried)
    fitting = ((int(extent.prod()), int(extent.max()), places) for places, extent in extents)
    best = min((each for each in fitting if each[1] <= side), key=lambda each: each[:2], default=None)
    return None if best is None else best[2]


def _dropped(sizes: Array, order: Array, width: int) -> Array:
    """Return the places of sizes that are put down in some order, in a strip of some width."""
    heights, places = np.zeros(width, int), np.empty_like(sizes)
    for index, (across, down) in zip(order.tolist(), sizes[order].tolist(), strict=True):
        floors = sliding_window_view(heights, across).max(1) if across > 1 else heights
        left = int(floors.argmin())
        places[index] = left, floors[left]
        heights[left : left + across] = floors[left] + down
    return places
