"""Every rig of a scene, laid into one hierarchy of nodes."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sprue.assets import Skeleton
from sprue.assets.transforms import decompose, quaternion_matrix
from sprue.core.arrays import Array, Doubles
from sprue.outfit.compose import Part
from sprue.runtime import Attachment, Instance


@dataclass(frozen=True, eq=False)
class SceneRig:
    """One model in the scene: an instance, or something that it wears."""

    instance: Instance
    attachment: Attachment
    part: Part
    joints: Array
    """(J,) the node whose matrix each joint of its rig has."""
    driven: Array
    """(J,) the node that each joint's keys move; -1 where they move none, as for a shared joint."""

    @property
    def name(self) -> str:
        return stem(self.part.model.path)


def stem(path: str) -> str:
    """A file's name without its folder and extension, and with `?` for any byte that is not UTF-8."""
    return posixpath.splitext(posixpath.basename(path))[0].encode(errors="replace").decode()


def merge_rigs(instances: Sequence[Instance]) -> tuple[list[SceneRig], Skeleton]:
    """The roles, parents first, and their nodes at rest. All nodes lie under node 1."""
    nodes = _Nodes()
    tops = [instance for instance in instances if instance.host not in instances]
    scene_root = 0 if len(tops) == 1 else nodes.add("Scene", 0, np.eye(4))
    roles: dict[Attachment, SceneRig] = {}

    def add(instance: Instance) -> None:
        for attachment, part in zip(instance.parts, instance.outfit.parts, strict=True):
            carrier = roles.get(attachment.parent or instance.host or attachment)
            if carrier:
                base, bone, shared = attachment.mounting
                root = nodes.add(stem(part.model.path), carrier.joints[bone], base)
                borrowed = {joint: carrier.joints[own] for joint, own in enumerate(shared) if own >= 0}
            else:
                root, borrowed = nodes.add(stem(part.model.path), scene_root, attachment.matrices[0]), {}
            roles[attachment] = SceneRig(
                instance, attachment, part, *nodes.add_rig(attachment, root, borrowed)
            )
        for other in instance.joined:
            if other in instances:
                add(other)

    for top in tops:
        add(top)
    return list(roles.values()), nodes.skeleton()


class _Nodes:
    def __init__(self) -> None:
        self._rows: list[tuple[str, int, Doubles, Doubles]] = []
        self.add("", -1, np.eye(4))

    def add(self, name: str, parent: int, rest: Array, trs: Doubles | None = None) -> int:
        self._rows.append((name, parent, rest.astype(float), decompose(rest) if trs is None else trs))
        return len(self._rows) - 1

    def add_rig(self, attachment: Attachment, root: int, borrowed: dict[int, int]) -> tuple[Array, Array]:
        """Return `joints` and `driven`. A joint turned on top of its clip lies between two more."""
        rig, state = attachment.model.rig, attachment.snapshot()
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
