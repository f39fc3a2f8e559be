"""Splits polygons into triangles. A face of n corners always gives n − 2, with its winding kept."""

from typing import NamedTuple

import numpy as np

from sprue.assets.transforms import area_normals
from sprue.core import limits
from sprue.core.arrays import Array, runs
from sprue.formats.reading import Reading


class Triangulation(NamedTuple):
    """Triangles in the order of their faces."""

    corners: Array
    """(T, 3) indices into the corners of all the faces, laid end to end."""
    faces: Array
    """(T,) the face that each came from."""


def triangulate(points: Array, sizes: Array, name: str, reading: Reading) -> Triangulation:
    """Split faces of (F,) `sizes`, whose corners lie at the (C, 3) `points`. `name` is the drawable's."""
    counts = np.maximum(sizes - 2, 0)
    reading.spend(limits.TRIANGLES, int(counts.sum()))
    if (sizes < 3).any():
        note_lines(name, reading)
    faces, steps = runs(counts)
    starts = np.cumsum(sizes) - sizes
    first = starts[faces]
    corners = np.column_stack([first, first + steps + 1, first + steps + 2])
    if (sizes > 3).any():
        message = "{} has faces with more than three corners"
        reading.note("mesh-polygons", message, name, "triangulate the mesh when you export it")
        _mend_fans(points, Triangulation(corners, faces), sizes, reading.path)
    return Triangulation(corners, faces)


def note_lines(name: str, reading: Reading) -> None:
    """Note that a drawable's lines and points were left out."""
    reading.note("mesh-lines", "{} has lines or points, which are not drawn", name, "delete the loose edges")


def group_sums(vectors: Array, groups: Array) -> Array:
    """Return (n, 3): for each vector, the sum of all those with the same number in (n,) `groups`."""
    return np.column_stack([np.bincount(groups, column)[groups] for column in vectors.T])


def _mend_fans(points: Array, fans: Triangulation, sizes: Array, path: str) -> None:
    """Split again, in place, each face whose fan has a triangle that lies backwards or flat."""
    corners, faces = fans
    areas = area_normals(points[corners].astype(float))
    normals = group_sums(areas, faces)
    wrong = np.unique(faces[(np.einsum("ij,ij->i", areas, normals) <= 0) & (sizes[faces] > 3)])
    rows = np.searchsorted(faces, wrong)
    quads = rows[sizes[wrong] == 4]
    firsts = corners[quads, :1]
    corners[quads], corners[quads + 1] = firsts + np.array([0, 1, 3]), firsts + np.array([1, 2, 3])
    for row, size in zip(rows.tolist(), sizes[wrong].tolist(), strict=True):
        if size > 4:
            limits.POLYGON_CORNERS.check(size, path)
            first = corners[row, 0]
            outline = _flattened(points[first : first + size], normals[row])
            corners[row : row + size - 2] = first + np.array(_clip_ears(outline))


def _flattened(points: Array, normal: Array) -> Array:
    """Project an outline along its normal's main axis, to (n,) complex points that run anticlockwise."""
    axis = int(np.abs(normal).argmax())
    across, up = points[:, (axis + 1) % 3].astype(float), points[:, (axis + 2) % 3]
    return np.asarray(across + 1j * (up if normal[axis] >= 0 else -up))


def _turn(a: complex, b: complex, c: Array | complex) -> Array:
    """Return a number that is positive where `c` lies left of the line from `a` to `b`."""
    return np.asarray(((b - a).conjugate() * (c - a)).imag)


def _clip_ears(outline: Array) -> list[tuple[int, int, int]]:
    """Triangulate an outline by ear clipping. What is left of a tangled outline becomes a fan."""
    points: list[complex] = outline.tolist()
    ring = list(range(len(points)))
    remaining = np.ones(len(points), bool)
    triangles = []
    at = misses = 0
    while len(ring) > 3 and misses < len(ring):
        at %= len(ring)
        ear = ring[at - 1], ring[at], ring[(at + 1) % len(ring)]
        a, b, c = (points[corner] for corner in ear)
        if (a == b or b == c) or (_turn(a, b, c) > 0 and not _holds_any(a, b, c, outline[remaining])):
            triangles.append(ear)
            remaining[ring.pop(at)] = False
            at, misses = at - 1, 0
        else:
            at, misses = at + 1, misses + 1
    return triangles + [(ring[0], ring[i], ring[i + 1]) for i in range(1, len(ring) - 1)]


def _holds_any(a: complex, b: complex, c: complex, others: Array) -> bool:
    """Return whether a triangle holds any of `others`, apart from copies of its own corners.

    Such copies are where an outline is bridged to one of its holes.
    """
    inside = others[(_turn(a, b, others) >= 0) & (_turn(b, c, others) >= 0) & (_turn(c, a, others) >= 0)]
    return bool(((inside != a) & (inside != b) & (inside != c)).any())
