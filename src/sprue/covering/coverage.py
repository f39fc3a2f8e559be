"""What one garment does to each point of a skin: which views it blocks, and how far the skin sticks out."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sprue.assets import Drawable
from sprue.assets.checks import check_indices, checked_array
from sprue.assets.quaternions import cross
from sprue.assets.transforms import box_of, normalised
from sprue.core.arrays import Array, Doubles, Floats, Ints
from sprue.core.damage import MalformedError, damage_in
from sprue.covering.surface import Surface
from sprue.meshops.merge import index_sums, weld

VIEWS = 16
"""From how many directions a point is looked at. They spread over the half of the sky that it faces."""

# Lengths are parts of the wearer's size, which for a person is the height.
_DEEPEST = 0.035
"""How far skin may stick out of a garment, and still count as meant to be under it."""
_NEAR = 0.05
"""How near a garment must be to cover a point. So a face that looks out of a hood stays."""
_CLEARANCE = 0.003
"""How far under a garment the edge of the remaining skin is put."""
_LIFT = 2e-4
"""How far from the skin a ray starts, so as not to meet it."""

_SLANTS = np.sqrt((np.arange(VIEWS) + 0.5) / VIEWS) * np.radians(75)
_BEARINGS = np.arange(VIEWS) * np.pi * (3 - 5**0.5)
_FAN = np.array(
    [np.sin(_SLANTS) * np.cos(_BEARINGS), np.sin(_SLANTS) * np.sin(_BEARINGS), np.cos(_SLANTS)], np.float32
).T


class Coverage(NamedTuple):
    """The effect of one garment on the n points of a skin that lie near it."""

    point_of: Ints
    """(V,): the point of each vertex of the skin's drawables, end to end. A seam's vertices share one."""
    points: Ints
    """(n,): the numbers of those points that the garment affects, ascending."""
    blocked: Ints
    """(n,): a bit for each view that the garment or the skin blocks. All are set where skin sticks out."""
    tucks: Floats
    """(n, 3): the move that puts a point under the garment, in its drawable's own space; 0 if it is there."""

    @classmethod
    def checked(cls, arrays: object, meshes: Sequence[Drawable], name: str) -> "Coverage":
        """Return stored arrays as the coverage of some drawables by the garment `name`, if they fit those."""
        with damage_in(f"the stored cover of {name}"):
            if not isinstance(arrays, Mapping) or arrays.keys() != set(cls._fields):
                raise MalformedError("it has the wrong arrays")
            count = sum(len(mesh.positions) for mesh in meshes)
            point_of = checked_array(arrays["point_of"], "point_of", np.int32, count)
            points = checked_array(arrays["points"], "points", np.int32, None)
            check_indices(point_of, count, "point")
            check_indices(points, int(point_of.max(initial=-1)) + 1, "point")
            blocked = checked_array(arrays["blocked"], "blocked", np.int32, len(points))
            return cls(
                point_of, points, blocked, checked_array(arrays["tucks"], "tucks", np.float32, len(points), 3)
            )


