"""Carries out a script's requests to animate a part."""

from collections.abc import Callable
from typing import Any

from sprue.assets.transforms import axis_angle
from sprue.core.errors import SprueError
from sprue.entities.lua.marshal import Constructed, options_of, plain
from sprue.entities.part import Part
from sprue.entities.values import Quaternion, Vector, as_typed, unit

_TRACK_OPTIONS = ("phase", "fade", "track", "mask", "weight", "speed", "additive")
_OPTIONS = {
    "play": (("once", "freeze", "hold", *_TRACK_OPTIONS), "{ once = true }"),
    "blend": (_TRACK_OPTIONS, "{ track = 1 }"),
    "stop": (("track", "fade"), "{ track = 1 }"),
    "set_track": (("weight", "speed"), "{ weight = 0.5 }"),
    "aim": (("weight", "chain", "limit", "forward", "relative_to"), "{ limit = 60 }"),
    "reach": (("pole", "weight", "chain", "soften", "relative_to"), "{ weight = 0.5 }"),
}
"""The options that each call takes, with an example."""


def play(part: Part, first: Any, second: Any, third: Any, *_: Any) -> bool:
    """Answer `play(clip, options)` or `play(state, action, options)`, and return whether it plays."""
    model = part.variant.model
    if second is not None and not isinstance(second, dict):
        return bool(part.instance.play(first, second, **_options("play", third)))
    options = _options("play", second)
    if isinstance(first, str) and model.find_clip(first) is None and _is_known(part, first):
        return False
    if "once" not in options:
        options["once"] = not model.clips[model.clip_named(first)].loops
    part.instance.play_clip(first, **options)
    return True


def blend(part: Part, clips: Any, at: Any, options: Any, *_: Any) -> bool:
    """Answer `blend(clips, at, options)`, and return false if only another variant has one of the clips."""
    if not isinstance(clips, dict) or not all(isinstance(name, str) for name in clips):
        raise SprueError("blend takes a table from clips to points", "for example { Idle = 0, Walk = 1.4 }")
    if any(part.variant.model.find_clip(name) is None and _is_known(part, name) for name in clips):
        return False
    # The names are sorted because Lua's own order varies from run to run.
    points = {name: _converted(clips[name]) for name in sorted(clips)}
    part.instance.blend(points, _converted(at), **_options("blend", options))
    return True


def stop(part: Part, *arguments: Any) -> None:
    """Answer `stop(track, fade)` or `stop(options)`."""
    part.instance.stop(**_named("stop", ("track", "fade"), arguments))


def set_track(part: Part, track: Any, options: Any, *_: Any) -> None:
    """Answer `set_track(track, options)`."""
    part.instance.set_track(as_typed(track, int), **_options("set_track", options))


def aim(part: Part, joint: Any, point: Any, *arguments: Any) -> None:
    """Answer `aim(joint, point, weight, options)`. The options may come early."""
    part.instance.aim(joint, _converted(point), **_named("aim", ("weight",), arguments))


def reach(part: Part, joint: Any, point: Any, *arguments: Any) -> None:
    """Answer `reach(joint, point, pole, weight, options)`. The options may come early."""
    part.instance.reach(joint, _converted(point), **_named("reach", ("pole", "weight"), arguments))


def set_root_motion(part: Part, on: Any, *_: Any) -> None:
    """Answer `set_root_motion(on)`."""
    part.instance.root_motion = on


def turn_joint(part: Part, bone: Any, turn: Any, degrees: Any, *_: Any) -> None:
    """Answer `turn_joint(bone, axis, degrees)`, `turn_joint(bone, quaternion)` or `turn_joint(bone)`."""
    part.variant.model.joint_named(bone)
    if turn is None:
        part.instance.turn_joint(bone, None)
        return
    given = unit(
        as_typed(plain(turn), Quaternion) if degrees is None else (*as_typed(plain(turn), Vector), 0)
    )
    if not any(given):
        raise SprueError("a turn needs an axis or a Quaternion that is not all zeros")
    part.instance.turn_joint(
        bone, given if degrees is None else axis_angle(given[:3], as_typed(degrees, float))
    )


def set_morph(part: Part, name: Any, weight: Any, *_: Any) -> bool:
    """Answer `set_morph(name, weight)`, and return false if only another variant has the target."""
    elsewhere = (slot.name for variant in part.variants for slot in variant.model.morphs)
    if name not in part.instance.known_morphs and name in elsewhere:
        return False
    part.instance.set_morph(name, None if weight is None else as_typed(weight, float))
    return True


CALLS: dict[str, Callable[..., Any]] = {
    call.__name__: call
    for call in (play, blend, stop, set_track, aim, reach, set_root_motion, turn_joint, set_morph)
}
"""The calls that this module answers. Each takes the part and the script's arguments, padded with nil."""


def _options(call: str, given: Any) -> dict[str, Any]:
    options = {name: _converted(value) for name, value in options_of(call, given, *_OPTIONS[call]).items()}
    return options | ({"track": as_typed(options["track"], int)} if "track" in options else {})


def _named(call: str, names: tuple[str, ...], arguments: tuple[Any, ...]) -> dict[str, Any]:
    """Return the options of a call that takes some of them by position, before a table of the rest."""
    is_table = (isinstance(value, dict) and 1 not in value for value in arguments[: len(names)])
    count = next((index for index, found in enumerate(is_table) if found), len(names))
    given = {name: value for name, value in zip(names[:count], arguments, strict=False) if value is not None}
    return _options(call, given | options_of(call, arguments[count], *_OPTIONS[call]))


def _converted(value: Any) -> Any:
    """Return a `Vector(…)` as its numbers, and a table of 1, 2, … as a list."""
    if isinstance(value, Constructed):
        return plain(value)
    if isinstance(value, dict) and value.keys() == set(range(1, len(value) + 1)):
        return [value[index] for index in range(1, len(value) + 1)]
    return value


def _is_known(part: Part, clip: str) -> bool:
    """Return whether a clip that the mesh lacks is an ancestor's or another variant's, and so no typo."""
    blocked = any(name.lower() == clip.lower() for name in part.variant.unplayable)
    return blocked or any(variant.model.find_clip(clip) is not None for variant in part.variants)
