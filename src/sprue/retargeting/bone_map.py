"""Which joint of a file of clips drives which joint of a model, and which are left over."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sprue.assets import Asset
from sprue.meshops.weights import wrappers
from sprue.retargeting.bones import PARENTS, SIDES
from sprue.retargeting.frames import moving_joints
from sprue.retargeting.humanoid import Humanoid
from sprue.retargeting.limbs import twist_joints
from sprue.retargeting.namesakes import have_same_axes, stretches
from sprue.retargeting.rig import Rig, bare_name

Overrides = Mapping[str, str]
"""One file's table of `[retarget]`: for a bone, or for a joint of the model, a joint of the file or ""."""

_SAME_LENGTH = 1.005
_READINGS: tuple[Callable[[Rig, int], Hashable], ...] = (
    lambda rig, joint: rig.skeleton.paths[joint],
    lambda rig, joint: rig.names[joint],
    lambda rig, joint: bare_name(rig.names[joint]),
    lambda rig, joint: "".join(rig.words[joint]),
)
"""A joint's path, its name, that without a namespace, case and punctuation, and that without a prefix."""


class Row(NamedTuple):
    """A line of a bone map. Either list of joints may be empty."""

    bone: str
    """The humanoid's bone, or "" for joints that are paired by name."""
    target: list[str]
    source: list[str]


class BoneMap:
    """The pairs between the joints of a `source`, which has clips, and of a `target`, which plays them."""

    def __init__(
        self,
        source: Asset,
        target: Asset,
        source_overrides: Mapping[str, str] = {},
        target_overrides: Mapping[str, str] = {},
    ) -> None:
        """Find both humanoids, and pair the other joints by name. An override of no joint is ignored."""
        self.source_rig, self.target_rig = Rig(source), Rig(target)
        self.target = Humanoid(self.target_rig, _joints(self.target_rig, target_overrides))
        bone_of = {self.target_rig.names[chain[0]]: bone for bone, chain in self.target.chains.items()}
        by_bone = {key if key in PARENTS else bone_of.get(key, key): n for key, n in source_overrides.items()}
        self.source = Humanoid(self.source_rig, _joints(self.source_rig, by_bone))
        self._left_out = {name for name, joint in source_overrides.items() if not joint}
        self.namesakes = _namesakes(self.source_rig, self.target_rig, source_overrides)
        """The source's joint for each of the target's that has its name, or is given one."""
        self.is_same_rig = self._is_same_rig()
        """Whether both have the same bones in the same proportions, so that keys carry over as they are."""
        self.is_humanoid = not (self.source.lacking or self.target.lacking or self.is_same_rig)
        """Whether the humanoids' bones are paired. If not, names alone count."""

    @cached_property
    def by_name(self) -> dict[int, int]:
        """Those `namesakes` that are played as such. A humanoid's bones, and all above them, are not."""
        if not self.is_humanoid:
            return self.namesakes
        twists = (joint for side in SIDES for joint in twist_joints(self.target, side))
        ours = self.target_rig.skeleton.with_ancestors([*self.target.joints, *twists])
        theirs = self.source_rig.skeleton.with_ancestors(self.source.joints)
        return {joint: pair for joint, pair in self.namesakes.items() if not (ours[joint] or theirs[pair])}

    @cached_property
    def pairs(self) -> dict[int, int]:
        """The source's joint for each of the target's that has one. Spines pair from the bottom up."""
        bones = [bone for bone in self.target.chains if bone in self.source.chains and self.is_humanoid]
        chains = (zip(self.target.chains[bone], self.source.chains[bone], strict=False) for bone in bones)
        return self.by_name | {joint: pair for chain in chains for joint, pair in chain}

    @cached_property
    def unplayed(self) -> list[str]:
        """The names of the source's joints that move in some clip, and whose motion the target does not get.

        Controls and tips are left out, as are the joints that `[retarget]` sets to "".
        """
        rig, played = self.source_rig, {*self.by_name.values()}
        for bone, chain in self.source.chains.items() if self.is_humanoid else ():
            is_folded_in = bone in ("spine", "neck") or bone.endswith(("palm", "shoulder"))
            if is_folded_in or bone in self.target.chains:
                played.update(chain)
        if left_out := self._left_out & PARENTS.keys():
            found = Humanoid(rig).chains
            played.update(joint for bone in left_out for joint in found.get(bone, ()))
        reached = rig.skeleton.with_ancestors(played)
        return [
            rig.names[joint]
            for joint in self._moving
            if not (reached[joint] or rig.names[joint] in self._left_out)
            and not (self.is_humanoid and rig.is_twist(joint))
        ]

    @cached_property
    def is_usable(self) -> bool:
        """Whether the clips can play: on a humanoid, or by names that half of either side's joints have."""
        if self.is_humanoid or not self._moving:
            return True
        weighted = self.target_rig.weighted
        movers = self.target_rig.skeleton.with_ancestors(weighted)
        outer = wrappers(self.target_rig.asset)
        paired = {pair for joint, pair in self.namesakes.items() if movers[joint] and joint not in outer}
        most_of_target = 2 * len(weighted & self.namesakes.keys()) >= len(weighted)
        return not self.unplayed or (
            bool(paired) and (most_of_target or 2 * len(self.unplayed) <= len(self._moving))
        )

    def rows(self) -> Iterator[Row]:
        """Yield the humanoid's bones, then the pairs by name, then each side's joints without a pair."""
        ours, theirs = self.target_rig.names, self.source_rig.names
        shown = not (self.source.lacking or self.target.lacking)
        bones = [b for b in PARENTS if shown and (b in self.target.chains or b in self.source.chains)]
        for bone in bones:
            joints = self.target.chains.get(bone, []), self.source.chains.get(bone, [])
            yield Row(bone, [ours[joint] for joint in joints[0]], [theirs[joint] for joint in joints[1]])
        listed = {joint for bone in bones for joint in self.target.chains.get(bone, ())}
        yield from (Row("", [ours[j]], [theirs[pair]]) for j, pair in self.by_name.items() if j not in listed)
        idle = sorted(self.target_rig.weighted - listed - self.by_name.keys() - {0})
        yield from (Row("", [ours[joint]], []) for joint in idle)
        in_rows = {theirs[joint] for bone in bones for joint in self.source.chains.get(bone, ())}
        yield from (Row("", [], [name]) for name in self.unplayed if name not in in_rows)

    @cached_property
    def _moving(self) -> list[int]:
        """The source's joints that move in some clip, without its controls and tips."""
        rig = self.source_rig
        moving = moving_joints([*rig.asset.clips.values()])
        return [joint for joint in moving if not (rig.is_control(joint) or rig.is_tip(joint))]

    def _is_same_rig(self) -> bool:
        chains = self.target.chains.items()
        if any([*map(self.namesakes.get, chain)] != self.source.chains.get(bone) for bone, chain in chains):
            return False
        hips = self.target.joint("hips")  # a clip moves them, so their place at rest is no length
        pairs = {
            joint: pair for joint, pair in self.namesakes.items() if joint != self.target_rig.parents[hips]
        }
        lengths = stretches(self.source_rig, self.target_rig, pairs)
        is_in_proportion = len(lengths) and np.max(lengths) <= _SAME_LENGTH * np.min(lengths)
        return bool(is_in_proportion) and have_same_axes(self.source_rig, self.target_rig, pairs)


