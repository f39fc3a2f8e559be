"""A camera that keeps a subject in view through a whole clip, without moving."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from sprue.assets.transforms import box_of, rotation, translation
from sprue.core.arrays import Doubles
from sprue.rendering.camera import Camera, Shadow
from sprue.rendering.capture import Mesh

FACING = 30.0
PITCH = 16.0

_DISTANCE = 2.6
"""From the subject's centre, in diagonals of its box: a long lens, which distorts little."""
_MARGIN = 0.04
"""Of the picture, on each side."""
_ON_THE_GROUND = 0.15
"""A subject whose lowest point is this near to height 0, as a part of its height, stands at 0."""

_SHADOWS = (Shadow(0.24, 0.3, 0.3, 0.008, 0.9), Shadow(0.0, 0.0, 0.55, 0.016, 0.22))
"""One from the key light and one from the sky, with blur and reach as parts of the `stature`."""


def frame(
    moments: Callable[[], Iterable[Sequence[Mesh]]],
    width: int,
    height: int,
    *,
    facing: float = FACING,
    pitch: float = PITCH,
    shadow: bool = True,
) -> Camera:
    """The closest perspective view of some moments and their shadows. `moments` is called twice.

    At a `facing` of 0 the camera sees the side that faces +Z; more turns that side to the right.
    """
    box = box_around(moments())
    diagonal, centre = float(np.linalg.norm(box[1] - box[0])) or 1.0, box.mean(0)
    low, high = box[:, 1]
    shadows, scale = _SHADOWS if shadow and pitch >= 0 else (), stature(box)
    camera = Camera(
        width,
        height,
        origin=(0.0, 0.0),
        zoom=1.0,
        view=rotation(0, pitch) @ rotation(1, facing) @ translation(*-centre),
        distance=_DISTANCE * diagonal,
        pitch=pitch,
        ground=np.array([0, 0 if abs(low) < _ON_THE_GROUND * (high - low) else low, 0]),
        shadows=tuple(cast._replace(blur=cast.blur * scale, reach=cast.reach * scale) for cast in shadows),
    )
    extents = [extent for mesh, points in _drawn(moments()) for extent in _extents(camera, mesh, points)]
    least, most = (np.min(extents, (0, 1)), np.max(extents, (0, 1))) if extents else np.zeros((2, 2))
    size = np.array([width, height])
    zoom = float((size * (1 - 2 * _MARGIN) / np.maximum(most - least, 1e-6 * diagonal)).min())
    x, y = size / 2 - zoom * (least + most) / 2
    return replace(camera, origin=(x, y), zoom=zoom)


def holds(camera: Camera, moments: Iterable[Sequence[Mesh]]) -> bool:
    """Whether nothing is cut off, shadows aside."""
    extents = np.array([_extent(camera.matrix, points) for _, points in _drawn(moments)]).reshape(-1, 2)
    return bool(((extents >= 0) & (extents <= (camera.width, camera.height))).all())


def box_around(moments: Iterable[Sequence[Mesh]]) -> Doubles:
    """(2, 3): around all that is drawn."""
    return box_of(np.array([box_of(points) for _, points in _drawn(moments)]))


def stature(box: Doubles) -> float:
    """The size that shadows are measured by: a (2, 3) box's diagonal, or less if it is wide and low."""
    diagonal = float(np.linalg.norm(box[1] - box[0])) or 1.0
    return float(np.clip(1.5 * (box[1, 1] - box[0, 1]), diagonal / 3, diagonal))


def _drawn(moments: Iterable[Sequence[Mesh]]) -> Iterator[tuple[Mesh, Doubles]]:
    """Each mesh, with the (n, 3) finite positions that its faces use."""
    for mesh in (mesh for meshes in moments for mesh in meshes):
        used = np.zeros(len(mesh.positions), bool)
        for patch in mesh.patches:
            used[patch.faces] = True
        points = mesh.positions[used & np.isfinite(mesh.positions).all(1)]
        if len(points):
            yield mesh, points.astype(float)


def _extents(camera: Camera, mesh: Mesh, points: Doubles) -> Iterator[Doubles]:
    """(2, 2) boxes in the picture: of the points, and of as much of each shadow as can be seen."""
    yield _extent(camera.matrix, points)
    if mesh.origin is not None:
        for shadow in camera.shadows:
            matrix = camera.shadow_matrix(shadow, mesh.origin)
            casting = points[points @ matrix[2, :3] + matrix[2, 3] > -shadow.reach]
            if len(casting):
                yield _extent(matrix, casting) + np.array([[-shadow.blur, 0], [shadow.blur, 0]])


def _extent(matrix: Doubles, points: Doubles) -> Doubles:
    x, y, _, w = matrix[:, :3] @ points.T + matrix[:, 3:]
    x, y = x / w, y / w
    return np.array([[x.min(), y.min()], [x.max(), y.max()]])
