"""Splits drawables so that each has one node, name and material, and is within the engine's limits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sprue.assets import Asset, Drawable, Material
from sprue.baking.drawables import material_parts
from sprue.baking.rules.meshes import MOST_VERTICES
from sprue.core.names import Names
from sprue.meshops.hierarchy import Leaf, skin_bones, with_leaves
from sprue.meshops.scale_helpers import owner_name
from sprue.meshops.select import select, split_by_bindings, with_material
from sprue.meshops.writable import for_writing
from sprue.migrate.nodes import Say, is_mirrored
from sprue.migrate.uses import NOT_IN_A_WORD, MeshUse

Parts = dict[str, list[str]]
"""For each name that a description could give a drawable, the drawables that it has become."""


def separated(asset: Asset, use: MeshUse, most_bones: int, say: Say) -> tuple[Asset, Parts]:
    """Return the asset, whose nodes must have distinct names, with its drawables split, and their names."""
    skeleton, rigid = asset.skeleton, [drawable for drawable in asset.drawables if drawable.is_rigid]
    # A cut ignores a geometric transform, so that must not be worked into the vertices.
    bones = {d.joint for d in rigid if use.meets_cut and not np.allclose(d.offsets, np.eye(4))}
    split, parts = _split(asset, use, most_bones, bones)
    # The engine would leave a garment's new node behind, since its wearer lacks it.
    followers = {d.joint for d in rigid if owner_name(skeleton.names[d.joint]) in use.followers}
    moved = [d.joint for d in split.drawables if d.is_rigid and d.joint >= len(skeleton)]
    if not followers.isdisjoint(split.skeleton.parents[moved].tolist()):
        split, parts = _split(asset, use, most_bones, bones | followers)
    for old, new in parts.items():
        if new != [old]:
            say(f"the drawable {old!r} is now {', '.join(map(repr, new))}")
        elif old not in skeleton.index:
            say(f"the material part {old!r} has a node of its own")
    return split, parts


def as_shape(drawable: Drawable) -> Drawable:
    """Strip a drawable of its materials, skin and geometric transform, all of which a `Cut` ignores."""
    ones = np.ones((len(drawable.positions), 1))
    vertices = drawable.vertices.replace(influences=np.zeros(ones.shape, int), weights=ones)
    rigid = replace(drawable, vertices=vertices, joints=np.array([drawable.joint]), offsets=np.eye(4)[None])
    return with_material(rigid, Material())


def _split(asset: Asset, use: MeshUse, most_bones: int, bones: set[int]) -> tuple[Asset, Parts]:
    """Give each piece a name and a node. A rigid piece on one of `bones` becomes a skin of that one bone."""
    skeleton = asset.skeleton
    # Faces move to a node of their own from a bone, and from a mirror that another file relies on.
    vacated = skin_bones(asset) | (is_mirrored(skeleton) & [name in use.joints for name in skeleton.names])
    vacated |= skeleton.with_ancestors(bones) & bool(bones)
    names = Names([*skeleton.names, *(drawable.name for drawable in asset.drawables)])
    given: dict[str, Drawable] = {}
    parts: Parts = {}
    renamed: set[int] = set()
    leaves: list[Leaf] = []
    for drawable in asset.drawables:
        node = skeleton.names[drawable.joint]
        # Its later parts go by the node's new name too, or a garment's `_2` would follow its wearer's.
        if not drawable.name or (drawable.name != node and drawable.name in skeleton.index):
            renamed.add(drawable.joint)
        for piece in _pieces(drawable, most_bones):
            name = node if drawable.joint in renamed else drawable.name
            if drawable.name in use.unnameable:
                name = names.claim(f"{NOT_IN_A_WORD.sub('_', name).replace('-', '_')}_part")
            elif name in given or (name == node and vacated[drawable.joint]):
                name = names.claim(f"{name}_part")
            if piece.is_rigid and piece.joint in bones:
                leaves.append(Leaf(name, piece.joint))
                piece = replace(piece, joint=len(skeleton) + len(leaves) - 1)
            given[name] = replace(piece, name=name)
            parts.setdefault(drawable.name, []).append(name)
    asset = replace(asset, skeleton=with_leaves(skeleton, leaves), drawables=tuple(given.values()))
    return for_writing(asset), parts


def _pieces(drawable: Drawable, most_bones: int) -> Iterator[Drawable]:
    """Split a drawable by materials, bones and vertices."""
    for part in material_parts(drawable):
        material = part.materials[part.triangle_materials.min()]
        for piece in split_by_bindings(with_material(part, material), most_bones):
            if len(piece.positions) <= MOST_VERTICES:
                yield piece
                continue
            fits = len(np.unique(piece.triangles)) <= MOST_VERTICES
            step = len(piece.triangles) if fits else MOST_VERTICES // 3
            for first in range(0, len(piece.triangles), step):
                yield select(piece, slice(first, first + step))
