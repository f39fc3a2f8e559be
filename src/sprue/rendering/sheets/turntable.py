"""Draws one moment of an instance from every direction."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sprue.assets.transforms import rotation, translation
from sprue.core import limits
from sprue.core.arrays import Floats, frozen
from sprue.kernels import raster_cels
from sprue.rendering.camera import GAME_SHADOW, Camera
from sprue.rendering.cpu.canvas import NO_WORDS
from sprue.rendering.cpu.meshes import Meshes
from sprue.rendering.cpu.renderer import Frame
from sprue.rendering.sheets.atlas import Cel
from sprue.rendering.sheets.painter import NO_NEARNESS, Painter, trimmed
from sprue.rendering.sheets.style import Style
from sprue.runtime import Instance
from sprue.scene import Scene

_STEP = 4
"""Canvases grow by this many pixels at a time."""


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
        self._centre = centre_of(instance)
        self._painters = [Painter(style, view, body=contents.body) for view in views_of(style, self._centre)]
        self._reach: Reach | None = None

    def draw(self, scene: Scene, only: Sequence[int] = ()) -> list[Cel]:
        """Draw a moment from every direction, or `only` from some. Cels are placed relative to the origin."""
        meshes = list(Meshes(scene := self.narrowed(scene)))
        cameras = self.cameras_for(scene, [m.positions for m in meshes])
        return [self._painters[n].cel(meshes, cameras[n]) for n in only or range(len(cameras))]

    def draw_all(self, scenes: Sequence[Scene]) -> Iterator[list[Cel]]:
        """Yield what `draw` returns for each of some moments."""
        return map(self.draw, scenes)

    def narrowed(self, scene: Scene) -> Scene:
        """Return as much of a scene as the sheet has."""
        return scene if self.contents.rig is None else scene.only(self.contents.rig)

    def cameras_for(self, scene: Scene, clouds: Sequence[Floats]) -> tuple[Camera, ...]:
        """Return the cameras of the next moment, given the positions of each of its `wearers`."""
        return _cameras(self.style, self._centre, self._widen(scene, clouds), self.contents.shadow)

    def cel(self, picture: Frame, camera: Camera) -> Cel:
        """Return what one of its cameras has seen in another renderer, trimmed."""
        colours = np.array(picture.pixels, order="C").view(np.uint32)[..., 0]
        nearness = NO_NEARNESS if picture.depth is None else -picture.depth * np.float32(camera.zoom)
        return trimmed(colours, NO_WORDS, nearness, camera)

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

        `sprite_frame.swept_extent` cannot serve here. It allows for the engine's shadow, which matches a
        sheet's only at the engine's tilt.
        """
        if not any(map(len, clouds)):
            return Reach(0, 0, 1, 1)
        tilt, extent = math.radians(self.style.camera_angle), np.array([0, -np.inf, -np.inf, 0], np.float32)
        centre, (x, y, _) = np.array(self._centre, np.float32), self._centre
        for cloud in clouds:
            raster_cels.swept_extent(
                frozen(cloud, np.float32), centre, math.cos(tilt), math.sin(tilt), extent
            )
        wide, up, down, high = extent.tolist()
        if self.contents.shadow:
            ground = (wide + GAME_SHADOW.away * high) * abs(math.sin(tilt))
            up, down = max(up, ground), max(down, ground)
        sides = (side * self.style.pixels_per_unit for side in (wide - x, up + y, wide + x, down - y))
        margin = 1 + bool(self.style.outline or self.style.inks)
        return Reach(*(_STEP * math.ceil(((s if abs(s) < 1e9 else 1e9) + margin) / _STEP) for s in sides))


def centre_of(instance: Instance) -> tuple[float, ...]:
    """Return the point about which the engine turns and tilts a model: where its links move it to."""
    return tuple(instance.outfit.parts[0].transform.translation[:3, 3].tolist())


@lru_cache(maxsize=8)
def views_of(style: Style, centre: tuple[float, ...]) -> tuple[Camera, ...]:
    """Return a camera of one pixel for each direction, with the view and the lights of all its canvases."""
    move, turns = translation(*centre), 180 - np.array(style.directions)
    views = move @ rotation(0, style.camera_angle) @ rotation(1, turns) @ np.linalg.inv(move)
    return tuple(
        Camera(1, 1, (0, 0), style.pixels_per_unit, view, pitch=style.camera_angle) for view in views
    )


@lru_cache(maxsize=32)
def _cameras(style: Style, centre: tuple[float, ...], reach: Reach, shadow: bool) -> tuple[Camera, ...]:
    """Return a camera for each direction. Sheets share them, and with them their matrices."""
    lens = *reach.size, (reach.left, reach.up), style.pixels_per_unit
    shadows = (GAME_SHADOW,) if shadow else ()
    return tuple(Camera(*lens, own.view, pitch=own.pitch, shadows=shadows) for own in views_of(style, centre))
