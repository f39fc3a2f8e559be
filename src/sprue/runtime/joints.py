"""Checks the arguments of `turn_joint`, `aim` and `reach`, and gives them to some rows of a mixer.

`count` is the number of members that a crowd's call is for, or `None` for an instance.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sprue.animation.chains import is_head
from sprue.animation.mixer import Mixer
from sprue.animation.state import Chain
from sprue.core.arguments import number, numbers, one_or_each, per_member, several
from sprue.core.arrays import Array
from sprue.core.errors import SprueError

Joints = str | Collection[str] | None

HEAD_LIMIT = (120.0, 80.0)
"""The degrees of yaw and pitch by which a head aims at most, unless the caller says otherwise."""
SOFTEN = 0.03
"""The last part of a limb's full stretch, over which a reach slows down unless the caller says otherwise."""


def turn_joint(mixer: Mixer, which: Array, name: str, rotation: ArrayLike | None) -> None:
    """Turn a joint of some rows by one quaternion for all, or by one for each."""
    joint = mixer.model.joint_named(name)
    quaternions = per_member((0, 0, 0, 0) if rotation is None else rotation, "a quaternion", len(which), (4,))
    if rotation is not None and (short := np.linalg.norm(quaternions, axis=1) < 1e-6).any():
        first = tuple(quaternions[short][0].tolist())
        raise SprueError(f"the quaternion {first} has no length", "(0, 0, 0, 1) turns nothing")
    mixer.override(which, joint, "turn", quaternions)


def aim(
    mixer: Mixer,
    which: Array | slice,
    count: int | None,
    joint: str,
    point: ArrayLike | None,
    weight: ArrayLike,
    *,
    chain: Joints,
    limit: ArrayLike | None,
    forward: ArrayLike | None,
    relative_to: str | None,
) -> None:
    """Give some rows the goal of `Instance.aim`, or take it from them."""
    named = _chain(mixer, "aim", joint, chain, relative_to, forward)
    if limit is None:
        angles = np.array(HEAD_LIMIT if is_head(joint) else (180.0, 180.0))
    elif isinstance(limit, tuple | list | np.ndarray):
        angles = numbers(limit, "limit", (2,), 0, 180)
    else:
        angles = np.full(2, number(limit, "limit", 0, 180))
    _set(mixer, which, count, named, point, weight, angles=angles)


def reach(
    mixer: Mixer,
    which: Array | slice,
    count: int | None,
    joint: str,
    point: ArrayLike | None,
    pole: ArrayLike | None,
    weight: ArrayLike,
    *,
    chain: Joints,
    soften: float,
    relative_to: str | None,
) -> None:
    """Give some rows the goal of `Instance.reach`, or take it from them."""
    named, softened = _chain(mixer, "reach", joint, chain, relative_to), number(soften, "soften", 0, 1)
    poles = 0.0 if pole is None else one_or_each(pole, "pole", count, (3,))
    _set(mixer, which, count, named, point, weight, pole=poles, has_pole=pole is not None, soften=softened)


def _chain(
    mixer: Mixer,
    kind: Any,
    joint: str,
    above: Joints,
    relative_to: str | None,
    forward: ArrayLike | None = None,
) -> Chain:
    names = None if above is None else tuple(several(above, "chain"))
    for name in (joint, *(names or ()), *([] if relative_to is None else [relative_to])):
        mixer.model.joint_named(name)
    if forward is None:
        return Chain(kind, joint, names, relative_to)
    x, y, z = numbers(forward, "forward", (3,)).tolist()
    if max(abs(x), abs(y), abs(z)) < 1e-9:
        raise SprueError("`forward` has no length", "the usual one is (0, 0, 1)")
    return Chain(kind, joint, names, relative_to, (x, y, z))


def _set(
    mixer: Mixer,
    which: Array | slice,
    count: int | None,
    chain: Chain,
    point: Any,
    weight: Any,
    **fields: Any,
) -> None:
    weights = one_or_each(weight, "weight", count, low=0, high=1)
    if point is not None:
        points, packed = one_or_each(point, "point", count, (3,)), mixer.rig.chain(chain)
        mixer.edit_goals().set(which, packed, point=points, weight=weights, **fields)
    elif mixer.goals:
        mixer.goals.release(which, chain.kind, chain.joint)
