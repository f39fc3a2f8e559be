"""Thins the scene's nodes to the bones that are worth a place in the file."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sprue.assets import Skeleton
from sprue.core.arrays import Array, Doubles
from sprue.core.names import Names
from sprue.exporting.hierarchy import SceneRig


class Bones(NamedTuple):
    """The nodes that are kept, and where the others have gone."""

    skeleton: Skeleton
    kept: Array
    """(N,) bool: which nodes are bones."""
    numbers: Array
    """(N,) the bone that each node is, or else rides on."""
    folds: Doubles
    """(N, 4, 4) from each node to that bone."""


def choose_bones(
    nodes: Skeleton, rigs: Sequence[SceneRig], bound: Iterable[int], moving: Iterable[int], names: Names
) -> Bones:
    """Choose the bones: the nodes that a game may attach things to, and those that move a vertex.

    The rest is fixed to its parent, so that a sword or a helmet is bound straight to a bone of its wearer.
    """
    carrying = nodes.with_ancestors(bound)
    moves = np.isin(np.arange(len(nodes)), list(moving))
    wanted = [1, *np.flatnonzero(carrying & moves), *(node for rig in rigs for node in _sockets(rig))]
    # Importers make the top node the armature itself, which cannot carry vertices.
    wanted += [*np.flatnonzero(carrying & (nodes.parents == 1))]
    kept = nodes.with_ancestors(wanted)
    numbers, folds = np.cumsum(kept) - 1, np.tile(np.eye(4), (len(nodes), 1, 1))
    for node in np.flatnonzero(~kept):
        parent = nodes.parents[node]
        numbers[node], folds[node] = numbers[parent], folds[parent] @ nodes.rest[node]
    # The top node is named last, so that a joint which has the file's name keeps it.
    top, *others = (nodes.names[node] or "node" for node in np.flatnonzero(kept)[1:])
    others = [names.claim(name) for name in others]
    parents = np.append(-1, numbers[nodes.parents[kept][1:]])
    skeleton = Skeleton(("", names.claim(top), *others), parents, nodes.rest[kept], nodes.trs[kept])
    return Bones(skeleton, kept, numbers, folds)


def _sockets(rig: SceneRig) -> list[int]:
    """List the named joints that are more than a mesh's node, unless the model borrows its skeleton."""
    if rig.part.link and not rig.part.link.bone:
        return []
    meshes = {drawable.joint for drawable in rig.model.mesh.drawables}
    return [
        rig.joints[joint] for joint, name in enumerate(rig.model.rig.names) if name and joint not in meshes
    ]
