"""The outfits' meshes, bound to the scene's nodes with one material each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np

from sprue.assets import ATTRIBUTES, Drawable
from sprue.exporting.hierarchy import SceneRig
from sprue.meshops.select import split_by_material
from sprue.meshops.transform import rewound
from sprue.outfit.cache import OutfitCache
from sprue.outfit.overrides import Textures


class SceneMesh(NamedTuple):
    """The faces of one material of one drawable."""

    rig: SceneRig
    group: int | None
    textures: Textures
    effect: str | None
    mesh: Drawable
    """Bound to the scene's nodes. Its faces wind anticlockwise once it is posed."""


def scene_meshes(rigs: Sequence[SceneRig]) -> Iterator[SceneMesh]:
    """Yield every mesh that the rigs wear, including those of hidden visibility groups."""
    for instance in dict.fromkeys(rig.instance for rig in rigs):
        parts = [rig for rig in rigs if rig.instance is instance]
        for item in OutfitCache(instance.context.resources).meshes(instance.outfit):
            rig = parts[item.part]
            for mesh in split_by_material(item.mesh):
                main = np.bincount(mesh.influences[:, 0]).argmax()
                if np.linalg.det(rig.attachment.matrices[mesh.joints[main]] @ mesh.offsets[main]) < 0:
                    mesh = rewound(mesh)
                (material,) = mesh.materials
                if instance.outfit.has_cuts:
                    material = msgspec.structs.replace(material, double_sided=True)
                # An optional attribute that is its default throughout says nothing.
                idle = {
                    name: None
                    for name, values in mesh.vertices.attributes.items()
                    if np.allclose(values, ATTRIBUTES[name].default) and not ATTRIBUTES[name].always
                }
                vertices, joints = mesh.vertices.replace(**idle), rig.joints[mesh.joints]
                mesh = replace(mesh, vertices=vertices, materials=(material,), joints=joints)
                yield SceneMesh(
                    rig, rig.part.model.visibility.groups[item.drawable], item.textures, item.effect, mesh
                )
