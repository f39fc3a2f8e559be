"""Places a retargeted figure: it travels by its own legs, and touches the floor when its source does."""

import numpy as np

from sprue.assets.quaternions import about, cross, product, turned
from sprue.core.arrays import Doubles
from sprue.retargeting.bones import SIDES
from sprue.retargeting.contacts import Contacts
from sprue.retargeting.figure import UP, Figure

_MOST_BEND = np.radians(8.5)
"""How far a thigh or a shin may leave its source's direction, to bring a foot to the floor."""
_PLANTED, _LIFTED = 0.02, 0.05
"""The heights up to which a foot is planted, and from which it is free, as parts of the body's height."""
_SLACK = 0.008
"""How far a planted foot may be left from its height before the hips give way, in the same measure."""
_SUPPORT = 0.02
"""The difference in height at which the higher of two contacts counts 1/e as much, in the same measure."""


def placed(
    source: Figure, source_turns: Doubles, source_places: Doubles, target: Figure, turns: Doubles
) -> Doubles:
    """Return the (slots, F, 3) places of a figure with a source's motion, and adjust its legs' `turns`."""
    theirs, ours = Contacts(source), Contacts(target)
    ratio = target.leg_length / source.leg_length
    heights, origin = theirs.heights(source_turns, source_places), _origin(source, theirs)
    if abs(theirs.floor) > source.leg_length / 4:  # motion capture has its hips at the origin when at rest
        origin = UP * np.percentile(heights[:2].min(0), 10)
    heights -= origin[1]
    hips = (source_places[source.thighs].mean(0) - origin - UP * theirs.stance) * ratio + UP * ours.stance

    wanted = _lifted(heights, ratio, theirs.height, ours.height)
    now = ours.heights(turns, target.posed(turns)) + hips[:, 1]
    gaps = wanted - now
    support = np.exp((heights.min(0) - heights) / (_SUPPORT * theirs.height))
    grounded = np.exp(-((heights.min(0) / source.leg_length) ** 2))
    lift = grounded * (support * gaps).sum(0) / support.sum(0)
    lift = np.maximum(lift, np.minimum(wanted.min(0), 0) - now[2])  # a larger head must not sink

    legs = [_Leg(target, side, turns) for side in SIDES]
    planted = np.clip((_LIFTED - np.abs(heights[:2]) / theirs.height) / (_LIFTED - _PLANTED), 0, 1)
    slack, sunk = _SLACK * ours.height, np.minimum(wanted[:2], 0) - now[:2]
    floating = lift - gaps[:2] + [leg.rise(-1) - slack for leg in legs]
    lift -= (planted * floating).max(0).clip(0)
    # Where the legs cannot bring both feet to the floor, one floats, so that the other need not sink.
    lift = np.maximum(lift, (sunk - [leg.rise(1) + slack for leg in legs]).max(0))
    for leg, rise in zip(legs, np.maximum(planted * (gaps[:2] - lift), sunk - lift), strict=True):
        leg.raise_foot(rise)
    return np.asarray(target.posed(turns) + hips + UP * lift[:, None] + _origin(target, ours))


def _origin(figure: Figure, contacts: Contacts) -> Doubles:
    """Return the point of the floor below the thighs, in the reference pose."""
    between = figure.places[[figure.joints[slot] for slot in figure.thighs]].mean(0)
    return np.asarray(between * (1, 0, 1) + UP * contacts.floor)


def _lifted(heights: Doubles, ratio: float, source_height: float, target_height: float) -> Doubles:
    """Scale heights by the `ratio` of the legs. Near the floor they shrink, so that contacts stay."""
    band, near = 2 * _PLANTED * source_height, min(ratio, target_height / source_height) / 2
    return np.asarray(ratio * heights - (ratio - near) * band * np.tanh(heights / band))


class _Leg:
    """A thigh and a shin, which raise their foot by leaving the vertical, and lower it by nearing that."""

    def __init__(self, figure: Figure, side: str, turns: Doubles) -> None:
        bones = f"{side}_upper_leg", f"{side}_lower_leg"
        self._turns, self._slots = turns, [figure.slots[bone][0] for bone in bones]
        self._lengths = np.array([*map(figure.length, bones)])
        directions = turned(turns[self._slots], -UP)
        self._angles = np.arccos((-directions[..., 1]).clip(-1, 1))
        # Each bone swings by a multiple of the sine of its angle, which passes smoothly through the vertical.
        sines = np.sin(self._angles)
        most = _MOST_BEND / np.maximum(sines.max(0), 2 * _MOST_BEND)
        self._axes, self._swings = cross(-UP, directions) * most[:, None], sines * most

    def rise(self, amount: Doubles | float) -> Doubles:
        """Return the (F,) rise of the foot for an amount of swing, from -1 to 1."""
        return np.asarray(
            self._lengths @ (np.cos(self._angles) - np.cos(self._angles + amount * self._swings))
        )

    def raise_foot(self, rise: Doubles) -> None:
        """Swing the bones so that the foot rises by (F,) lengths, or by as much of each as they can."""
        amount = (rise / (np.abs(self.rise(np.sign(rise))) + 1e-3 * self._lengths.sum())).clip(-1, 1)
        self._turns[self._slots] = product(about(self._axes * amount[:, None]), self._turns[self._slots])
