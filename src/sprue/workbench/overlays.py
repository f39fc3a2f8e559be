"""Computes the overlays' lines and points in the scene's space. The page only projects them."""

import posixpath
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from sprue.assets.transforms import CUBE_CORNERS, box_of, rotation, transform_points
from sprue.core.arrays import Array, Doubles
from sprue.core.errors import SprueError
from sprue.model.sprite_frame import Rectangle
from sprue.outfit.cut_volumes import Box, Sphere, cut_shapes
from sprue.workbench.preview import Preview
from sprue.workbench.view_state import Overlay

Outline = tuple[Array, str]
"""An (n, corners, 3) array of paths, and its label. A path of one corner is a marker."""

_CUBE = CUBE_CORNERS[[(corner, corner | bit) for bit in (1, 2, 4) for corner in range(8) if not corner & bit]]
"""(12, 2, 3): the edges of the cube from 0 to 1."""
_TURN = np.linspace(0, 2 * np.pi, 49)
_RINGS = np.array([np.roll([np.cos(_TURN), np.sin(_TURN), 0 * _TURN], axis, 0).T for axis in range(3)])
"""(3, 49, 3): the great circles of the unit sphere."""


def outlines(preview: Preview | None, overlays: tuple[Overlay, ...]) -> dict[str, list[Any]]:
    """Return a frame's `outlines`, and `remarks` on the overlays that have nothing to show."""
    found, remarks = [], []
    for overlay in overlays:
        if preview and overlay in _OVERLAYS:
            draw, when_empty = _OVERLAYS[overlay]
            try:
                drawn = list(draw(preview))
            except SprueError as error:
                drawn, when_empty = [], str(error)
            for paths, label in drawn:
                found.append({"overlay": overlay, "paths": paths, "corners": paths.shape[1], "label": label})
            remarks += [] if drawn else [when_empty]
    return {"outlines": found, "remarks": remarks}


def _bounds(preview: Preview) -> Iterator[Outline]:
    boxes = [instance.bounds() for instance in preview.top.walk() if instance.batches]
    if boxes:
        low, high = box_of(np.array(boxes)).astype(float)
        yield low + _CUBE * (high - low), " × ".join(f"{side:.3g}" for side in high - low)


def _rectangles(preview: Preview) -> Iterator[Outline]:
    """Yield the sprite frame and the view rectangle, each facing the game's camera."""
    top, engine = preview.top, preview.library.settings.engine
    upright = rotation(0, -engine.camera_angle)[:3, :3]
    moved = top.outfit.parts[0].transform.translation[:3, 3]  # the engine applies this after its tilt

    def outline(rectangle: Rectangle, name: str) -> Outline:
        left, up, width, height = rectangle
        pixels = np.array([left, up]) + np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * (width, height)
        flat = np.column_stack([pixels * (1, -1) / engine.pixels_per_unit - moved[:2], np.zeros(5)])
        return (flat @ upright.T + moved)[None], f"{name} {width} × {height}"

    yield outline(top.frame_rectangle(), "frame")
    yield outline(top.view_rectangle(), "view")


def _cuts(preview: Preview) -> Iterator[Outline]:
    """Yield the outlines of the cut volumes, where they lie in the rest pose, in which they cut."""
    for instance in preview.top.walk():
        placed = instance.matrices[0] @ np.linalg.pinv(instance.model.rig.rest_world[0])
        for cut in (cut for part in instance.outfit.parts for cut in part.cuts):
            asset = preview.library.resources.asset(cut.file)
            for name in cut.shapes:
                for edges in map(_edges, cut_shapes(asset, name, cut.file, np.eye(4))):
                    yield transform_points(placed, edges.reshape(-1, 3)).reshape(edges.shape), name


def _edges(volume: Box | Sphere) -> Doubles:
    if isinstance(volume, Sphere):
        return np.asarray(volume.centre + volume.radius * _RINGS)
    return np.asarray(_CUBE @ volume.matrix[:3, :3].T + volume.matrix[:3, 3])


def _collision(preview: Preview) -> Iterator[Outline]:
    if preview.entity is not None and len(triangles := preview.entity.collision_triangles()):
        yield triangles[:, [0, 1, 2, 0]], ""


def _particles(preview: Preview) -> Iterator[Outline]:
    for particle in (particle for instance in preview.top.walk() for particle in instance.particles):
        yield particle.matrix[None, None, :3, 3], posixpath.basename(particle.name)


_OVERLAYS: dict[Overlay, tuple[Callable[[Preview], Iterator[Outline]], str]] = {
    "bounds": (_bounds, "Nothing is drawn, so there are no bounds."),
    "frame": (_rectangles, ""),
    "cuts": (_cuts, "Nothing is cut in this outfit."),
    "collision": (_collision, "There is no collision mesh."),
    "particles": (_particles, "No particles are attached in this outfit."),
}
"""For each overlay that needs more than joints: its outlines, and the remark if there are none."""
