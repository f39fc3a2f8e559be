"""The outfits' meshes, bound to the scene's nodes with one material each."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np

from sprue.assets import ATTRIBUTES, Drawable
from sprue.assets.material import UV_SETS
from sprue.exporting.hierarchy import SceneRig
from sprue.meshops.select import split_by_material
from sprue.meshops.transform import rewound
from sprue.outfit.batching import plan_batches
from sprue.outfit.overrides import Textures


class SceneMesh(NamedTuple):
    """The faces of one material of one drawable."""

    rig: SceneRig
    group: int | None
    textures: Textures
    effect: str | None
    mesh: Drawable
    """The faces, bound to the scene's nodes. They wind anticlockwise once they are posed."""


def scene_meshes(rigs: Sequence[SceneRig]) -> Iterator[SceneMesh]:
    """Yield every mesh that the rigs wear, including those of hidden visibility groups."""
    for wearer in (rig.posed for rig in rigs if rig.part.link is None):
        # Meshes that could share a batch are written together. With no limit on bindings, none is split.
        plans = plan_batches(wearer.context.outfits.meshes(wearer.outfit), sys.maxsize, {})
        for item in (item for plan in plans for item in plan.meshes):
            rig = rigs[wearer.top + item.part]
            group = rig.model.visibility.groups[item.drawable]
            for mesh in split_by_material(item.mesh):
                yield SceneMesh(rig, group, item.textures, item.effect, _on_nodes(mesh, rig))


def _on_nodes(mesh: Drawable, rig: SceneRig) -> Drawable:
    if mesh.is_mirrored(rig.posed.matrices):
        mesh = rewound(mesh)
    material = mesh.materials[0].tinted(rig.posed.tint)
    if rig.posed.outfit.has_cuts:
        material = msgspec.structs.replace(material, double_sided=True)
    # An optional attribute that has its default throughout says nothing, and is left out. Sets of UVs stay,
    # since maps and shaders know them by their numbers.
    idle = {
        name: None
        for name, values in mesh.vertices.attributes.items()
        if not (ATTRIBUTES[name].always or name in UV_SETS) and np.allclose(values, ATTRIBUTES[name].default)
    }
    vertices = mesh.vertices.replace(**idle)
    return replace(mesh, vertices=vertices, materials=(material,), joints=rig.joints[mesh.joints])
