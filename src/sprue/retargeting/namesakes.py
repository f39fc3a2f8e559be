"""Gives joints the motion of their namesakes, relative to the nearest paired joints above them."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from sprue.assets import ChannelPath
from sprue.assets.quaternions import NO_TURN, from_axes, inverse, product, turned
from sprue.assets.transforms import normalised, quaternion_matrix
from sprue.core.arrays import Doubles
from sprue.meshops.convert import basis
from sprue.retargeting.frames import Channels, Frames, Pose, nonzero
from sprue.retargeting.reference import nearest_square_turn
from sprue.retargeting.rig import Rig

Pairs = Mapping[int, int]
"""The source's joint for each of some of the target's."""

_SAME_AXES = 0.9
"""The mean cosine from which the bones of two rigs count as lying along the same axes of their joints."""


class Alignment(NamedTuple):
    """How two rigs correspond."""

    frames: Doubles
    """(J, 4): for each paired joint of the target, the rotation from its own frame to that of its pair."""
    ratio: float
    """How many of the target's units stand for one of the source's."""


def bones_of(source: Rig, target: Rig, pairs: Pairs) -> tuple[list[int], list[int]]:
    """Return the source's and the target's joints of the pairs that rest away from paired parents."""
    ours = [
        joint
        for joint, pair in pairs.items()
        if pairs.get(target.parents[joint]) == source.parents[pair]
        and target.skeleton.has_length[joint]
        and source.skeleton.has_length[pair]
    ]
    return [pairs[joint] for joint in ours], ours


def have_same_axes(source: Rig, target: Rig, pairs: Pairs) -> bool:
    """Return whether paired bones lie along the same axes, so that one's rotations suit the other."""
    theirs, ours = bones_of(source, target, pairs)
    directions = normalised(source.skeleton.trs[theirs, :3]) * normalised(target.skeleton.trs[ours, :3])
    return bool(ours) and bool(directions.sum(1).mean() > _SAME_AXES)


def stretches(source: Rig, target: Rig, pairs: Pairs) -> Doubles:
    """Return how many times as long each paired bone is in the target, each in its own file's units."""
    theirs, ours = bones_of(source, target, pairs)
    own, other = (
        [rig.distance(joint, rig.parents[joint]) for joint in joints]
        for rig, joints in ((target, ours), (source, theirs))
    )
    return np.asarray(np.divide(own, other))


def aligned_at_rest(source: Rig, target: Rig, pairs: Pairs) -> Alignment:
    """Align two rigs by their rest poses, after the quarter turns that bring their joints nearest."""
    ours, theirs = [*pairs], [*pairs.values()]
    clouds = [
        rig.places[joints] - rig.places[joints].mean(0) for rig, joints in ((source, theirs), (target, ours))
    ]
    overlap = clouds[0].T @ clouds[1] / (np.linalg.norm(clouds[0]) * np.linalg.norm(clouds[1]) or 1)
    declared = basis(source.asset.axes).T @ basis(target.asset.axes)
    space = from_axes(nearest_square_turn(overlap + 0.1 * declared))
    frames = np.tile(NO_TURN, (len(target.names), 1))
    if not have_same_axes(source, target, pairs):
        rests = source.rest.turns[theirs], target.rest.turns[ours]
        frames[ours] = product(inverse(rests[0]), space, rests[1])
    frames[0] = space
    lengths = stretches(source, target, pairs)
    ratio = np.median(lengths) if len(lengths) else source.asset.unit_metres / target.asset.unit_metres
    return Alignment(frames, float(ratio))


def namesake_channels(
    source: Rig, target: Rig, pairs: Pairs, moved: Pairs, alignment: Alignment, frames: Frames, *, exact: bool
) -> Iterator[Channels]:
    """Yield the keys of the joints in `moved`, which are some of the `pairs`.

    Each moves from its rest place as its pair does from its own. If `exact`, it goes where its pair does.
    """
    if not moved:
        return
    ours, own_rest, their_rest = [*moved], target.rest, source.rest
    anchors = [_anchor(source, target, pairs, joint) for joint in ours]
    their_anchors, parents = [pairs.get(anchor, 0) for anchor in anchors], [target.parents[j] for j in ours]
    lines = [[j for j in source.lineage(moved[o]) if j > a] for o, a in zip(ours, their_anchors, strict=True)]
    keyed = np.array([frames.keyed[line].any(0) for line in lines])
    motion, resting = _along(lines, frames.trs), _along(lines, source.skeleton.trs[:, None])

    to_parent = product(
        inverse(own_rest.turns[parents]), own_rest.turns[anchors], inverse(alignment.frames[anchors])
    )
    yield Channels(
        ours,
        ChannelPath.ROTATION,
        product(to_parent[:, None], motion.turns, alignment.frames[ours, None]),
        keyed,
    )

    local = Pose.of(target.skeleton.trs[ours, None])
    sizes = alignment.ratio * their_rest.scales[their_anchors, None]
    start = resting.places * sizes
    if exact:  # a file that was saved in the middle of a clip has its rest pose from that clip
        own = turned(
            inverse(product(own_rest.turns[parents], to_parent)),
            own_rest.places[ours] - own_rest.places[anchors],
        )
        start = own[:, None]
    moves = turned(to_parent[:, None], motion.places * sizes - start) / nonzero(
        own_rest.scales[parents, None]
    )
    yield Channels(ours, ChannelPath.TRANSLATION, local.places + moves, keyed)

    swaps = quaternion_matrix(alignment.frames[ours])[:, :3, :3] ** 2
    growth = np.where(resting.scales != 0, motion.scales / nonzero(resting.scales), 1) @ swaps
    yield Channels(ours, ChannelPath.SCALE, local.scales * growth, keyed)


def _anchor(source: Rig, target: Rig, pairs: Pairs, joint: int) -> int:
    """Return a joint's nearest ancestor whose pair is above the joint's pair, or else the root."""
    above = set(source.lineage(pairs[joint])[:-1])
    return next((ancestor for ancestor in target.lineage(joint)[-2::-1] if pairs.get(ancestor) in above), 0)


def _along(lines: list[list[int]], trs: Doubles) -> Pose:
    """Multiply (J, F, 10) local TRS down each line of joints, and return the poses of their ends."""
    ends = Pose.of(trs[[line[-1] for line in lines]])
    for row, line in enumerate(lines):
        for joint in line[-2::-1]:
            ends.places[row], ends.turns[row], ends.scales[row] = Pose.of(trs[joint]).carrying(ends.at(row))
    return ends
