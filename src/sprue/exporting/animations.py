"""Which animations a scene has, and what each of its models plays during them."""

from collections.abc import Sequence
from typing import NamedTuple

from sprue.core.enums import pair_name
from sprue.exporting.hierarchy import SceneRig
from sprue.model import AnimationKey


class Playing(NamedTuple):
    """One of `Model.clips`, as a model plays it."""

    clip: int
    rate: float
    """Clip seconds to a real one."""
    reversed: bool
    cycle: float
    """Real seconds."""


class Animation(NamedTuple):
    """One animation of the whole scene."""

    name: str
    target: AnimationKey
    duration: float
    playing: dict[SceneRig, Playing]
    """A role that is not here holds the pose that it has now."""


def list_animations(roles: Sequence[SceneRig], only: AnimationKey | None) -> list[Animation]:
    """One for each thing that any of the instances can be asked to play, or for `only`."""
    leads = [role for role in roles if role.attachment is role.instance]
    targets = [only] if only else [target for role in leads for target in role.part.model.animation_keys()]
    enums = roles[0].attachment.context.settings.enums
    takes: dict[str, Animation] = {}
    for target in targets:
        name = target if isinstance(target, str) else pair_name(enums, target)
        asked = {role.instance: playing for role in leads if (playing := _playing(role, target))}
        if asked and name not in takes:
            found = {role: p for role in roles if role.instance in asked and (p := _playing(role, target))}
            takes[name] = Animation(name, target, max(playing.cycle for playing in asked.values()), found)
    return list(takes.values())


def _playing(role: SceneRig, target: AnimationKey) -> Playing | None:
    model = role.part.model
    if (found := model.animation(target)) is None:
        return None
    rate = role.part.transform.speed * (role.attachment.speed or 1) * found.speed
    return Playing(found.clip, rate, found.reversed, model.clips[found.clip].duration / rate)
