"""A camera that keeps a subject in view through a whole clip, without moving."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from sprue.assets.transforms import box_around, rotation, translation
from sprue.core.arrays import Array, Doubles
from sprue.rendering.camera import Camera, Shadow
from sprue.runtime import Crowd
from sprue.scene import Scene, Timeline

FACING = 30.0
PITCH = 16.0

_DISTANCE = 2.6
"""How far the eye is from the subject's centre, in diagonals of its box. A long lens distorts little."""
_MARGIN = 0.04
"""The part of the picture that is left clear on each side."""
_ON_THE_GROUND = 0.15
"""A subject whose lowest point is this near to height 0, as a part of its height, stands at 0."""

_SHADOWS = (Shadow(0.24, 0.3, 0.3, 0.008, 0.9), Shadow(0.0, 0.0, 0.55, 0.016, 0.22))
"""The shadows: one from the key light and one from the sky, with blur and reach as parts of `stature`."""


_FRAMING_MOMENTS = 24
"""How many moments, spread over the clip, a camera is fitted to, whichever moments are then drawn."""


def steady_camera(
    timeline: Timeline,
    times: Sequence[float],
    width: int,
    height: int,
    *,
    facing: float,
    pitch: float,
    shadow: bool,
) -> Camera:
    """The closest perspective view of a timeline and its shadows.

    It is the same for any of its `times`, unless one of those would be cut off. At a `facing` of 0 it sees
    the side that faces +Z; more turns that side to the right.
    """

    def fitting(moments: Sequence[float]) -> Camera:
        return _fit(lambda: map(timeline.at, moments), width, height, facing, pitch, shadow)

    members = sum(len(member) for member in timeline.members if isinstance(member, Crowd))
    count = _FRAMING_MOMENTS // max(members, 1) if timeline.seconds else 1  # a crowd's outline varies little
    spread = np.linspace(0, timeline.seconds, max(count, 1)).tolist()
    camera = fitting(spread)
    return camera if _holds(camera, map(timeline.at, times)) else fitting([*spread, *times])


def _fit(
    scenes: Callable[[], Iterable[Scene]],
    width: int,
    height: int,
    facing: float,
    pitch: float,
    shadow: bool,
) -> Camera:
    """The closest view of some scenes. `scenes` is called twice, so that they need not all be kept."""
    box = box_of_scenes(scenes())
    diagonal, centre = float(np.linalg.norm(box[1] - box[0])) or 1.0, box.mean(0)
    camera = Camera(
        width,
        height,
        origin=(0.0, 0.0),
        zoom=1.0,
        view=rotation(0, pitch) @ rotation(1, facing) @ translation(*-centre),
        distance=_DISTANCE * diagonal,
        pitch=pitch,
        ground=ground_under(box),
        shadows=ground_shadows(box) if shadow and pitch >= 0 else (),
    )
    extents = [extent for points, origin in _shown(scenes()) for extent in _extents(camera, points, origin)]
    least, most = (np.min(extents, (0, 1)), np.max(extents, (0, 1))) if extents else np.zeros((2, 2))
    size = np.array([width, height])
    zoom = float((size * (1 - 2 * _MARGIN) / np.maximum(most - least, 1e-6 * diagonal)).min())
    x, y = size / 2 - zoom * (least + most) / 2
    return replace(camera, origin=(x, y), zoom=zoom)


def _holds(camera: Camera, scenes: Iterable[Scene]) -> bool:
    """Whether nothing is cut off, shadows aside."""
    extents = np.array([_extent(camera.matrix, points) for points, _ in _shown(scenes)]).reshape(-1, 2)
    return bool(((extents >= 0) & (extents <= (camera.width, camera.height))).all())


def box_of_scenes(scenes: Iterable[Scene]) -> Doubles:
    """Return the (2, 3) box around all that shows in some scenes."""
    return box_around(points for points, _ in _shown(scenes))


def ground_under(box: Doubles) -> Doubles:
    """Return (3,): a point of the ground that a subject with this (2, 3) box stands on."""
    low, high = box[:, 1]
    return np.array([0, 0 if abs(low) < _ON_THE_GROUND * (high - low) else low, 0])


def ground_shadows(box: Doubles) -> tuple[Shadow, ...]:
    """Return the shadows that suit a subject with this (2, 3) box."""
    return tuple(
        cast._replace(blur=cast.blur * stature(box), reach=cast.reach * stature(box)) for cast in _SHADOWS
    )


def stature(box: Doubles) -> float:
    """The size that shadows are measured by: a (2, 3) box's diagonal, or less if it is wide and low."""
    diagonal = float(np.linalg.norm(box[1] - box[0])) or 1.0
    return float(np.clip(1.5 * (box[1, 1] - box[0, 1]), diagonal / 3, diagonal))


def _shown(scenes: Iterable[Scene]) -> Iterator[tuple[Doubles, Array | None]]:
    """Yield the (n, 3) finite positions that show on each wearer, and where its shadow is cast from."""
    for item, wearer in (each for scene in scenes for each in scene.wearers()):
        positions = item.positions(wearer)
        points = np.concatenate([positions[item.geometry.ranges[i].vertices] for i in item.shown(wearer)])
        if len(points := points if np.isfinite(points).all() else points[np.isfinite(points).all(1)]):
            yield points.astype(float), None if item.origins is None else item.origins[wearer]


def _extents(camera: Camera, points: Doubles, origin: Array | None) -> Iterator[Doubles]:
    """Yield (2, 2) boxes in the picture: of the points, and of as much of each shadow as can be seen."""
    yield _extent(camera.matrix, points)
    if origin is not None:
        for shadow in camera.shadows:
            matrix = camera.shadow_matrix(shadow, origin)
            casting = points[points @ matrix[2, :3] + matrix[2, 3] > -shadow.reach]
            if len(casting):
                yield _extent(matrix, casting) + np.array([[-shadow.blur, 0], [shadow.blur, 0]])


def _extent(matrix: Doubles, points: Doubles) -> Doubles:
    x, y, _, w = matrix[:, :3] @ points.T + matrix[:, 3:]
    x, y = x / w, y / w
    return np.array([[x.min(), y.min()], [x.max(), y.max()]])
