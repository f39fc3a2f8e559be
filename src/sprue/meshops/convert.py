"""Converts assets to metres and to Y-up, from the units and axes that their files declare."""

from dataclasses import replace

import numpy as np

from sprue.assets import Asset, ChannelPath, Clip, Drawable, Skeleton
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
    change = _Change(asset.unit_metres / unit, basis(axes).T @ basis(asset.axes))
    skeleton = asset.skeleton
    trs = np.hstack([skeleton.trs[:, path.columns] @ change.of_path(path).T for path in ChannelPath])
    return replace(
        asset,
        skeleton=Skeleton(skeleton.names, skeleton.parents, change.matrices(skeleton.rest), trs),
        drawables=tuple(map(change.drawable, asset.drawables)),
        clips={name: change.clip(clip) for name, clip in asset.clips.items()},
        unit_metres=unit,
        axes=axes,
    )


def basis(axes: tuple[str, str, str]) -> Doubles:
    """Return a (3, 3) matrix whose rows point right, up and to the front."""
    return np.array(
        [np.eye(3)["XYZ".index(letter)] * (-1 if sign == "-" else 1) for sign, letter in map(tuple, axes)]
    )


class _Change:
    """A uniform scale, and a (3, 3) `turn` that only swaps axes and their signs. It may be a mirror."""

    def __init__(self, scale: float, turn: Doubles) -> None:
        self._turn = turn
        self._sign = round(np.linalg.det(turn))
        self._matrix = np.eye(4)
        self._matrix[:3, :3] = turn * scale

    def of_path(self, path: ChannelPath) -> Doubles:
        """Return the linear map for one part of a TRS."""
        if path == ChannelPath.ROTATION:
            quaternions = np.eye(4)
            quaternions[:3, :3] = self._turn * self._sign
            return quaternions
        return self._matrix[:3, :3] if path == ChannelPath.TRANSLATION else np.abs(self._turn)

    def matrices(self, matrices: Array) -> Doubles:
        return np.asarray(self._matrix @ matrices @ np.linalg.inv(self._matrix))

    def drawable(self, drawable: Drawable) -> Drawable:
        return transformed(drawable, self._matrix, self.matrices(drawable.offsets))

    def clip(self, clip: Clip) -> Clip:
        paths = np.repeat(clip.headers[:, 1], clip.headers[:, 3])

        def changed(keys: Array) -> Array:
            result = keys.copy()
            for path in ChannelPath:
                linear = self.of_path(path)
                result[paths == path, ..., : len(linear)] = keys[paths == path, ..., : len(linear)] @ linear.T
            return result

        tangents = None if clip.tangents is None else changed(clip.tangents)
        return replace(clip, values=changed(clip.values), tangents=tangents)
