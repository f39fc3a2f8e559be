"""Triangles in one space, at which rays can be cast."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from sprue.assets import Drawable
from sprue.assets.quaternions import cross
from sprue.assets.transforms import transform_points
from sprue.core.arrays import Array, Doubles, Floats, Ints
from sprue.core.extras import EMBREE


class Surface:
    """The faces of some posed drawables. Front faces wind anticlockwise, even where a pose mirrors them."""

    def __init__(self, points: Array, triangles: Array) -> None:
        self.points: Floats = np.ascontiguousarray(points, np.float32)
        self.triangles: Ints = np.ascontiguousarray(triangles, np.int32)

    @classmethod
    def of(cls, meshes: Iterable[Drawable], world: Doubles) -> "Surface":
        """Join drawables end to end, posed by (J, 4, 4) joint-to-model matrices."""
        points, triangles, count = [np.zeros((0, 3))], [np.zeros((0, 3), np.int32)], 0
        for mesh in meshes:
            points.append(_posed(mesh, world))
            triangles.append(mesh.triangles[:, :: -1 if mesh.is_mirrored(world) else 1] + count)
            count += len(mesh.positions)
        return cls(np.concatenate(points), np.concatenate(triangles))

    def face_normals(self, faces: Array | slice) -> Floats:
        """Return the (n, 3) normals of some faces, each as long as twice its face's area."""
        a, b, c = self.points[self.triangles[faces].T]
        return cross(b - a, c - a)

    def distances(self, origins: Array, directions: Array) -> Array:
        """Return how far (..., 3) rays go before they meet either side of a face. It is huge for a miss."""
        return np.reshape(self._cast(origins, directions, query="DISTANCE"), origins.shape[:-1])

    def hits(self, origins: Array, directions: Array) -> tuple[Array, Array]:
        """Return the `distances` of n rays, and whether each meets the back of its face."""
        found = self._cast(origins, directions, output=True)
        is_back = (self.face_normals(found["primID"]) * directions).sum(1) > 0
        return np.where(found["primID"] < 0, np.inf, found["tfar"]), is_back

    def _cast(self, origins: Array, directions: Array, **query: object) -> Any:
        rays = (np.ascontiguousarray(each, np.float32).reshape(-1, 3) for each in (origins, directions))
        return self._scene.run(*rays, **query)

    @cached_property
    def _scene(self) -> Any:
        EMBREE.load("Cover", "open a tree that was baked on another computer")
        from embreex import mesh_construction, rtcore_scene

        scene = rtcore_scene.EmbreeScene()
        mesh_construction.TriangleMesh(scene, self.points, self.triangles)
        return scene


def _posed(mesh: Drawable, world: Doubles) -> Array:
    """Return a drawable's (V, 3) positions. In its bind pose every binding has the same matrix."""
    palette = world[mesh.joints] @ mesh.offsets
    if np.abs(palette - palette[0]).max() > 1e-4 * np.abs(palette[0]).max():
        return mesh.posed(world)
    return transform_points(palette[0], mesh.vertices.morphed({}))