def _joints(rig: Rig, overrides: Overrides) -> dict[str, int]:
    """Return the joint that overrides give each humanoid bone, or 0 for one that they leave out."""
    joints = {rig.names[joint]: joint for joint in reversed(rig.bones)} | {"": 0}
    return {bone: joints[name] for bone, name in overrides.items() if bone in PARENTS and name in joints}


def _namesakes(source: Rig, target: Rig, overrides: Overrides) -> dict[int, int]:
    """Pair joints as the overrides say, and the others by the most exact reading of a name that two share."""
    ours, theirs = target.skeleton.index, source.skeleton.index
    given = {ours[key]: theirs.get(name, 0) for key, name in overrides.items() if key in ours}
    pairs = {joint: pair for joint, pair in given.items() if pair}
    for reading in _READINGS:
        taken = set(pairs.values())
        free = [
            j for j in reversed(_named(source)) if j not in taken and overrides.get(source.names[j]) != ""
        ]
        known = {key: joint for joint in free if (key := reading(source, joint))}
        for joint in (joint for joint in _named(target) if joint not in pairs and joint not in given):
            if pair := known.pop(reading(target, joint), 0):
                pairs[joint] = pair
    return dict(sorted(pairs.items()))


def _named(rig: Rig) -> list[int]:
    """List the joints that have names, with the bones before the nodes of drawables."""
    return [joint for joint in dict.fromkeys([*rig.bones, *range(len(rig.names))]) if rig.names[joint]]
