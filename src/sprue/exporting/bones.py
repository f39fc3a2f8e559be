"""Thins the scene's nodes to the bones that are worth a place in the file."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sprue.assets import Skeleton
from sprue.core import limits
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
    crowded: bool
    """Whether there were so many nodes that those of meshes were left out."""


def choose_bones(
    nodes: Skeleton, rigs: Sequence[SceneRig], bound: Iterable[int], moving: Iterable[int]
) -> Bones:
    """Choose the bones: the nodes that a game may turn or attach things to, and those that move a vertex.

    The rest is fixed to its parent, so that a sword or a helmet is bound straight to a bone of its wearer.
    """
    carrying = nodes.with_ancestors(bound)
    moves = np.isin(np.arange(len(nodes)), list(moving))
    wanted = [1, *np.flatnonzero(carrying & moves)]
    # Importers make the top node the armature itself, which cannot carry vertices.
    wanted += [*np.flatnonzero(carrying & (nodes.parents == 1))]
    for posed in (rig.posed for rig in rigs):
        if posed.parent is not None and posed.parent_joint:
            wanted.append(rigs[posed.parent].joints[posed.parent_joint])
    for crowded in (False, True):
        kept = nodes.with_ancestors([*wanted, *(node for rig in rigs for node in _sockets(rig, crowded))])
        if kept.sum() <= limits.NODES.most:
            break
    numbers, folds = np.cumsum(kept) - 1, np.tile(np.eye(4), (len(nodes), 1, 1))
    for node in np.flatnonzero(~kept):
        parent = nodes.parents[node]
        numbers[node], folds[node] = numbers[parent], folds[parent] @ nodes.rest[node]
    parents = np.append(-1, numbers[nodes.parents[kept][1:]])
    skeleton = Skeleton(_names(nodes, rigs, kept), parents, nodes.rest[kept], nodes.trs[kept])
    return Bones(skeleton, kept, numbers, folds, crowded)


def _sockets(rig: SceneRig, crowded: bool) -> list[int]:
    """List the nodes of a model's named joints.

    Some nodes of meshes are left out, unless they are turned: the skinned ones, which move nothing, an
    attachment's only one, and in a `crowded` scene all of them.
    """
    model, state, drawables = rig.model, rig.posed.state, rig.model.mesh.drawables
    idle = {drawable.joint for drawable in drawables}
    if not crowded and (len(idle) > 1 or not rig.part.link):
        idle -= {drawable.joint for drawable in drawables if drawable.is_rigid}
    turned = {
        *state.turns,
        *state.twists,
        *(goal.chain.joint for goal in state.goals),
        model.definition.rotation_bone,
    }
    joints = enumerate(model.rig.names)
    return [rig.joints[joint] for joint, name in joints if name and (joint not in idle or name in turned)]


def _names(nodes: Skeleton, rigs: Sequence[SceneRig], kept: Array) -> tuple[str, ...]:
    """Return a distinct name for each kept node. A joint keeps its own, unless an earlier joint has it.

    The nodes of skinned meshes, which move nothing, and the nodes that the export adds take what is left.
    """
    owners: dict[str, int] = {}
    for rig in rigs:
        skinned = {drawable.joint for drawable in rig.model.mesh.drawables if not drawable.is_rigid}
        skinned -= {joint for drawable in rig.model.mesh.drawables for joint in drawable.joints.tolist()}
        for joint in sorted(range(1, len(rig.joints)), key=skinned.__contains__):
            if kept[node := int(rig.joints[joint])] and nodes.names[node]:
                owners.setdefault(nodes.names[node], node)
    names = Names(owners)
    top, *others = np.flatnonzero(kept)[1:].tolist()
    found = {node: name for name, node in owners.items()}
    found |= {node: names.claim(nodes.names[node] or "node") for node in (*others, top) if node not in found}
    return ("", *(found[node] for node in (top, *others)))
