"""Draws one moment of an instance from every direction."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec
import numpy as np

from sprue.assets.transforms import rotation, translation
from sprue.core import limits
from sprue.core.arrays import Floats
from sprue.rendering.camera import GAME_SHADOW, Camera
from sprue.rendering.cpu.meshes import Meshes
from sprue.rendering.cpu.renderer import Frame, draw
from sprue.rendering.sheets.atlas import Cel, covered, encode_depth
from sprue.runtime import Instance
from sprue.scene import Scene

_STEP = 4
"""Canvases grow by this many pixels at a time."""


class Style(msgspec.Struct, frozen=True, kw_only=True):
    """How every sheet of a job is drawn."""

    directions: tuple[float, ...]
    """Degrees clockwise on the ground, from straight away from the viewer."""
    camera_angle: float
    pixels_per_unit: float
    fps: float
    shadow: bool
    split: bool
    max_size: int


class Reach(NamedTuple):
    """How many whole pixels a frame extends from the model's origin."""

    left: int
    up: int
    right: int
    down: int

    @property
    def size(self) -> tuple[int, int]:
        """The frame's width and height."""
        return self.left + self.right, self.up + self.down

    def joined(self, other: "Reach") -> "Reach":
        """Return the frame around this one and another."""
        return Reach(*map(max, self, other))


class Contents(NamedTuple):
    """What one sheet shows."""

    rig: int | None = None
    """One model of the scene, by its number, or `None` for all."""
    body: bool = True
    shadow: bool = False


def timing(seconds: float, fps: float, *, once: bool) -> tuple[int, float]:
    """Return how many frames a clip takes, and the seconds between them.

    The frame rate is adjusted slightly, so that a whole number of frames fills the clip. A loop stops one
    step short of its end, which is its start again; a one-shot ends on its last pose.
    """
    if seconds <= 0:
        return 1, 1 / fps
    steps = max(1, math.floor(seconds * fps + 0.5))
    return steps + once, seconds / steps


class Turntable:
    """Cameras all round an instance, which draw the contents of one sheet.

    The instance neither turns nor leans, so a moment is skinned once for all directions. Canvases are only as
    large as what they show, and their pixels line up with the model's origin, so the pivot cannot jitter.
    """

    moments_at_once = 1
    """How many moments `draw_all` is best given."""

    def __init__(self, instance: Instance, style: Style, contents: Contents) -> None:
        self._instance, self.style, self.contents = instance, style, contents
        # The engine turns and tilts a model about the point that its links move it to.
        self._centre = instance.outfit.parts[0].transform.translation[:3, 3]
        self._reach: Reach | None = None

    def draw(self, scene: Scene, only: Sequence[int] = ()) -> list[Cel]:
        """Draw a moment from every direction, or `only` from some. Cels are placed relative to the origin."""
        meshes = list(Meshes(scene := self.narrowed(scene)))
        drawn = meshes if self.contents.body else []
        cameras = self.cameras_for(scene, [m.positions for m in meshes])
        return [
            self.cel(draw(drawn, camera, casters=meshes, depth=self.style.split), camera)
            for camera in [cameras[number] for number in only] or cameras
        ]

    def draw_all(self, scenes: Sequence[Scene]) -> Iterator[list[Cel]]:
        """Yield what `draw` returns for each of some moments."""
        return map(self.draw, scenes)

    def narrowed(self, scene: Scene) -> Scene:
        """Return as much of a scene as the sheet has."""
        return scene if self.contents.rig is None else scene.only(self.contents.rig)

    def cameras_for(self, scene: Scene, clouds: Sequence[Floats]) -> tuple[Camera, ...]:
        """Return the cameras of the next moment, given the positions of each of its `wearers`."""
        return _cameras(self.style, tuple(self._centre), self._widen(scene, clouds), self.contents.shadow)

    def cel(self, picture: Frame, camera: Camera) -> Cel:
        """Return what one of its cameras has seen, trimmed."""
        rows, columns = covered(np.ascontiguousarray(picture.pixels))
        color, (left, up) = picture.pixels[rows, columns].copy(), map(int, camera.origin)
        far = None if picture.depth is None else encode_depth(picture.depth[rows, columns] * camera.zoom)
        clear = color.size == 4 and not color[0, 0, 3]
        x, y = (0, 0) if clear else (columns.start - left, rows.start - up)
        return Cel(x, y, color, far)

    def _widen(self, scene: Scene, clouds: Sequence[Floats]) -> Reach:
        """Return the canvas for a moment, which is that of the last moment unless it must grow."""
        needed = self._around(clouds)
        if max(needed.size) > limits.FRAME_SIDE.most:  # perhaps only because of what is hidden
            faces = (item.faces(wearer, item.shown(wearer)).ravel() for item, wearer in scene.wearers())
            needed = self._around([cloud[own] for cloud, own in zip(clouds, faces, strict=True)])
            limits.FRAME_SIDE.check(max(needed.size), self._instance.model.path)
        reach = needed.joined(self._reach or needed)
        self._reach = reach if max(reach.size) <= limits.FRAME_SIDE.most else needed
        return self._reach

    def _around(self, clouds: Sequence[Floats]) -> Reach:
        """Return a frame that holds some (n, 3) points and their shadow, whichever way they face.

        `swept_extent` cannot serve here: it has the engine's shadow, which is ours only at the engine's tilt.
        """
        points = np.concatenate([np.zeros((0, 3), np.float32), *clouds])
        if not len(points):
            return Reach(0, 0, 1, 1)
        centre, tilt = self._centre, math.radians(self.style.camera_angle)
        x, y, z = np.subtract(points.T, centre[:, None], dtype=np.float32, order="C")
        radius = np.sqrt(x * x + z * z)
        height, lean = y * math.cos(tilt), radius * abs(math.sin(tilt))
        wide, up, down = float(radius.max()), float((height + lean).max()), float((lean - height).max())
        if self.contents.shadow:
            ground = (wide + GAME_SHADOW.away * float(np.abs(y).max())) * abs(math.sin(tilt))
            up, down = max(up, ground), max(down, ground)
        sides = np.array([wide - centre[0], up + centre[1], wide + centre[0], down - centre[1]])
        pixels = np.nan_to_num(sides * self.style.pixels_per_unit, nan=1e9).clip(-1e9, 1e9)
        return Reach(*(_STEP * math.ceil((side + 1) / _STEP) for side in pixels))


@lru_cache(maxsize=32)
def _cameras(style: Style, centre: tuple[float, ...], reach: Reach, shadow: bool) -> tuple[Camera, ...]:
    """Return a camera for each direction. Sheets share them, and with them their matrices and lights."""
    pitch, move, turns = style.camera_angle, translation(*centre), 180 - np.array(style.directions)
    views = move @ rotation(0, pitch) @ rotation(1, turns) @ np.linalg.inv(move)
    lens = *reach.size, (reach.left, reach.up), style.pixels_per_unit
    shadows = (GAME_SHADOW,) if shadow else ()
    return tuple(Camera(*lens, view, pitch=pitch, shadows=shadows) for view in views)
