"""From the TRS of each joint to its local matrix, and from local matrices to the model's space."""

from typing import Any

import numpy as np

from sprue.core.arrays import Doubles, Floats, Ints
from sprue.kernels.blend import dot
from sprue.kernels.jit import helper
from sprue.kernels.matrix import times, transpose_quads
from sprue.kernels.sample import Pose, channel_offset
from sprue.kernels.simd import LANES, Vector, lane, load, multiply_add, prefetch, store, store_part

LOCAL_ROW = 4 * LANES
LOCAL_BLOCK = 3 * LOCAL_ROW
"""Local matrices lie as the transposition leaves them: a joint's three rows are `LOCAL_ROW` floats apart."""

OVERRIDE = np.dtype([("lane", np.int64), ("twist", np.float64, (4,)), ("turn", np.float64, (4,))])
"""Makes one joint's local matrix `twist · local · turn`. Both are quaternions, and zeros turn nothing."""


def local_offset(place: Any) -> Any:
    """Where the first row of a lane's local matrix lies."""
    return place // LANES * LOCAL_BLOCK + place % 4 * LANES + place % LANES // 4 * 4


lane_offset = helper(local_offset)


@helper
def compose(trs: Pose, place: int, width: int, local: Floats, out: Floats, soon: int) -> None:
    """Write the local matrices of `width` joints, starting at the lane `place`. `width` is `LANES` or `PART`.

    The rotations may have any length. It also prefetches the matrices that lie in `out` at `soon`, so that
    writing those later does not stall.
    """
    for line in range(width // 2):
        prefetch(out, soon + place * 8 + line * 16)
    tx, ty, tz, x, y, z, w, sx, sy, sz = trs
    two, at = 2.0 / dot(trs, trs), channel_offset(place, 12)
    x2, y2, z2, back = x * two, y * two, z * two, 0.0 - w
    xy, xz, yz, yy, zz = x * y2, x * z2, y * z2, y * y2, z * z2
    m01, m02 = multiply_add(back, z2, xy) * sy, multiply_add(w, y2, xz) * sz
    store_row(local, at, width, sx - (yy + zz) * sx, m01, m02, tx)
    m10, m12 = multiply_add(w, z2, xy) * sx, multiply_add(back, x2, yz) * sz
    store_row(local, at + LOCAL_ROW, width, m10, sy - multiply_add(x, x2, zz) * sy, m12, ty)
    m20, m21 = multiply_add(back, y2, xz) * sx, multiply_add(w, x2, yz) * sy
    store_row(local, at + 2 * LOCAL_ROW, width, m20, m21, sz - multiply_add(x, x2, yy) * sz, tz)


@helper
def store_row(local: Floats, offset: int, width: int, a: Vector, b: Vector, c: Vector, d: Vector) -> None:
    """Write one row of `width` matrices, given its four columns. `width` is `LANES` or `PART`."""
    for k, quads in enumerate(transpose_quads(a, b, c, d)):
        if width == LANES:
            store(local, offset + k * LANES, quads)
        else:
            store_part(local, offset + k * LANES, quads)


@helper
def copy_local(source: Floats, local: Floats, place: int) -> None:
    """Copy the local matrix of one lane."""
    for k in range(12):
        at = lane_offset(place) + k // 4 * LOCAL_ROW + k % 4
        local[at] = source[at]


@helper
def apply_override(local: Floats, override: Any, spare: Floats) -> None:
    """Apply an `OVERRIDE` to its joint's local matrix. `spare` has room for one matrix."""
    offset = lane_offset(override.lane)
    _write_rotation(override.twist, spare)
    twisted = times(load(spare, 0), local, offset, LOCAL_ROW)
    _write_rotation(override.turn, spare)
    turned = times(twisted, spare, 0, 4)
    for k in range(12):
        local[offset + k // 4 * LOCAL_ROW + k % 4] = lane(turned, k)


@helper
def _write_rotation(quaternion: Doubles, out: Floats) -> None:
    x, y, z, w = quaternion[0], quaternion[1], quaternion[2], quaternion[3]
    square = x * x + y * y + z * z + w * w
    two = 2 / square if square > 1e-30 else 0.0
    out[0], out[1], out[2] = 1 - two * (y * y + z * z), two * (x * y - z * w), two * (x * z + y * w)
    out[4], out[5], out[6] = two * (x * y + z * w), 1 - two * (x * x + z * z), two * (y * z - x * w)
    out[8], out[9], out[10] = two * (x * z - y * w), two * (y * z + x * w), 1 - two * (x * x + y * y)
    out[3] = out[7] = out[11] = out[12] = out[13] = out[14] = 0
    out[15] = 1


@helper
def to_model_space(plan: Ints, local: Floats, out: Floats, own: int) -> None:
    """Multiply local matrices down from the root, which lies in `out` at `own`."""
    for k in range(len(plan)):
        above = load(out, own + plan[k, 1] * 16)
        store(out, own + plan[k, 0] * 16, times(above, local, plan[k, 2], LOCAL_ROW))


@helper
def four_to_model_space(plan: Ints, local: Floats, room: int, out: Floats, first: int, size: int) -> None:
    """Do `to_model_space` for four rows, which lie `room` floats apart in `local` and `size` in `out`.

    A joint must wait for its parent, and meanwhile the processor works on the other rows. It also fetches
    the matrices of the next two.
    """
    a = b = c = d = load(out, first)
    joint = -1
    for k in range(len(plan)):
        if plan[k, 1] != joint:  # along a limb, the parents are still in registers
            at = first + plan[k, 1] * 16
            a = load(out, at)
            b = load(out, at + size)
            c = load(out, at + 2 * size)
            d = load(out, at + 3 * size)
        joint, offset = plan[k, 0], plan[k, 2]
        a, b = times(a, local, offset, LOCAL_ROW), times(b, local, offset + room, LOCAL_ROW)
        c, d = times(c, local, offset + 2 * room, LOCAL_ROW), times(d, local, offset + 3 * room, LOCAL_ROW)
        for row, matrix in enumerate((a, b, c, d)):
            store(out, first + joint * 16 + row * size, matrix)
        prefetch(out, first + 4 * size + k * 32)
        prefetch(out, first + 4 * size + k * 32 + 16)


@helper
def follow_parent(
    plan: Ints, local: Floats, out: Floats, own: int, shared: Ints, parents: Floats, parent: int
) -> None:
    """As `to_model_space`, but a `shared` joint takes the matrix of the parent's joint."""
    for k in range(len(plan)):
        followed = shared[np.uint32(plan[k, 0])]
        if followed >= 0:
            matrix = load(parents, parent + followed * 16)
        else:
            matrix = times(load(out, own + plan[k, 1] * 16), local, plan[k, 2], LOCAL_ROW)
        store(out, own + plan[k, 0] * 16, matrix)
