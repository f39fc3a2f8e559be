"""The outfits' meshes, bound to the scene's nodes with one material each."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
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
from sprue.outfit.meshes import OutfitMesh
from sprue.outfit.overrides import Textures


class SceneMesh(NamedTuple):
    """The faces of one material of one drawable."""

    rig: SceneRig
    group: int | None
    textures: Textures
    effect: str | None
    mesh: Drawable
    """The faces, bound to the scene's nodes. They wind anticlockwise once they are posed."""
    level: int
    """The number of its level of detail."""
    piece: int | None
    """The piece that it belongs to, in a file of all layers."""


def scene_meshes(rigs: Sequence[SceneRig], ratios: Sequence[float]) -> Iterator[SceneMesh]:
    """Yield every mesh that the rigs wear at each level of detail, those of hidden visibility groups too."""
    for level, ratio in enumerate(ratios):
        for wearer in (rig.posed for rig in rigs if rig.part.link is None):
            # Meshes that could share a batch are written together. With no limit on bindings, none is split.
            plans = plan_batches(wearer.context.outfits.meshes(wearer.outfit, ratio), sys.maxsize, {})
            for item in (item for plan in plans for item in plan.meshes):
                yield from _split(rigs[wearer.top + item.part], item, level, None)


def piece_meshes(
    rigs: Sequence[SceneRig],
    meshes: Callable[[float], Iterable[tuple[int, OutfitMesh]]],
    ratios: Sequence[float],
) -> Iterator[SceneMesh]:
    """Yield the meshes of every piece at each level of detail. `meshes` is `Pieces.meshes`."""
    for level, ratio in enumerate(ratios):
        for piece, item in meshes(ratio):
            yield from _split(rigs[item.part], item, level, piece)


def _split(rig: SceneRig, item: OutfitMesh, level: int, piece: int | None) -> Iterator[SceneMesh]:
    group = rig.model.visibility.groups[item.drawable]
    for mesh in split_by_material(item.mesh):
        yield SceneMesh(rig, group, item.textures, item.effect, _on_nodes(mesh, rig), level, piece)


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
