"""Lays every rig of a scene into one hierarchy of nodes."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sprue.assets import Skeleton
from sprue.assets.transforms import decompose, quaternion_matrix
from sprue.core.arrays import Array, Doubles
from sprue.model import Model
from sprue.outfit.compose import Part
from sprue.scene import PosedRig


@dataclass(frozen=True, eq=False)
class SceneRig:
    """A posed rig, with its place among the scene's nodes."""

    posed: PosedRig
    joints: Array
    """(J,) the node whose matrix each joint of its rig has."""
    driven: Array
    """(J,) the node that each joint's keys move; -1 where they move none, as for a shared joint."""

    @property
    def part(self) -> Part:
        return self.posed.part

    @property
    def model(self) -> Model:
        return self.posed.part.model

    @property
    def name(self) -> str:
        return stem(self.model.path)


def stem(path: str) -> str:
    """Return a file's name without its folder and extension, and with `?` for any byte that is not UTF-8."""
    return posixpath.splitext(posixpath.basename(path))[0].encode(errors="replace").decode()


def merge_rigs(posed_rigs: Sequence[PosedRig]) -> tuple[list[SceneRig], Skeleton]:
    """Return the rigs in their places, and the nodes at rest. All nodes lie under node 1."""
    nodes = _Nodes()
    alone = sum(posed.parent is None for posed in posed_rigs) == 1
    scene_root = 0 if alone else nodes.add("Scene", 0, np.eye(4))
    rigs: list[SceneRig] = []
    for posed in posed_rigs:
        parent, borrowed = scene_root, {}
        if posed.parent is not None:
            carrier = rigs[posed.parent].joints
            parent = carrier[posed.parent_joint]
            borrowed = {joint: carrier[own] for joint, own in enumerate(posed.shared_joints) if own >= 0}
        root = nodes.add(stem(posed.part.model.path), parent, posed.base)
        rigs.append(SceneRig(posed, *nodes.add_rig(posed, root, borrowed)))
    return rigs, nodes.skeleton()


class _Nodes:
    def __init__(self) -> None:
        self._rows: list[tuple[str, int, Doubles, Doubles]] = []
        self.add("", -1, np.eye(4))

    def add(self, name: str, parent: int, rest: Array, trs: Doubles | None = None) -> int:
        self._rows.append((name, parent, rest.astype(float), decompose(rest) if trs is None else trs))
        return len(self._rows) - 1

    def add_rig(self, posed: PosedRig, root: int, borrowed: dict[int, int]) -> tuple[Array, Array]:
        """Add a rig's nodes, and return its `joints` and `driven`. Each twist or turn is a further node."""
        rig, state = posed.part.model.rig, posed.state
        joints, driven = np.full(len(rig), root), np.full(len(rig), -1)
        for joint in range(1, len(rig)):
            if joint in borrowed:
                joints[joint] = borrowed[joint]
                continue
            name, node = rig.names[joint], joints[rig.parents[joint]]
            turnable = rig.index.get(name) == joint
            node = self._turn(f"{name}_twist", node, state.twists.get(name) if turnable else None)
            node = driven[joint] = self.add(name, node, rig.rest[joint], rig.trs[joint])
            joints[joint] = self._turn(f"{name}_turn", node, state.turns.get(name) if turnable else None)
        return joints, driven

    def skeleton(self) -> Skeleton:
        names, parents, rest, trs = zip(*self._rows, strict=True)
        return Skeleton(names, np.array(parents), np.array(rest), np.array(trs))

    def _turn(self, name: str, parent: int, quaternion: tuple[float, ...] | None) -> int:
        if quaternion is None:
            return parent
        matrix = quaternion_matrix(quaternion)
        return parent if np.allclose(matrix, np.eye(4), atol=1e-7) else self.add(name, parent, matrix)
