"""The camera that a frame is culled to, and by which it picks levels of detail."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sprue.assets.transforms import normalised
from sprue.core.arguments import numbers, real
from sprue.core.arrays import Doubles, frozen
from sprue.core.errors import UsageError

_USUAL_SIZE = 1920, 1080


class Frustum:
    """What a camera sees, and how finely.

    Args:
        matrix: (4, 4), from the world to clip space, acting on column vectors. Depth may run from -1 or from
            0, and may be reversed.
        size: The picture's width and height, in pixels.
        tolerance: By about how many pixels a level of detail may stray from its mesh. 0 keeps full detail.

    Raises:
        SprueError: An argument is wrong, or the matrix has no view.
    """

    def __init__(self, matrix: ArrayLike, size: ArrayLike = _USUAL_SIZE, tolerance: float = 1.0) -> None:
        self.matrix: Doubles = frozen(numbers(matrix, "matrix", (4, 4)), float)
        self.size: tuple[float, ...] = tuple(numbers(size, "size", (2,), 1).tolist())
        self.tolerance = real(tolerance, "tolerance", 0)
        x, y, z, w = self.matrix
        if not np.cross(x[:3], y[:3]).any() or not w.any():
            raise UsageError("`matrix` is no camera's", "give projection @ view, acting on column vectors")
        planes = np.array([w + x, w - x, w + y, w - y, w + z, w - z])
        lengths = np.linalg.norm(planes[:, :3], axis=1)
        self.planes: Doubles = planes[lengths > 0] / lengths[lengths > 0, None]
        """(P, 4): the unit planes that all that is seen lies in front of."""
        pixels = max(np.linalg.norm(x[:3]) * self.size[0], np.linalg.norm(y[:3]) * self.size[1]) / 2
        self.depth: Doubles = w * self.tolerance / pixels
        """(4,): its product with a point is the distance that looks as long there as `tolerance`."""

    def __repr__(self) -> str:
        return f"<Frustum of {self.size[0]:g} × {self.size[1]:g}>"

    @classmethod
    def perspective(
        cls,
        eye: ArrayLike,
        target: ArrayLike,
        fov: float = 45,
        size: ArrayLike = _USUAL_SIZE,
        tolerance: float = 1.0,
    ) -> Self:
        """Return the view from `eye` to `target`, with Y up, `fov` degrees high, and of unlimited depth."""
        origin, (width, height) = numbers(eye, "eye", (3,)), numbers(size, "size", (2,), 1)
        back = normalised(origin - numbers(target, "target", (3,)))
        if not back.any():
            raise UsageError("`eye` and `target` are the same point", "move one of them")
        right = normalised(np.cross((0, 1, 0), back)) if back[0] or back[2] else np.array([1.0, 0, 0])
        focal = 1 / np.tan(np.radians(real(fov, "fov", 0.01, 179)) / 2)
        rows = np.array([right * focal * height / width, np.cross(back, right) * focal, 0 * back, -back])
        return cls(np.column_stack([rows, -rows @ origin]), size, tolerance)


def frustum_of(camera: Any) -> Frustum | None:
    """Check a caller's camera: `None`, a `Frustum`, or the matrix of one."""
    if camera is None or isinstance(camera, Frustum):
        return camera
    return Frustum(numbers(camera, "camera", (4, 4)))
