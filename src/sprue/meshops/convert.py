"""Converts assets to metres and to Y-up, from the units and axes that their files declare."""

from dataclasses import replace

import numpy as np

from sprue.assets import Asset
from sprue.core.arrays import Doubles
from sprue.meshops.transform import reframed

Y_UP = ("+X", "+Y", "+Z")
_Z_UP = ("+X", "+Z", "-Y")


def convert(asset: Asset, *, metres: bool = False, y_up: bool = False) -> Asset:
    """Return the same model in other units or axes.

    Every joint's own frame is converted too, and no scale is added, so converted parts still fit each other.
    """
    unit, axes = (1.0 if metres else asset.unit_metres), (Y_UP if y_up else asset.axes)
    z_up_joints = None if y_up else asset.z_up_joints
    if (unit, axes, z_up_joints) == (asset.unit_metres, asset.axes, asset.z_up_joints):
        return asset
    frames = np.tile(np.eye(4), (len(asset.skeleton), 1, 1))
    frames[:, :3, :3] = basis(axes).T @ basis(asset.axes)  # it only swaps axes and signs, and may be a mirror
    if y_up and asset.z_up_joints is not None:
        frames[1:, :3, :3] = np.eye(3)
        frames[[*asset.z_up_joints], :3, :3] = basis(_Z_UP)
    frames[:, :3, :3] *= asset.unit_metres / unit
    return replace(reframed(asset, frames), unit_metres=unit, axes=axes, z_up_joints=z_up_joints)


def basis(axes: tuple[str, str, str]) -> Doubles:
    """Return a (3, 3) matrix whose rows point right, up and to the front."""
    return np.array(
        [np.eye(3)["XYZ".index(letter)] * (-1 if sign == "-" else 1) for sign, letter in map(tuple, axes)]
    )
