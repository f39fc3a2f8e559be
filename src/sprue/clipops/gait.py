"""Finds how far apart in their cycles several gaits are, so that they can be blended in step."""

from collections.abc import Sequence

import numpy as np

from sprue.assets import Clip, Skeleton
from sprue.clipops.root_motion import Trunk
from sprue.core.arrays import Doubles

_SAMPLES = 64
_FEET = 0.15
"""A joint that rests within this part of the body's height from the floor counts as a foot."""
_LEAST_LIFT, _LEAST_STRIDE = 0.01, 0.04
"""The parts of the body's height by which the feet of a gait rise and travel."""


def step_offsets(clips: Sequence[Clip], rig: Skeleton, trunk: Trunk, upright: Doubles) -> list[float]:
    """Return the cycles by which each clip must be ahead, for its feet to rise with those of the first gait.

    A clip whose feet do not step, such as an idle, has 0. `upright` is the (3, 3) turn to +Y up.
    """
    steps = [_steps(clip, rig, trunk, upright) for clip in clips]
    first = next((each for each in steps if each is not None), None)
    return [0.0 if each is None or first is None else _best_shift(first, each) for each in steps]


def _steps(clip: Clip, rig: Skeleton, trunk: Trunk, upright: Doubles) -> Doubles | None:
    """Return (samples, 2 · feet): how high each foot is and how far along its stride, or `None` for no gait.

    The stride goes the way that the feet move while they are lifted, so any two directions can be compared.
    """
    feet = (trunk.heights <= _FEET * trunk.height) & (rig.parents > 0)
    if not (clip.duration and feet.any() and trunk.height):
        return None
    places = clip.pose(rig, np.arange(_SAMPLES) / _SAMPLES * clip.duration)[..., :3, 3] @ upright.T
    lifts, level = places[:, feet, 1], (places[:, feet] - places[:, trunk.joints[-1:]])[..., ::2]
    lifts = lifts - lifts.mean(0)
    way = np.einsum("sf,sfa->a", lifts, np.gradient(level, axis=0))
    stepping = np.ptp(lifts, axis=0) > _LEAST_LIFT * trunk.height
    along = (level - level.mean(0)) @ (way / max(float(np.linalg.norm(way)), 1e-300)) * stepping
    if np.ptp(along, axis=0).max() < _LEAST_STRIDE * trunk.height:
        return None
    return np.hstack([lifts / np.linalg.norm(lifts), along / np.linalg.norm(along)])


def _best_shift(leader: Doubles, follower: Doubles) -> float:
    """Return the part of a cycle by which one (samples, n) signal must be advanced to match another best."""
    likeness = [np.vdot(leader, np.roll(follower, -shift, 0)) for shift in range(_SAMPLES)]
    return int(np.argmax(np.round(likeness, 6))) / _SAMPLES
