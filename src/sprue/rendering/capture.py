"""A moment in the life of some instances, as the plain arrays that are drawn."""

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from sprue.core.arrays import Array
from sprue.rendering.cpu.meshes import Mesh as Mesh
from sprue.rendering.cpu.meshes import Patch as Patch
from sprue.rendering.cpu.mipmaps import UNTEXTURED, Mipmaps, mipmaps_of

if TYPE_CHECKING:
    from sprue.outfit.geometry import Range
    from sprue.runtime import Batch, Instance

Selection = Callable[["Instance", "Range"], bool]
"""Whether to draw one of the visible ranges of an instance's batches."""


def capture(instances: Iterable["Instance"], select: Selection | None = None) -> list[Mesh]:
    """Skin what is visible now. A batch with nothing selected costs nothing."""
    meshes = []
    for instance in instances:
        origin = _shadow_origin(instance)
        for batch in instance.batches:
            ranges = [span for span in batch.ranges if select is None or select(instance, span)]
            if ranges:
                patches = _patches(instance, batch, ranges)
                meshes.append(
                    Mesh(batch.positions, batch.normals, batch.geometry.uvs, batch.colors, patches, origin)
                )
    return meshes


def _shadow_origin(instance: "Instance") -> Array | None:
    """Joined instances stand on the ground of the one that carries them all."""
    while instance.shadow and instance.host is not None:
        instance = instance.host
    return instance.matrices[0, :3, 3].astype(float) if instance.shadow else None


def _patches(instance: "Instance", batch: "Batch", ranges: list["Range"]) -> list[Patch]:
    """Neighbouring ranges that are drawn alike share a patch, unless they must be sorted by depth."""
    faint = batch.colors[:, 3] < 1
    any_faint = faint.any()
    runs: list[tuple[list[Range], Mipmaps, tuple[bool, int, bool]]] = []
    for span in ranges:
        material, texture = span.material, UNTEXTURED
        if material.texture is not None:
            pixels = instance.context.resources.texture(material.texture)
            texture = mipmaps_of(pixels, alpha=material.alpha != "opaque")
        solid = texture.opaque and not (any_faint and faint[span.vertices].any())
        blend = material.alpha == "blend" and not solid
        cutoff = (
            math.ceil(min(max(material.alpha_cutoff, 0), 2) * 255)
            if material.alpha == "mask"
            else 255 * blend
        )
        cull = not (batch.geometry.cut or material.double_sided)
        if runs and not blend and runs[-1][1] is texture and runs[-1][2] == (cull, cutoff, blend):
            runs[-1][0].append(span)
        else:
            runs.append(([span], texture, (cull, cutoff, blend)))
    return [Patch(batch.faces(*spans), texture, *manner) for spans, texture, manner in runs]
