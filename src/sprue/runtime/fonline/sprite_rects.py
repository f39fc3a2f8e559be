"""The rectangles in which the engine draws a model as a sprite, from boxes alone.

They hold for every facing. Pixels count from the model's position, with y downwards.
"""

from itertools import chain
from typing import Protocol

import numpy as np

from sprue.animation.state import MixerState
from sprue.assets.transforms import box_corners
from sprue.core.arrays import Doubles
from sprue.core.errors import LimitError
from sprue.model import Bounds, Model
from sprue.model.sprite_frame import LARGEST_FRAME, SIZE_STEP, Rectangle, padded, swept_extent
from sprue.outfit.compose import Outfit
from sprue.runtime.context import Context

_VIEW_DEPTH = 8
"""A view rectangle reaches at least this many pixels below the origin."""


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
    parts, clips = wearer.outfit.parts, list[int | None](_active_clips(wearer)) or [None]
    links = [
        (_bounds(wearer, number), part.path[0]) for number, part in enumerate(parts) if len(part.path) == 1
    ]
    boxes = [bounds.link(link, clip) for bounds, link in links for clip in clips]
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
    view = _extent(wearer, [_bounds(wearer).view], False)
    active = _extent(wearer, _active_boxes(wearer), False)
    left, top, width, height = padded(active if active[0, 1] > view[0, 1] else view)
    return Rectangle(left, top, width, max(height, _VIEW_DEPTH - top))


def _bounds(wearer: Wearer, part: int = 0) -> Bounds:
    """Return the model's boxes, under the weights that `set_morph` and `Morph` lines give one part."""
    bounds = wearer.context.resources.bounds(wearer.model)
    if not (sources := wearer.outfit.morph_sources[part]):
        return bounds
    given = wearer.snapshot().morphs
    weights = {slot.name: given.get(slot.name, source.fixed) for slot, source in sources.items()}
    return bounds.with_morphs({name: weight for name, weight in weights.items() if weight is not None})


def _extent(wearer: Wearer, boxes: list[Doubles], shadow: bool) -> Doubles:
    corners = box_corners(np.array(boxes)).reshape(-1, 3)
    return swept_extent(
        corners, wearer.outfit.parts[0].transform, wearer.scale, wearer.context.settings.engine, shadow
    )


def _active_clips(wearer: Wearer) -> list[int]:
    state = wearer.snapshot()
    playheads = [head for head in chain(*state.tracks.values(), [state.legs]) if head and head.weight]
    names = (name for head in playheads for name in head.shares or [head.clip] if name is not None)
    return [clip for name in names if (clip := wearer.model.find_clip(name)) is not None]


def _active_boxes(wearer: Wearer) -> list[Doubles]:
    bounds = _bounds(wearer)
    return [bounds.clip(clip) for clip in _active_clips(wearer)] or [bounds.aggregate]
