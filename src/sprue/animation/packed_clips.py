"""A model's clips, masks and blend spaces, laid out for the kernels. Each is added when it is first used."""

import threading
from functools import cached_property

import numpy as np

from sprue.animation import exact
from sprue.animation.blend_spaces import pack_space
from sprue.animation.source_keys import SourceKeys
from sprue.animation.state import BlendSpace, Mask
from sprue.assets import ChannelPath, Clip
from sprue.assets.transforms import IDENTITY_TRS
from sprue.clipops.resample import resample
from sprue.clipops.root_motion import Travel, Trunk, split_travel, trunk_of
from sprue.core.arrays import Array, Doubles, Floats, aligned
from sprue.kernels.blend_space import CELL
from sprue.kernels.clock import EVERY_JOINT, NO_CLIP
from sprue.kernels.sample import TABLE, Clips
from sprue.kernels.simd import LANES
from sprue.kernels.source_keys import CHANNEL
from sprue.meshops.weights import joint_weights
from sprue.model import Model

_GROWING = threading.RLock()
"""Crowds on separate threads share clips. Those only grow, so reading them needs no lock."""


class PackedClips:
    """The clips of one model, on the `joints` that any of them moves."""

    def __init__(self, model: Model, joints: Array) -> None:
        self._model, self.joints = model, joints
        self.blocks = -(-len(joints) // LANES)
        tables = np.zeros(2 * len(model.clips) + 1, TABLE)
        tables["in_place"], tables["carrier"] = np.arange(len(tables)), -1
        self.arrays = Clips(tables, np.zeros(0), aligned(0), np.zeros(0, CHANNEL), np.zeros(0, CELL))
        self.masks: dict[int, Mask] = {}
        """The masks that have been added, by their numbers."""
        self.spaces: dict[int, BlendSpace] = {}
        """The blend spaces that have been added, by their first cells."""
        self._numbers: dict[Mask | BlendSpace, int] = {}
        self._animated: dict[bytes, int] = {}
        """Where each set of animated joints lies among the keys. Clips that share one fade faster."""
        self.ready: set[int] = set()
        """The clips that have been prepared."""
        self._splits_travel = False
        self.size = 0
        """How many of the keys are in use. It grows with each clip or mask that is added."""
        if model.clips:
            self._append(np.ones(self.blocks * LANES + len(model.morphs)))  # EVERY_JOINT
            self._add_still(NO_CLIP, 0.0, joints[:0], model.rig.trs)

    @cached_property
    def trunk(self) -> Trunk:
        """The joints that carry the body."""
        skinned = np.flatnonzero(joint_weights(self._model.mesh, rigid=False))
        return trunk_of(self._model.rig, self._model.clips, skinned, self._model.upright)

    def travel(self, clip: Clip) -> Travel | None:
        """Return what root motion takes out of one of the model's clips, or `None` if that stays in place."""
        model, interpolate = self._model, self._model.definition.interpolate
        # `facing` turns about Y, so it can take a clip's turns only if the model stands along Y.
        turning = any(model.definition.default.rot) or model.upright[1, 1] == 1
        return split_travel(
            clip, model.rig, self.trunk, model.upright, turning=turning, interpolate=interpolate
        )

    def prepare(self, clip: int) -> None:
        """Make one of `Model.clips` playable."""
        if clip != NO_CLIP and clip not in self.ready:
            with _GROWING:
                if clip not in self.ready:
                    self._add_clip(clip, self._model.clips[clip])
                    if self._splits_travel:
                        self._add_travel(clip)
                    self.ready.add(clip)

    def prepare_root_motion(self) -> None:
        """Split the travel off every clip that has been prepared, or that will be."""
        with _GROWING:
            for clip in () if self._splits_travel else self.ready:
                self._add_travel(clip)
            self._splits_travel = True

    def mask_number(self, mask: Mask | None) -> int:
        """The number by which a playhead refers to a mask. Names that the rig lacks count for nothing.

        A mask is stored among the keys: a weight for each lane, then for each morph target its node's.
        """
        if mask is None or not self._model.clips:
            return EVERY_JOINT
        if mask not in self._numbers:
            rig, given, weights = self._model.rig, dict(mask), [0.0]
            for name, parent in zip(rig.names[1:], rig.parents[1:].tolist(), strict=True):
                weights.append(given.get(name, weights[parent]) if name else weights[parent])
            morphs = [weights[slot.joint] for slot in self._model.morphs]
            with _GROWING:
                number = self._append(np.append(self._in_lanes(np.array(weights)[self.joints]), morphs))
                self.masks[self._numbers.setdefault(mask, number)] = mask
        return self._numbers[mask]

    def space_number(self, space: BlendSpace) -> int:
        """Make a blend space playable, and return its first cell."""
        if space not in self._numbers:
            with _GROWING:
                known = self.arrays.cells
                cells = pack_space(self._model, space, len(known))
                for clip in set(cells["clips"].ravel().tolist()):
                    self.prepare(clip)
                self.arrays = self.arrays._replace(cells=np.concatenate([known, cells], dtype=CELL))
                self.spaces[self._numbers.setdefault(space, len(known))] = space
        return self._numbers[space]

    def _add_clip(self, number: int, clip: Clip) -> None:
        """Fill a table: with frames if those are few, or else with the clip's source keys."""
        rig, interpolate = self._model.rig, self._model.definition.interpolate
        if frames := resample(clip, rig, interpolate=interpolate, sample=exact.sample):
            self._add(number, clip.duration, clip.joints, *frames)
        else:
            self._add_still(number, clip.duration, clip.joints, clip.sample(rig.trs, [0])[0])
            self._add_source_keys(number, SourceKeys(clip, self.joints, interpolate=interpolate))

    def _add_travel(self, number: int) -> None:
        """Give a clip's table its carrier, and if it travels its path and its table in place."""
        model, clip, table = self._model, self._model.clips[number], self.arrays.tables[number]
        if (carrier := self.trunk.carrier(clip)) is not None:
            table["carrier"] = np.searchsorted(self.joints, carrier)
        if travel := self.travel(clip):
            self._add_clip(number + len(model.clips), travel.in_place)
            table["path"] = self._append_times(np.append(travel.times, travel.path))
            table["waypoints"], table["turns"] = len(travel.times), travel.path[:, 3].any()
            table["in_place"], table["pivot"] = number + len(model.clips), complex(*travel.pivot[2::-2])

    def _add(self, number: int, duration: float, animated: Array, times: Doubles, trs: Doubles) -> None:
        parts = [self._frames(trs[:, self.joints], path) for path in ChannelPath]
        if (key := animated.tobytes()) not in self._animated:
            self._animated[key] = self._append(self._in_lanes(np.isin(self.joints, animated)))
        table = self.arrays.tables[number]
        table["duration"], table["frames"], table["times"] = duration, len(times), self._append_times(times)
        table["animated"], table["starts"] = self._animated[key], [*map(self._append, parts)]
        table["strides"] = [frames[0].size if len(frames) > 1 else 0 for frames in parts]

    def _add_still(self, number: int, duration: float, animated: Array, trs: Doubles) -> None:
        self._add(number, duration, animated, np.array([0.0, 1.0]), trs[None])

    def _add_source_keys(self, number: int, source: SourceKeys) -> None:
        """Give a clip the channels that move it from its one frame."""
        first_time, start = self._append_times(source.times), self._reserve(source.size)
        channels = source.write(self.arrays.keys, start, first_time, self.blocks)
        table, known = self.arrays.tables[number], self.arrays.channels
        table["first_channel"], table["channels"] = len(known), len(channels)
        self.arrays = self.arrays._replace(channels=np.concatenate([known, channels]))

    def _in_lanes(self, values: Array) -> Array:
        return np.append(values, np.zeros(self.blocks * LANES - len(values)))

    def _frames(self, trs: Doubles, path: ChannelPath) -> Floats:
        """(F or 1, blocks, channels, 16): one part of the (F, joints, 10) `trs`."""
        lanes = np.tile(np.array(IDENTITY_TRS[path.columns], np.float32), (len(trs), self.blocks * LANES, 1))
        lanes[:, : trs.shape[1]] = trs[..., path.columns]
        # Exporters leave noise in the last bits of channels that do not move.
        if (np.abs(lanes - lanes[0]) <= 2e-6 * np.abs(lanes[0]).max(-1, keepdims=True)).all():
            lanes = lanes[:1]
        return lanes.reshape(len(lanes), self.blocks, LANES, lanes.shape[2]).swapaxes(2, 3)

    def _append_times(self, times: Doubles) -> int:
        """Add times, and return where they start."""
        known = self.arrays.times
        self.arrays = self.arrays._replace(times=np.concatenate([known, times]))
        return len(known)

    def _append(self, values: Array) -> int:
        """Add values to the keys, and return where they start."""
        start = self._reserve(values.size)
        self.arrays.keys[start : start + values.size] = values.ravel()
        return start

    def _reserve(self, size: int) -> int:
        """Make room for floats among the keys, in whole vectors, and return where it starts."""
        start, end = self.size, self.size + size + -size % LANES
        if end > len(self.arrays.keys):
            keys = aligned(end * 3 // 2)
            keys[:start] = self.arrays.keys[:start]
            self.arrays = self.arrays._replace(keys=keys)
        self.size = end
        return start
