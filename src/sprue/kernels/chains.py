"""The records of inverse kinematics, and how a solver reads and moves the joints of sixteen rows at once.

A solver finds a rigid move for each link of its chain, and all the joints that the link carries make that
move. It works on the finished matrices, and so does not care how a rig's bones lie in their own axes.
"""

from typing import Any, NamedTuple

import numpy as np

from sprue.core.arrays import Array, Floats, Ints
from sprue.kernels.hierarchy import LOCAL_BLOCK, LOCAL_ROW, lane_offset, store_row
from sprue.kernels.jit import helper
from sprue.kernels.matrix import times
from sprue.kernels.simd import LANES, Vector, gather, load, splat, store
from sprue.kernels.vector3 import Axes, Vector3, minus, plus, turned

TWIST, AIM, REACH = range(3)
"""The kinds of chain."""

CHAIN = np.dtype(
    [
        ("kind", np.int32),
        ("first", np.int32),  # where its links start, from the top down; the last is the joint that was named
        ("count", np.int32),
        ("space", np.int32),  # the joint in whose space its points are given, or -1
        ("forward", np.float32, (3,)),  # AIM: in the last joint's own axes
        ("up", np.float32, (3,)),  # AIM: in the last joint's own axes. TWIST: in the root's
        ("hinge", np.float32, (3,)),  # REACH: about which the middle joint bends, in the top joint's own axes
        ("size", np.float32),  # AIM: the model's size, as a multiple of `forward`
    ]
)
GOAL = np.dtype(
    [
        ("point", np.float32, (3,)),
        ("pole", np.float32, (3,)),  # REACH
        ("has_pole", np.float32),
        ("angles", np.float32, (2,)),  # degrees. AIM: the most yaw and pitch. TWIST: the angle, and 0
        ("soften", np.float32),  # REACH: the last part of full stretch, over which the limb slows down
        ("weight", np.float32),  # 0 where a row has no such goal
    ]
)
POINT, POLE, HAS_POLE, ANGLES, SOFTEN, WEIGHT, GOAL_FLOATS = 0, 3, 6, 7, 9, 10, 11
"""Where the fields of a `GOAL` lie among its floats."""

Chains = tuple[Array, Ints, Ints]
"""The `CHAIN`s; (L, 3) links, each a joint and a span of the next array; and the joints that links carry."""

SCRATCH_FLOATS = LOCAL_BLOCK + 2 * LANES
IDENTITY_AT, _MOVING_AT = LOCAL_BLOCK, LOCAL_BLOCK + LANES
"""A solver's scratch buffer has sixteen moves, the identity matrix, and which rows are to move."""


class Rows(NamedTuple):
    """Up to sixteen neighbouring rows, with their goals for one chain."""

    matrices: Floats
    """(k, J, 4, 4)."""
    goals: Array
    """(k, g) `GOAL`s."""
    column: int
    links: Ints
    """(m, 3): those of the chain."""
    carried: Ints
    scratch: Floats


@helper
def goal_number(rows: Rows, field: int) -> Vector:
    """One float of each row's goal."""
    stride = rows.goals.shape[1] * GOAL_FLOATS
    return gather(rows.goals, rows.column * GOAL_FLOATS + field, stride, len(rows.goals))


@helper
def goal_point(rows: Rows, field: int, chain: Any) -> Vector3:
    """A point of each row's goal, in the space of the matrices."""
    point = goal_number(rows, field), goal_number(rows, field + 1), goal_number(rows, field + 2)
    if chain.space < 0:
        return point
    return plus(origin_of(rows, chain.space), turned(axes_of(rows, chain.space), point), 1.0)


@helper
def origin_of(rows: Rows, joint: int) -> Vector3:
    """Where a joint is."""
    return _entries(rows, joint * 16 + 3, 4)


@helper
def axes_of(rows: Rows, joint: int) -> Axes:
    """The 3×3 part of a joint's matrix."""
    return _entries(rows, joint * 16, 1), _entries(rows, joint * 16 + 4, 1), _entries(rows, joint * 16 + 8, 1)


@helper
def everywhere(numbers: Any) -> Vector3:
    """Three numbers, in every lane."""
    return splat(numbers[0]), splat(numbers[1]), splat(numbers[2])


@helper
def choose_rows(rows: Rows, moving: Vector) -> None:
    """Let `carry` move only the rows whose lane is above 0. The other lanes may then hold anything."""
    store(rows.scratch, _MOVING_AT, moving)


@helper
def carry(rows: Rows, link: int, rotation: Axes, pivot: Vector3, place: Vector3) -> None:
    """Turn the joints of a link about `pivot`, and bring that to `place`."""
    scratch, shift, size = rows.scratch, minus(place, turned(rotation, pivot)), rows.matrices.shape[1] * 16
    store_row(scratch, 0, LANES, rotation[0][0], rotation[0][1], rotation[0][2], shift[0])
    store_row(scratch, LOCAL_ROW, LANES, rotation[1][0], rotation[1][1], rotation[1][2], shift[1])
    store_row(scratch, 2 * LOCAL_ROW, LANES, rotation[2][0], rotation[2][1], rotation[2][2], shift[2])
    joints = rows.carried[rows.links[link, 1] : rows.links[link, 2]]
    for row in range(len(rows.matrices)):
        if scratch[_MOVING_AT + row] > 0:
            move = times(load(scratch, IDENTITY_AT), scratch, lane_offset(row), LOCAL_ROW)
            for joint in joints:
                at = row * size + joint * 16
                store(rows.matrices, at, times(move, rows.matrices, at, 4))


@helper
def _entries(rows: Rows, at: int, step: int) -> Vector3:
    matrices, size, count = rows.matrices, rows.matrices.shape[1] * 16, len(rows.matrices)
    return (
        gather(matrices, at, size, count),
        gather(matrices, at + step, size, count),
        gather(matrices, at + 2 * step, size, count),
    )
