"""The rectangles in which the engine draws a model as a sprite, from boxes alone.

They hold for every facing. Pixels count from the model's position, with y downwards.
"""

import math
from typing import NamedTuple

import numpy as np

from sprue.assets.transforms import box_corners, transform_points
from sprue.core.arrays import Array, Doubles
from sprue.core.errors import LimitError
from sprue.core.settings import Engine
from sprue.kernels.clock import NO_CLIP, SLACK
from sprue.model.links import Transform
from sprue.runtime.figure import Figure
from sprue.runtime.placement import root_matrices

PADDING = 2
SIZE_STEP = 16
LARGEST_FRAME = 2048
_VIEW_DEPTH = 8
"""Pixels. A view rectangle reaches at least so far below the origin."""

_SHADOW_DROP = 0.79054 * np.array([0, 0.90108, 0.43366])
"""How far a point's shadow lies below it, for each unit that the point is from the model's origin."""


class Rectangle(NamedTuple):
    """In pixels. The model's position is at (−left, −top) within it."""

    left: int
    top: int
    width: int
    height: int


def tight_rectangle(figure: Figure) -> Rectangle:
    """Around the clips that play, the attachments and the shadow."""
    bounds, clips = figure.context.resources.bounds(figure.model), _active_clips(figure)
    links = [part.path[0] for part in figure.outfit.parts if len(part.path) == 1]
    boxes = [bounds.link(link, clip) for link in links for clip in clips] or [*map(bounds.link, links)]
    boxes += _active_boxes(figure)
    return padded(_extent(figure, boxes, figure.shadow))


def frame_rectangle(figure: Figure) -> Rectangle:
    """The tight rectangle, with its sides rounded up to multiples of 16."""
    left, top, width, height = tight_rectangle(figure)
    width, height = (-(-side // SIZE_STEP) * SIZE_STEP for side in (width, height))
    if max(width, height) > LARGEST_FRAME:
        raise LimitError(
            f"{figure.model.path} needs a frame of {width}×{height} pixels; the limit is {LARGEST_FRAME}",
            "scale it down: one unit should be about a metre",
        )
    return Rectangle(left, top, width, height)


def view_rectangle(figure: Figure) -> Rectangle:
    """Where it can be clicked: around the idle clip, or around the playing one if that is lower."""
    view = _extent(figure, [figure.context.resources.bounds(figure.model).view], False)
    active = _extent(figure, _active_boxes(figure), False)
    left, top, width, height = padded(active if active[0, 1] > view[0, 1] else view)
    return Rectangle(left, top, width, max(height, _VIEW_DEPTH - top))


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


def _extent(figure: Figure, boxes: list[Doubles], shadow: bool) -> Doubles:
    corners = box_corners(np.array(boxes)).reshape(-1, 3)
    return swept_extent(
        corners, figure.outfit.parts[0].transform, figure.scale, figure.context.settings.engine, shadow
    )


def padded(extent: Doubles) -> Rectangle:
    """The whole pixels around a (2, 2) extent, with a margin."""
    left, top = (math.floor(value) - PADDING for value in extent[0])
    right, bottom = (math.ceil(value) + PADDING for value in extent[1])
    return Rectangle(left, top, right - left, bottom - top)


def _active_clips(figure: Figure) -> list[int]:
    row = figure.mixer.state[0]
    clips = [
        row["clip"],
        *([row["old_clip"]] if row["faded"] + SLACK < row["fade"] else []),
        *figure.mixer.legs["clip"],
    ]
    return [int(clip) for clip in clips if clip != NO_CLIP]


def _active_boxes(figure: Figure) -> list[Doubles]:
    bounds = figure.context.resources.bounds(figure.model)
    return [bounds.clip(clip) for clip in _active_clips(figure)] or [bounds.aggregate]
