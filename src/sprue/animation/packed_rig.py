"""A model's rig and clips, laid out for the pose kernel. It is a cache: a clip is added on first play."""

import threading
from weakref import WeakKeyDictionary

import numpy as np

from sprue.assets import ChannelPath
from sprue.assets.transforms import IDENTITY_TRS, compose
from sprue.clipops.resample import resample
from sprue.core.arrays import Array, Doubles, Floats, Ints, aligned
from sprue.kernels.clock import FROZEN, NO_CLIP, NO_PAIR, REVERSED, ROW
from sprue.kernels.pose import LOCAL_BLOCK, LOCAL_ROW, Clips, Rig, local_offset
from sprue.kernels.sample import TABLE
from sprue.kernels.simd import LANES
from sprue.model import Model
from sprue.model.rig import shared_joints

_GROWING = threading.Lock()
"""Crowds on separate threads share tables. Those only grow, so reading them needs no lock."""


class PackedRig:
    """What all the rows of one model read."""

    def __init__(self, model: Model, leg_bones: tuple[str, ...]) -> None:
        self.model = model
        moves = np.zeros(len(model.rig), bool)
        for clip in model.clips:
            moves[clip.joints] = True
        self._moving = np.flatnonzero(moves)
        self._blocks = -(-len(self._moving) // LANES)
        self.lanes = np.where(moves, np.cumsum(moves), self._blocks * LANES + np.cumsum(~moves)) - 1
        """By joint. Those that no clip moves, such as mesh nodes, lie past the blocks that are sampled."""
        self.rig = self._rig(leg_bones)
        self.clips: Clips = (np.zeros(len(model.clips), TABLE), np.zeros(0), aligned(0))
        self._ready: set[int] = set()
        self._used = 0
        self._shared: WeakKeyDictionary[PackedRig, Ints] = WeakKeyDictionary()
        self.durations = np.array([*(clip.duration for clip in model.clips), 0.0])
        """By clip. The last is what `NO_CLIP` selects."""
        self.opening = self._opening()
        """(1,): the state of a new row."""

    def shared_with(self, parent: "PackedRig") -> Ints:
        """(J,): for each joint, the parent's joint of the same name, or -1."""
        if parent not in self._shared:
            self._shared[parent] = shared_joints(self.model.rig, parent.model.rig)
        return self._shared[parent]

    def prepare(self, clip: int) -> None:
        """Make one of `Model.clips` playable."""
        if clip not in self._ready:
            source, interpolate = self.model.clips[clip], self.model.definition.interpolate
            times, trs = resample(source, self.model.rig, interpolate=interpolate, name=self.model.path)
            with _GROWING:
                if clip not in self._ready:
                    self._add(clip, times, trs)

    def _add(self, clip: int, times: Doubles, trs: Doubles) -> None:
        source = self.model.clips[clip]
        animated = np.zeros(self._blocks * LANES, np.float32)
        animated[self.lanes[source.joints]] = 1
        parts = [self._frames(trs[:, self._moving], path) for path in ChannelPath]
        starts = [self._append(frames) for frames in (animated, *parts)]
        strides = [frames[0].size if len(frames) > 1 else 0 for frames in parts]
        tables, all_times, keys = self.clips
        tables[clip] = source.duration, len(times), len(all_times), starts[0], starts[1:], strides
        self.clips = (tables, np.concatenate([all_times, times]), keys)
        self._ready.add(clip)

    def _opening(self) -> Array:
        """Frozen at the start of the first `Anim`, or else at rest."""
        row = np.zeros(1, ROW)
        row["base"], row["phase"], (row["state"], row["action"]) = np.eye(4).ravel(), -1, NO_PAIR
        row["anim_speed"] = row["link_speed"] = row["speed"] = 1
        row["clip"] = row["old_clip"] = row["visibility"] = NO_CLIP
        for anim in self.model.definition.anims[:1]:
            self.prepare(self.model.clip_index[anim.clip])
            row["clip"], row["flags"] = self.model.clip_index[anim.clip], FROZEN | REVERSED * anim.reversed
            row["state"], row["action"] = anim.pair
        return row

    def _frames(self, trs: Doubles, path: ChannelPath) -> Floats:
        """(F or 1, blocks, channels, 16)."""
        lanes = np.tile(np.array(IDENTITY_TRS[path.columns], np.float32), (len(trs), self._blocks * LANES, 1))
        lanes[:, : trs.shape[1]] = trs[..., path.columns]
        # Exporters leave noise in the last bits of channels that do not move.
        if (np.abs(lanes - lanes[0]) <= 2e-6 * np.abs(lanes[0]).max(-1, keepdims=True)).all():
            lanes = lanes[:1]
        return lanes.reshape(len(lanes), self._blocks, LANES, lanes.shape[2]).swapaxes(2, 3)

    def _append(self, values: Array) -> int:
        tables, times, keys = self.clips
        start, self._used = self._used, self._used + values.size
        if self._used > len(keys):
            keys, old = aligned(self._used * 3 // 2), keys
            keys[:start] = old[:start]
            self.clips = (tables, times, keys)
        keys[start : self._used] = values.ravel()
        return start

    def _rig(self, leg_bones: tuple[str, ...]) -> Rig:
        rig, lanes = self.model.rig, self.lanes
        # Joints of one depth do not wait for each other, so the processor works on several at once.
        order = np.argsort([len(path) for path in rig.paths], kind="stable")[1:]
        plan = np.column_stack([order, rig.parents[order], local_offset(lanes[order])]).astype(np.int32)
        rest = aligned((lanes.max() // LANES + 1) * LOCAL_BLOCK)
        places = local_offset(lanes)[:, None, None] + np.arange(3)[:, None] * LOCAL_ROW
        rest[places + np.arange(4)] = rig.rest[:, :3]
        error = np.abs(compose(rig.trs) - rig.rest)[:, :3, :3].max((1, 2))
        has_shear = error > 1e-5 * np.abs(rig.rest[:, :3, :3]).max((1, 2))
        sheared = np.flatnonzero(has_shear[self._moving]).astype(np.int32)
        legs = aligned(self._blocks * LANES)
        legs[: len(self._moving)] = np.isin(self._moving, [rig.index.get(name, -1) for name in leg_bones])
        fast = lanes[[*map(self.model.joint_named, self.model.definition.fast_transition_bones)]]
        return plan, rest, sheared, fast.astype(np.int32), legs, self.model.definition.interpolate
