"""Finds a humanoid's limbs by the shape of its skeleton, where the names do not tell.

The arms and the legs are two pairs of branches of equal length. The legs run away from the arms.
"""

from itertools import combinations, pairwise, permutations

import numpy as np

from sprue.assets.quaternions import cross
from sprue.assets.transforms import normalised
from sprue.core.arrays import Doubles
from sprue.meshops.convert import basis
from sprue.retargeting.by_words import side_of
from sprue.retargeting.rig import Rig

Branch = list[int]
"""Joints from a fork's child down to its farthest descendant."""

_MOST_PAIRS = 6
_MOST_BRANCHES = 32
_LONGEST_BRANCH = 16
_LEAST_UPRIGHT = 0.8
"""The least cosine between the legs and the trunk. A four-legged animal has about 0."""


def limbs_by_shape(rig: Rig) -> dict[str, int]:
    """Return the joints of the limbs, with hands, feet and toes. It is empty if there is no such shape."""
    pairs = _paired_branches(rig)
    figures = [(arms, legs) for arms, legs in permutations(pairs, 2) if _is_figure(rig, arms, legs)]
    if not figures:
        return {}
    up = basis(rig.asset.axes)[1]
    arms, legs = max(figures, key=lambda f: (_has_neck(rig, *f), _trunk(rig, *f) @ up > 0.5))
    left = cross(_trunk(rig, arms, legs), _front(rig, arms, legs))
    sides = [(side_of(rig.words[branch[1]]), branch) for branch in (*arms, *legs)]
    if named := [rig.places[branch[1]] * (1 if side == "left" else -1) for side, branch in sides[:2] if side]:
        left = np.sum(named, 0) if len(named) == 2 else left
    found: dict[str, int] = {}
    for limb, ends, pair in (("arm", ["hand"], arms), ("leg", ["foot", "toes"], legs)):
        right_first = sorted(pair, key=lambda branch: float(rig.places[branch[1]] @ left))
        for side, branch in zip(("right", "left"), right_first, strict=True):
            upper, lower, end = _limb(rig, branch)
            joints = [upper, lower, *(joint for joint in branch[branch.index(end) :] if _is_bone(rig, joint))]
            bones = (f"{side}_{bone}" for bone in (f"upper_{limb}", f"lower_{limb}", *ends))
            found |= dict(zip(bones, joints, strict=False))
    return found


def head_by_shape(rig: Rig, chest: int, limbs: list[int], up: Doubles) -> int:
    """Return the joint that ends the branch which rises from a chest between its `limbs`, or 0."""
    joint, head = chest, 0
    beside = {above for limb in limbs for above in rig.lineage(limb)}
    while True:
        bones = [child for child in rig.children[joint] if child not in beside and _is_bone(rig, child)]
        if head and len(bones) != 1:  # eyes, ears and a jaw hang on the head
            return head
        rises = {bone: float(normalised(rig.places[bone] - rig.places[joint]) @ up) for bone in bones}
        joint = max(rises, key=rises.__getitem__, default=0)
        if not joint or rises[joint] < 0.3:
            return head
        head = joint


def _is_bone(rig: Rig, joint: int) -> bool:
    """Whether a joint turns something. A last joint without weights or keys only marks an end."""
    if rig.is_control(joint) or rig.is_tip(joint):
        return False
    if rig.children[joint] or joint in rig.weighted:
        return True
    return not rig.weighted and any(joint in clip.joints for clip in rig.asset.clips.values())