class Skin:
    """The drawables of a body, or of any other part that garments may cover."""

    def __init__(self, meshes: Sequence[Drawable], world: Doubles, size: float | None = None) -> None:
        """Pose drawables by (J, 4, 4) joint-to-model matrices. A worn part is given its wearer's `size`."""
        self._meshes, self._world, self._surface = meshes, world, Surface.of(meshes, world)
        self.size = size = size or float(np.ptp(box_of(self._surface.points), axis=0).max()) or 1.0
        """The longest side of the wearer's box."""
        self._owners = np.repeat(np.arange(len(meshes)), [len(mesh.positions) for mesh in meshes])
        self._vertices, self._point_of = weld(np.round(self._surface.points / (1e-5 * size)), self._owners)
        self._places = self._surface.points[self._vertices]

    def coverage(self, garment: Surface) -> Coverage:
        """Cast rays from the points near a garment."""
        points = self._around(garment)
        if not len(points):
            return Coverage(self._point_of, points, points, np.zeros((0, 3), np.float32))
        depths = self._depths(garment, points)
        sticks_out = depths > 0
        blocked = np.full(len(points), (1 << VIEWS) - 1, np.int32)
        blocked[~sticks_out] = self._blocked(garment, points[~sticks_out])
        points, blocked, depths = points[blocked != 0], blocked[blocked != 0], depths[blocked != 0]
        moves = -self._normals[points] * ((depths + _CLEARANCE * self.size) * (depths > 0))[:, None]
        return Coverage(self._point_of, points, blocked, self._in_own_space(points, moves))

    def showing_through(self, garment: Surface) -> float:
        """Return the area of skin that sticks out of a garment in plain view, in squares of the size."""
        points = self._around(garment)
        if len(points):
            points = points[self._depths(garment, points) > _CLEARANCE / 3 * self.size]
        if not len(points):
            return 0.0
        shows = np.zeros(len(self._places), np.uint8)
        shows[points] = garment.distances(self._starts[points], self._normals[points]) > _NEAR * self.size
        faces = np.flatnonzero(sum(shows[self._corners]) > 1)
        return float(np.linalg.norm(self._surface.face_normals(faces), axis=1).sum()) / 2 / self.size**2

    @cached_property
    def _corners(self) -> Ints:
        """(3, T): the points of each face."""
        return np.ascontiguousarray(self._point_of[self._surface.triangles].T)

    @cached_property
    def _normals(self) -> Floats:
        """(P, 3): the way that each point faces, by the faces round it."""
        faces = np.tile(self._surface.face_normals(np.s_[:]), (3, 1))
        return normalised(index_sums(faces, self._corners.ravel(), len(self._places))).astype(np.float32)

    @cached_property
    def _starts(self) -> Floats:
        return np.asarray(self._places + self._normals * np.float32(_LIFT * self.size))

    def _around(self, garment: Surface) -> Ints:
        """Return the points that face some way, and lie in a garment's box or near it."""
        if not len(garment.triangles):
            return np.zeros(0, np.int32)
        (low, high), margin = box_of(garment.points), _NEAR * self.size
        x, y, z = ((self._places > low - margin) & (self._places < high + margin)).T
        points = np.flatnonzero(x & y & z).astype(np.int32)
        return np.asarray(points[self._normals[points].any(1)])

    def _depths(self, garment: Surface, points: Array) -> Array:
        """Return how far each point is outside a face of a garment that looks the same way, or 0."""
        inwards, lift = -self._normals[points], _LIFT * self.size
        depths, is_back = garment.hits(self._starts[points], inwards)
        found = np.flatnonzero((depths < _DEEPEST * self.size) & ~is_back)
        # A finger that lies on a cuff does not stick out of it.
        inside = self._places[points[found]] + inwards[found] * lift
        found = found[depths[found] < self._surface.distances(inside, inwards[found]) + 2 * lift]
        outside = np.zeros_like(depths)
        outside[found] = depths[found]
        return outside

    def _blocked(self, garment: Surface, points: Array) -> Array:
        """Return a bit for each blocked view of each point. It is 0 unless the garment is near and seen."""
        normals = self._normals[points]
        across = normalised(cross(normals, np.eye(3, dtype=np.float32)[np.abs(normals).argmin(1)]))
        views = _FAN @ np.stack([across, cross(normals, across), normals], 1)
        starts = np.broadcast_to(self._starts[points, None], views.shape)
        to_garment = garment.distances(starts, views)
        near = np.flatnonzero(to_garment.min(1) < _NEAR * self.size)
        to_garment = to_garment[near]
        to_skin = self._surface.distances(starts[near], views[near])
        is_in_view = (to_garment < np.minimum(to_skin, _NEAR * self.size)).any(1)
        blocked = np.zeros(len(points), np.int32)
        blocked[near] = (np.minimum(to_garment, to_skin) < self.size) @ (1 << np.arange(VIEWS)) * is_in_view
        return blocked

    def _in_own_space(self, points: Array, moves: Array) -> Floats:
        """Take (n, 3) moves from the model's space to each point's drawable's, by its heaviest binding."""
        vertices, own, first = self._vertices[points], np.zeros(moves.shape, np.float32), 0
        for number, mesh in enumerate(self._meshes):
            rows = np.flatnonzero((self._owners[vertices] == number) & moves.any(1))
            if len(rows):
                back = np.linalg.pinv((self._world[mesh.joints] @ mesh.offsets)[:, :3, :3])
                own[rows] = np.einsum(
                    "nij,nj->ni", back[mesh.influences[vertices[rows] - first, 0]], moves[rows]
                )
            first += len(mesh.positions)
        return own
