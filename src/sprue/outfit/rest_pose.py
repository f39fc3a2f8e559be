"""Where the joints of an outfit's parts lie while nothing plays."""

from collections.abc import Sequence

import numpy as np

from sprue.core.arrays import Array, Doubles
from sprue.model import Model
from sprue.model.rig import shared_joints, shared_pose
from sprue.outfit.compose import Part


def rest_pose(parts: Sequence[Part], number: int) -> Doubles:
    """Return one part's (J, 4, 4) joint matrices, in the space of the top model's mesh."""
    part = parts[number]
    if part.parent is None:
        return part.model.rig.rest_world
    wearer, world = parts[part.parent].model, rest_pose(parts, part.parent)
    if part.bone:
        return np.asarray(world[wearer.joint_named(part.bone)] @ part.matrix @ part.model.rig.rest_world)
    exact = wearer.definition.exact_hierarchy
    return np.asarray(shared_pose(part.model.rig, wearer.rig, world[None], exact=exact)[0])


def followed_joints(part: Part, wearer: Model) -> Array:
    """Return (J,): the joint of its wearer whose matrix each joint of an attachment takes, or -1."""
    if part.bone:
        return np.full(len(part.model.rig), -1)
    shared = shared_joints(part.model.rig, wearer.rig, exact=wearer.definition.exact_hierarchy)
    shared[0] = -1
    return shared


def anchors(part: Part, wearer: Model) -> tuple[Array, Doubles]:
    """Return, for each joint of a resting attachment, a joint of its wearer and the matrix under that."""
    rig, joints = part.model.rig, followed_joints(part, wearer)
    matrices = np.tile(np.eye(4), (len(rig), 1, 1))
    joints[0], matrices[0] = wearer.joint_named(part.bone) if part.bone else 0, part.matrix
    for joint in np.flatnonzero(joints < 0).tolist():
        parent = rig.parents[joint]
        joints[joint], matrices[joint] = joints[parent], matrices[parent] @ rig.rest[joint]
    return joints, matrices


def stretch_of(model: Model, world: Doubles) -> float:
    """Return how many times its own resting size a model's meshes have under (J, 4, 4) matrices, at most."""
    bound = sorted({joint for drawable in model.mesh.drawables for joint in drawable.joints.tolist()})
    changes = world[bound, :3, :3] @ np.linalg.pinv(model.rig.rest_world[bound, :3, :3])
    return float(np.linalg.norm(changes, 2, (1, 2)).max(initial=0))
