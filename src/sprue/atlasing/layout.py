"""Finds a scale and a place for each chart, with padding that survives mipmaps.

A texel of mipmap L is a block of 2^L texels, and a sample in it reaches half a block further than a face
does. So a chart takes whole blocks, and has half a block of padding or more on each side.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sprue.atlasing.charts import MARGIN, Chart, joined
from sprue.atlasing.skyline import pack
from sprue.core import arguments, limits
from sprue.core.arrays import Array, Doubles

BLOCK = 8
"""The side of a block, which keeps charts apart down to mipmap 3. It is twice that where room is cheap."""
LEAST_SIZE = 4 * BLOCK
"""The smallest page that holds a chart of `_LEAST_SIDE` with its padding, and some cells."""

_LEAST_SIDE = 8
"""No chart is shrunk to fewer texels than this along its longer side."""
_CHEAP_GROWTH, _CHEAP_AREA = 1.1, 128**2
"""Larger blocks may add this much to a page's area: a factor, and then texels."""
_BISECTIONS = 10


class Layout(NamedTuple):
    """Where n charts lie. A point p of chart i lies at `p · scales[i] − origins[i] + places[i]`."""

    charts: Sequence[Chart]
    scales: Doubles
    """(n,): the scale of each chart, which is at most 1."""
    origins: Array
    """(n, 2): the top left corner of each one's rectangle, on its own scaled grid."""
    places: Array
    """(n, 2): that corner on the page."""
    sizes: Array
    """(n, 2): the width and the height of each rectangle, with its padding."""
    block: int
    """The side of the blocks that the rectangles are made of."""

    @property
    def size(self) -> Array:
        """The width and the height of the page, in whole blocks."""
        return np.asarray((self.places + self.sizes).max(0))

    def uvs(self, number: int, vertices: Array) -> Doubles:
        """Return the (k, 2) places on the page, from 0 to 1, of some vertices of one chart."""
        chart = self.charts[number]
        points = chart.points[vertices] * (self.scales[number] if chart.texels is None else 0)
        return np.asarray((points - self.origins[number] + self.places[number]) / self.size)


def check_size(size: object, name: str) -> int:
    """Return the side of an atlas in pixels, or raise a `UsageError` about the argument called `name`."""
    most = limits.IMAGE_SIDE.most
    if isinstance(size, int | np.integer) and not isinstance(size, bool) and 0 < size < LEAST_SIZE:
        hint = (
            f"each piece needs {BLOCK // 2} pixels of padding or more on every side; 1024 suits a character"
        )
        raise arguments.wrong(
            int(size), name, f"at least {LEAST_SIZE} pixels to leave room for padding", hint
        )
    return arguments.whole(size, name, LEAST_SIZE, most)


def lay_out(charts: Sequence[Chart], size: int) -> Layout | None:
    """Return the smallest layout at the largest scale within `size`, or `None` if there is none."""
    if layout := _at_scale(charts, size, 1.0, BLOCK):
        roomy = _at_scale(joined(charts, 2 * MARGIN), size, 1.0, 2 * BLOCK)
        is_cheap = roomy and roomy.size.prod() <= layout.size.prod() * _CHEAP_GROWTH + _CHEAP_AREA
        return roomy if roomy and is_cheap and roomy.scales.min() >= layout.scales.min() else layout

    def fitting(scale: float, *, tightly: bool = False) -> Layout | None:
        return _at_scale(joined(charts, MARGIN / scale), size, scale, BLOCK, tightly=tightly)

    # At the least scale, all the charts of a source are one.
    widest = float(np.ptp([chart.box for chart in charts], (0, 1)).max())
    low, high = _LEAST_SIDE / max(_LEAST_SIDE, widest), 1.0
    if not fitting(low):
        return None
    for _ in range(_BISECTIONS):
        middle = (low * high) ** 0.5
        low, high = (middle, high) if fitting(middle) else (low, middle)
    return fitting(low, tightly=True)


def _at_scale(
    charts: Sequence[Chart], size: int, scale: float, block: int, *, tightly: bool = True
) -> Layout | None:
    """Lay charts out at a scale, from which only the smallest and those longer than the page depart."""
    boxes = np.array([chart.box for chart in charts])
    longest = np.maximum((boxes[:, 1] - boxes[:, 0]).max(1), 1e-9)
    scales = np.clip(_LEAST_SIDE / longest, scale, 1)
    origins, sizes = _rectangles(boxes, scales, block)
    if (too_long := sizes.max(1) > size).any():
        scales[too_long] = np.maximum(size // block * block - 2 * block, _LEAST_SIDE) / longest[too_long]
        origins, sizes = _rectangles(boxes, scales := np.minimum(scales, 1), block)
    cells = np.array([chart.texels is not None for chart in charts])
    origins[cells], sizes[cells] = -block // 2, block
    places = pack(sizes // block, size // block, tightly=tightly)
    return None if places is None else Layout(charts, scales, origins, places * block, sizes, block)


def _rectangles(boxes: Doubles, scales: Doubles, block: int) -> tuple[Array, Array]:
    """Return the origin and size of each box's blocks. At full size they match the source's mipmaps."""
    lows, highs = np.moveaxis(boxes * scales[:, None, None] / block, 1, 0)
    first, last = np.floor(lows - 0.5).astype(np.int64), np.ceil(highs + 0.5).astype(np.int64)
    return first * block, (last - first) * block
