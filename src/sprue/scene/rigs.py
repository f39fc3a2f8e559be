"""The skeletons of a scene: how each model hangs on the others, how it stands, and what it plays."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from sprue.animation.state import MixerState, Tint
from sprue.assets.color import WHITE
from sprue.core.arrays import Floats, Ints, frozen
from sprue.model import MorphSlot
from sprue.outfit.compose import Outfit, Part
from sprue.runtime import Attachment, Context, Crowd
from sprue.scene.subjects import Subject, members_of


@dataclass(frozen=True, eq=False)
class PosedRig:
    """One model of a scene: an instance, a member of a crowd, or something that one of them wears."""

    context: Context
    outfit: Outfit
    """What its wearer has on. `part` is one of its parts."""
    part: Part
    top: int
    """The index, in `capture_rigs`, of the instance that wears it. For an instance, that is its own index."""
    parent: int | None
    """The rig that carries it."""
    parent_joint: int
    """The joint of the parent that its root hangs on."""
    shared_joints: Ints
    """(J,) or empty: the joint of the parent that each joint follows instead of its clip, or -1."""
    base: Floats
    """(4, 4): its root under that joint, or in the world if it has no parent."""
    matrices: Floats
    """(J, 4, 4): from each joint to the world."""
    state: MixerState
    time: float
    """Where in its clip the pose comes from, in seconds."""
    visible_groups: int
    """A bit for each visibility group that shows."""
    set_morphs: Mapping[str, float] = field(default_factory=dict)
    """The weights that `set_morph` has given its wearer, by name."""
    morph_weights: Mapping[MorphSlot, float] = field(default_factory=dict)
    """The weight that each of its model's `morphs` has now."""
    tint: Tint = WHITE
    """sRGB: what `set_tint` has given its wearer."""

    @property
    def clip(self) -> str | None:
        """The name of the clip on its first track."""
        return self.state.tracks[0][0].clip if self.state.tracks else None


def capture_rigs(subject: Subject) -> tuple[PosedRig, ...]:
    """Return the rigs of a subject as they are now: each instance followed by what it wears, hosts first."""
    rigs: list[PosedRig] = []
    numbers: dict[Attachment | None, int] = {}
    for member in members_of(subject):
        for instance in member.instances() if isinstance(member, Crowd) else member.walk():
            for index, (each, part) in enumerate(zip(instance.parts, instance.outfit.parts, strict=True)):
                state = each.snapshot()
                wearer = rigs[numbers[instance]].state if index else state
                parent, numbers[each] = numbers.get(each.parent or instance.host), len(rigs)
                matrices, (base, parent_joint, shared) = frozen(each.matrices, np.float32), each.mounting
                rig = PosedRig(
                    context=instance.context,
                    outfit=instance.outfit,
                    part=part,
                    top=numbers[instance],
                    parent=parent,
                    parent_joint=parent_joint,
                    shared_joints=shared[:0] if parent is None else shared,
                    base=matrices[0] if parent is None else frozen(base, np.float32),
                    matrices=matrices,
                    state=state,
                    time=each.time,
                    visible_groups=each.visible_groups,
                    set_morphs=wearer.morphs,
                    morph_weights=instance.part_morph_weights(index),
                    tint=wearer.tint or WHITE,
                )
                rigs.append(rig)
    return tuple(rigs)
