"""Lists the animations of a scene, and what each of its rigs plays during them."""

from collections.abc import Sequence
from typing import NamedTuple

from sprue.clipops.retime import Timing
from sprue.core import limits
from sprue.core.enums import pair_name
from sprue.core.errors import SprueError
from sprue.exporting.hierarchy import SceneRig
from sprue.model import AnimationKey


class Playing(NamedTuple):
    """One of `Model.clips`, as a rig plays it."""

    clip: int
    timing: Timing


class SceneAnimation(NamedTuple):
    """One animation of the whole scene."""

    name: str
    key: AnimationKey
    duration: float
    playing: dict[SceneRig, Playing]
    """What each rig plays. A rig that is not listed holds the pose that it has now."""


def list_animations(rigs: Sequence[SceneRig], only: AnimationKey | None) -> list[SceneAnimation]:
    """List each animation that any of the scene's instances can be asked to play, or just `only`."""
    wearers = [rig for rig in rigs if rig.part.link is None]
    keys = [only] if only else dict.fromkeys(key for rig in wearers for key in rig.model.animation_keys())
    animations: dict[str, SceneAnimation] = {}
    for key in keys:
        name = key if isinstance(key, str) else pair_name(rigs[0].posed.context.settings.enums, key)
        cycles = {rig.posed.top: playing.timing.cycle for rig in wearers if (playing := _playing(rig, key))}
        if cycles and name not in animations:
            found = {rig: p for rig in rigs if rig.posed.top in cycles and (p := _playing(rig, key))}
            animations[name] = SceneAnimation(name, key, max(cycles.values()), found)
    return list(animations.values())


def _playing(rig: SceneRig, key: AnimationKey) -> Playing | None:
    if (found := rig.model.animation(key)) is None:
        return None
    clip = rig.model.clips[found.clip]
    rate = rig.part.transform.speed * (rig.posed.state.speed or 1) * found.speed
    if clip.duration > rate * limits.EXPORTED_SECONDS.most:
        raise SprueError(f"{rig.model.path} plays {clip.name!r} too slowly to export", "raise its `speed`")
    return Playing(found.clip, Timing(clip.duration, rate, found.reversed))
