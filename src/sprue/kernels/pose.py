"""The pose kernel: from the tracks of rows of one rig to their joint-to-model matrices."""

from typing import Any

import numpy as np

from sprue.core.arrays import Array, Doubles, Floats, Ints
from sprue.kernels.clock import NO_CLIP, SLACK, clip_time, incoming_weight
from sprue.kernels.jit import helper, kernel
from sprue.kernels.matrix import times, transpose_quads
from sprue.kernels.sample import Pose, cross_fade, dot, locate, mix, sample, slerp_curve
from sprue.kernels.simd import LANES, Vector, lane, load, prefetch, store

LOCAL_ROW = 4 * LANES
LOCAL_BLOCK = 3 * LOCAL_ROW
"""Local matrices lie as the transposition leaves them: a joint's three rows are `LOCAL_ROW` floats apart."""

TURN = np.dtype([("lane", np.int64), ("before", np.float32, (16,)), ("after", np.float32, (16,))])
"""Makes a joint's local matrix `before · local · after`."""

Rig = tuple[Ints, Floats, Ints, Ints, Floats, bool]
"""The constants of one rig. Each joint has a lane, and those that some clip animates have the first ones.

- (J − 1, 3): each joint but the root, with its parent and its `local_offset`; parents come first
- the rest pose, laid out as local matrices are
- the animated lanes whose rest has shear, which no TRS can hold
- the lanes of the fast-transition joints
- for each lane of the blocks that are sampled, 1 if the leg track may drive it and else 0
- whether the clips interpolate
"""

Clips = tuple[Array, Doubles, Floats]
"""A `TABLE` for each clip, and the times and keys that they point into."""


def local_offset(place: Any) -> Any:
    """Where the first row of a lane's local matrix lies."""
    return place // LANES * LOCAL_BLOCK + place % 4 * LANES + place % LANES // 4 * 4


_local_offset = helper(local_offset)


@kernel
def pose(
    rows: Array,
    out: Floats,
    rig: Rig,
    clips: Clips,
    parents: Floats,
    bone: int,
    shared: Ints,
    legs: Array,
    turns: Array,
) -> None:
    """Fill `out`, (n, J, 4, 4), for n rows.

    A row's root hangs on joint `bone` of its parent among the (m, K, 4, 4) `parents`, if there are any.
    `shared`, (J,) or empty, names the joint of the parent that each joint follows instead, or is -1.
    `legs` is a second row for each row, or empty. `turns` apply to every row.
    """
    plan, rest, sheared = rig[0], rig[1], rig[2]
    spare = np.empty(2 * len(rest) + LANES, np.float32)
    aligned = -np.intp(spare.ctypes.data) % 64 // 4
    local, in_old = spare[aligned : aligned + len(rest)], spare[aligned + len(rest) :]
    size, parent_size = out.shape[1] * 16, parents.shape[1] * 16
    for i in range(len(rows)):
        row = rows[i]
        leg = legs[i] if len(legs) else row
        has_legs = len(legs) > 0 and leg.clip != NO_CLIP
        if i == 0 or len(turns) or (row.clip == NO_CLIP and rows[i - 1].clip != NO_CLIP):
            for offset in range(0, len(rest), LANES):
                store(local, offset, load(rest, offset))
        if row.clip != NO_CLIP:
            _sample_row(row, leg, has_legs, rig, clips, local, in_old, out, (i + 1) * size)
            if len(sheared):
                _restore_shear(row, leg, has_legs, rig, clips, local, in_old)
        for k in range(len(turns)):
            _turn(local, turns[k])

        own, parent = i * size, row.parent * parent_size
        root = times(load(parents, parent + bone * 16), row.base, 0, 4) if len(parents) else load(row.base, 0)
        store(out, own, root)
        if len(shared):
            _follow(plan, local, out, own, shared, parents, parent)
        else:
            for k in range(len(plan)):
                above = load(out, own + plan[k, 1] * 16)
                store(out, own + plan[k, 0] * 16, times(above, local, plan[k, 2], LOCAL_ROW))


@kernel
def clip_times(rows: Array, which: Array, tables: Array) -> Doubles:
    """(k,): where in its clip each of some rows is, in seconds."""
    out = np.zeros(len(which))
    for i in range(len(which)):
        row = rows[which[i]]
        if row.clip != NO_CLIP:
            out[i] = clip_time(row.position, tables[row.clip].duration, row.flags)
    return out


@helper
def _weight(row: Any, rig: Rig) -> float:
    """Without interpolation, a fade switches half way."""
    weight = incoming_weight(row)
    return weight if rig[5] else np.float64(weight + SLACK >= 0.5)


