"""Converts assets to metres and to Y-up, from the units and axes that their files declare."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sprue.assets import Asset, ChannelPath, Clip, Skeleton
from sprue.core.arrays import Array, Doubles
from sprue.meshops.transform import transformed

Y_UP = ("+X", "+Y", "+Z")


def convert(asset: Asset, *, metres: bool = False, y_up: bool = False) -> Asset:
    """Return the same model in other units or axes.

    Every joint's own frame is converted too, and no scale is added, so converted parts still fit each other.
    """
    unit, axes = (1.0 if metres else asset.unit_metres), (Y_UP if y_up else asset.axes)
    if (unit, axes) == (asset.unit_metres, asset.axes):
        return asset
    turn = basis(axes).T @ basis(asset.axes)  # it only swaps axes and their signs, and may be a mirror
    matrix, quaternions = np.eye(4), np.eye(4)
    matrix[:3, :3], quaternions[:3, :3] = turn * (asset.unit_metres / unit), turn * round(np.linalg.det(turn))
    inverse, maps, old = np.linalg.inv(matrix), (matrix[:3, :3], quaternions, np.abs(turn)), asset.skeleton
    trs = np.hstack([old.trs[:, path.columns] @ maps[path].T for path in ChannelPath])
    return replace(
        asset,
        skeleton=Skeleton(old.names, old.parents, matrix @ old.rest @ inverse, trs),
        drawables=tuple(transformed(d, matrix, matrix @ d.offsets @ inverse) for d in asset.drawables),
        clips={name: _converted(clip, maps) for name, clip in asset.clips.items()},
        unit_metres=unit,
        axes=axes,
    )


def basis(axes: tuple[str, str, str]) -> Doubles:
    """Return a (3, 3) matrix whose rows point right, up and to the front."""
    return np.array(
        [np.eye(3)["XYZ".index(letter)] * (-1 if sign == "-" else 1) for sign, letter in map(tuple, axes)]
    )


def _converted(clip: Clip, maps: Sequence[Doubles]) -> Clip:
    """Return a clip whose keys have gone through the linear map of their `ChannelPath`."""
    paths = np.repeat(clip.headers[:, 1], clip.headers[:, 3])

    def changed(keys: Array) -> Array:
        result = keys.copy()
        for path, linear in enumerate(maps):
            result[paths == path, ..., : len(linear)] = keys[paths == path, ..., : len(linear)] @ linear.T
        return result

    tangents = None if clip.tangents is None else changed(clip.tangents)
    return replace(clip, values=changed(clip.values), tangents=tangents)
