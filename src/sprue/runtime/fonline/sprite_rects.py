"""The rectangles in which the engine draws a model as a sprite, from boxes alone.

They hold for every facing. Pixels count from the model's position, with y downwards.
"""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np

from sprue.animation.state import MixerState
from sprue.assets.transforms import box_corners, rotation, transform_points
from sprue.core.arrays import Array, Doubles
from sprue.core.errors import LimitError
from sprue.core.settings import Engine
from sprue.kernels.clock import SLACK
from sprue.model import Model
from sprue.model.links import Transform
from sprue.outfit.compose import Outfit
from sprue.runtime.context import Context

PADDING = 2
SIZE_STEP = 16
LARGEST_FRAME = 2048
_VIEW_DEPTH = 8
"""A view rectangle reaches at least this many pixels below the origin."""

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


class Wearer(Protocol):
    """What these functions read of an `Instance`."""

    context: Context

    @property
    def model(self) -> Model: ...
    @property
    def outfit(self) -> Outfit: ...
    @property
    def scale(self) -> float: ...
    @property
    def shadow(self) -> bool: ...
    def snapshot(self) -> MixerState: ...


def tight_rectangle(wearer: Wearer) -> Rectangle:
    """The rectangle around the clips that play, the attachments and the shadow."""
    bounds, clips = wearer.context.resources.bounds(wearer.model), _active_clips(wearer)
    links = [part.path[0] for part in wearer.outfit.parts if len(part.path) == 1]
    boxes = [bounds.link(link, clip) for link in links for clip in clips] or [*map(bounds.link, links)]
    boxes += _active_boxes(wearer)
    return padded(_extent(wearer, boxes, wearer.shadow))


def frame_rectangle(wearer: Wearer) -> Rectangle:
    """The tight rectangle, with its sides rounded up to multiples of 16."""
    left, top, width, height = tight_rectangle(wearer)
    width, height = (-(-side // SIZE_STEP) * SIZE_STEP for side in (width, height))
    if max(width, height) > LARGEST_FRAME:
        raise LimitError(
            f"{wearer.model.path} needs a frame of {width}×{height} pixels; the limit is {LARGEST_FRAME}",
            "scale it down: one unit should be about a metre",
        )
    return Rectangle(left, top, width, height)


def view_rectangle(wearer: Wearer) -> Rectangle:
    """The rectangle that takes clicks: around the idle clip, or around the playing one if that is lower."""
    view = _extent(wearer, [wearer.context.resources.bounds(wearer.model).view], False)
    active = _extent(wearer, _active_boxes(wearer), False)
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


def root_matrices(transform: Transform, position: Any, facing: Any, tilt: Any, scale: Any) -> Doubles:
    """The (..., 4, 4) roots of placed models: `position · T · Rx(tilt) · Ry(facing) · R · scale · S`."""
    matrices = rotation(0, tilt) @ rotation(1, facing) @ (transform.rotation @ transform.scale)
    matrices[..., :3, :3] *= np.asarray(scale)[..., None, None]
    matrices[..., :3, 3] = transform.translation[:3, 3] + position
    return matrices


def _extent(wearer: Wearer, boxes: list[Doubles], shadow: bool) -> Doubles:
    corners = box_corners(np.array(boxes)).reshape(-1, 3)
    return swept_extent(
        corners, wearer.outfit.parts[0].transform, wearer.scale, wearer.context.settings.engine, shadow
    )


def padded(extent: Doubles) -> Rectangle:
    """The whole pixels around a (2, 2) extent, with a margin."""
    left, top = (math.floor(value) - PADDING for value in extent[0])
    right, bottom = (math.ceil(value) + PADDING for value in extent[1])
    return Rectangle(left, top, right - left, bottom - top)


def _active_clips(wearer: Wearer) -> list[int]:
    tracks = [track for track in wearer.snapshot().tracks if track.weight]
    playheads = [t.current for t in tracks] + [t.outgoing for t in tracks if t.faded + SLACK < t.fade]
    return [wearer.model.clip_named(playhead.clip) for playhead in playheads if playhead]


def _active_boxes(wearer: Wearer) -> list[Doubles]:
    bounds = wearer.context.resources.bounds(wearer.model)
    return [bounds.clip(clip) for clip in _active_clips(wearer)] or [bounds.aggregate]
