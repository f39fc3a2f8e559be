"""Draws the frames of one direction on the CPU, in a job's style, and trims them."""

from collections.abc import Sequence

import numpy as np

from sprue.core.arrays import Array, Floats, Pixels, frozen
from sprue.kernels import raster_cels
from sprue.kernels.raster_light import Studio
from sprue.kernels.raster_votes import SAMPLES
from sprue.rendering.camera import GAME_SHADOW, Camera
from sprue.rendering.cpu.canvas import NO_WORDS
from sprue.rendering.cpu.meshes import Mesh
from sprue.rendering.cpu.renderer import ground_shadows, paint
from sprue.rendering.cpu.studio import studio_for
from sprue.rendering.lights import EVEN_WHITE, lights_for
from sprue.rendering.sheets.atlas import Cel, encode_depth
from sprue.rendering.sheets.pixel_art import PixelArt
from sprue.rendering.sheets.style import Style, packed

NO_NEARNESS: Floats = np.zeros((0, 0), np.float32)
_SMOOTH_SAMPLES = 2
_BLACK = (0, 0, 0)


class Painter:
    """Makes the cels of one direction of one sheet. Without a `body`, they have only the shadow."""

    def __init__(self, style: Style, view: Camera, *, body: bool) -> None:
        self._style, self._turn, self._body = style, view.turn, body
        self._pixel_art = style.inks and PixelArt(style.inks, view)
        self._lights, self._studio = lighting(view, unlit=style.unlit or bool(style.inks))
        self._has_normals = style.normals and body

    def cel(self, meshes: Sequence[Mesh], camera: Camera) -> Cel:
        """Draw the next frame, by a camera that has the painter's view."""
        style, drawn, lights, studio = self._style, meshes if self._body else (), self._lights, self._studio
        shadow = ground_shadows(meshes, camera, _SMOOTH_SAMPLES)
        if self._pixel_art:
            canvas = paint(drawn, camera, lights, SAMPLES, studio, normals=True)
            colours, normals, nearness = self._pixel_art.planes(canvas, camera)
            normals = normals if self._has_normals else NO_WORDS
            nearness = nearness if style.split else NO_NEARNESS
        else:
            canvas = paint(drawn, camera, lights, _SMOOTH_SAMPLES, studio, normals=self._has_normals)
            colours, shadow = (canvas.packed(), shadow) if style.outline else (canvas.packed(shadow), None)
            normals = canvas.normals(self._turn) if self._has_normals else NO_WORDS
            nearness = canvas.nearness() * np.float32(camera.zoom) if style.split else NO_NEARNESS
        if style.outline:
            raster_cels.outline(colours, packed(style.outline), normals, nearness)
        if shadow is not None:
            self._underlay(colours, shadow)
        return trimmed(colours, normals, nearness, camera)

    def _underlay(self, colours: Array, shadow: Pixels) -> None:
        """Put a shadow of (H, W) alpha under a frame. In pixel art it is solid or absent."""
        if inks := self._style.inks:
            shadow = (shadow >= int(GAME_SHADOW.opacity * 255 / 2)) * np.uint8(255)
        raster_cels.underlay(colours, packed(inks.shadow if inks else _BLACK), frozen(shadow, np.uint8))


def lighting(camera: Camera, *, unlit: bool) -> tuple[Floats, Studio]:
    """Return a camera's lights and its studio, or those under which materials show their base colours."""
    studio = studio_for(camera)
    return (EVEN_WHITE, studio._replace(unlit=True)) if unlit else (lights_for(camera), studio)


def trimmed(colours: Array, normals: Array, nearness: Floats, camera: Camera) -> Cel:
    """Crop a frame's (H, W) planes to what is not clear. One pixel always stays, since engines need one."""
    top, left, color = raster_cels.trim(colours)
    depth = normal = None
    if len(nearness) or len(normals):
        box = np.s_[top : top + color.shape[0], left : left + color.shape[1]]
        depth = encode_depth(-nearness[box]) if len(nearness) else None
        normal = normals[box][..., None].copy().view(np.uint8) if len(normals) else None
    if color.size == 4 and not color[0, 0, 3]:
        return Cel(0, 0, color, depth, normal)
    return Cel(left - int(camera.origin[0]), top - int(camera.origin[1]), color, depth, normal)
