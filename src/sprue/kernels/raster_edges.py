"""Which samples a triangle covers. A sample on an edge belongs to the face below it or to its right."""

import numpy as np

from sprue.core.arrays import Array, Ints
from sprue.kernels.jit import helper

Point = tuple[float, float]
Triangle = tuple[Point, Point, Point]
Corners = tuple[np.uint32, np.uint32, np.uint32]

Edges = tuple[Point, Point, float, float, float]
"""A triangle's top and middle corners, and the slopes of its long, upper and lower edges."""

# An edge that passes exactly through a sample is found on one side of it, however the division rounded.
_CENTRE = 0.5 + 2.0**-33


@helper
def corners_of(faces: Ints, face: int) -> Corners:
    """Return the vertices of one of (T, 3) faces."""
    return np.uint32(faces[face, 0]), np.uint32(faces[face, 1]), np.uint32(faces[face, 2])


@helper
def triangle_of(points: Array, corners: Corners) -> Triangle:
    """Return three of (V, 2) points."""
    i, j, k = corners
    return (points[i, 0], points[i, 1]), (points[j, 0], points[j, 1]), (points[k, 0], points[k, 1])


@helper
def area_of(triangle: Triangle) -> float:
    """Return twice a triangle's signed area. Rows run down, so on the canvas a front's is negative."""
    a, b, c = triangle
    return (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])


@helper
def is_drawn(area: float, cull: bool) -> bool:
    """Whether a face with this signed area shows. One with a corner of NaN does not."""
    return area < 0 or (area > 0 and not cull)


@helper
def extent_of(triangle: Triangle, rows: int, columns: int) -> tuple[int, int, int]:
    """Return a triangle's first column, its first row, and the row after its last."""
    a, b, c = triangle
    left, top = _first_sample(min(a[0], b[0], c[0]), columns), _first_sample(min(a[1], b[1], c[1]), rows)
    return left, top, _first_sample(max(a[1], b[1], c[1]), rows)


@helper
def edges_of(triangle: Triangle) -> Edges:
    """Prepare a triangle for `span_of`."""
    a, b, c = triangle
    a, b = (b, a) if b[1] < a[1] else (a, b)
    b, c = (c, b) if c[1] < b[1] else (b, c)
    a, b = (b, a) if b[1] < a[1] else (a, b)
    return a, b, _slope(a, c), _slope(a, b), _slope(b, c)


@helper
def span_of(edges: Edges, row: int, columns: int) -> tuple[int, int]:
    """Return the first column that a triangle covers in one of its rows, and the column after the last."""
    high, middle, long, upper, lower = edges
    y = row + 0.5
    one = _first_sample(high[0] + (y - high[1]) * long, columns)
    other = _first_sample(middle[0] + (y - middle[1]) * (upper if y < middle[1] else lower), columns)
    return min(one, other), max(one, other)


@helper
def _slope(a: Point, b: Point) -> float:
    return (b[0] - a[0]) / (b[1] - a[1])


@helper
def _first_sample(coordinate: float, count: int) -> int:
    """The first of `count` samples whose centre is at or past a coordinate, or `count`. NaN gives 0."""
    coordinate -= _CENTRE
    coordinate = coordinate if coordinate > 0 else 0.0
    return int(np.ceil(coordinate if coordinate < count else float(count)))
