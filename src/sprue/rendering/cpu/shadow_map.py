"""The shadows that a subject throws on itself, such as a brim's on a face."""

from collections.abc import Iterable

import numpy as np

from sprue.assets.transforms import box_around, box_corners, normalised, transform_points
from sprue.core.arrays import Array, Doubles, Floats, Pixels, frozen
from sprue.rendering.camera import Camera
from sprue.rendering.cpu.meshes import Mesh
from sprue.rendering.cpu.renderer import draw, paint, silhouette
from sprue.rendering.cpu.studio import studio_for
from sprue.rendering.framing import stature
from sprue.rendering.lights import DARKNESS, KEY, lights_for

_MAP_PIXELS = 560
"""How many pixels of the shadow map the subject's stature takes."""
SOFTNESS = 5.0
"""The radius of a shadow's blur, in pixels of the shadow map."""
TAPS = 16
SLOPE = 2.5
"""A surface shadows itself only where it is steeper to the light than this, and has little light to lose."""
BOUNCE = 0.12
"""The part of the key light that is left in a shadow."""


def sunlit(meshes: Iterable[Mesh], camera: Camera, samples: int) -> Pixels:
    """Draw (H, W, 4) pixels as `draw` does, with the key light only where it reaches.

    The meshes are drawn with it and without it, and each pixel is a mix of the two.
    """
    lit, depth = draw(meshes, camera, samples=samples, depth=True)
    assert depth is not None
    rows, columns = np.nonzero(np.isfinite(depth))
    if not len(rows):
        return lit
    reached = _reached(meshes, camera, _eye_points(camera, rows, columns, depth[rows, columns]))
    dim = lights_for(camera).copy()
    dim[KEY, 4:] *= BOUNCE
    lamps = studio_for(camera).lamps.copy()
    lamps[KEY, 3:] *= BOUNCE
    studio = studio_for(camera)._replace(lamps=frozen(lamps, np.float32))
    shaded = (
        paint(meshes, camera, frozen(dim, np.float32), samples, studio)
        .pixels()[rows, columns]
        .astype(np.float32)
    )
    # The lit picture lies over the ground's shadow already, which thins its colours along the outline.
    over_ground = lit[rows, columns].astype(np.float32)
    dark = shaded[:, :3] * (shaded[:, 3:] / np.maximum(over_ground[:, 3:], 1))
    lit[rows, columns, :3] = dark + (over_ground[:, :3] - dark) * reached[:, None] + 0.5
    return lit


def _eye_points(camera: Camera, rows: Array, columns: Array, depths: Floats) -> Doubles:
    """The (n, 3) points in eye space that some pixels show."""
    units = (1 + depths.astype(float) / camera.distance) / camera.zoom
    x, y = camera.origin
    return np.column_stack([(columns + 0.5 - x) * units, (y - rows - 0.5) * units, -depths])


def _reached(meshes: Iterable[Mesh], camera: Camera, points: Doubles) -> Floats:
    """(n,): how much of the key light gets to each of (n, 3) points in eye space, from 0 to 1."""
    sun = sun_for(box_around(map(_drawn, meshes)), camera)
    blockers = (mesh._replace(patches=list(map(silhouette, mesh.patches))) for mesh in meshes)
    nearest = paint(blockers, sun, DARKNESS, 1).nearness().ravel() * np.float32(sun.zoom)
    x, y, z = transform_points(sun.matrix @ np.linalg.inv(camera.view), points).T.astype(np.float32)
    z *= np.float32(sun.zoom)
    reached = np.zeros(len(points), np.float32)
    for tap in range(TAPS):  # a sunflower's spiral covers a disc evenly
        radius, angle = SOFTNESS * ((tap + 0.5) / TAPS) ** 0.5, tap * 2.39996
        column = (x + np.float32(radius * np.cos(angle))).clip(0, sun.width - 1).astype(np.int32)
        row = (y + np.float32(radius * np.sin(angle))).clip(0, sun.height - 1).astype(np.int32)
        above = nearest.take(row * sun.width + column) - z
        reached += (1 + (SLOPE * (radius + 1) - above) / SOFTNESS).clip(0, 1)
    return reached / np.float32(TAPS)


def sun_for(box: Doubles, camera: Camera) -> Camera:
    """Return an orthographic view of a (2, 3) box, from a camera's key light."""
    towards = lights_for(camera)[KEY, :3].astype(float)
    right = normalised(np.cross(camera.level[1], towards))
    view = np.eye(4)
    view[:3, :3] = right, np.cross(towards, right), towards
    view[:3, 3] = -view[:3, :3] @ box.mean(0)
    zoom = _MAP_PIXELS / stature(box)
    x, y, _ = (int(half * zoom) + 1 for half in transform_points(view, box_corners(box)).max(0))
    return Camera(2 * x, 2 * y, (x, y), zoom, view)


def _drawn(mesh: Mesh) -> Floats:
    """The (n, 3) finite positions that a mesh's faces use."""
    used = np.zeros(len(mesh.positions), bool)
    for patch in mesh.patches:
        used[patch.faces] = True
    return np.asarray(mesh.positions[used & np.isfinite(mesh.positions).all(1)])
