"""Exact sampling and swept boxes by kernels, for callers that have loaded Numba anyway."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from sprue.assets import Clip, Drawable, Skeleton
from sprue.core.arrays import Doubles, Ints, frozen
from sprue.kernels import exact
from sprue.meshops.bounds import SweptWeights, union
from sprue.model.bounds import Sweeper
from sprue.model.poses import sample_times

_POSES_AT_ONCE = 384


def sample(clip: Clip, rest: Doubles, times: ArrayLike, *, nearest: bool = False) -> Doubles:
    """Return what `Clip.sample` does, for times that never fall."""
    if nearest or clip.tangents is not None:
        return clip.sample(rest, times, nearest=nearest)
    times = frozen(times, float)
    exact.sample_channels(
        clip.headers, clip.times, clip.values, times, trs := rest[None].repeat(len(times), 0)
    )
    return trs


def pose(clip: Clip, rig: Skeleton, times: ArrayLike, *, nearest: bool = False) -> Doubles:
    """Return what `Clip.pose` does, for times that never fall."""
    trs, animated = sample(clip, rig.trs, times, nearest=nearest), np.zeros(len(rig), bool)
    animated[clip.headers[:, 0]] = True
    exact.pose_joints(trs, animated, rig.rest, rig.parents, world := np.empty((*trs.shape[:2], 4, 4)))
    return world


class KernelSweeper(Sweeper):
    """Measures the same boxes several times as fast. It leaves morph targets and cubic keys to NumPy."""

    def poses(self, clip: Clip, rig: Skeleton, *, nearest: bool, as_engine: bool) -> Iterator[Doubles]:
        if nearest or clip.tangents is not None:
            return super().poses(clip, rig, nearest=nearest, as_engine=as_engine)
        times = sample_times(clip, as_engine=as_engine)
        return (pose(clip, rig, some) for some in np.array_split(times, len(times) // _POSES_AT_ONCE + 1))

    def box(self, drawables: Sequence[Drawable], poses: Iterable[Doubles], weights: SweptWeights) -> Doubles:
        if any(drawable.morphs for drawable in drawables):
            return super().box(drawables, poses, weights)
        box, skins = union(), [_used_vertices(drawable) for drawable in drawables]
        for world in poses:
            for drawable, skin in zip(drawables, skins, strict=True):
                exact.grow_box(*skin, drawable.joints, drawable.offsets, frozen(world, float), box)
        return box


def _used_vertices(drawable: Drawable) -> tuple[Doubles, Ints, Doubles]:
    """Return the positions, influences and weights of the vertices that faces use."""
    used = np.flatnonzero(np.bincount(drawable.triangles.ravel()))
    positions, influences, weights = drawable.positions, drawable.influences, drawable.weights
    return frozen(positions[used], float), frozen(influences[used], np.int32), frozen(weights[used], float)
