"""Which animations a scene has, and what each of its models plays during them."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from sprue.core.enums import pair_name
from sprue.exporting.hierarchy import SceneRig
from sprue.model import Model, Pair

AnimationKey = Pair | str
"""What to play: a state and an action, or the name of a clip."""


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
    targets = [only] if only else [target for role in leads for target in animation_keys(role.part.model)]
    enums = roles[0].attachment.context.settings.enums
    takes: dict[str, Animation] = {}
    for target in targets:
        name = target if isinstance(target, str) else pair_name(enums, target)
        asked = {role.instance: playing for role in leads if (playing := _playing(role, target))}
        if asked and name not in takes:
            found = {role: p for role in roles if role.instance in asked and (p := _playing(role, target))}
            takes[name] = Animation(name, target, max(playing.cycle for playing in asked.values()), found)
    return list(takes.values())


def animation_keys(model: Model) -> list[AnimationKey]:
    """Its mapped pairs, or the names of its clips if it maps none.

    A mapping whose own pair is aliased away goes by a pair that does reach it, if there is one.
    """
    if not model.anims:
        return list(model.clip_names)
    pairs = [pair for pair in model.anims if model.lookup(pair)]
    reached = {model.lookup(pair) for pair in pairs}
    for alias in aliases(model):
        if model.lookup(alias) not in reached:
            reached.add(model.lookup(alias))
            pairs.append(alias)
    return [*pairs]


def aliases(model: Model) -> Iterator[Pair]:
    """The pairs that are not mapped themselves, but play the clip of one that is."""
    definition = model.definition
    states = dict.fromkeys([*(state for state, _ in model.anims), *definition.state_aliases])
    actions = dict.fromkeys([*(action for _, action in model.anims), *definition.action_aliases])
    return (pair for pair in product(states, actions) if pair not in model.anims and model.lookup(pair))


def _playing(role: SceneRig, target: AnimationKey) -> Playing | None:
    model, rate, backwards = role.part.model, role.part.transform.speed * (role.attachment.speed or 1), False
    if isinstance(target, str):
        clip = model.find_clip(target)
    elif anim := model.lookup(target):
        clip, rate, backwards = model.clip_index[anim.clip], rate * anim.speed, anim.reversed
    else:
        clip = None
    return None if clip is None else Playing(clip, rate, backwards, model.clips[clip].duration / rate)
