"""A camera that a mouse turns about a point, slides and zooms."""

import math
from dataclasses import dataclass

import numpy as np

from sprue.assets.transforms import rotation, translation
from sprue.core.arrays import Doubles
from sprue.rendering.camera import Camera, Shadow
from sprue.runtime import Frustum

FIELD_OF_VIEW = 35.0
"""Degrees, from top to bottom."""
_DEGREES_A_PIXEL = 0.4
_ZOOM_A_STEP = 0.0015
"""A notch of a wheel is about 100 steps."""
_FARTHEST = 1000
"""How many times nearer or farther than at first the eye may get."""


@dataclass
class Orbit:
    """Where the eye is, as `sprue.render` counts `facing` and `pitch`."""

    target: Doubles
    distance: float
    facing: float
    pitch: float

    def __post_init__(self) -> None:
        self._first_distance = self.distance

    @classmethod
    def around(cls, box: Doubles, facing: float, pitch: float) -> "Orbit":
        """Return an orbit from which all of a (2, 3) box is seen."""
        radius = float(np.linalg.norm(box[1] - box[0])) / 2 or 1.0
        return cls(box.mean(0), radius / math.sin(math.radians(FIELD_OF_VIEW / 2)), facing, pitch)

    def turn(self, across: float, down: float) -> None:
        """Follow a drag of so many pixels, so that the subject turns with the pointer."""
        self.facing += across * _DEGREES_A_PIXEL
        self.pitch = min(max(self.pitch + down * _DEGREES_A_PIXEL, -90), 90)

    def slide(self, across: float, down: float, height: float) -> None:
        """Follow a drag in a window `height` pixels high, so that the target moves with the pointer."""
        self.target = self.target + np.array([-across, down, 0]) @ self._turn[:3, :3] / self._zoom(height)

    def zoom(self, steps: float) -> None:
        """Go nearer for a wheel's steps up, which are negative."""
        part = self.distance / self._first_distance * math.exp(min(max(steps * _ZOOM_A_STEP, -1), 1))
        self.distance = self._first_distance * min(max(part, 1 / _FARTHEST), _FARTHEST)

    def camera(self, width: int, height: int, ground: Doubles, shadows: tuple[Shadow, ...]) -> Camera:
        """Return its view in a picture of some size. From below the ground there are no shadows."""
        view, shadows = self._turn @ translation(*-self.target), shadows if self.pitch >= 0 else ()
        centre = width / 2, height / 2
        return Camera(
            width, height, centre, self._zoom(height), view, self.distance, self.pitch, ground, shadows
        )

    @property
    def _turn(self) -> Doubles:
        return np.asarray(rotation(0, self.pitch) @ rotation(1, self.facing))

    def _zoom(self, height: float) -> float:
        return height / 2 / (self.distance * math.tan(math.radians(FIELD_OF_VIEW / 2)))


def frustum_of_camera(camera: Camera) -> Frustum:
    """Return what a camera sees, at any depth."""
    to_clip = np.array(
        [[2 / camera.width, 0, 0, -1], [0, -2 / camera.height, 0, 1], [0, 0, 0, 0], [0, 0, 0, 1]]
    )
    return Frustum(to_clip @ camera.matrix, (camera.width, camera.height))
