"""Moves the curves of morph targets to other nodes, and joins those of one mesh."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from sprue.assets import Channel, ChannelPath, Clip, Curve, MorphTarget
from sprue.clipops.linearize import linearised, lines_through, step_times


def with_moved_curves(clip: Clip, nodes: Callable[[Curve], Iterable[int]]) -> Clip:
    """Return a clip in which each curve drives its target on each of its `nodes`, and no other."""
    curves = tuple(replace(curve, joint=node) for curve in clip.curves for node in nodes(curve))
    return replace(clip, curves=curves) if clip.curves else clip


def weights_channel(clip: Clip, joint: int, targets: Sequence[MorphTarget]) -> Channel | None:
    """Return one channel with a column for each of a node's targets, or `None` if the clip drives none.

    A target without a curve holds its own weight. Curves whose keys differ are joined as lines.
    """
    curves = {curve.name: curve for curve in clip.curves if curve.joint == joint} if targets else {}
    driven = {n: curves[target.name].channel for n, target in enumerate(targets) if target.name in curves}
    if not driven:
        return None
    first = max(driven.values(), key=lambda channel: len(channel.times))
    held = {n: driven.pop(n).values[0, 0] for n in [*driven] if len(driven[n].times) == 1}
    if any(
        c.interpolation != first.interpolation or not np.array_equal(c.times, first.times)
        for c in driven.values()
    ):
        driven = dict(zip(driven, _on_shared_times([*driven.values()]), strict=True))
        first = next(iter(driven.values()))
    rest = np.array([held.get(n, target.weight) for n, target in enumerate(targets)], np.float32)
    values = np.tile(rest, (len(first.times), 1))
    tangents = None if first.tangents is None else np.zeros((len(values), 2, len(targets)), np.float32)
    for n, channel in driven.items():
        values[:, n] = channel.values[:, 0]
        if tangents is not None and channel.tangents is not None:
            tangents[..., n] = channel.tangents[..., 0]
    return Channel(joint, ChannelPath.TRANSLATION, first.times, values, first.interpolation, tangents)


def _on_shared_times(channels: Sequence[Channel]) -> list[Channel]:
    """Return channels that play the same, and all have linear keys at the same times."""
    lines = [*map(linearised, channels)]
    steps = np.unique(np.concatenate([step_times(line) for line in lines]))
    times = np.unique(np.concatenate([line.times for line in lines]))
    return [lines_through(line, times, steps) for line in lines]
