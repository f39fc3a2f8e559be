"""Aim and reach in NumPy, with float64, whole rotation matrices and one joint at a time."""

import numpy as np

from sprue.assets.quaternions import about, arc
from sprue.assets.transforms import normalised, quaternion_matrix


def rotation(axis, radians):
    return quaternion_matrix(about(normalised(axis) * radians))[:3, :3]


def turn(rig, matrices, joint, matrix):
    """Turn a joint and all below it about its own place."""
    below, pivot = rig.subtree(joint), matrices[joint, :3, 3].copy()
    matrices[below, :3] = matrix @ matrices[below, :3]
    matrices[below, :3, 3] += pivot - matrix @ pivot


def aim(rig, matrices, joints, point, weight, limit):
    """Bend (J, 4, 4) matrices so that the last of some joints points, for a point that is not behind it."""
    matrices, end = matrices.astype(float), joints[-1]
    posed = matrices[end, :3, :3] @ np.linalg.inv(rig.rest_world[end, :3, :3])
    forward = normalised(posed[:, 2])
    left = normalised(np.cross(posed[:, 1], forward))
    up, so_far = np.cross(forward, left), np.eye(3)
    for k, joint in enumerate(joints):
        if k in (0, len(joints) - 1):
            x, y, z = np.array([left, up, forward]) @ (point - matrices[end, :3, 3])
            angles = (
                np.arctan2([x, y], [z, np.hypot(x, z)]).clip(-np.radians(limit), np.radians(limit)) * weight
            )
        yaw, pitch = angles * (k + 1) / len(joints)
        wanted = rotation(up, yaw) @ rotation(left, -pitch)
        turn(rig, matrices, joint, wanted @ so_far.T)
        so_far = wanted
    return matrices


def reach(rig, matrices, joints, point, pole, weight, soften):
    """Bend (J, 4, 4) matrices so that the last of three joints lies on a point, for a limb that is bent."""
    matrices, before = matrices.astype(float), matrices[joints[2], :3, :3]
    top, middle, end = matrices[joints, :3, 3]
    a, b, present = np.linalg.norm([middle - top, end - middle, end - top], axis=1)
    wanted = end + weight * (point - end) - top
    distance, start = np.linalg.norm(wanted), max((a + b) * (1 - soften), present)
    if distance > start:
        distance = start + (a + b - start) * np.sin(np.arctan2(distance - start, a + b - start))
    distance = max(distance, abs(a - b))

    def knee(span):
        return np.arccos(np.clip((a * a + b * b - span * span) / (2 * a * b), -1, 1))

    turn(
        rig,
        matrices,
        joints[1],
        rotation(np.cross(middle - top, end - middle), knee(present) - knee(distance)),
    )
    bent = matrices[joints[2], :3, 3] - top
    turn(rig, matrices, joints[0], quaternion_matrix(arc(bent, end - top))[:3, :3])
    turn(rig, matrices, joints[0], quaternion_matrix(arc(end - top, wanted))[:3, :3])
    if pole is not None:
        way = normalised(wanted)
        hinge = quaternion_matrix(arc(end - top, wanted))[:3, :3] @ np.cross(middle - top, end - middle)
        ours, theirs = np.cross(way, hinge), np.cross(way, np.cross(pole - top, way))
        angle = np.arctan2(np.cross(ours, theirs) @ way, ours @ theirs)
        turn(rig, matrices, joints[0], rotation(way, angle * weight))
    turn(rig, matrices, joints[2], before @ np.linalg.inv(matrices[joints[2], :3, :3]))
    return matrices
