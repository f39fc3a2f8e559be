"""The pictures that `sprue demo` takes of the sample project."""

from collections.abc import Callable
from typing import NamedTuple

from sprue.library import Library
from sprue.rendering import RenderOptions, Timeline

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


def party(library: Library) -> Timeline:
    """Five foxes in a row, from one mesh and one template."""
    instances = []
    for place, member in enumerate((RANGER, WIZARD, KNIGHT, PIRATE, CUB)):
        instance = library.instance(member.model, member.layers)
        instance.play("Unarmed", member.action, phase=member.phase, fade=0)
        cycles = _PARTY_SECONDS * instance.rate / instance.duration
        instance.speed = round(cycles - 0.1) / cycles
        instance.position, instance.facing = (1.22 * place - 0.2 * (member is CUB), 0, 0), member.facing
        instances.append(instance)
    return Timeline(instances)


def _solo(member: Member) -> Callable[[Library], Timeline]:
    def film(library: Library) -> Timeline:
        instance = library.instance(member.model, member.layers)
        instance.play("Unarmed", member.action, fade=0)
        return Timeline([instance])

    return film


def _freighter(library: Library) -> Timeline:
    ship = library.spawn("freighter", seed=7)
    ship["alert"], ship["throttle"] = 1, 1.0
    return Timeline([ship.instance])


PARTY_SHOT = RenderOptions(width=1500, height=500, facing=0, pitch=11)

PICTURES: dict[str, tuple[Callable[[Library], Timeline], RenderOptions]] = {
    "party.png": (party, PARTY_SHOT),
    "walk.gif": (_solo(RANGER), RenderOptions(width=360, height=360, background=(244, 240, 230))),
    "attack.webp": (_solo(KNIGHT), RenderOptions(width=360, height=360, facing=40)),
    "wave.webp": (_solo(Member({}, "Wave")), RenderOptions(width=360, height=360, facing=-12, fps=20)),
    "freighter.png": (_freighter, RenderOptions(width=900, height=600, facing=50, pitch=26)),
}
"""By file name."""
