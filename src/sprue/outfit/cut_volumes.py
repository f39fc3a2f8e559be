"""The spheres and boxes that cuts are made with."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from sprue.assets import Asset, Drawable
from sprue.assets.transforms import CUBE_CORNERS, box_of, transform_points
from sprue.core.arrays import Array, Doubles
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all

_ENGINE_BOX_VERTICES = 36


class Sphere(NamedTuple):
    """A sphere, in the space of the drawable that it cuts."""

    centre: Doubles
    radius: float

    def contains(self, points: Array) -> Array:
        """Return an (n,) mask of the points inside. The surface is outside."""
        return np.asarray(((points - self.centre) ** 2).sum(-1) < self.radius**2)

    def crossings(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Return where each line enters and leaves, from 0 at its start to 1 at its end; NaN for a miss."""
        step, offset = ends - starts.astype(float), starts - self.centre
        a, b, c = (step * step).sum(-1), (step * offset).sum(-1), (offset * offset).sum(-1) - self.radius**2
        with np.errstate(invalid="ignore", divide="ignore"):
            root = np.sqrt(b * b - a * c)
            return (-b - root) / a, (-b + root) / a


class Box(NamedTuple):
    """A box, in the space of the drawable that it cuts."""

    matrix: Doubles
    """(4, 4): takes the cube from 0 to 1 onto the box."""

    def contains(self, points: Array) -> Array:
        """Return an (n,) mask of the points inside. The surface is outside, to within rounding."""
        unit = transform_points(np.linalg.pinv(self.matrix), points)
        solid = np.linalg.matrix_rank(self.matrix[:3, :3]) == 3
        return np.asarray(((unit > 1e-6) & (unit < 1 - 1e-6)).all(-1) & solid)


def cut_shapes(asset: Asset, name: str, file: str, space: Doubles) -> list[Sphere | Box]:
    """Return the volume of each drawable of a cut file that has a name, which may be "" or repeat.

    `space` takes the model's space to that of the drawable being cut.
    """
    return [_shape(asset, shape, space) for shape in _named(asset, name, file)]


def sphere_of(asset: Asset, name: str, file: str, space: Doubles) -> Sphere:
    """Return the first drawable of a name as a sphere, whatever its vertices."""
    return _sphere(asset, _named(asset, name, file)[0], space)


def _shape(asset: Asset, shape: Drawable, space: Doubles) -> Sphere | Box:
    """Return a box if a shape's vertices are the corners of one, or number 36; else a sphere."""
    frame = _corner_frame(np.unique(shape.positions.astype(float), axis=0))
    if frame is None and len(shape.positions) == _ENGINE_BOX_VERTICES:
        low, high = box_of(shape.positions)
        frame = _frame(low, np.diag(high - low))
    if frame is None:
        return _sphere(asset, shape, space)
    return Box(space @ asset.skeleton.rest_world[shape.joint] @ frame)


def _sphere(asset: Asset, shape: Drawable, space: Doubles) -> Sphere:
    """Return the sphere that is centred on a drawable's vertices, and as wide as they are along X."""
    matrix, box = space @ asset.skeleton.rest_world[shape.joint], box_of(shape.positions)
    radius = (box[1, 0] - box[0, 0]) / 2 * np.linalg.norm(matrix[:3, 0])
    return Sphere(transform_points(matrix, box.mean(0)[None])[0], float(radius))


def _named(asset: Asset, name: str, file: str) -> list[Drawable]:
    if found := [drawable for drawable in asset.drawables if drawable.name == name]:
        return found
    raise SprueError(f"{file} has no shape {name!r}", nearest_or_all(name, (d.name for d in asset.drawables)))


def _corner_frame(points: Doubles) -> Doubles | None:
    """Return the matrix of the box that has these points for corners, however it is turned."""
    if len(points) != 8:
        return None
    size = np.ptp(points, axis=0).max()
    for chosen in combinations(points[1:] - points[0], 3):
        edges = np.array(chosen)
        gaps = np.linalg.norm((points[0] + CUBE_CORNERS @ edges)[:, None] - points, axis=-1)
        square = np.abs(np.triu(edges @ edges.T, 1)).max() < 1e-3 * size**2
        if square and gaps.min(0).max() < 1e-3 * size:
            return _frame(points[0], edges)
    return None


def _frame(corner: Array, edges: Array) -> Doubles:
    frame = np.eye(4)
    frame[:3, :3], frame[:3, 3] = edges.T, corner
    return frame
