"""The passes that edit an outfit's meshes before they are batched or exported. Each has a file here."""

from collections.abc import Callable

from sprue.outfit.compose import Outfit, Part
from sprue.outfit.covers import garments_over
from sprue.outfit.meshes import OutfitMesh, PassContext, meshes_of
from sprue.outfit.passes.covers import apply_covers
from sprue.outfit.passes.cuts import apply_cuts
from sprue.outfit.passes.detail import apply_detail

Pass = Callable[[list[OutfitMesh], PassContext], list[OutfitMesh]]

PASSES: list[Pass] = [apply_covers, apply_cuts, apply_detail]
"""The passes, in the order in which they run."""


def run_passes(context: PassContext) -> tuple[OutfitMesh, ...]:
    """Return an outfit's meshes after every pass. A mesh that a pass leaves without faces is dropped."""
    meshes = meshes_of(context.outfit)
    for edit in PASSES:
        meshes = [item for item in edit(meshes, context) if len(item.mesh.triangles)]
    return tuple(meshes)


def edits_of(outfit: Outfit) -> list[object]:
    """Return a key for each part, which is equal in outfits whose covers and cuts edit the part alike."""
    if not (outfit.has_cuts or outfit.has_covers):
        return [None] * len(outfit.parts)
    cuts = [cut for part in outfit.parts for cut in part.cuts]

    def edits(part: Part) -> object:
        own = tuple(cut for cut in cuts if part.tag in cut.layers)
        if any(cut.bone1 for cut in own):  # unskinning depends on what else is in the batch
            return outfit.key
        garments = [outfit.parts[number] for number, _ in garments_over(outfit, part)]
        shown = [(each.path, *each.hidden, *(surface.key for surface in each.surfaces)) for each in garments]
        return bool(cuts), own, *shown, *(fit for each in (part, *garments) for fit in fits(each) if garments)

    def fits(part: Part) -> list[object]:
        return [] if part.parent is None else [part.fit, *fits(outfit.parts[part.parent])]

    return list(map(edits, outfit.parts))
