"""The state of one row of a mixer, as immutable data. Entity saves store these structs.

Clips and joints go by their names, which outlive an edit of the mesh. Nothing here needs Numba.
"""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from sprue.core import limits
from sprue.core.arguments import MOST

Amount = Annotated[float, Meta(ge=0, le=MOST)]
Weight = Annotated[float, Meta(ge=0, le=1)]
Phase = Annotated[float, Meta(ge=-1, le=1)]
Number = Annotated[float, Meta(ge=-MOST, le=MOST)]
TrackNumber = Annotated[int, Meta(ge=0, lt=limits.TRACKS.most)]
Quaternions = dict[str, tuple[Number, Number, Number, Number]]
Point = tuple[Number, Number, Number]
Tint = tuple[Weight, Weight, Weight]
Mask = tuple[tuple[str, Weight], ...]
"""Joints by name, each with the weight that it and all below it have. Any other joint has 0."""
Additive = bool | str
"""False, or what an additive clip is measured against: its own first frame, another clip's, or `REST`."""
REST = "rest"

_Member = Annotated[int, Meta(ge=-(2**31), lt=2**31)]
_Angle = Annotated[float, Meta(ge=-2 * MOST, le=2 * MOST)]
_HalfTurn = Annotated[float, Meta(ge=-180, le=180)]


class _State(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The options that all these structs share."""


class BlendSample(_State, frozen=True):
    """One clip of a blend space."""

    clip: str
    point: tuple[Number, Number]
    seconds: Amount
    """How long its cycle counts. An attachment that blends along takes its wearer's."""
    offset: Weight = 0.0
    """The cycles by which the clip is ahead of the blend, which keeps its feet in step."""


class BlendSpace(_State, frozen=True, cache_hash=True):
    """Clips at points of a line or a plane."""

    samples: Annotated[tuple[BlendSample, ...], Meta(min_length=1, max_length=limits.BLEND_CLIPS.most)]


class Playhead(_State, frozen=True):
    """A clip or a blend on a track."""

    clip: str | None
    """Of a blend, the clip that leads. With neither clip nor `space`, the track is stopping."""
    position: Annotated[float, Meta(ge=-1, le=MOST**4)] = 0.0
    """The clip's own seconds, or the blend's cycles, since the first cycle began."""
    once: bool = False
    freeze: bool = False
    reverse: bool = False
    no_rotate: bool = False
    releases: bool = False
    """Whether it fades out by itself when its clip has ended."""
    pair: tuple[_Member, _Member] | None = None
    """The state and the action that were asked for."""
    fade: Amount = 0.0
    faded: Amount = 0.0
    """It fades in over `fade` seconds, of which these have passed."""
    held: Phase = -1.0
    """The part of its fade for which joints that it leaves alone keep the old clip; negative for none."""
    snapped: tuple[str, ...] = ()
    """The fast-transition joints that skip its fade."""
    phase: Phase = -1.0
    """As it was requested, since a request that repeats it is ignored; negative before the first."""
    anim_speed: Amount = 1.0
    speed: Amount = 1.0
    weight: Weight = 1.0
    mask: Mask | None = None
    additive: Additive = False
    space: BlendSpace | None = None
    shares: dict[str, Weight] = {}
    """Of a blend, the weight of each clip that has any."""


class Chain(_State, frozen=True, cache_hash=True):
    """The joints that a goal bends, as a caller has named them."""

    kind: Literal["twist", "aim", "reach"]
    joint: str
    above: tuple[str, ...] | None = None
    """The joints above it that bend too, or `None` for the usual ones."""
    relative_to: str | None = None
    """The joint in whose space its points are given."""
    forward: Point = (0.0, 0.0, 1.0)
    """What an aim points, as a direction of the model at rest."""


class Goal(_State, frozen=True):
    """What `aim` or `reach` has asked of a chain, or the twist of `look`."""

    chain: Chain
    point: Point = (0.0, 0.0, 0.0)
    weight: Weight = 1.0
    pole: Point | None = None
    soften: Weight = 0.0
    angles: tuple[_HalfTurn, _HalfTurn] = (0.0, 0.0)
    """Degrees: an aim's most yaw and pitch, or the angle of a twist and 0."""


class Steering(_State, frozen=True):
    """What `look` and `move` have set. Angles are the engine's own, 180 − direction."""

    look: _Angle
    move: _Angle
    target: _Angle
    deferred_look: _Angle | None
    speed: Amount
    twist: _Angle
    standing: bool
    backward: bool
    turning: bool


class MixerState(_State, frozen=True):
    """All that has been played on one row, or set on it, but for its placement."""

    tracks: dict[TrackNumber, Annotated[tuple[Playhead, ...], Meta(max_length=32)]] = {}
    """The playheads of each track that has any, newest first."""
    speed: Amount = 1.0
    twists: Quaternions = {}
    """What turns joints about their parents' axes."""
    turns: Quaternions = {}
    """What turns joints about their own axes."""
    groups: dict[Annotated[int, Meta(ge=0, lt=limits.VISIBILITY_GROUPS.most)], bool] = {}
    """The visibility groups that are forced on or off."""
    visibility: int | None = None
    """The chosen visibility animation, or `None` for the clip's own."""
    morphs: dict[str, Number] = {}
    """The weights that `set_morph` has given, by name."""
    tint: Tint | None = None
    """sRGB: what `set_tint` has given, unless that is white."""
    goals: Annotated[tuple[Goal, ...], Meta(max_length=limits.NODES.most)] = ()
    root_motion: bool = False
    steering: Steering | None = None
    legs: Playhead | None = None
    """What `look` and `move` play on the legs, between tracks 0 and 1."""

    @property
    def is_layered(self) -> bool:
        """Whether the legs, or any track above track 0, may change the pose."""
        above = (each for track, stack in self.tracks.items() if track for each in stack)
        return any(each and each.weight for each in (self.legs, *above))
