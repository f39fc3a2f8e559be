"""Finds the joints that an aim or a reach bends, and what the IK kernel must know of them."""

from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from sprue.animation.state import Chain
from sprue.assets import Skeleton
from sprue.assets.transforms import normalised
from sprue.core.arrays import Array, Doubles
from sprue.core.errors import SprueError
from sprue.kernels.chains import AIM, CHAIN, REACH, TWIST
from sprue.model import Model
from sprue.retargeting.rig import name_words

_KINDS = {"twist": TWIST, "aim": AIM, "reach": REACH}
_SAMPLED_CLIPS, _SAMPLED_TIMES = 8, 8
"""How much of a model's motion is looked at, to learn which way a limb bends."""
_BENT = 0.02
"""The mean sine of a limb's bend, under which that tells nothing."""


class PackedChain(NamedTuple):
    """One chain of one rig."""

    chain: Chain
    record: Array
    """(1,) `CHAIN`, whose links start at 0."""
    joints: list[int]
    """From the top down."""
    carried: list[Array]
    """For each of those, itself and the joints below it that no later one carries."""
    order: tuple[object, ...]
    """Twists are solved first, and then chains from the top of the rig down. Those whose points are relative
    to a joint come last, again from the top down."""


def pack_chain(model: Model, chain: Chain) -> PackedChain:
    """Look a chain up. Raises `SprueError` if a joint is unknown, or if the joints make no such chain."""
    rig, end = model.rig, model.joint_named(chain.joint)
    joints = [
        *(
            _usual_above(rig, end, chain.kind)
            if chain.above is None
            else _named_above(model, end, chain.above)
        ),
        end,
    ]
    record = np.zeros(1, CHAIN)
    record["kind"], record["count"] = _KINDS[chain.kind], len(joints)
    record["space"] = -1 if chain.relative_to is None else model.joint_named(chain.relative_to)
    if chain.kind == "reach":
        record["hinge"] = _hinge(model, _two_bones(model, joints))
    elif chain.kind == "aim":
        record["forward"], record["up"], record["size"] = _eye(model, end, np.array(chain.forward))
    else:
        record["up"] = model.upright[1]
    below = [*map(rig.subtree, joints), np.zeros(len(rig), bool)]
    carried = [np.flatnonzero(own & ~later) for own, later in pairwise(below)]
    space_depth = 0 if chain.relative_to is None else len(rig.paths[rig.index[chain.relative_to]]) + 1
    order = space_depth, chain.kind != "twist", len(rig.paths[joints[0]]), repr(chain)
    return PackedChain(chain, record, joints, carried, order)


def is_head(name: str) -> bool:
    """Return whether a joint's name says that it is a head."""
    return "head" in name_words(name)


def _ancestors(rig: Skeleton, joint: int) -> list[int]:
    """List the joints above one, nearest first, without the root."""
    return [*np.flatnonzero(rig.with_ancestors([joint]))[-2:0:-1].tolist()]


def _usual_above(rig: Skeleton, end: int, kind: str) -> list[int]:
    """A reach bends the next two joints that lie elsewhere. An aim bends the neck, if the joint is on one."""
    if kind == "reach":
        joints, places = [end], rig.rest_world[:, :3, 3]
        for joint in _ancestors(rig, end):
            if len(joints) < 3 and np.linalg.norm(places[joint] - places[joints[-1]]) > 1e-4 * _size(rig):
                joints.append(joint)
        return joints[:0:-1]
    necks = takewhile(lambda joint: "neck" in name_words(rig.names[joint]), _ancestors(rig, end))
    return [*necks][::-1] if kind == "aim" else []


def _named_above(model: Model, end: int, names: tuple[str, ...]) -> list[int]:
    rig = model.rig
    above = {rig.names[joint]: joint for joint in reversed(_ancestors(rig, end))}
    for name in (name for name in names if name != rig.names[end]):
        if name not in above:
            hint = f"the joints above it are {', '.join(filter(None, above)) or 'none'}"
            raise SprueError(f"in {model.path}, the joint {name!r} does not carry {rig.names[end]!r}", hint)
    return sorted({above[name] for name in names if name in above})


def _two_bones(model: Model, joints: list[int]) -> list[int]:
    """Return the three joints of a reach, or raise a `SprueError` if they are not two bones."""
    lengths = np.linalg.norm(np.diff(model.rig.rest_world[joints, :3, 3], axis=0), axis=1)
    if len(joints) != 3 or lengths.min() <= 1e-4 * _size(model.rig):
        bones = int((lengths > 1e-4 * _size(model.rig)).sum())
        problem = "too short" if bones < 2 else "too long"
        message = f"the chain of {model.rig.names[joints[-1]]!r} in {model.path} is {problem}"
        raise SprueError(f"{message}: `reach` bends 2 bones, and it has {bones}", "name a hand or a foot")
    return joints


def _hinge(model: Model, joints: list[int]) -> Doubles:
    """Return the axis about which a limb bends, in its top joint's own axes.

    The clips show it, or else the rest pose. Failing both, knees point forwards and elbows backwards.
    """
    rig, needed = model.rig, model.rig.with_ancestors(joints)
    poses = [rig.rest_world[None]]
    for clip in model.clips[:: -(-len(model.clips) // _SAMPLED_CLIPS) or 1]:
        limb = clip.with_channels(channel for channel in clip.channels() if needed[channel.joint])
        poses.append(limb.pose(rig, np.linspace(0, clip.duration, _SAMPLED_TIMES)))
    top, middle, end = np.concatenate(poses)[:, joints].swapaxes(0, 1)
    upper, lower = normalised((middle - top)[:, :3, 3]), normalised((end - middle)[:, :3, 3])
    bends, to_own = np.cross(upper, lower), np.linalg.pinv(top[:, :3, :3])
    sines = np.linalg.norm(bends, axis=1, keepdims=True)
    hinge = (normalised(np.einsum("nij,nj->ni", to_own, bends)) * sines).mean(0)
    if np.linalg.norm(hinge) < _BENT:
        _, up, front = model.upright
        is_leg, is_ahead = upper[0] @ up < -0.85, abs(upper[0] @ front) > 0.85
        hinge = to_own[0] @ np.cross(front if is_leg else up if is_ahead else -front, upper[0])
    return np.asarray(normalised(hinge))


def _eye(model: Model, joint: int, forward: Doubles) -> tuple[Doubles, Doubles, float]:
    """Return a joint's forward and up in its own axes, and the model's size."""
    forward, to_own = normalised(forward), np.linalg.pinv(model.rig.rest_world[joint, :3, :3])
    up = np.array([0.0, 1, 0] if abs(forward[1]) < 0.99 else [0, 0, -np.sign(forward[1])])
    return to_own @ (forward @ model.upright), to_own @ (up @ model.upright), _size(model.rig)


def _size(rig: Skeleton) -> float:
    return float(np.linalg.norm(np.ptp(rig.rest_world[:, :3, 3], axis=0))) or 1.0
