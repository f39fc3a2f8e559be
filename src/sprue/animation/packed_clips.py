"""A model's clips and masks, laid out for the pose kernel. Each is added when it is first used."""

import threading

import numpy as np

from sprue.animation.source_keys import SourceKeys
from sprue.assets import ChannelPath
from sprue.assets.transforms import IDENTITY_TRS
from sprue.clipops.resample import resample
from sprue.core.arrays import Array, Doubles, Floats, aligned
from sprue.kernels.clock import NO_CLIP
from sprue.kernels.sample import TABLE, Clips
from sprue.kernels.simd import LANES
from sprue.kernels.source_keys import CHANNEL
from sprue.model import Model

Mask = tuple[tuple[str, float], ...]
"""Joints by name, each with a weight from 0 to 1. A joint that is not named has 0."""
EVERY_JOINT = 0
"""The number of the mask that gives every joint a weight of 1."""

_GROWING = threading.Lock()
"""Crowds on separate threads share clips. Those only grow, so reading them needs no lock."""


class PackedClips:
    """The clips of one model, on the `joints` that any of them moves."""

    def __init__(self, model: Model, joints: Array) -> None:
        self._model, self.joints = model, joints
        self.blocks = -(-len(joints) // LANES)
        self.durations = np.array([*(clip.duration for clip in model.clips), 0.0])
        """The seconds of each clip. The last is what `NO_CLIP` selects."""
        self.arrays = Clips(
            np.zeros(len(self.durations), TABLE), np.zeros(0), aligned(0), np.zeros(0, CHANNEL)
        )
        self.masks: dict[int, Mask] = {}
        """The masks that have been added, by their numbers."""
        self._ready: set[int] = set()
        self._used = 0
        if model.clips:
            self._append(np.ones(self.blocks * LANES + len(model.morphs)))  # EVERY_JOINT
            self._add_still(NO_CLIP, joints[:0], model.rig.trs)

    def prepare(self, clip: int) -> None:
        """Make one of `Model.clips` playable: from frames if those are few, or else from its source keys."""
        if clip != NO_CLIP and clip not in self._ready:
            rig, source = self._model.rig, self._model.clips[clip]
            interpolate = self._model.definition.interpolate
            frames = resample(source, rig, interpolate=interpolate)
            with _GROWING:
                if clip not in self._ready:
                    if frames:
                        self._add(clip, source.joints, *frames)
                    else:
                        self._add_still(clip, source.joints, source.sample(rig.trs, [0])[0])
                        self._add_source_keys(clip, SourceKeys(source, self.joints, interpolate=interpolate))
                    self._ready.add(clip)

    def mask_number(self, mask: Mask | None) -> int:
        """The number by which a track refers to a mask. Names that the rig lacks count for nothing.

        A mask is stored among the keys: a weight for each lane, then for each morph target its node's.
        """
        if mask is None or not self._model.clips:
            return EVERY_JOINT
        with _GROWING:
            number = next((number for number, known in self.masks.items() if known == mask), None)
            if number is None:
                by_joint = {self._model.rig.index.get(name): weight for name, weight in mask}
                lanes = self._in_lanes([by_joint.get(joint, 0) for joint in self.joints])
                number = self._append(
                    np.append(lanes, [by_joint.get(s.joint, 0) for s in self._model.morphs])
                )
                self.masks[number] = mask
        return number

    @property
    def morph_masks(self) -> Floats:
        """The keys, shifted so that a mask's number plus a morph target's is that target's weight in it."""
        return self.arrays.keys[self.blocks * LANES :]

    def _add(self, clip: int, animated: Array, times: Doubles, trs: Doubles) -> None:
        parts = [self._frames(trs[:, self.joints], path) for path in ChannelPath]
        starts = [self._append(values) for values in (self._in_lanes(np.isin(self.joints, animated)), *parts)]
        strides = [frames[0].size if len(frames) > 1 else 0 for frames in parts]
        first_time = self._append_times(times)
        table = self.durations[clip], len(times), first_time, starts[0], starts[1:], strides, 0, 0
        self.arrays.tables[clip] = table

    def _add_still(self, clip: int, animated: Array, trs: Doubles) -> None:
        self._add(clip, animated, np.array([0.0, 1.0]), trs[None])

    def _add_source_keys(self, clip: int, source: SourceKeys) -> None:
        """Give a clip the channels that move it from its one frame."""
        first_time, start = self._append_times(source.times), self._reserve(source.size)
        channels = source.write(self.arrays.keys, start, first_time, self.blocks)
        table, known = self.arrays.tables[clip], self.arrays.channels
        table["first_channel"], table["channels"] = len(known), len(channels)
        self.arrays = self.arrays._replace(channels=np.concatenate([known, channels]))

    def _in_lanes(self, values: Array | list[float]) -> Array:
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
        start, end = self._used, self._used + size + -size % LANES
        if end > len(self.arrays.keys):
            keys = aligned(end * 3 // 2)
            keys[:start] = self.arrays.keys[:start]
            self.arrays = self.arrays._replace(keys=keys)
        self._used = end
        return start
