"""The passes that edit an outfit's meshes before they are batched or exported. Each has a file here."""

from collections.abc import Callable

from sprue.outfit.meshes import OutfitMesh, PassContext, meshes_of
from sprue.outfit.passes.covers import apply_covers
from sprue.outfit.passes.cuts import apply_cuts

Pass = Callable[[list[OutfitMesh], PassContext], list[OutfitMesh]]

PASSES: list[Pass] = [apply_covers, apply_cuts]
"""The passes, in the order in which they run."""


def run_passes(context: PassContext) -> tuple[OutfitMesh, ...]:
    """Return an outfit's meshes after every pass. A mesh that a pass leaves without faces is dropped."""
    meshes = meshes_of(context.outfit)
    for edit in PASSES:
        meshes = [item for item in edit(meshes, context) if len(item.mesh.triangles)]
    return tuple(meshes)
