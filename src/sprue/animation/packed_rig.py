"""A model's rig, laid out for the pose kernel."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from sprue.animation.packed_clips import PackedClips
from sprue.animation.packed_curves import pack_curves
from sprue.assets.transforms import compose
from sprue.core.arrays import Ints, aligned
from sprue.kernels.clock import FROZEN, NEW_TRACK, REVERSED
from sprue.kernels.curves import Curves
from sprue.kernels.hierarchy import LOCAL_BLOCK, LOCAL_ROW, local_offset
from sprue.kernels.pose import Rig
from sprue.kernels.simd import LANES
from sprue.model import Model
from sprue.model.rig import shared_joints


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
        self.first_tracks = NEW_TRACK.copy()
        """(1, 1): the tracks of a new row, which is frozen at the start of the first `Anim`."""
        for anim in model.definition.anims[:1]:
            first, track = model.clip_index[anim.clip], self.first_tracks[0, 0]
            self.clips.prepare(first)
            track["current"] = 0.0, first, FROZEN | REVERSED * anim.reversed
            track["state"], track["action"] = anim.pair
        self._shared: WeakKeyDictionary[PackedRig, Ints] = WeakKeyDictionary()

    @cached_property
    def curves(self) -> Curves | None:
        """The curves of its morph weights, if it has any."""
        return pack_curves(self.model, self.clips.durations)

    def shared_with(self, parent: "PackedRig") -> Ints:
        """(J,): for each joint, the parent's joint of the same name, or -1."""
        if parent not in self._shared:
            exact = parent.model.definition.exact_hierarchy
            self._shared[parent] = shared_joints(self.model.rig, parent.model.rig, exact=exact)
        return self._shared[parent]

    def _pack(self) -> Rig:
        rig, definition, lanes = self.model.rig, self.model.definition, self.lanes
        # Joints of one depth do not wait for each other, so the processor works on several at once.
        order = np.argsort([len(path) for path in rig.paths], kind="stable")[1:]
        plan = np.column_stack([order, rig.parents[order], local_offset(lanes[order])]).astype(np.int32)

        rest = aligned((lanes.max() // LANES + 1) * LOCAL_BLOCK)
        places = local_offset(lanes)[:, None, None] + np.arange(3)[:, None] * LOCAL_ROW
        rest[places + np.arange(4)] = rig.rest[:, :3]

        error = np.abs(compose(rig.trs) - rig.rest)[:, :3, :3].max((1, 2))
        has_shear = error > 1e-5 * np.abs(rig.rest[:, :3, :3]).max((1, 2))
        sheared = np.flatnonzero(has_shear[self.clips.joints]).astype(np.int32)
        fast = lanes[[*map(self.model.joint_named, definition.fast_transition_bones)]].astype(np.int32)
        return Rig(plan, rest, sheared, fast, self.clips.blocks, definition.interpolate)
