"""Cameras as `shaders/stage.wgsl` takes them, each with its tile of a picture."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sprue.core.arrays import Doubles, Floats
from sprue.kernels.raster import NEAREST
from sprue.rendering.camera import Camera


class Tiles(NamedTuple):
    """Cameras of one size, with the same shadows, whose pictures lie side by side in rows."""

    cameras: Sequence[Camera]
    columns: int = 1
    depth: float = 1.0
    """For orthographic cameras: nothing lies farther than this along Z from the origin of eye space."""

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height of the whole picture."""
        first = self.cameras[0]
        return self.columns * first.width, -(-len(self.cameras) // self.columns) * first.height

    def corner(self, number: int) -> tuple[int, int]:
        """Return the column and the row at which one camera's picture starts."""
        row, column = divmod(number, self.columns)
        return column * self.cameras[0].width, row * self.cameras[0].height

    def views(self) -> Floats:
        """Return (n, 36): a `View` for each camera."""
        packed = {camera: _view(camera, self.depth) for camera in set(self.cameras)}
        views = np.array([packed[camera] for camera in self.cameras])
        corners = np.array([*map(self.corner, range(len(views)))])
        views[:, :4, :2] += views[:, :4, 3:] * corners[:, None]
        return views.reshape(len(views), -1).astype(np.float32)


def _view(camera: Camera, depth: float) -> Doubles:
    """Return the nine vectors of a `View`. WGSL keeps a matrix by its columns."""
    is_flat = camera.distance == math.inf
    eye = np.linalg.inv(camera.view) @ ((0, 0, 1, 0) if is_flat else (0, 0, camera.distance, 1))
    to_depth = (0.5 / depth, 0, 0.5, 0) if is_flat else (0, 0, NEAREST, 0)
    return np.vstack([camera.matrix.T, np.pad(camera.level.T, ((0, 0), (0, 1))), eye, to_depth])
