"""Paints the page of each map."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from sprue.assets import Material
from sprue.assets.material import NORMAL
from sprue.atlasing.charts import Chart
from sprue.atlasing.coverage import covered_texels, mean_texel, padded
from sprue.atlasing.factors import baked
from sprue.atlasing.layout import Layout
from sprue.atlasing.limit import filter_of
from sprue.atlasing.resampling import shrunk
from sprue.atlasing.sources import FLAT_NORMAL
from sprue.atlasing.textures import as_pixels
from sprue.core.arrays import Array, Pixels

_LEAST_BLOCK, _LEAST_SIDE = 4, 128
"""A page that is smaller than its layout keeps this many texels along a block, and along its longer side."""

_Numbers = tuple[float, ...]
_Cover = Callable[[_Numbers, _Numbers, _Numbers], Array]
"""Returns the mask of a chart's faces, given the scale, the origin and the size of a grid."""


class Page(NamedTuple):
    """One map of an atlas."""

    pixels: Pixels
    """(height, width, 4) RGBA."""
    used: Array
    """(height, width): the mask of the texels that faces show."""


def paint(layout: Layout, names: Sequence[str], shared: Material) -> dict[str, Page]:
    """Return the pages of some maps, for a material with the `shared` factors."""
    reductions, pages = {name: _reduction(layout, name) for name in names}, {}
    for name, reduction in reductions.items():
        shape = layout.size[::-1] // reduction
        pages[name] = Page(np.zeros((*shape, 4), np.uint8), np.zeros(shape, bool))
    for chart, scale, *rectangle in zip(
        layout.charts, layout.scales, layout.origins, layout.places, layout.sizes, strict=True
    ):
        cover = cache(partial(_cover, chart))
        for name, page in pages.items():
            origin, place, size = (each // reductions[name] for each in rectangle)
            pixels, used = _region(page, place, size)
            if chart.texels is None and name in chart.source.textures:
                own, covered, start = _texels(chart, name, scale / reductions[name], cover)
                own = baked(own, name, chart.source.material, shared)
                pixels[:] = padded(own, covered, start - origin, size)
                _region(page, place + start - origin, np.array(covered.shape[::-1])).used[:] = covered
            else:
                pixels[:] = baked(_only_texel(chart, name), name, chart.source.material, shared)
                used[:] = True
    for name, page in pages.items():
        words, is_free = page.pixels.view(np.uint32)[..., 0], np.ones_like(page.used)
        for place, size in zip(
            layout.places // reductions[name], layout.sizes // reductions[name], strict=True
        ):
            _region(page._replace(used=is_free), place, size).used[:] = False
        words[is_free] = mean_texel(words[page.used])  # the smallest mipmaps mix it in
    return pages


def _region(page: Page, place: Array, size: Array) -> Page:
    window = np.s_[place[1] : place[1] + size[1], place[0] : place[0] + size[0]]
    return Page(page.pixels[window], page.used[window])


def _fineness(chart: Chart, name: str) -> Array:
    """Return (2,): the texels of one map for each texel of the chart's grid, across and down."""
    return np.asarray(np.linalg.norm(chart.source.matrices[name][:, :2], axis=0))


def _reduction(layout: Layout, name: str) -> int:
    """Return how many times smaller than the layout a page can be, and lose no texel of its sources."""
    spare = [
        scale / max(_fineness(chart, name).max(), 1e-9)
        for chart, scale in zip(layout.charts, layout.scales, strict=True)
        if chart.texels is None and name in chart.source.textures
    ]
    most = min(layout.block / _LEAST_BLOCK, layout.size.max() / _LEAST_SIDE, *spare)
    return 1 << max(int(most + 1e-9).bit_length() - 1, 0)


def _only_texel(chart: Chart, name: str) -> Pixels:
    """Return the (1, 4) texel that a cell has of a map, or else the one that stands for no map."""
    if chart.texels and name in chart.texels:
        return as_pixels(np.array([chart.texels[name]]))
    return np.array([(*FLAT_NORMAL, 255) if name == NORMAL else (255,) * 4], np.uint8)


def _cover(chart: Chart, scale: _Numbers, origin: _Numbers, size: _Numbers) -> Array:
    return covered_texels(chart.points[chart.corners] * scale - origin, np.array(size))


def _texels(chart: Chart, name: str, scale: float, cover: _Cover) -> tuple[Pixels, Array, Array]:
    """Return the RGBA of a map around a chart, the mask of what its faces show, and its place on the grid.

    All three are at a scale of the chart's grid.
    """
    source, ref = chart.source, chart.source.refs[name]
    start = np.floor(chart.box[0] * scale - 0.5).astype(np.int64)
    size = np.ceil(chart.box[1] * scale + 0.5).astype(np.int64) - start
    # A map that is finer than the page is first read at its own size.
    fine = np.where(_fineness(chart, name) > scale + 1e-9, _fineness(chart, name), scale)
    box = np.array([start, start + size]) * (fine / scale)
    low, high = np.floor(box[0]).astype(np.int64), np.ceil(box[1]).astype(np.int64)
    to_grid = np.vstack([np.column_stack([np.diag(1 / fine), low / fine]), (0, 0, 1)])
    pixels = source.textures[name].sampled(ref.sampler, source.matrices[name] @ to_grid, high - low)
    covered = cover(tuple(fine), tuple(low), tuple(high - low))
    if (fine == scale).all():
        return pixels, covered, start
    within, wanted = tuple((box - low).ravel().tolist()), tuple(size.tolist())
    pixels = shrunk(pixels, wanted, filter_of(source.material, name, ref), within, covered)
    shares = Image.fromarray(covered.astype(np.float32)).resize(wanted, Image.Resampling.BOX, within)
    return pixels, np.asarray(shares) > 0, start
