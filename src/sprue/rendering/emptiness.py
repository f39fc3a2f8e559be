"""Finds out why a picture shows nothing."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from sprue.assets.transforms import rotation
from sprue.rendering.camera import Camera
from sprue.rendering.cpu.meshes import Mesh, Meshes, Patch
from sprue.rendering.cpu.renderer import paint
from sprue.rendering.lights import DARKNESS
from sprue.scene import DrawItem, Scene

_TURNS = (np.eye(4), rotation(0, 90), rotation(1, 90))
"""No face is edge-on to all three of these views."""


def why_empty(scene: Scene, camera: Camera, samples: int) -> str:
    """Return the cause of a scene's empty picture, with what would help."""
    if not scene.triangle_count:
        return "everything is hidden at this moment, by visibility tracks or groups; see `sprue explain`"
    meshes = Meshes(scene)

    def shows_from_some_side(*, solid: bool) -> bool:
        def two_sided(mesh: Mesh) -> Mesh:
            patches = (Patch(patch.faces) if solid else patch for patch in mesh.patches)
            return mesh._replace(patches=[patch._replace(cull=False) for patch in patches])

        views = (replace(camera, view=turn @ camera.view) for turn in _TURNS)
        return any(shows(map(two_sided, meshes), view, samples) for view in views)

    if shows_from_some_side(solid=False):
        return "no face shows from this side; try another `facing` or `pitch`"
    if not shows_from_some_side(solid=True):
        return "no face is large enough to show; look for a scale of 0, or for a stray vertex far away"
    causes = dict.fromkeys(_transparency(item, n) for item, each in scene.wearers() for n in item.shown(each))
    return f"every face is transparent: {'; '.join(list(causes)[:3])}"


def shows(meshes: Iterable[Mesh], camera: Camera, samples: int) -> bool:
    """Return whether any face leaves a mark in a camera's picture, even a black one. Shadows do not count."""
    return bool(paint(meshes, camera, DARKNESS, samples).pixels()[..., 3].any())


def _transparency(item: DrawItem, index: int) -> str:
    """Name the factor of a range's alpha that is most to blame: the opacity, vertex colours or texture."""
    source, vertices = item.materials[index].source, item.geometry.ranges[index].vertices
    least = source.alpha_cutoff if source.alpha == "mask" else 0.5 / 255
    opacity, combined = source.color[3], float(item.geometry.colors[vertices, 3].max())
    cutoff = f", under the cutoff of {least:.3g}" if source.alpha == "mask" else ""
    if opacity < least:
        return f"the material {source.name!r} has an opacity of {opacity:.3g}{cutoff}"
    if combined < least or not source.texture:
        return f"the vertex colours leave an alpha of at most {combined:.3g}{cutoff}"
    return f"the alpha of the texture {source.texture!r} hides all that it is mapped to"
