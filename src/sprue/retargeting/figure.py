"""A humanoid in a T pose, in *figure space*: +X is its left, +Y is up, and it faces +Z.

A *turn* is a bone's rotation away from that pose, in that space. Turns mean the same for every humanoid,
whatever its rest pose, its bones' axes, its wrapper nodes and its file's up axis.
"""

from itertools import pairwise

import numpy as np

from sprue.assets.quaternions import NO_TURN, about, arc, from_axes, inverse, product, turned
from sprue.assets.transforms import normalised
from sprue.core.arrays import Doubles
from sprue.retargeting.bones import FINGERS, LIMBS, SIDES, is_finger
from sprue.retargeting.frames import Pose
from sprue.retargeting.humanoid import Humanoid
from sprue.retargeting.reference import reference_of

UP = np.array([0.0, 1.0, 0.0])

_ENDS = {"upper_arm": "lower_arm", "lower_arm": "hand", "upper_leg": "lower_leg", "lower_leg": "foot"}
_SPLAYED = np.sin(np.radians(15))
"""Legs that spread wider than this are motion capture's zero pose, in which the soles tilt with them."""


def direction_of(bone: str) -> Doubles:
    """Return the (3,) way that a limb or a finger points in the T pose."""
    return -UP if bone.endswith("leg") else np.array([1.0 if bone.startswith("left") else -1.0, 0, 0])


