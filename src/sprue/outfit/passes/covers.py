"""Removes the faces that garments cover, and tucks the edge of what remains under them."""

from dataclasses import replace

import numpy as np

from sprue.meshops.select import select
from sprue.outfit.covers import covered_parts
from sprue.outfit.meshes import OutfitMesh, PassContext


def apply_covers(meshes: list[OutfitMesh], context: PassContext) -> list[OutfitMesh]:
    """Run every `Cover` of the outfit. It comes first, while each mesh still has its drawable's own faces."""
    covered, done = covered_parts(context.outfit, context.resources), []
    for item in meshes:
        if item.part in covered and (hiding := covered[item.part].drawables[item.drawable]).faces.any():
            whole = context.outfit.parts[item.part].model.mesh.drawables[item.drawable]
            vertices = whole.vertices.replace(positions=whole.positions + hiding.tucks)
            own = np.isin(whole.triangle_materials, item.mesh.used_materials)
            tucked = replace(whole, vertices=vertices, materials=item.mesh.materials)
            item = item._replace(mesh=select(tucked, own & ~hiding.faces))
        done.append(item)
    return done
