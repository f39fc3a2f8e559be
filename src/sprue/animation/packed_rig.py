"""A model's rig, laid out for the pose kernel."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from sprue.animation.chains import PackedChain, pack_chain
from sprue.animation.packed_clips import PackedClips
from sprue.animation.packed_curves import pack_curves
from sprue.animation.state import BlendSample, BlendSpace, Chain
from sprue.assets.transforms import compose
from sprue.clipops.gait import step_offsets
from sprue.core.arrays import Ints, aligned
from sprue.kernels.clock import FROZEN, NO_PLAYHEAD, REVERSED
from sprue.kernels.curves import Curves
from sprue.kernels.hierarchy import LOCAL_BLOCK, LOCAL_ROW, local_offset
from sprue.kernels.layering import Rig
from sprue.kernels.simd import LANES
from sprue.kernels.visibility import Switching
from sprue.model import Model
from sprue.model.rig import shared_joints
from sprue.model.visibility import TICK_SLACK

Points = tuple[tuple[int, tuple[float, float]], ...]
"""Clips by their numbers, each with its point."""


class PackedRig:
    """What all the mixers of one model read."""

    def __init__(self, model: Model) -> None:
        self.model = model
        moves = np.zeros(len(model.rig), bool)
        for clip in model.clips:
            moves[clip.joints] = True
        self.clips = PackedClips(model, np.flatnonzero(moves))
        self.lanes = np.where(moves, np.cumsum(moves), self.clips.blocks * LANES + np.cumsum(~moves)) - 1
        """(J,): the lane of each joint. Those that no clip moves lie past the blocks that are sampled."""
        self.arrays = self._pack()
        self.first_playheads = NO_PLAYHEAD.repeat(min(len(model.clips), 1))[None]
        """(1, 1): a new row's playheads, frozen at the start of the first `Anim`; (1, 0) with no clips."""
        self.first_playheads["track"] = 0
        for anim in model.definition.anims[:1]:
            head = self.first_playheads[0, 0]
            head["clip"], head["flags"] = model.clip_index[anim.clip], FROZEN | REVERSED * anim.reversed
            head["state"], head["action"] = anim.pair
            self.clips.prepare(int(head["clip"]))
        self._chains: dict[Chain, PackedChain] = {}
        self._spaces: dict[Points, BlendSpace] = {}
        self._shared: WeakKeyDictionary[PackedRig, Ints] = WeakKeyDictionary()

    @cached_property
    def curves(self) -> Curves | None:
        """The curves of its morph weights, if it has any."""
        return pack_curves(self.model)

    @cached_property
    def switching(self) -> Switching:
        """Its visibility animations, end to end."""
        _, rest, animations = self.model.visibility
        times = np.concatenate([np.zeros(0), *(each.times for each in animations)])
        masks = np.concatenate([np.zeros(0, np.uint64), *(each.masks for each in animations)])
        return (
            np.cumsum([0, *(len(each.times) for each in animations)]),
            times,
            masks,
            np.uint64(rest),
            TICK_SLACK,
        )

    def chain(self, chain: Chain) -> PackedChain:
        """Return a chain as the IK kernel reads it. Raises `SprueError` if the rig has no such chain."""
        if chain not in self._chains:
            self._chains[chain] = pack_chain(self.model, chain)
        return self._chains[chain]

    def blend_space(self, points: Points) -> BlendSpace:
        """Return the space that has the model's clips at some points, with their feet in step."""
        if points not in self._spaces:
            model = self.model
            clips = [model.clips[number] for number, _ in points]
            offsets = step_offsets(clips, model.rig, self.clips.trunk, model.upright)
            samples = (
                BlendSample(model.clip_names[number], point, float(clip.duration), offset)
                for (number, point), clip, offset in zip(points, clips, offsets, strict=True)
            )
            self._spaces[points] = BlendSpace(tuple(samples))
        return self._spaces[points]

    def shared_with(self, parent: "PackedRig") -> Ints:
        """(J,): for each joint, the parent's joint of the same name, or -1."""
        if parent not in self._shared:
            exact = parent.model.definition.exact_hierarchy
            self._shared[parent] = shared_joints(self.model.rig, parent.model.rig, exact=exact)
        return self._shared[parent]

    def _pack(self) -> Rig:
        rig, definition, lanes = self.model.rig, self.model.definition, self.lanes
        order = _depth_first(rig.parents)[1:]
        plan = np.column_stack([order, rig.parents[order], local_offset(lanes[order])]).astype(np.int32)

        rest = aligned((lanes.max() // LANES + 1) * LOCAL_BLOCK)
        places = local_offset(lanes)[:, None, None] + np.arange(3)[:, None] * LOCAL_ROW
        rest[places + np.arange(4)] = rig.rest[:, :3]

        error = np.abs(compose(rig.trs) - rig.rest)[:, :3, :3].max((1, 2))
        has_shear = error > 1e-5 * np.abs(rig.rest[:, :3, :3]).max((1, 2))
        sheared = np.flatnonzero(has_shear[self.clips.joints]).astype(np.int32)
        fast = lanes[[*map(self.model.joint_named, definition.fast_transition_bones)]].astype(np.int32)
        return Rig(plan, rest, sheared, fast, self.clips.blocks, definition.interpolate)


def _depth_first(parents: Ints) -> Ints:
    """Return all joints in an order in which each first child follows its parent."""
    lineages: list[tuple[int, ...]] = [(0,)]
    for joint, parent in enumerate(parents[1:].tolist(), 1):
        lineages.append((*lineages[parent], joint))
    return np.array([lineage[-1] for lineage in sorted(lineages)], np.int32)
