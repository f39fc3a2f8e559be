"""Flat shapes whose pictures can be worked out by hand."""

import io

import numpy as np
from PIL import Image, ImageSequence

from sprue.rendering.cpu.meshes import Mesh, Meshes, Patch
from sprue.rendering.cpu.renderer import draw
from sprue.scene import capture

QUAD = np.array([[0, 1, 2], [0, 2, 3]], np.int32)


def render(subject, camera, **options):
    """A subject through a camera of the test's own choice."""
    return draw(Meshes(capture(subject)), camera, **options)


def quad(corner, across, up, colour=(1, 1, 1, 1), origin=None, **patch):
    """Its front is the side from which `up` lies anticlockwise of `across`. The texture's top is up."""
    steps = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    positions, normal = corner + steps @ np.array([across, up], float), np.cross(across, up)
    normals = np.tile(normal / np.linalg.norm(normal), (4, 1))
    arrays = positions, normals, steps * (1, -1) + (0, 1), np.tile(colour, (4, 1))
    return Mesh(*(array.astype(np.float32) for array in arrays), [Patch(QUAD, **patch)], origin)


def card(left, bottom, right, top, z=0, **options):
    """A rectangle that faces +Z."""
    return quad((left, bottom, z), (right - left, 0, 0), (0, top - bottom, 0), **options)


def extent(mask):
    """Left, top, right and bottom of what is true, in pixels; the last two are exclusive."""
    rows, columns = np.nonzero(mask)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def decoded(data):
    """The (H, W, 4) frames of a picture file, and the milliseconds of each."""
    frames, durations = [], []
    with Image.open(io.BytesIO(data)) as image:
        for frame in ImageSequence.Iterator(image):
            frames.append(np.array(frame.convert("RGBA")))
            durations.append(frame.info.get("duration"))
    return frames, durations
