"""Finds the humanoid in a skeleton: the joints that stand for each of its bones."""

from collections.abc import Mapping
from itertools import takewhile

from sprue.assets.transforms import normalised
from sprue.retargeting.bones import FINGERS, LIMBS, PARENTS, REQUIRED, SIDES
from sprue.retargeting.by_shape import head_by_shape, limbs_by_shape
from sprue.retargeting.by_words import bones_by_words, fingers_by_words
from sprue.retargeting.rig import Rig

_FINGER_JOINTS = 3


class Humanoid:
    """As much of a humanoid as a skeleton has. Names are tried first, and then the shape."""

    def __init__(self, rig: Rig, given: Mapping[str, int] = {}) -> None:
        """Search a rig. `given` has the joint of some bones, or 0 for one that is to be left out."""
        self.rig = rig
        named = bones_by_words(rig)
        found = named | dict(given)
        if not all(map(found.get, LIMBS)) and (shaped := limbs_by_shape(rig)):
            found = (
                {bone: named[bone] for bone in ("hips", "neck", "head") if bone in named}
                | shaped
                | dict(given)
            )
        chains = {bone: [joint] for bone, joint in found.items() if joint}
        if all(map(found.get, LIMBS)):
            chains |= _trunk(rig, found, given) | _hands(rig, found, given)
        self.chains = {bone: chains[bone] for bone in PARENTS if chains.get(bone) and given.get(bone, 1)}
        """The joints of each bone that was found, parents first. A spine, a neck or a finger has several."""
        self.lacking = [bone for bone in REQUIRED if bone not in self.chains]
        """The bones for want of which the skeleton is no humanoid."""

    @property
    def joints(self) -> set[int]:
        """Every joint that stands for a bone."""
        return {joint for chain in self.chains.values() for joint in chain}

    @property
    def is_mostly_there(self) -> bool:
        """Whether the skeleton has more than half of the bones that a humanoid needs."""
        return 2 * len(self.lacking) < len(REQUIRED)

    def joint(self, bone: str) -> int:
        """Return the first joint of a bone, or 0 if it is lacking."""
        return self.chains.get(bone, [0])[0]

    def carrier(self, bone: str) -> str:
        """Return the nearest bone above one that the humanoid has, or "" for the hips."""
        above = PARENTS[bone]
        return above if above in self.chains or not above else self.carrier(above)


def _trunk(rig: Rig, found: Mapping[str, int], given: Mapping[str, int]) -> dict[str, list[int]]:
    """Find the trunk and the shoulders from the limbs. Names count where the hierarchy leaves a choice."""
    arms, legs = ([found[f"{side}_upper_{limb}"] for side in SIDES] for limb in ("arm", "leg"))
    between_arms, up = rig.fork(*arms), normalised(rig.places[arms].mean(0) - rig.places[legs].mean(0))
    head = found.get("head") or head_by_shape(rig, found.get("neck") or between_arms, [*arms, *legs], up)
    top = head or found.get("neck") or between_arms
    hips = given.get("hips") or _hips(rig, found, top)
    line = [joint for joint in rig.lineage(top) if joint not in rig.lineage(hips) and joint != head]
    line = line[line.index(given["spine"]) :] if given.get("spine") in line else line
    back = [*takewhile(lambda joint: joint != found.get("neck"), line)]
    chest = given.get("chest") or (between_arms if between_arms in back else back[-1] if back else 0)
    cut = line.index(chest) if chest in line else -1
    chains = {
        "hips": [hips],
        "spine": line[: max(cut, 0)],
        "chest": [chest],
        "neck": line[cut + 1 :],
        "head": [head],
    }
    for side, arm in zip(SIDES, arms, strict=True):
        above = [joint for joint in rig.lineage(arm)[:-1] if joint > between_arms]
        if f"{side}_shoulder" not in found and between_arms in line:
            chains[f"{side}_shoulder"] = above[:1]
    return {bone: [*filter(None, chain)] for bone, chain in chains.items()}


def _hips(rig: Rig, found: Mapping[str, int], top: int) -> int:
    """Return the joint that carries the legs: by its name, or else the one at which they fork."""
    left, right = found["left_upper_leg"], found["right_upper_leg"]
    fork, named = rig.fork(left, right), found.get("hips", 0)
    reach = max(rig.distance(left, found["left_lower_leg"]), rig.distance(left, right))
    choices = [named * (named in rig.lineage(fork)), fork, named, *rig.lineage(top)]
    return next(
        (joint for joint in choices if joint and rig.distance(joint, left) < 1.2 * reach), named or fork
    )


def _hands(rig: Rig, found: Mapping[str, int], given: Mapping[str, int]) -> dict[str, list[int]]:
    """Follow each finger down from its first joint."""
    chains = {}
    for side in SIDES:
        firsts = fingers_by_words(rig, found.get(f"{side}_hand") or found[f"{side}_lower_arm"])
        for finger in FINGERS:
            bone = f"{side}_{finger}"
            chain = [*filter(None, [given.get(bone, firsts.get(finger))])]
            while chain and len(chain) < _FINGER_JOINTS:
                onward = rig.farthest_child(chain[-1])
                if onward is None or rig.is_tip(onward):
                    break
                chain.append(onward)
            chains[bone] = chain
    return chains
