"""What can be drawn or exported, and how a lone model is shown when nothing else is asked for."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from sprue.core.arguments import wrong
from sprue.model import AnimationKey, Model
from sprue.runtime import Crowd, Instance
from sprue.runtime.autoplay import choose_default_animation


class HasInstance(Protocol):
    """An `Entity`, or one of its parts."""

    @property
    def instance(self) -> Instance: ...


class HasEntities(Protocol):
    """A `Fleet`."""

    @property
    def entities(self) -> Sequence[HasInstance]: ...


_Single = Instance | Crowd | HasInstance | HasEntities
Subject = _Single | Sequence[_Single]
"""An instance with all that is joined to it, an Entity, a fleet, a crowd, or a list of those."""


def members_of(subject: Subject) -> list[Instance | Crowd]:
    """Check a caller's `subject`, and list its instances and crowds. Nothing is listed twice."""
    given = subject if isinstance(subject, list | tuple) else [subject]
    members = [
        getattr(each, "instance", each) for item in given for each in getattr(item, "entities", [item])
    ]
    if not members or not all(isinstance(member, Instance | Crowd) for member in members):
        hint = "make one with `sprue.open(root).instance(path)`"
        raise wrong(subject, "subject", "an Instance, an Entity, a Crowd or a list of them", hint)
    carried = {other for member in members if isinstance(member, Instance) for other in member.walk()[1:]}
    return [
        member
        for member in dict.fromkeys(members)
        if isinstance(member, Instance | Crowd) and member not in carried
    ]


def default_animation(model: Model) -> AnimationKey | None:
    """What to play in a preview: the first `Anim`, or else a clip named Idle, or else autoplay's choice."""
    if model.anims:
        return next(iter(model.animation_keys()), None)
    idle = model.find_clip("Idle")
    return (
        (choose_default_animation(model.clip_names, model.path) or None)
        if idle is None
        else model.clip_names[idle]
    )


def stand_upright(instance: Instance) -> None:
    """Turn a bare mesh that declares another axis to be up, unless it has been given a `placement`."""
    model, turn = instance.model, np.eye(4)
    if model.is_bare and np.array_equal(instance.placement, turn):
        turn[:3, :3] = model.upright
        if not np.array_equal(instance.placement, turn):
            instance.placement = turn
