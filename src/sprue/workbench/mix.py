"""The gameplay animation that a tab tries on its model: a blend space, a masked track, aims and reaches."""

from functools import lru_cache
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from sprue.assets import Asset
from sprue.model import Model
from sprue.retargeting.bones import SIDES
from sprue.retargeting.humanoid import Humanoid
from sprue.retargeting.rig import Rig
from sprue.workbench.calls import Call

Coordinate = Annotated[float, Meta(ge=-1e6, le=1e6)]
Share = Annotated[float, Meta(ge=0, le=1)]
Point = tuple[Coordinate, Coordinate, Coordinate]
BlendPoint = Annotated[tuple[Coordinate, ...], Meta(min_length=1, max_length=2)]
Goal = tuple[Coordinate, Coordinate, Coordinate, Share]
"""A point in the space of `joint()`, and a weight."""
GoalKind = Literal["aim", "reach"]

Key = tuple[str, str]
"""What a call of a mix sets: `BLEND`, `TRACK`, or a `GoalKind` and a joint."""
BLEND, TRACK = ("blend", ""), ("track", "")


class Mix(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The arguments of `blend`, of `play_clip` on track 1, and of `aim` and `reach`."""

    blend: dict[str, BlendPoint] = {}
    """The point of each clip of the blend space, which plays in place of the chosen animation."""
    at: BlendPoint = (0.0,)
    track: str | None = None
    """The clip on track 1."""
    mask: dict[str, Share] = {}
    weight: Share = 1.0
    additive: bool = False
    once: bool = False
    aim: dict[str, Goal] = {}
    reach: dict[str, Goal] = {}
    pole: dict[str, Point] = {}
    """The pole of some of the joints of `reach`."""

    def but(self, **changes: Any) -> "Mix":
        """Return a copy with some fields changed."""
        return msgspec.structs.replace(self, **changes)

    @property
    def names(self) -> tuple[object, ...]:
        """The clips and the joints that it names, without any of its numbers."""
        return self.track, [*self.blend], [*self.mask], [*self.aim], [*self.reach]

    def without_blend(self) -> "Mix":
        """Return a copy with no blend space."""
        return self.but(blend={}, at=Mix().at)

    def calls(self, model: Model) -> dict[Key, Call]:
        """Return the calls that give an instance of a model this mix."""
        calls = {}
        if self.blend:
            points = {clip: _plain(point) for clip, point in self.blend.items()}
            calls[BLEND] = Call("blend", (points,), {"at": _plain(self.at), "fade": 0})
        if self.track:
            calls[TRACK] = Call("play_clip", (self.track,), self._track_options())
        for joint, (*point, weight) in self.aim.items():
            calls["aim", joint] = Call("aim", (joint, (*point,)), _given(weight=weight))
        for joint, (*point, weight) in self.reach.items():
            options = _given(pole=self.pole.get(joint), weight=weight, chain=_chain(model, joint))
            calls["reach", joint] = Call("reach", (joint, (*point,)), options)
        return calls

    def _track_options(self) -> dict[str, Any]:
        """A loop starts at once. A clip that plays once fades in and out, as it would in a game."""
        mask = self.mask if {*self.mask.values()} - {1} else [*self.mask]
        options = _given(mask=mask or None, weight=self.weight, additive=self.additive, once=self.once)
        return {"track": 1} | options | ({} if self.once else {"fade": 0})


@lru_cache(maxsize=2)
def humanoid_of(mesh: Asset) -> Humanoid:
    """Return as much of a humanoid as a mesh file has."""
    return Humanoid(Rig(mesh))


def limb_of(model: Model, joint: str) -> list[str]:
    """Return the upper and the lower joint of the arm or the leg that a joint hangs on, or nothing."""
    humanoid = humanoid_of(model.mesh)
    rig, end = humanoid.rig, humanoid.rig.skeleton.index.get(joint, 0)
    for side, limb in ((side, limb) for side in SIDES for limb in ("arm", "leg")):
        upper, lower = (humanoid.joint(f"{side}_{half}_{limb}") for half in ("upper", "lower"))
        if upper and lower and rig.is_below(end, lower) and rig.is_below(lower, upper):
            return [rig.names[upper], rig.names[lower]]
    return []


def _chain(model: Model, joint: str) -> list[str] | None:
    """Return the `chain` of a reach whose limb has a wrist or a twist bone in the way."""
    limb = limb_of(model, joint)
    return limb if limb and limb != [*model.rig.paths[model.rig.index[joint]][-3:-1]] else None


def _plain(point: BlendPoint) -> float | BlendPoint:
    return point[0] if len(point) == 1 else point


def _given(**options: Any) -> dict[str, Any]:
    """Leave out the options that have the runtime's own defaults."""
    defaults = {"weight": 1, "additive": False, "once": False}
    return {name: value for name, value in options.items() if value != defaults.get(name)}
