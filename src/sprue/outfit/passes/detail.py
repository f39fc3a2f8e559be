"""Simplifies an outfit to a part of its triangles, taking them wherever that shows least."""

import numpy as np

from sprue.meshops.edge_collapse import AREA_POWER
from sprue.outfit.meshes import OutfitMesh, PassContext
from sprue.outfit.rest_pose import rest_pose, stretch_of
from sprue.outfit.sections import sections_of


def apply_detail(meshes: list[OutfitMesh], context: PassContext) -> list[OutfitMesh]:
    """Make the collapses of all sections in the order of their costs, until few enough faces are left.

    A section keeps a fiftieth of its faces, and at least a few, whatever `context.detail` asks for.
    """
    if context.detail >= 1 or not meshes:
        return meshes
    sections, costs = [], []
    for number, section in sections_of(context.outfit, meshes):
        sections.append((section, collapses := section.collapses(context.resources.derived)))
        stretch = stretch_of(section.model, rest_pose(context.outfit.parts, number))
        costs.append(collapses.costs[1:] * stretch ** (1 + 2 * AREA_POWER))
    order = np.argsort(np.concatenate(costs), kind="stable")
    losses = np.concatenate([-np.diff(collapses.counts) for _, collapses in sections])[order]
    left = sum(int(collapses.counts[0]) for _, collapses in sections) - np.cumsum(losses) + losses
    made = order[left > context.detail * sum(len(item.mesh.triangles) for item in meshes)]
    owners = np.repeat(np.arange(len(sections)), [len(own) for own in costs])
    steps = np.bincount(owners[made], minlength=len(sections)).tolist()
    done = (
        item for (each, own), step in zip(sections, steps, strict=True) for item in each.simplified(own, step)
    )
    return sorted(done, key=lambda item: (item.part, item.drawable))
