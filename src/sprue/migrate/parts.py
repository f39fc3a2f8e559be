"""Splits drawables so that each has one node, name and material, and is within the engine's limits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sprue.assets import Asset, Drawable
from sprue.baking.drawables import material_parts
from sprue.baking.rules.meshes import MOST_VERTICES
from sprue.core.names import Names
from sprue.meshops.hierarchy import skin_bones
from sprue.meshops.select import select, split_by_bindings, with_material
from sprue.meshops.writable import for_writing
from sprue.migrate.nodes import Say, is_mirrored
from sprue.migrate.uses import MeshUse

Parts = dict[str, list[str]]
"""For each name that a description could give a drawable, the drawables that it has become."""


def separated(asset: Asset, use: MeshUse, most_bones: int, say: Say) -> tuple[Asset, Parts]:
    """Return the asset, whose nodes must have distinct names, with its drawables split, and their names."""
    skeleton = asset.skeleton
    # Faces move to a node of their own from a bone, and from a mirror that another file relies on.
    vacated = skin_bones(asset) | (is_mirrored(skeleton) & [name in use.joints for name in skeleton.names])
    names = Names([*skeleton.names, *(drawable.name for drawable in asset.drawables)])
    given: dict[str, Drawable] = {}
    parts: Parts = {}
    renamed: set[int] = set()
    for drawable in asset.drawables:
        node = skeleton.names[drawable.joint]
        # Its later parts go by the node's new name too, or a garment's `_2` would follow its wearer's.
        if not drawable.name or (drawable.name != node and drawable.name in skeleton.index):
            renamed.add(drawable.joint)
        for piece in _pieces(drawable, use, most_bones):
            name = node if drawable.joint in renamed else drawable.name
            if drawable.name in use.hyphenated:
                name = names.claim(f"{name.replace('-', '_')}_part")
            elif name in given or (name == node and vacated[drawable.joint]):
                name = names.claim(f"{name}_part")
            given[name] = replace(piece, name=name)
            parts.setdefault(drawable.name, []).append(name)
    for old, new in parts.items():
        if new != [old]:
            say(f"the drawable {old!r} is now {', '.join(map(repr, new))}")
        elif old not in skeleton.index:
            say(f"the material part {old!r} has a node of its own")
    return for_writing(replace(asset, drawables=tuple(given.values()))), parts


def _pieces(drawable: Drawable, use: MeshUse, most_bones: int) -> Iterator[Drawable]:
    """Split a drawable by bones and vertices, and by material unless it is a cut's shape."""
    for part in [drawable] if use.cuts else material_parts(drawable):
        material = part.materials[part.triangle_materials.min()]
        for piece in split_by_bindings(with_material(part, material), most_bones):
            if len(piece.positions) <= MOST_VERTICES:
                yield piece
                continue
            fits = len(np.unique(piece.triangles)) <= MOST_VERTICES
            step = len(piece.triangles) if fits else MOST_VERTICES // 3
            for first in range(0, len(piece.triangles), step):
                yield select(piece, slice(first, first + step))
