"""Sorts the faces of a material into charts, and into cells where they show one colour."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sprue.assets.material import NORMAL
from sprue.atlasing.islands import boxes_around, cluster_numbers, island_numbers
from sprue.atlasing.sources import Source, UnpackableError, is_flat_normal
from sprue.atlasing.textures import as_pixels
from sprue.core.arrays import Array, Doubles, alike

MARGIN = 16
"""The texels that padding adds to a chart's width and to its height, on average."""

_MOST_CELLS = 256
"""A material with more flat colours than this is a gradient, which takes less room as charts."""
_UNSEEN = 1 / 512
"""A texel whose weight in a sample is below this changes no byte of it."""
_FEW_REPEATS, _MOST_REPEATS = 4, 16
"""So many copies of a texture are always baked, and so many if they take under half of the page."""
_FARTHEST = 1e9
"""A place this many texels from the origin is too coarse, as float32, to name a texel."""
_REPEATS = (
    "export-atlas-repeats",
    "their textures repeat too often",
    "bake the repeats into a texture that the UVs cover once to pack them",
)


class Chart(NamedTuple):
    """Some faces of one material, which take one rectangle of the pages."""

    source: Source
    corners: Array
    """(T, 3): the faces, as indices of the source's vertices."""
    points: Doubles
    """(V, 2): the places of all the source's vertices on its grid, less whole repeats of its maps."""
    box: Doubles
    """(2, 2): the least and the greatest place of a corner. A cell's are zero."""
    texels: Mapping[str, int] | None = None
    """For a cell, the one texel that it has of each map."""


def charts_of(source: Source, size: int) -> list[Chart]:
    """Return a source's charts and cells. One that repeats too often for `size` raises `UnpackableError`."""
    no_box = np.zeros((2, 2))
    if not source.textures:
        return [Chart(source, source.triangles, source.points, no_box, {})]
    if np.abs(source.points).max() > _FARTHEST:
        raise UnpackableError(*_REPEATS)
    positions = np.concatenate([mesh.positions for mesh in source.meshes])
    islands = island_numbers(positions, source.points, source.triangles)
    period, centres = source.period, boxes_around(source.points, source.points, islands).mean(1)
    points = source.points - (centres // np.where(period, period, 1) * period)[islands]
    boxes = boxes_around(points, points, islands)

    is_flat, texels = _flat_islands(source, boxes)
    colors, numbers = np.unique(texels[is_flat], axis=0, return_inverse=True)
    if len(colors) > _MOST_CELLS:
        is_flat, colors = np.zeros_like(is_flat), colors[:0]
    owners = np.empty(len(boxes), int)
    if len(colors):
        owners[is_flat] = numbers.ravel()
    if not is_flat.all():
        owners[~is_flat] = len(colors) + cluster_numbers(boxes[~is_flat], MARGIN)
    extents, charts = boxes_around(boxes[:, 0], boxes[:, 1], owners), []
    for faces, owner in alike(owners[islands[source.triangles[:, 0]]]):
        cell = (
            dict(zip(source.textures, colors[owner].tolist(), strict=True)) if owner < len(colors) else None
        )
        charts.append(
            Chart(source, source.triangles[faces], points, no_box if cell else extents[owner], cell)
        )
    _check_repeats(source, extents[len(colors) :], size)
    return charts


def joined(charts: Sequence[Chart], margin: float) -> list[Chart]:
    """Join those charts of each source that take less room together, if padding adds `margin` texels."""
    done = [chart for chart in charts if chart.texels is not None]
    by_source: dict[Source, list[Chart]] = {}
    for chart in (chart for chart in charts if chart.texels is None):
        by_source.setdefault(chart.source, []).append(chart)
    for own in by_source.values():
        boxes = np.array([chart.box for chart in own])
        numbers = cluster_numbers(boxes, margin)
        extents = boxes_around(boxes[:, 0], boxes[:, 1], numbers)
        for members, number in alike(numbers):
            corners = np.concatenate([own[member].corners for member in members])
            done.append(own[0]._replace(corners=corners, box=extents[number]))
    return done


def _flat_islands(source: Source, boxes: Doubles) -> tuple[Array, Array]:
    """Return which of (n, 2, 2) boxes show one texel of every map, and those (n, maps) texels."""
    is_flat, columns = np.ones(len(boxes), bool), []
    for name, texture in source.textures.items():
        sampler, matrix = source.refs[name].sampler, source.matrices[name]
        centres = boxes.mean(1) @ matrix[:, :2].T + matrix[:, 2]
        reach = (boxes[:, 1] - boxes[:, 0]) / 2 @ np.abs(matrix[:, :2]).T
        if source.is_nearest:
            reach = np.maximum(reach - _UNSEEN, 0)
        else:
            reach += 0.5 - _UNSEEN
        is_flat &= (reach <= texture.size).all(1)
        lows, highs = (np.floor(centres + side * reach).astype(np.int64) for side in (-1, 1))
        texels = texture.at(sampler, *lows.T)
        if name == NORMAL:  # any other needs the tangents that the UVs give
            is_flat &= is_flat_normal(as_pixels(texels))
        for probes in (highs, (lows + highs) // 2):
            is_flat &= texture.at(sampler, *probes.T) == texels
        for index in np.flatnonzero(is_flat & (highs > lows).any(1)).tolist():
            is_flat[index] = (texture.crop(sampler, lows[index], highs[index] + 1) == texels[index]).all()
        columns.append(texels)
    return is_flat, np.column_stack(columns)


def _check_repeats(source: Source, boxes: Doubles, size: int) -> None:
    """Raise an `UnpackableError` if the (n, 2, 2) boxes of its charts repeat a source's maps too often."""
    sides = boxes[:, 1] - boxes[:, 0]
    is_small = sides.prod(1).sum() <= size**2 / 2 and sides.max(initial=0) <= size - MARGIN
    for name, texture in source.textures.items():
        spans = sides @ np.abs(source.matrices[name][:, :2]).T / texture.size
        repeats = max(spans.prod(1).sum(), spans.max(initial=0))
        if not repeats <= (_MOST_REPEATS if is_small else _FEW_REPEATS) + 0.01:
            raise UnpackableError(*_REPEATS)