def _paired_branches(rig: Rig) -> list[tuple[Branch, Branch]]:
    """Return the longest pairs of branches that leave one joint with bones of the same lengths."""
    branches: dict[int, Branch] = {}
    reach: dict[int, float] = {}
    for joint in reversed(rig.bones):
        lengths = {c: rig.distance(joint, c) + reach[c] for c in rig.children[joint] if not rig.is_control(c)}
        onward = max(lengths, key=lengths.__getitem__, default=0)
        branches[joint] = [joint, *branches.get(onward, ())][:_LONGEST_BRANCH]
        reach[joint] = lengths.get(onward, 0.0)
    pairs = []
    for children in rig.children:
        long = [c for c in children if len(branches[c]) > 2 and reach[c] and not rig.is_control(c)]
        for a, b in combinations(long[:_MOST_BRANCHES], 2):
            apart = rig.distance(branches[a][1], branches[b][1]) > 0.02 * reach[a]
            if (
                apart
                and abs(reach[a] - reach[b]) < 0.05 * reach[a]
                and _are_alike(rig, branches[a], branches[b])
            ):
                pairs.append((branches[a], branches[b]))
    return sorted(pairs, key=lambda pair: -reach[pair[0][0]])[:_MOST_PAIRS]


def _are_alike(rig: Rig, first: Branch, second: Branch) -> bool:
    lengths = [np.array([rig.distance(*bone) for bone in pairwise(branch[:3])]) for branch in (first, second)]
    return bool(np.abs(lengths[0] - lengths[1]).sum() <= 0.1 * lengths[0].sum())


def _trunk(rig: Rig, arms: tuple[Branch, Branch], legs: tuple[Branch, Branch]) -> Doubles:
    """Return the direction from between the thighs to between the shoulders."""
    shoulders, thighs = (rig.places[[_limb(rig, branch)[0] for branch in pair]] for pair in (arms, legs))
    return normalised(shoulders.mean(0) - thighs.mean(0))


def _is_figure(rig: Rig, arms: tuple[Branch, Branch], legs: tuple[Branch, Branch]) -> bool:
    """Whether two pairs are no part of each other, and the second runs straight on from the trunk."""
    if any(a[0] == b[0] or rig.is_below(a[0], b[0]) or rig.is_below(b[0], a[0]) for a in arms for b in legs):
        return False
    thighs, _, ankles = rig.places[np.transpose([_limb(rig, branch) for branch in legs])].mean(1)
    return bool(normalised(thighs - ankles) @ _trunk(rig, arms, legs) > _LEAST_UPRIGHT)


def _has_neck(rig: Rig, arms: tuple[Branch, Branch], legs: tuple[Branch, Branch]) -> bool:
    limbs = [branch[0] for branch in (*arms, *legs)]
    return bool(head_by_shape(rig, rig.parents[arms[0][0]], limbs, _trunk(rig, arms, legs)))


def _front(rig: Rig, arms: tuple[Branch, Branch], legs: tuple[Branch, Branch]) -> Doubles:
    """Return where the toes point, or the file's front if the legs end at the ankles."""
    up, (thigh, _, ankle) = _trunk(rig, arms, legs), _limb(rig, legs[0])
    toes = np.sum([rig.places[branch[-1]] - rig.places[_limb(rig, branch)[2]] for branch in legs], 0)
    level = toes - up * (toes @ up)
    return np.asarray(
        level if np.linalg.norm(level) > 0.1 * rig.distance(thigh, ankle) else basis(rig.asset.axes)[2]
    )


def _limb(rig: Rig, branch: Branch) -> tuple[int, int, int]:
    """Return a branch's shoulder, elbow and wrist, or its hip, knee and ankle.

    They bound its two longest neighbouring bones. Both may be split evenly, as twist bones split them.
    """
    choices = [
        (branch[first], branch[first + step], branch[first + 2 * step])
        for step in (1, 2, 3)
        for first in range(len(branch) - 2 * step)
        if all(_is_one_bone(rig, branch[start : start + step + 1]) for start in (first, first + step))
    ]
    return max(choices, key=lambda limb: rig.distance(*limb[:2]) * rig.distance(*limb[1:]))


def _is_one_bone(rig: Rig, joints: list[int]) -> bool:
    lengths = [rig.distance(*piece) for piece in pairwise(joints)]
    return sum(lengths) <= 1.001 * rig.distance(joints[0], joints[-1]) and max(lengths) <= 1.25 * min(lengths)
