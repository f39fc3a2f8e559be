"""The units and axes of an exported file."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sprue.assets import Asset
from sprue.assets.transforms import normalised, uniform_scale
from sprue.core.arrays import Doubles
from sprue.core.diagnostics import Finding, Source
from sprue.exporting.losses import Loss
from sprue.meshops.convert import Y_UP, basis, convert
from sprue.scene import PosedRig

_CONVERT = "set metres = true and y_up = true under [convert] in sprue.toml"


class Units:
    """Gives a scene's assets the units and axes of its models, and converts those of a GLB to glTF's."""

    def __init__(self, rigs: Sequence[PosedRig], *, is_fbx: bool) -> None:
        tops = [rig for rig in rigs if rig.parent is None]
        spaces = set(map(_units_and_axes, tops))
        self._source, self._is_fbx, self._is_mixed = Source(rigs[0].part.model.path), is_fbx, len(spaces) > 1
        self._unit, self._axes = (1.0, Y_UP) if self._is_mixed else spaces.pop()
        self._converts = not is_fbx and not all(rig.part.model.is_bare for rig in tops)

    @property
    def frame(self) -> Doubles:
        """The (4, 4) matrix from the scene to the file."""
        frame = np.eye(4)
        if self._converts:
            frame[:3, :3] = basis(self._axes) * self._unit
        return frame

    def applied_to(self, asset: Asset) -> Asset:
        """Return an asset as it is to be written."""
        asset = replace(asset, unit_metres=self._unit, axes=self._axes)
        return convert(asset, metres=self._converts, y_up=self._converts)

    def losses(self) -> Iterator[Loss]:
        """Yield the units and axes that the file does not declare."""
        if self._is_mixed:
            message = "the meshes have different units or axes, and each is written as it is"
            yield "export-units", Finding(self._source, message, _CONVERT)
        elif not (self._is_fbx or self._converts) and (self._unit != 1 or self._axes[1] != "+Y"):
            message = (
                f"glTF is in metres with +Y up, but the mesh has units of {self._unit:g} m with "
                f"{self._axes[1]} up, and is written as it is"
            )
            yield "export-units", Finding(self._source, message, _CONVERT)


def _units_and_axes(rig: PosedRig) -> tuple[float, tuple[str, str, str]]:
    """Return the unit and the axes that a model's mesh declares, unless it is scaled to metres or tipped."""
    model, root = rig.part.model, rig.matrices[0]
    if rig.context.settings.flags.units_are_hexes and not model.is_bare:
        return 1.0, Y_UP
    unit, up, scale = model.mesh.unit_metres, basis(model.mesh.axes)[1], float(uniform_scale(root))
    # A scale nearer to the unit than to 1 is there to convert it, and any other only sizes the model.
    is_converted = unit == 1 or not scale or math.log(scale, unit) > 0.5
    is_upright = np.allclose(normalised(root[:3, :3] @ up), up, atol=1e-6)
    return 1.0 if is_converted else unit, model.mesh.axes if is_upright else Y_UP
