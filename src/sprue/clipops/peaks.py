"""Sizes that joints never pass in some clips. They come from the keys alone, with no posing."""

from collections.abc import Iterable

import numpy as np

from sprue.assets import ChannelPath, Clip, Skeleton
from sprue.core.arrays import Array, Doubles


def joint_peaks(skeleton: Skeleton, clips: Iterable[Clip]) -> Doubles:
    """Return (J, 2): each joint's largest move and scale along any axis, at rest or in these clips."""
    peaks = np.zeros((len(skeleton), len(ChannelPath)))
    peaks[:, ChannelPath.TRANSLATION] = np.abs(skeleton.rest[:, :3, 3]).max(1)
    peaks[:, ChannelPath.SCALE] = np.hypot.reduce(skeleton.rest[:, :3, :3], axis=1).max(1)
    for clip in clips:
        if len(clip.headers):
            np.maximum.at(peaks, (clip.headers[:, 0], clip.headers[:, 1]), _channel_peaks(clip))
    return peaks[:, [ChannelPath.TRANSLATION, ChannelPath.SCALE]]


def inherited_scales(skeleton: Skeleton, scales: list[float]) -> list[float]:
    """Return, for each joint, the product of the scales of its ancestors."""
    inherited = [1.0]
    for parent in skeleton.parents[1:].tolist():
        inherited.append(inherited[parent] * scales[parent])
    return inherited


def _channel_peaks(clip: Clip) -> Array:
    """Return (C,): for each channel, a size that its numbers never pass."""
    starts = np.cumsum(clip.headers[:, 3]) - clip.headers[:, 3]

    def largest(keys: Array) -> Array:
        flat, firsts = keys.ravel(), starts * keys[0].size
        return np.maximum(np.maximum.reduceat(flat, firsts), -np.minimum.reduceat(flat, firsts), dtype=float)

    return largest(clip.values) + (0 if clip.tangents is None else largest(clip.tangents) * clip.duration / 4)
