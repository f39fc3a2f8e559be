"""Chooses the pose from which a humanoid is measured, and finds which ways are up and front.

That is the rest pose, unless the file was saved in the middle of a clip, or has no pose worth the name.
"""

from collections.abc import Iterator
from itertools import islice, permutations, product
from typing import NamedTuple

import numpy as np

from sprue.assets.quaternions import cross
from sprue.assets.transforms import ROTATION, decompose, normalised
from sprue.core.arrays import Doubles
from sprue.meshops.convert import basis
from sprue.retargeting.bones import SIDES
from sprue.retargeting.frames import Pose, world_pose
from sprue.retargeting.humanoid import Humanoid

_SWAPS = np.array(
    [np.eye(3)[[*order]] * signs for order in permutations(range(3)) for signs in product((1, -1), repeat=3)]
)
_SQUARE_TURNS = _SWAPS[np.linalg.det(_SWAPS) > 0]
"""The (24, 3, 3) rotations that take axes to axes."""

_NEARLY_SQUARE = 2.94
"""The trace of a rotation by 14°, within which a body counts as standing square to its file's axes."""
_MOST_ASYMMETRY = 0.08
"""How far a knee or an elbow may lie from the mirror image of the other, as a part of the trunk and legs."""
_SAMPLED_CLIPS = 8


class Reference(NamedTuple):
    """A humanoid standing. Each (3, 3) frame has the directions of left, up and front as its columns."""

    trs: Doubles
    """(J, 10) local TRS."""
    pose: Pose
    body: Doubles
    """The frame of the body in this pose."""
    ground: Doubles
    """The frame of the world in which the file's clips play."""
    is_made: bool
    """Whether this is another pose than the rest pose."""


def reference_of(humanoid: Humanoid, borrowed: Doubles | None = None) -> Reference:
    """Return the first pose in which a humanoid stands evenly, or failing that the first that is upright.

    The rest pose is tried first, then the bind pose, the (J, 10) `borrowed` TRS, and the first frame.
    """
    skeleton, tried = humanoid.rig.skeleton, []
    for trs in _candidates(humanoid, borrowed):
        pose = humanoid.rig.rest if trs is skeleton.trs else world_pose(skeleton, trs, range(len(skeleton)))
        tried.append((_faults(humanoid, pose.places), trs, pose))
        if not any(tried[-1][0]):
            break
    _, trs, pose = min(tried, key=lambda candidate: candidate[0])
    body = _body_frame(humanoid, pose.places)
    square = nearest_square_turn(body)
    is_square = np.trace(square.T @ body) > _NEARLY_SQUARE
    ground = _ground(humanoid, square, is_square)
    return Reference(trs, pose, square if is_square else body, ground, trs is not skeleton.trs)


def nearest_square_turn(matrix: Doubles) -> Doubles:
    """Return the one of the `_SQUARE_TURNS` that is most like a (3, 3) matrix."""
    return np.asarray(_SQUARE_TURNS[(_SQUARE_TURNS * matrix).sum((1, 2)).argmax()])


def _candidates(humanoid: Humanoid, borrowed: Doubles | None) -> Iterator[Doubles]:
    asset, skeleton = humanoid.rig.asset, humanoid.rig.skeleton
    yield skeleton.trs
    bound = skeleton.trs.copy()
    for skin in asset.drawables:
        offsets = dict(zip(skin.joints.tolist(), skin.offsets, strict=True))
        for joint in (joint for joint in offsets if skeleton.parents[joint] in offsets):
            local = offsets[skeleton.parents[joint]] @ np.linalg.pinv(offsets[joint])
            bound[joint, ROTATION] = decompose(local)[ROTATION]
    yield bound
    if borrowed is not None:
        yield borrowed
    for clip in islice(asset.clips.values(), 1):
        yield clip.sample(skeleton.trs, [0])[0]


def _pairs(humanoid: Humanoid, places: Doubles, *bones: str) -> Doubles:
    """Return the (bones, 2, 3) places of some bones on the left and on the right."""
    return np.asarray(
        places[np.array([[humanoid.joint(f"{side}_{bone}") for side in SIDES] for bone in bones])]
    )


def _body_frame(humanoid: Humanoid, places: Doubles) -> Doubles:
    shoulders, thighs, knees = _pairs(humanoid, places, "upper_arm", "upper_leg", "lower_leg")
    up = normalised(shoulders.mean(0) - knees.mean(0))
    front = normalised(cross(shoulders[0] - shoulders[1] + thighs[0] - thighs[1], up))
    return np.column_stack([cross(up, front), up, front]) if front.any() else np.eye(3)


def _faults(humanoid: Humanoid, places: Doubles) -> tuple[bool, bool]:
    """Return whether a pose is not upright, and whether its two sides differ."""
    limbs = _pairs(humanoid, places, "upper_arm", "upper_leg", "lower_leg", "lower_arm")
    shoulders, thighs, knees, _ = limbs.mean(1)
    across = (limbs[:, 0] - limbs[:, 1]) @ _body_frame(humanoid, places)
    is_bent = normalised(shoulders - thighs) @ normalised(thighs - knees) < 0.7 or (across[:2, 0] <= 0).any()
    is_uneven = np.abs(across[:, 1:]).max() > _MOST_ASYMMETRY * np.linalg.norm(shoulders - knees)
    return bool(is_bent), bool(is_uneven)


def _ground(humanoid: Humanoid, square: Doubles, is_square: bool) -> Doubles:
    """Return the frame in which the body stands, unless its clips stand it up as the file declares."""
    asset = humanoid.rig.asset
    declared = basis(asset.axes).T
    declared[:, 0] = cross(declared[:, 1], declared[:, 2])
    if square[:, 1] @ declared[:, 1] > 0.5:
        return square if is_square else declared
    starts = (
        clip.pose(asset.skeleton, [0])[0, :, :3, 3] for clip in islice(asset.clips.values(), _SAMPLED_CLIPS)
    )
    up = sum((_body_frame(humanoid, places)[:, 1] for places in starts), np.zeros(3))
    return declared if up @ declared[:, 1] > up @ square[:, 1] else square
