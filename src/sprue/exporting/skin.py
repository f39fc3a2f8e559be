"""One skin for all the meshes of a scene."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sprue.assets import Drawable, Skeleton
from sprue.assets.transforms import box_corners, box_of, transform_points
from sprue.core.arrays import Array, Doubles
from sprue.meshops.transform import rewound, transformed

_TOLERANCE = 1e-4
"""How far a shared offset may put a vertex from where its own would, as a part of the mesh's diagonal."""


def share_skin(meshes: Sequence[Drawable], skeleton: Skeleton) -> list[Drawable]:
    """Move meshes into one bind space, with the same bindings: every bone from joint 2 on, in order.

    A mesh that was bound to the same joints in another pose needs further bindings to them, which follow.
    """
    skin = _Skin(skeleton)
    bound = {i: skin.bind(mesh) for i, mesh in enumerate(meshes) if len(mesh.joints) > 1}
    skin.complete()
    bound |= {i: skin.bind(mesh) for i, mesh in enumerate(meshes) if i not in bound}
    order = sorted(
        (turn > 0, joint, turn) for joint, offsets in skin.offsets.items() for turn in range(len(offsets))
    )
    places = {(joint, turn): place for place, (_, joint, turn) in enumerate(order)}
    joints = np.array([joint for joint, _ in places])
    offsets = np.array([skin.offsets[joint][turn] for joint, turn in places])
    shared = []
    for index, mesh in enumerate(meshes):
        space, bindings = bound[index]
        influences = np.array([places[binding] for binding in bindings])[mesh.influences]
        moved = transformed(mesh, space, mesh.offsets)
        moved = rewound(moved) if np.linalg.det(space) < 0 else moved  # faces stay wound as they are posed
        vertices = moved.vertices.replace(influences=influences)
        shared.append(replace(moved, vertices=vertices, joints=joints, offsets=offsets))
    return shared


def without_inner_scales(skeleton: Skeleton) -> Skeleton:
    """Return a pose in which no bone with children is scaled, apart from the top node.

    Blender ignores the scales in an FBX file's bind pose, and would put those children's pivots elsewhere.
    """
    rest = skeleton.rest.copy()
    for joint in np.unique(skeleton.parents[skeleton.parents > 1]):
        lengths = np.linalg.norm(rest[joint, :3, :3], axis=0)
        if lengths.all() and not np.allclose(lengths, 1, atol=_TOLERANCE):
            rest[joint, :3, :3] /= lengths
    return Skeleton(skeleton.names, skeleton.parents, rest)


class _Skin:
    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton = skeleton
        self.offsets: dict[int, list[Doubles]] = {}
        """For each joint, the distinct matrices that lead to it from the bind space."""

    def bind(self, mesh: Drawable) -> tuple[Doubles, list[tuple[int, int]]]:
        """Return the (4, 4) matrix into the bind space, and each binding's joint and offset number."""
        joints, corners = mesh.joints.tolist(), box_corners(box_of(mesh.positions))
        heaviest = np.argsort(-np.bincount(mesh.influences.ravel(), mesh.weights.ravel()), kind="stable")
        anchor = next((binding for binding in heaviest if joints[binding] in self.offsets), heaviest[0])
        known = self.offsets.get(joints[anchor])
        bound_at = _inverse(known[0]) if known else self._skeleton.rest_world[joints[anchor]]
        space = bound_at @ mesh.offsets[anchor]
        space = space if _is_invertible(space) else np.eye(4)
        inverse, corners = np.linalg.inv(space), transform_points(space, corners)
        turns = [self._offset(j, own @ inverse, corners) for j, own in zip(joints, mesh.offsets, strict=True)]
        return space, list(zip(joints, turns, strict=True))

    def complete(self) -> None:
        """Give each bone that no mesh binds an offset, by which it rests on its parent in the bind pose."""
        skeleton = self._skeleton
        standing = skeleton.rest_world.copy()
        for joint in range(2, len(skeleton)):
            standing[joint] = standing[skeleton.parents[joint]] @ skeleton.rest[joint]
            standing[joint] = _inverse(self.offsets.setdefault(joint, [_inverse(standing[joint])])[0])

    def _offset(self, joint: int, wanted: Doubles, corners: Array) -> int:
        offsets, places = self.offsets.setdefault(joint, []), transform_points(wanted, corners)
        slack = _TOLERANCE * np.linalg.norm(np.ptp(places, axis=0)) + 1e-9 * np.abs(places).max()
        for turn, offset in enumerate(offsets):
            if np.abs(transform_points(offset, corners) - places).max() <= slack:
                return turn
        offsets.append(wanted)
        return len(offsets) - 1


def _is_invertible(matrix: Doubles) -> bool:
    least, *_, greatest = sorted(np.linalg.svd(matrix[:3, :3], compute_uv=False))
    return bool(least > 1e-4 * greatest > 1e-16)


def _inverse(matrix: Doubles) -> Doubles:
    """Invert a matrix. A joint that is scaled to nothing gets the identity, since any bind pose will do."""
    return np.asarray(np.linalg.inv(matrix), float) if _is_invertible(matrix) else np.eye(4)
