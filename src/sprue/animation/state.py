"""The state of one row of a mixer, as immutable data. Entity saves store these structs.

Clips and joints go by their names, which outlive an edit of the mesh. Nothing here needs Numba.
"""

from typing import Annotated

import msgspec
from msgspec import Meta

from sprue.core import limits
from sprue.core.arguments import MOST

Amount = Annotated[float, Meta(ge=0, le=MOST)]
Weight = Annotated[float, Meta(ge=0, le=1)]
Phase = Annotated[float, Meta(ge=-1, le=1)]
_Number = Annotated[float, Meta(ge=-MOST, le=MOST)]
Quaternions = dict[str, tuple[_Number, _Number, _Number, _Number]]
Tint = tuple[Weight, Weight, Weight]


class Playhead(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A clip, and how many of its own seconds have passed since its first cycle began."""

    clip: str
    position: Annotated[float, Meta(ge=0, le=MOST**4)] = 0.0
    once: bool = False
    freeze: bool = False
    reverse: bool = False


class TrackState(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What one track plays."""

    current: Playhead | None = None
    outgoing: Playhead | None = None
    """The clip that fades out. The fade lasts `fade` seconds, of which `faded` have passed."""
    fade: Amount = 0.0
    faded: Amount = 0.0
    phase: Phase = -1.0
    """As it was requested, since a request that repeats it is ignored; negative before the first."""
    anim_speed: Amount = 1.0
    speed: Amount = 1.0
    weight: Weight = 1.0
    mask: dict[str, Weight] | None = None
    snapped: tuple[str, ...] = ()
    """The fast-transition joints that have left the outgoing clip."""


class MixerState(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """All that has been played on one row, or set on it, but for its placement."""

    tracks: Annotated[tuple[TrackState, ...], Meta(max_length=256)] = ()
    speed: Amount = 1.0
    twists: Quaternions = {}
    """What turns joints about their parents' axes."""
    turns: Quaternions = {}
    """What turns joints about their own axes."""
    groups: dict[Annotated[int, Meta(ge=0, lt=limits.VISIBILITY_GROUPS.most)], bool] = {}
    """The visibility groups that are forced on or off."""
    visibility: int | None = None
    """The chosen visibility animation, or `None` for the clip's own."""
    morphs: dict[str, _Number] = {}
    """The weights that `set_morph` has given, by name."""
    tint: Tint | None = None
    """sRGB: what `set_tint` has given, unless that is white."""
