"""Where a picture is taken from, and how shadows fall in it."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sprue.assets.transforms import rotation
from sprue.core import limits
from sprue.core.arrays import Array, Doubles, Floats, frozen
from sprue.core.errors import UsageError
from sprue.model.sprite_frame import SHADOW_DROP, SHADOW_UP


class Shadow(NamedTuple):
    """The flat shadow that one distant light throws on the ground."""

    right: float
    away: float
    """How far right, and how far from the viewer, falls the shadow of a point that is one unit high."""
    opacity: float
    blur: float = 0.0
    """The standard deviation of its blur across the picture, in units."""
    reach: float = math.inf
    """The height at which a point's shadow has faded to nothing."""


GAME_SHADOW = Shadow(0.0, (SHADOW_UP[1] - SHADOW_DROP) / SHADOW_UP[2], 0.3)
"""The shadow that FOnline's engine draws."""


@dataclass(frozen=True, eq=False)
class Camera:
    """A view and a frame. In *eye space* X is right, Y is up, and Z points at the viewer."""

    width: int
    height: int
    origin: tuple[float, float]
    """Where the Z axis meets the picture, in pixels from its top left corner."""
    zoom: float
    """Pixels to a unit, where Z is 0."""
    view: Doubles = field(default_factory=lambda: np.eye(4))
    """(4, 4) world to eye space: a turn and a move."""
    distance: float = math.inf
    """The eye's Z. Infinity is orthographic."""
    pitch: float = 0.0
    """By how many degrees it looks down on the ground. Lights and shadows follow from this."""
    ground: Doubles | None = None
    """(3,) a point of the ground in the world. `None` stands each instance on its own origin."""
    shadows: tuple[Shadow, ...] = ()

    def __post_init__(self) -> None:
        if min(self.width, self.height) < 1:
            raise UsageError(f"a picture cannot be {self.width} × {self.height} pixels")
        limits.PICTURE_SIDE.check(max(self.width, self.height), "the size")

    @cached_property
    def level(self) -> Doubles:
        """(3, 3): its rows are right, straight up and towards the viewer along the ground, in the world."""
        return np.asarray(rotation(0, self.pitch)[:3, :3].T @ self.view[:3, :3])

    @cached_property
    def turn(self) -> Floats:
        """(3, 3): from directions in the world to those in eye space."""
        return frozen(self.view[:3, :3], np.float32)

    @cached_property
    def matrix(self) -> Doubles:
        """(4, 4) world to pixel x, pixel y and Z, each times w, and then w."""
        x, y = self.origin
        eye = np.array(
            [[self.zoom, 0, 0, x], [0, -self.zoom, 0, y], [0, 0, 1, 0], [0, 0, -1 / self.distance, 1]], float
        )
        eye[:2, 2] = eye[3, 2] * np.array(self.origin)
        return np.asarray(eye @ self.view)

    def blur_of(self, shadow: Shadow) -> tuple[float, float]:
        """Return a shadow's blur in pixels, across and down. The ground is foreshortened, and so is that."""
        blur = shadow.blur * self.zoom
        return blur, blur * max(0.3, abs(math.sin(math.radians(self.pitch))))

    def shadow_matrix(self, shadow: Shadow, origin: Array) -> Doubles:
        """(4, 4): from the world to the pixels of a shadow cast from (3,) `origin`. Z is minus the height."""
        up, ground = self.level[1], origin if self.ground is None else self.ground
        height = np.append(up, -up @ ground)
        fall = np.append(np.array([shadow.right, -1, -shadow.away]) @ self.level, 0)
        matrix = self.matrix @ (np.eye(4) + np.outer(fall, height))
        matrix[2] = -height
        return np.asarray(matrix)
