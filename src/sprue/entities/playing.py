"""Carries out a script's requests to animate a part."""

from typing import Any

from sprue.assets.transforms import axis_angle
from sprue.core.errors import SprueError
from sprue.entities.lua.marshal import options_of, plain
from sprue.entities.part import Part
from sprue.entities.values import Quaternion, Vector, as_typed, unit

_OPTIONS = ("once", "freeze", "phase", "fade")


def play(part: Part, first: Any, second: Any, third: Any) -> bool:
    """Answer `play(clip, options)` or `play(state, action, options)`, and return whether it plays."""
    model = part.variant.model
    if second is not None and not isinstance(second, dict):
        return bool(part.instance.play(first, second, **_options(third)))
    options = _options(second)
    if isinstance(first, str) and model.find_clip(first) is None and _is_known(part, first):
        return False
    if "once" not in options:
        options["once"] = not model.clips[model.clip_named(first)].loops
    part.instance.play_clip(first, **options)
    return True


def turn_joint(part: Part, bone: Any, turn: Any, degrees: Any) -> None:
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


def set_morph(part: Part, name: Any, weight: Any) -> bool:
    """Answer `set_morph(name, weight)`, and return false if only another variant has the target."""
    elsewhere = (slot.name for variant in part.variants for slot in variant.model.morphs)
    if name not in part.instance.known_morphs and name in elsewhere:
        return False
    part.instance.set_morph(name, None if weight is None else as_typed(weight, float))
    return True


def _options(given: Any) -> dict[str, Any]:
    return options_of("play", given, _OPTIONS, "{ once = true }")


def _is_known(part: Part, clip: str) -> bool:
    """Return whether a clip that the mesh lacks is an ancestor's or another variant's, and so no typo."""
    blocked = any(name.lower() == clip.lower() for name in part.variant.unplayable)
    return blocked or any(variant.model.find_clip(clip) is not None for variant in part.variants)