class Figure:
    """The joints of a humanoid's bones as a tree of their own. Each has a *slot*, its number in that tree."""

    def __init__(self, humanoid: Humanoid, borrowed: Doubles | None = None) -> None:
        """Measure a whole humanoid. `borrowed` is a (J, 10) pose to try if its own rest pose is no stance."""
        self.humanoid, self.reference = humanoid, reference_of(humanoid, borrowed)
        self.joints: list[int] = []
        """The joint in each slot. The hips are in slot 0."""
        self.parents: list[int] = []
        """The slot that each slot hangs on in a body, whatever its joint's parent is in the file."""
        self.slots: dict[str, list[int]] = {}
        for bone, chain in humanoid.chains.items():
            self.slots[bone] = [*range(len(self.joints), len(self.joints) + len(chain))]
            self.parents += self.slots.get(humanoid.carrier(bone), [0])[-1], *self.slots[bone][:-1]
            self.joints += chain
        self.ends = {bone: self._end_of(bone) for bone in LIMBS}
        """The joint that each limb bone points at, or 0 if there is none."""

        self.ground = from_axes(self.reference.ground)
        """The (4,) rotation from figure space to that of the file's clips."""
        self.places = self.reference.pose.places @ self.reference.body
        """(J, 3): where each joint is in the reference pose, in figure space."""
        self.straightening = self._straightening()
        """(slots, 4): the rotation of each bone from the reference pose to the T pose."""
        self.owners = self._owners()
        """(J,): the slot of each joint, or else of its nearest ancestor that has one; -1 above the hips."""
        to_t = np.vstack([self.straightening, NO_TURN])[self.owners]
        self.t_turns = product(to_t, inverse(from_axes(self.reference.body)), self.reference.pose.turns)
        """(J, 4): each joint's rotation in the T pose."""
        own = self.places[self.joints]
        self.offsets = turned(self.straightening[self.parents], own - own[self.parents])
        """(slots, 3): from each slot's parent to the slot, in the T pose."""
        self.thighs = [self.slots[f"{side}_upper_leg"][0] for side in SIDES]
        self.leg_length = sum(self.length(bone) for bone in LIMBS if bone.endswith("leg")) / 2

    def length(self, bone: str) -> float:
        """Return the length of a limb bone. A lower one that has no end counts as long as the upper one."""
        if not self.ends[bone]:
            return self.length(bone.replace("lower", "upper"))
        return float(np.linalg.norm(self.places[self.ends[bone]] - self.places[self.humanoid.joint(bone)]))

    def measured(self, world: Pose) -> tuple[Doubles, Doubles]:
        """Return the (slots, F, 4) turns and the (slots, F, 3) places in a (J, F) pose of the file."""
        turns = product(
            inverse(self.ground), world.turns[self.joints], inverse(self.t_turns[self.joints, None])
        )
        limbs = [bone for bone in LIMBS if self.ends[bone]]
        slots, ends = [self.slots[bone][0] for bone in limbs], [self.ends[bone] for bone in limbs]
        places = world.places[self.joints] @ self.reference.ground
        # A clip may move a knee or a foot, and not only turn the bone above it.
        along = turned(turns[slots], np.array([*map(direction_of, limbs)])[:, None])
        swings = arc(along, world.places[ends] @ self.reference.ground - places[slots])
        turns[slots] = product(swings, turns[slots])
        return turns, places

    def posed(self, turns: Doubles) -> Doubles:
        """Return the (slots, F, 3) places under (slots, F, 4) turns, from the point between the thighs."""
        places = turned(turns[self.parents], self.offsets[:, None])
        for slot, parent in enumerate(self.parents[1:], 1):
            places[slot] += places[parent]
        return np.asarray(places - places[self.thighs].mean(0))

    def _end_of(self, bone: str) -> int:
        side, _, part = bone.partition("_")
        humanoid = self.humanoid
        return (
            humanoid.joint(f"{side}_{_ENDS[part]}") or humanoid.rig.farthest_child(humanoid.joint(bone)) or 0
        )

    def _owners(self) -> list[int]:
        slots = {joint: slot for slot, joint in enumerate(self.joints)}
        owners = [-1]
        for joint, parent in enumerate(self.humanoid.rig.parents[1:], 1):
            owners.append(slots.get(joint, owners[parent]))
        return owners

    def _straightening(self) -> Doubles:
        """Straighten limbs, hands and fingers by the least turns. The trunk and the feet stay as they are."""
        turns = np.tile(NO_TURN, (len(self.joints), 1))
        aims = self._aims()
        depths = [0]
        for parent in self.parents[1:]:
            depths.append(depths[parent] + 1)
        for depth in range(1, max(depths) + 1):
            level = [slot for slot, own in enumerate(depths) if own == depth]
            turns[level] = turns[[self.parents[slot] for slot in level]]
            if aimed := [slot for slot in level if slot in aims]:
                now, wanted = np.array([aims[slot] for slot in aimed]).swapaxes(0, 1)
                turns[aimed] = product(arc(turned(turns[aimed], now), wanted), turns[aimed])
            for side in SIDES:
                self._level(turns, side, level)
        return turns

    def _aims(self) -> dict[int, tuple[Doubles, Doubles]]:
        """Return where each slot that is straightened points, and where it is to point."""
        places, humanoid = self.places, self.humanoid
        aims: dict[int, tuple[Doubles, Doubles]] = {}
        for bone, slots in self.slots.items():
            chain = humanoid.chains[bone]
            if bone in LIMBS:
                ends = places[[self.ends[bone] or chain[0]]]
            elif is_finger(bone) and not bone.endswith("thumb"):
                ends = places[[*chain[1:], humanoid.rig.farthest_child(chain[-1]) or chain[-1]]]
            elif bone.endswith("hand") and len(knuckles := self._knuckles(bone.partition("_")[0])):
                ends = knuckles.mean(0, keepdims=True)
            else:
                continue
            aims |= {
                slot: (way, direction_of(bone)) for slot, way in zip(slots, ends - places[chain], strict=True)
            }
        return aims

    def _knuckles(self, side: str) -> Doubles:
        """Return the (n, 3) places of the first joints of a hand's fingers, without the thumb."""
        return self.places[[*filter(None, (self.humanoid.joint(f"{side}_{name}") for name in FINGERS[1:]))]]

    def _level(self, turns: Doubles, side: str, level: list[int]) -> None:
        """Turn one side's palm down and keep its sole flat, if their slots are in a `level` of the tree."""
        (hand,), (foot,) = (self.slots.get(f"{side}_{bone}", [-1]) for bone in ("hand", "foot"))
        if hand in level and len(knuckles := self._knuckles(side)) > 1:
            _, rise, ahead = turned(turns[hand], knuckles[0] - knuckles[-1])
            turns[hand] = product(about(np.array([np.arctan2(rise, ahead), 0, 0])), turns[hand])
        if foot in level:
            leg = self.places[
                [self.humanoid.joint(f"{side}_{bone}") for bone in ("upper_leg", "lower_leg", "foot")]
            ]
            if not all(abs(normalised(lower - upper)[0]) > _SPLAYED for upper, lower in pairwise(leg)):
                turns[foot] = NO_TURN
