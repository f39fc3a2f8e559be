"""Draws meshes as a camera sees them, over their shadows on the ground."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from sprue.core import limits
from sprue.core.arrays import Array, Floats, Pixels
from sprue.core.errors import UsageError
from sprue.kernels.raster_light import Studio
from sprue.rendering.camera import Camera, Shadow
from sprue.rendering.cpu.canvas import Canvas
from sprue.rendering.cpu.meshes import Mesh, Patch
from sprue.rendering.cpu.mipmaps import UNTEXTURED
from sprue.rendering.cpu.studio import studio_for
from sprue.rendering.lights import DARKNESS, lights_for

MOST_SAMPLES = 16
HALF_CLEAR = 128
"""The alpha from which a blended sample stops light."""


class Frame(NamedTuple):
    """What one camera sees."""

    pixels: Pixels
    """(H, W, 4) RGBA. Alpha is not premultiplied, and edges keep their own colour."""
    depth: Floats | None = None
    """(H, W) eye-space −Z, in units, of each pixel's nearest sample; infinity for none, or only shadow."""


def draw(meshes: Iterable[Mesh], camera: Camera, *, samples: int = 2, depth: bool = False) -> Frame:
    """Draw meshes with `samples` × `samples` samples to a pixel, over their shadows."""
    if not 1 <= samples <= MOST_SAMPLES:
        raise UsageError(f"a pixel's side takes 1 to {MOST_SAMPLES} samples, not {samples}")
    limits.PICTURE_SIDE.check(max(camera.width, camera.height) * samples / 2, "the size, at 2 × 2 samples")
    canvas = paint(meshes, camera, lights_for(camera), samples, studio_for(camera))
    pixels = canvas.pixels(ground_shadows(meshes, camera, samples))
    return Frame(pixels, _depth(canvas.nearness(), camera) if depth else None)


def paint(
    meshes: Iterable[Mesh],
    camera: Camera,
    lights: Floats,
    samples: int,
    studio: Studio | None = None,
    *,
    normals: bool = False,
) -> Canvas:
    """Draw on a new canvas all that is solid, and then what is translucent, from the back to the front.

    `lights` shine on plain materials, and `studio` on the others. `normals` is as for `Canvas`.
    """
    canvas, translucent = Canvas(camera.width, camera.height, samples, studio, normals=normals), []
    for mesh in meshes:
        vertices = canvas.transform(mesh, camera.matrix, lights)
        for patch in mesh.patches:
            canvas.draw(vertices, patch)
            if patch.blend and len(patch.faces):
                translucent.append((vertices, patch))
    if len(translucent) > 1:
        translucent.sort(key=lambda pair: np.median(pair[0].nearness(pair[1].faces)))
    for vertices, patch in translucent:
        canvas.blend(vertices, patch)
    return canvas


def _depth(nearness: Floats, camera: Camera) -> Floats:
    """Turn nearness, which is Z / w, into distance behind the eye space's origin."""
    if camera.distance == math.inf:
        return -nearness
    with np.errstate(invalid="ignore"):
        return np.where(np.isinf(nearness), np.inf, -nearness / (1 + nearness / camera.distance))


def ground_shadows(meshes: Iterable[Mesh], camera: Camera, samples: int) -> Pixels | None:
    """Return the (H, W) alpha of all the shadows on the ground, if there are any."""
    if not camera.shadows or all(mesh.origin is None for mesh in meshes):
        return None
    light: Array = np.ones((camera.height, camera.width), np.float32)
    for shadow in camera.shadows:
        light *= 1 - _coverage(meshes, camera, shadow, samples) * np.float32(shadow.opacity / 255)
    return np.asarray(255.5 - 255 * light, np.uint8)


def _coverage(meshes: Iterable[Mesh], camera: Camera, shadow: Shadow, samples: int) -> Pixels:
    """(H, W): how much of each pixel one shadow covers, out of 255."""
    blur = shadow.blur * camera.zoom
    canvas = Canvas(camera.width, camera.height, 1 if blur >= 1 else samples)
    for mesh in meshes:
        if mesh.origin is not None:
            vertices = canvas.transform(mesh, camera.shadow_matrix(shadow, mesh.origin), DARKNESS)
            for patch in mesh.patches:
                canvas.draw(vertices, silhouette(patch))
    coverage = canvas.pixels()[..., 3]
    if shadow.reach < math.inf:
        coverage = (coverage * (1 + canvas.nearness() / shadow.reach).clip(0, 1)).astype(np.uint8)
    if not blur:
        return coverage
    return np.asarray(Image.fromarray(coverage).filter(ImageFilter.GaussianBlur(camera.blur_of(shadow))))


def silhouette(patch: Patch) -> Patch:
    """A patch as it stops light: on both sides, except in holes and where it is more than half clear."""
    cutoff = HALF_CLEAR if patch.blend else patch.cutoff
    return Patch(
        patch.faces, patch.texture if cutoff else UNTEXTURED, False, cutoff, filtering=patch.filtering
    )
