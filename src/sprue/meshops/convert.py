"""Converts assets to metres and to Y-up, from the units and axes that their files declare."""

from dataclasses import replace

import numpy as np

from sprue.assets import Asset
from sprue.core.arrays import Doubles
from sprue.meshops.transform import reframed

Y_UP = ("+X", "+Y", "+Z")


def convert(asset: Asset, *, metres: bool = False, y_up: bool = False) -> Asset:
    """Return the same model in other units or axes.

    Every joint's own frame is converted too, and no scale is added, so converted parts still fit each other.
    """
    unit, axes = (1.0 if metres else asset.unit_metres), (Y_UP if y_up else asset.axes)
    if (unit, axes) == (asset.unit_metres, asset.axes):
        return asset
    matrix = np.eye(4)  # it only scales, and swaps axes and their signs, and may be a mirror
    matrix[:3, :3] = basis(axes).T @ basis(asset.axes) * (asset.unit_metres / unit)
    frames = np.tile(matrix, (len(asset.skeleton), 1, 1))
    return replace(reframed(asset, frames), unit_metres=unit, axes=axes)


def basis(axes: tuple[str, str, str]) -> Doubles:
    """Return a (3, 3) matrix whose rows point right, up and to the front."""
    return np.array(
        [np.eye(3)["XYZ".index(letter)] * (-1 if sign == "-" else 1) for sign, letter in map(tuple, axes)]
    )
