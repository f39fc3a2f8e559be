"""Converts the face lists of an `.x` mesh to triangles, and reverses their winding."""

import numpy as np

from sprue.core import limits
from sprue.core.arrays import Array, runs
from sprue.formats.directx.objects import DataObject, too_short
from sprue.formats.geometry import check_range
from sprue.formats.polygons import Triangulation, triangulate
from sprue.formats.reading import Reading

_THREE = (3).to_bytes(4, "little")


class FaceList:
    """The faces of a mesh. The stored list is the number of faces, then the size and corners of each."""

    def __init__(
        self, listed: Array, mesh: DataObject, positions: Array, name: str, reading: Reading
    ) -> None:
        self._vertex_count = len(positions)
        self._listed = listed
        self._split: Triangulation | None = None
        if _only_triangles(listed):
            reading.spend(limits.TRIANGLES, len(listed) // 4)
            triangles = check_range(listed[1:].reshape(-1, 4)[:, :0:-1].copy(), len(positions), "vertex")
        else:
            sizes, corners = _polygons(listed, mesh)
            points = positions[check_range(corners, len(positions), "vertex")]
            self._split = triangulate(points, sizes, name, reading)
            triangles = self._arranged(corners)
        self.triangles = triangles
        """(T, 3) indices of vertices."""

    @property
    def sources(self) -> Array:
        """(T,) the face that each triangle came from."""
        return np.arange(len(self.triangles)) if self._split is None else self._split.faces

    def matching(self, listed: Array, item: DataObject, count: int) -> Array | None:
        """Split a parallel list, such as the normals' faces, into the same (T, 3) triangles.

        Returns `None` if its faces differ in size from the mesh's, or it has an index outside `range(count)`.
        """
        if count >= self._vertex_count and listed.tobytes() == self._listed.tobytes():
            return self.triangles
        sizes, corners = _polygons(listed, item)
        same_faces = np.array_equal(sizes, _polygons(self._listed, item)[0])
        return self._arranged(corners) if same_faces and ((corners >= 0) & (corners < count)).all() else None

    def _arranged(self, corners: Array) -> Array:
        return (corners.reshape(-1, 3) if self._split is None else corners[self._split.corners])[:, ::-1]


def _only_triangles(listed: Array) -> bool:
    count, extra = divmod(len(listed), 4)
    return extra == 1 and listed.item(0) == count and listed[1::4].tobytes() == _THREE * count


def _polygons(listed: Array, item: DataObject) -> tuple[Array, Array]:
    """Return the size of each face, and the corners of all the faces end to end."""
    if _only_triangles(listed):
        return listed[1::4], listed[1:].reshape(-1, 4)[:, 1:].ravel()
    numbers = np.ascontiguousarray(listed, np.int32).data
    starts: list[int] = []
    at, count = 1, numbers[0] if len(numbers) else -1
    while len(starts) < count and at < len(numbers) and numbers[at] >= 0:
        starts.append(at)
        at += numbers[at] + 1
    if len(starts) != count or at > len(numbers):
        raise too_short(item)
    firsts = np.array(starts, int)
    faces, steps = runs(listed[firsts])
    return listed[firsts], listed[firsts[faces] + 1 + steps]
