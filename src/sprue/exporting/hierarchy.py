"""Lays every rig of a scene into one hierarchy of nodes."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from sprue.animation.state import Quaternions
from sprue.assets import Clip, Skeleton
from sprue.assets.quaternions import NO_TURN, product
from sprue.assets.transforms import axis_angle, decompose, quaternion_matrix
from sprue.clipops.root_motion import Travel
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
    in_place: bool
    """Whether its clips are written without their travel."""
    _travels: dict[int, Travel | None] = field(default_factory=dict)

    @property
    def part(self) -> Part:
        return self.posed.part

    @property
    def model(self) -> Model:
        return self.posed.part.model

    @property
    def name(self) -> str:
        return stem(self.model.path)

    def travel(self, clip: int) -> Travel | None:
        """Return what root motion takes out of one of its model's clips, if anything."""
        if clip not in self._travels:
            packed = self.posed.context.packed_rig(self.model).clips
            self._travels[clip] = packed.travel(self.model.clips[clip])
        return self._travels[clip]

    def clip(self, clip: int) -> Clip:
        """Return one of its model's clips, as it is to be written."""
        travel = self.travel(clip) if self.in_place else None
        return travel.in_place if travel else self.model.clips[clip]


def stem(path: str) -> str:
    """Return a file's name without its folder and extension, and with `?` for any byte that is not UTF-8."""
    return posixpath.splitext(posixpath.basename(path))[0].encode(errors="replace").decode()


def merge_rigs(posed_rigs: Sequence[PosedRig], in_place: bool) -> tuple[list[SceneRig], Skeleton]:
    """Return the rigs in their places, and the nodes at rest. All nodes lie under node 1."""
    nodes = [("", -1, np.eye(4), decompose(np.eye(4)))]

    def add(name: str, parent: int, rest: Array, trs: Doubles | None = None) -> int:
        nodes.append((name, parent, rest.astype(float), decompose(rest) if trs is None else trs))
        return len(nodes) - 1

    alone = sum(posed.parent is None for posed in posed_rigs) == 1
    scene_root = 0 if alone else add("Scene", 0, np.eye(4))
    rigs: list[SceneRig] = []
    for posed in posed_rigs:
        parent, borrowed = scene_root, {}
        if posed.parent is not None:
            carrier = rigs[posed.parent].joints
            parent = carrier[posed.parent_joint]
            borrowed = {joint: carrier[own] for joint, own in enumerate(posed.shared_joints) if own >= 0}
        rig, state, turns = posed.part.model.rig, posed.state, _turns(posed)
        root = add(stem(posed.part.model.path), parent, posed.base if in_place else _base(posed))
        joints, driven = np.full(len(rig), root), np.full(len(rig), -1)
        for joint in range(1, len(rig)):
            if joint in borrowed:
                joints[joint] = borrowed[joint]
                continue
            name, node = rig.names[joint], joints[rig.parents[joint]]
            twist, turn = (_rotation(each, rig, joint) for each in (state.twists, turns))
            if twist is not None:
                node = add(f"{name}_twist", node, twist)
            # The node of the joint's name has the joint's whole matrix, so that a game can hang things on it.
            if turn is None:
                joints[joint] = driven[joint] = add(name, node, rig.rest[joint], rig.trs[joint])
            elif any(joint in clip.headers[:, 0] for clip in posed.part.model.clips):
                driven[joint] = add(f"{name}_clip", node, rig.rest[joint], rig.trs[joint])
                joints[joint] = add(name, driven[joint], turn)
            else:
                joints[joint] = add(name, node, rig.rest[joint] @ turn)
        rigs.append(SceneRig(posed, joints, driven, in_place and posed.part.link is None))
    names, parents, rest, trs = zip(*nodes, strict=True)
    return rigs, Skeleton(names, np.array(parents), np.array(rest), np.array(trs))


def _base(posed: PosedRig) -> Array:
    """Return a rig's root for clips that keep their travel: root motion's part of it is taken back."""
    model = posed.part.model
    if not (posed.state.root_motion and posed.clip):
        return posed.base
    clip, packed = model.clips[model.clip_named(posed.clip)], posed.context.packed_rig(model).clips
    if (travel := packed.travel(clip)) is None:
        return posed.base
    now, hips = np.array([posed.time]), packed.trunk.carrier(clip)
    in_place, travelled = (each.pose(model.rig, now)[0, hips] for each in (travel.in_place, clip))
    return np.asarray(posed.base @ in_place @ np.linalg.pinv(travelled))


def _turns(posed: PosedRig) -> Quaternions:
    """Return what turns joints about their own axes: `turn_joint`, and `look` about today's vertical."""
    model, turns = posed.part.model, dict(posed.state.turns)
    for goal in (goal for goal in posed.state.goals if goal.chain.kind == "twist"):
        axes = posed.matrices[model.rig.index[goal.chain.joint], :3, :3]
        up = np.linalg.pinv(axes) @ posed.matrices[0, :3, :3] @ model.upright[1]
        twist = axis_angle(up, np.copysign(1, np.linalg.det(axes)) * goal.angles[0])
        turns[goal.chain.joint] = tuple(
            product(np.array(turns.get(goal.chain.joint, NO_TURN)), twist).tolist()
        )
    return turns


def _rotation(quaternions: Quaternions, rig: Skeleton, joint: int) -> Doubles | None:
    """Return the (4, 4) matrix of a joint's twist or turn, or `None` if it has none that turns anything."""
    name = rig.names[joint]
    if name not in quaternions or rig.index[name] != joint:
        return None
    matrix = quaternion_matrix(quaternions[name])
    return None if np.allclose(matrix, np.eye(4), atol=1e-7) else matrix