@helper
def _sample_row(
    row: Any,
    leg: Any,
    has_legs: bool,
    rig: Rig,
    clips: Clips,
    local: Floats,
    in_old: Floats,
    out: Floats,
    soon: int,
) -> None:
    tables, frame_times, keys = clips
    new, weight, blocks = tables[row.clip], _weight(row, rig), len(rig[4]) // LANES
    new_at = locate(new, frame_times, row.position, row.flags)
    fading = weight < 1
    old_at, leg_at, curve = new_at, new_at, slerp_curve(weight)
    if fading:
        old = tables[row.old_clip]
        old_at = locate(old, frame_times, row.old_position, row.old_flags)
        for block in range(blocks):
            store(in_old, block * LANES, load(keys, old.animated + block * LANES))
        if row.snapped:
            for k in range(len(rig[3])):
                if row.snapped >> np.uint64(min(k, 63)) & np.uint64(1):
                    in_old[rig[3][k]] = 0
    if has_legs:
        leg_at = locate(tables[leg.clip], frame_times, leg.position, leg.flags)
    for block in range(blocks):
        lanes = block * LANES
        for line in range(LANES):  # the next row's matrices, which would otherwise stall its stores
            prefetch(out, soon + (lanes + line) * 16)
        trs = sample(keys, new_at, block)
        if fading:
            in_new = load(keys, new.animated + lanes)
            trs = cross_fade(sample(keys, old_at, block), trs, load(in_old, lanes), in_new, weight, curve)
        if has_legs:
            driven = load(keys, tables[leg.clip].animated + lanes) * load(rig[4], lanes)
            trs = mix(trs, sample(keys, leg_at, block), driven, 1.0 - driven, driven)
        _compose(trs, local, block * LOCAL_BLOCK)


@helper
def _compose(trs: Pose, local: Floats, offset: int) -> None:
    """Sixteen matrices from their parts. The rotations may have any length."""
    tx, ty, tz, x, y, z, w, sx, sy, sz = trs
    two = 2.0 / dot(trs, trs)
    x2, y2, z2 = x * two, y * two, z * two
    xx, yy, zz, xy, xz, yz, wx, wy, wz = (
        x * x2,
        y * y2,
        z * z2,
        x * y2,
        x * z2,
        y * z2,
        w * x2,
        w * y2,
        w * z2,
    )
    _store_row(local, offset, sx - (yy + zz) * sx, (xy - wz) * sy, (xz + wy) * sz, tx)
    _store_row(local, offset + LOCAL_ROW, (xy + wz) * sx, sy - (xx + zz) * sy, (yz - wx) * sz, ty)
    _store_row(local, offset + 2 * LOCAL_ROW, (xz - wy) * sx, (yz + wx) * sy, sz - (xx + yy) * sz, tz)


@helper
def _store_row(local: Floats, offset: int, a: Vector, b: Vector, c: Vector, d: Vector) -> None:
    first, second, third, fourth = transpose_quads(a, b, c, d)
    store(local, offset, first)
    store(local, offset + LANES, second)
    store(local, offset + 2 * LANES, third)
    store(local, offset + 3 * LANES, fourth)


@helper
def _restore_shear(
    row: Any, leg: Any, has_legs: bool, rig: Rig, clips: Clips, local: Floats, in_old: Floats
) -> None:
    """A sheared joint that no track drives has its exact rest matrix."""
    tables, _, keys = clips
    for place in rig[2]:
        driven = keys[tables[row.clip].animated + place] > 0 or (_weight(row, rig) < 1 and in_old[place] > 0)
        if not driven and not (has_legs and keys[tables[leg.clip].animated + place] * rig[4][place] > 0):
            for k in range(12):
                at = _local_offset(place) + k // 4 * LOCAL_ROW + k % 4
                local[at] = rig[1][at]


@helper
def _turn(local: Floats, turn: Any) -> None:
    offset = _local_offset(turn.lane)
    turned = times(times(load(turn.before, 0), local, offset, LOCAL_ROW), turn.after, 0, 4)
    for k in range(12):
        local[offset + k // 4 * LOCAL_ROW + k % 4] = lane(turned, k)


@helper
def _follow(
    plan: Ints, local: Floats, out: Floats, own: int, shared: Ints, parents: Floats, parent: int
) -> None:
    for k in range(len(plan)):
        followed = shared[np.uint32(plan[k, 0])]
        if followed >= 0:
            matrix = load(parents, parent + followed * 16)
        else:
            matrix = times(load(out, own + plan[k, 1] * 16), local, plan[k, 2], LOCAL_ROW)
        store(out, own + plan[k, 0] * 16, matrix)
