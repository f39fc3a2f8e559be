"""Checks the arguments of `play`, `blend`, `stop` and `set_track`, for instances and crowds alike.

`count` is the number of members that a crowd's call is for, or `None` for an instance.
"""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from sprue.animation.packed_rig import PackedRig
from sprue.animation.state import REST, Additive, BlendSpace, Mask
from sprue.core import limits
from sprue.core.arguments import number, one_or_each, switch, whole, wrong
from sprue.core.arrays import Array, Doubles
from sprue.core.errors import SprueError
from sprue.core.settings import Settings
from sprue.kernels.start import OPTIONS
from sprue.model import AnimationKey, Model
from sprue.runtime.request import PlayRequest

MaskChoice = str | Collection[str] | Mapping[str, float] | None
"""A joint, several, or a weight for each of several. Each stands for all the joints below it too."""
BlendPoints = Mapping[str, Any]
"""The point of each clip: a number, or (x, y)."""

_POINTS_FORM = 'such as {"Idle": 0, "Walk": 1.4}, or with (x, y) for each'


def make_request(
    model: Model,
    target: AnimationKey | BlendSpace | None,
    track: int,
    mask: MaskChoice = None,
    additive: Additive = False,
    *,
    once: bool = False,
    hold: bool = False,
    freeze: bool = False,
    no_rotate: bool = False,
) -> PlayRequest:
    """Check the options that all members share. The request's `fade` is left at 0."""
    track, no_rotate = track_number(track), switch(no_rotate, "no_rotate")
    if track and no_rotate:
        raise SprueError(f"`no_rotate` works only on track 0, and not on track {track}")
    once, freeze, hold = switch(once, "once"), switch(freeze, "freeze"), switch(hold, "hold")
    return PlayRequest(
        target, 0.0, once, freeze, no_rotate, _mask(model, mask), _additive(model, additive), track, hold
    )


def make_options(
    settings: Settings,
    count: int | None,
    request: PlayRequest,
    fade: Any,
    phase: Any = 0.0,
    weight: Any = 1.0,
    speed: Any = 1.0,
    at: tuple[Any, Any] = (0.0, 0.0),
) -> Array:
    """Check the options that may differ by member, and return their `OPTIONS`. `at` has been checked."""
    fade = settings.engine.smooth_time_ms / 1000 if fade is None else one_or_each(fade, "fade", count, low=0)
    values = (
        one_or_each(phase, "phase", count, low=0, high=1),
        0.0 if request.freeze and not request.track else fade,
        one_or_each(weight, "weight", count, low=0, high=1),
        one_or_each(speed, "speed", count, low=0),
        *at,
    )
    if count is None:
        return np.array([values], OPTIONS)
    options = np.empty(count, OPTIONS)
    for name, value in zip(OPTIONS.names or (), values, strict=True):
        options[name] = value
    return options


def track_number(track: Any) -> int:
    """Check a caller's track."""
    return whole(track, "track", 0, limits.TRACKS.most - 1)


def adjustments(count: int | None, weight: Any, speed: Any) -> tuple[Doubles, Doubles]:
    """Return the (k,) weights and speeds of `set_track`, with NaN for one that is `None`."""
    size = 1 if count is None else count
    weight = np.nan if weight is None else one_or_each(weight, "weight", count, low=0, high=1)
    speed = np.nan if speed is None else one_or_each(speed, "speed", count, low=0)
    return np.full(size, weight), np.full(size, speed)


def blend_target(
    rig: PackedRig, points: BlendPoints, at: Any, count: int | None
) -> tuple[BlendSpace, tuple[Any, Any]]:
    """Return the space of a caller's clips, and the x and the y of `at`."""
    if not isinstance(points, Mapping) or not points:
        raise wrong(points, "the clips of a blend", "a dict from names to points", _POINTS_FORM)
    limits.BLEND_CLIPS.check(len(points), rig.model.path)
    is_flat = not isinstance(next(iter(points.values())), tuple | list | np.ndarray)
    placed = {rig.model.clip_named(name): _point(name, point, is_flat) for name, point in points.items()}
    if len(placed) < len(points) or len({*placed.values()}) < len(points):
        what = "a clip" if len(placed) < len(points) else "a point"
        raise SprueError(f"the blend {dict(points)} has {what} twice", "give each clip a point of its own")
    where = (
        (one_or_each(at, "at", count), 0.0)
        if is_flat
        else tuple(np.transpose(one_or_each(at, "at", count, (2,))))
    )
    return rig.blend_space(tuple(placed.items())), (where[0], where[1])


def _point(name: str, point: Any, is_flat: bool) -> tuple[float, float]:
    if is_flat:
        return number(point, f"the point of {name!r}"), 0.0
    point = point.tolist() if isinstance(point, np.ndarray) else point
    if not isinstance(point, tuple | list) or len(point) != 2:
        raise wrong(point, f"the point of {name!r}", "(x, y), as that of the first clip is")
    return number(point[0], f"the x of {name!r}"), number(point[1], f"the y of {name!r}")


def _mask(model: Model, mask: MaskChoice) -> Mask | None:
    if mask is None:
        return None
    names = [mask] if isinstance(mask, str) else mask
    if not isinstance(names, Collection) or not len(names):
        raise wrong(mask, "mask", "a joint's name, a list of names, or a dict from names to weights")
    for name in names:
        model.joint_named(name)
    weights = names if isinstance(names, Mapping) else dict.fromkeys(names, 1.0)
    return tuple(
        sorted((str(name), number(w, f"the mask's weight of {name!r}", 0, 1)) for name, w in weights.items())
    )


def _additive(model: Model, additive: Additive) -> Additive:
    if not isinstance(additive, str):
        return switch(additive, "additive")
    if additive == REST and model.find_clip(REST) is None:
        return REST
    return model.clip_names[model.clip_named(additive)]
