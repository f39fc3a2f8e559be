"""Finds where a point lies in a blend space, which is a run of triangles whose corners are clips.

A space in one dimension, or one whose points lie on a line, has triangles of no area.
"""

from typing import Any

import numpy as np

from sprue.core.arrays import Array
from sprue.kernels.jit import helper

NO_CELL = -1
HANDOVER_BINS = 64

CELL = np.dtype(
    [
        ("points", np.float64, (3, 2)),
        ("seconds", np.float64, (3,)),  # how long each corner's cycle counts; 0 for a pose
        ("offsets", np.float32, (3,)),  # the cycles by which each corner's clip is ahead of the blend
        ("clips", np.int32, (3,)),
        ("samples", np.int32, (3,)),  # the number of each corner among the clips of its space, rising
        ("first", np.int32),  # the first cell of its space, which stands for the space
        ("end", np.int32),  # one past the last
        ("no_handover", np.uint64),  # a bit for each 64th of the cycle in which the lead may not change
    ],
    align=True,
)

_LEAST_SHARE = 1e-6
"""A smaller share is rounding, and its clip is not sampled."""


@helper
def move_to(head: Any, x: float, y: float, first: int, cells: Array) -> None:
    """Give a playhead the cell and the shares of a point, or of the nearest point that its space covers."""
    for number in range(first, cells[first].end):
        p = cells[number].points
        bx, by, cx, cy = p[1, 0] - p[0, 0], p[1, 1] - p[0, 1], p[2, 0] - p[0, 0], p[2, 1] - p[0, 1]
        area = bx * cy - by * cx
        if area != 0:
            dx, dy = x - p[0, 0], y - p[0, 1]
            b, c = (dx * cy - dy * cx) / area, (bx * dy - by * dx) / area
            if b >= 0 and c >= 0 and b + c <= 1:
                _set_shares(head, number, 1 - b - c, b, c)
                return
    _move_to_edge(head, x, y, first, cells)


@helper
def _move_to_edge(head: Any, x: float, y: float, first: int, cells: Array) -> None:
    nearest = np.inf
    for number in range(first, cells[first].end):
        p = cells[number].points
        for start in range(3):
            px, py = p[start, 0], p[start, 1]
            ex, ey = p[(start + 1) % 3, 0] - px, p[(start + 1) % 3, 1] - py
            t = min(max(((x - px) * ex + (y - py) * ey) / max(ex * ex + ey * ey, 1e-300), 0.0), 1.0)
            # The squared distance, less that of the point from the origin, which would swamp a far one.
            qx, qy = px + t * ex, py + t * ey
            distance = qx * (qx - 2 * x) + qy * (qy - 2 * y)
            if distance < nearest:
                nearest, shares = distance, (1 - t, t, 0.0)
                _set_shares(head, number, shares[-start % 3], shares[(1 - start) % 3], shares[2 - start])
            if cells[number].samples[1] == cells[number].samples[2]:  # a piece of a line has only one edge
                break


@helper
def _set_shares(head: Any, cell: int, a: float, b: float, c: float) -> None:
    a, b, c = a * (a > _LEAST_SHARE), b * (b > _LEAST_SHARE), c * (c > _LEAST_SHARE)
    head.cell, head.shares[0], head.shares[1], head.shares[2] = cell, a, b, c


@helper
def cycle_seconds(head: Any, cells: Array) -> float:
    """How long one cycle of a blend takes: the weighted mean of its clips, without those that are poses."""
    seconds, total, weight = cells[head.cell].seconds, 0.0, 0.0
    for k in range(3):
        total += head.shares[k] * seconds[k]
        weight += head.shares[k] if seconds[k] > 0 else 0.0
    return total / weight if weight > 0 else 0.0


@helper
def take_lead(head: Any, cells: Array) -> None:
    """Let the heaviest clip of a blend lead: its events fire, and its visibility shows."""
    corner = 0
    for k in (1, 2):
        corner = k if head.shares[k] > head.shares[corner] else corner
    head.clip, head.offset = cells[head.cell].clips[corner], cells[head.cell].offsets[corner]


@helper
def hand_over(head: Any, cells: Array) -> None:
    """Do `take_lead`, unless one clip of the blend has passed an event that another has still to pass."""
    place = np.uint64(min(head.position % 1 * HANDOVER_BINS, HANDOVER_BINS - 1))
    if not cells[head.cell].no_handover >> place & np.uint64(1):
        take_lead(head, cells)
