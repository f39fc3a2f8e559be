"""The pictures that `sprue demo` takes of the sample project."""

from collections.abc import Callable
from typing import NamedTuple

from sprue.api.render import render
from sprue.demo.motions import FIST
from sprue.entities import Entity
from sprue.library import Library
from sprue.rendering.picture import Picture
from sprue.runtime import Instance

_PARTY_SECONDS = 2.4
"""Every member of the party plays a whole number of cycles in this time."""


class Member(NamedTuple):
    """A fox of the party."""

    layers: dict[str, str]
    action: str
    phase: float = 0.0
    facing: float = 0.0
    model: str = "hero.fo3d"


RANGER = Member({"outfit": "ranger", "hat": "cap", "weapon": "axe"}, "Walk", 0.05, 24)
WIZARD = Member({"outfit": "wizard", "hat": "pointed", "weapon": "staff", "fur": "arctic"}, "Idle", 0.0, 10)
KNIGHT = Member(
    {"outfit": "knight", "hat": "helmet", "weapon": "sword", "offhand": "shield"}, "Attack", 0.16, 0
)
PIRATE = Member(
    {"outfit": "pirate", "hat": "tricorne", "weapon": "cutlass", "fur": "silver"}, "Walk", 0.5, -14
)
CUB = Member({}, "Wave", 0.04, -22, "cub.fo3d")


def party(library: Library) -> list[Instance]:
    """Place five foxes in a row, from one mesh and one template."""
    instances = []
    for place, member in enumerate((RANGER, WIZARD, KNIGHT, PIRATE, CUB)):
        instance = library.instance(member.model, member.layers)
        instance.play("Unarmed", member.action, phase=member.phase, fade=0)
        cycles = _PARTY_SECONDS * instance.rate / instance.duration
        instance.speed = round(cycles - 0.1) / cycles
        instance.position, instance.facing = (1.22 * place - 0.2 * (member is CUB), 0, 0), member.facing
        instances.append(instance)
    return instances


def _solo(library: Library, member: Member) -> Instance:
    instance = library.instance(member.model, member.layers)
    instance.play("Unarmed", member.action, fade=0)
    return instance


def _dancer(library: Library) -> Instance:
    instance = library.instance("hero.fo3d", {"outfit": "jerkin", "tail": "bushy"})
    instance.play_clip("Dance", fade=0)
    instance.show_group(FIST, False)  # the visibility file has no animation for this clip, so both hands show
    return instance


def _freighter(library: Library) -> Entity:
    ship = library.spawn("freighter", seed=7)
    ship["alert"], ship["throttle"] = 1, 1.0
    return ship


PICTURES: dict[str, Callable[[Library], Picture]] = {
    "party.png": lambda lib: render(party(lib), (1500, 500), facing=0, pitch=11),
    "walk.gif": lambda lib: render(_solo(lib, RANGER), 360, animated=True, background=(244, 240, 230)),
    "attack.webp": lambda lib: render(_solo(lib, KNIGHT), 360, facing=40, animated=True),
    "wave.webp": lambda lib: render(_solo(lib, Member({}, "Wave")), 360, facing=-12, animated=True, fps=20),
    "dance.webp": lambda lib: render(_dancer(lib), 360, facing=28, animated=True, fps=20),
    "freighter.png": lambda lib: render(_freighter(lib), (900, 600), facing=50, pitch=26, time=None),
}
"""What draws each picture, by its file name."""
