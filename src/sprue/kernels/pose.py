"""The pose kernel: from the tracks of rows of one rig to their joint-to-model matrices.

Each row goes through all the stages in a scratch buffer that stays in the cache: run the clocks, sample and
blend the tracks, compose local matrices, override joints, and multiply down the hierarchy.
"""

from typing import Any, NamedTuple

import numpy as np

from sprue.core.arrays import Array, Floats, Ints
from sprue.kernels.blend import POSE_BLOCK, blend, cross_fade, load_pose, normalised, slerp_curve, store_pose
from sprue.kernels.clock import NO_CLIP, SLACK, advance, fade_weight
from sprue.kernels.hierarchy import (
    LOCAL_BLOCK,
    apply_override,
    compose,
    copy_local,
    follow_parent,
    to_model_space,
)
from sprue.kernels.jit import helper, kernel
from sprue.kernels.matrix import times
from sprue.kernels.sample import Clips, locate, sample
from sprue.kernels.simd import LANES, load, prefetch, store
from sprue.kernels.source_keys import sample_source


class Rig(NamedTuple):
    """The constants of one rig. Each joint has a lane, and those that some clip animates have the first."""

    plan: Ints
    """(J − 1, 3): each joint but the root, with its parent and its `local_offset`. Parents come first."""
    rest: Floats
    """The rest pose, laid out as local matrices are."""
    sheared: Ints
    """The animated lanes whose rest has shear, which no TRS can hold."""
    fast: Ints
    """The lanes of the fast-transition joints."""
    blocks: int
    """How many blocks of sixteen lanes are sampled."""
    interpolate: bool


Constants = tuple[tuple[Any, ...], tuple[Any, ...], Floats, int, Ints]
"""What all rows share. Numba takes four times as long to receive a named tuple, so these are plain ones.

- the fields of a `Rig`, and those of its `Clips`
- the (p, K, 4, 4) matrices of the parent's rows, or none, and the joint among them that roots hang on
- (J,) or empty: the parent's joint that each joint follows instead of its own parent, or -1
"""


class _Scratch(NamedTuple):
    local: Floats
    below: Floats
    """The blend of the tracks so far."""
    in_old: Floats
    """For each lane, 1 if the outgoing clip still drives it."""
    driven: Floats
    """For each lane, more than 0 if any track drives it. Only a rig with shear needs that."""
    new_frame: Floats
    """The pose of the current clip, if it plays from its source keys."""
    old_frame: Floats
    """The same for the outgoing clip."""


@kernel
def pose(
    rows: Array, tracks: Array, overrides: Array, out: Floats, seconds: float, constants: Constants
) -> None:
    """Advance (n,) `rows` with their (n, k) `tracks` and (n, m) `overrides`, and fill `out`, (n, J, 4, 4)."""
    rig_fields, clip_fields, parents, bone, shared = constants
    rig, clips = Rig(*rig_fields), Clips(*clip_fields)
    plan, rest, room = rig.plan, rig.rest, len(rig.rest)
    spare = np.empty(6 * room + LANES, np.float32)
    spare = spare[-np.intp(spare.ctypes.data) % 64 // 4 :]
    scratch = _Scratch(
        spare[:room], spare[room:], spare[2 * room :], spare[3 * room :], spare[4 * room :], spare[5 * room :]
    )
    local, size, parent_size, at_rest = scratch.local, out.shape[1] * 16, parents.shape[1] * 16, False
    for i in range(len(rows)):
        row, top = rows[i], -1
        for number in range(tracks.shape[1]):
            advance(tracks[i, number], row, seconds)
            top = number if _is_playing(tracks[i, number], number) else top
        if i == 0 or overrides.shape[1] or (top < 0 and not at_rest):
            for offset in range(0, room, LANES):
                store(local, offset, load(rest, offset))
        at_rest = top < 0
        for number in range(top + 1):
            if number == 0 or _is_playing(tracks[i, number], number):
                _add_track(tracks[i, number], number, top, rig, clips, scratch, out, (i + 1) * size)
        for k in range(0 if at_rest else len(rig.sheared)):
            if not scratch.driven[rig.sheared[k]]:
                copy_local(rest, local, rig.sheared[k])
        for k in range(overrides.shape[1]):
            apply_override(local, overrides[i, k], scratch.in_old)

        own, parent = i * size, row.parent * parent_size
        root = times(load(parents, parent + bone * 16), row.base, 0, 4) if len(parents) else load(row.base, 0)
        store(out, own, root)
        if len(shared):
            follow_parent(plan, local, out, own, shared, parents, parent)
        else:
            to_model_space(plan, local, out, own)


@helper
def _is_playing(track: Any, number: int) -> bool:
    fades_out = track.outgoing.clip != NO_CLIP and track.faded + SLACK < track.fade
    return bool((track.current.clip != NO_CLIP or fades_out) and (number == 0 or track.weight > 0))


@helper
def _add_track(
    track: Any, number: int, top: int, rig: Rig, clips: Clips, scratch: _Scratch, out: Floats, soon: int
) -> None:
    """Sample a track and lay it over those below. The `top` one goes on to the local matrices."""
    tables, keys, in_old = clips.tables, clips.keys, scratch.in_old
    new, weight = tables[track.current.clip], fade_weight(track, number, rig.interpolate)
    new_at = old_at = locate(track.current, new, clips.times)
    new_keys = old_keys = keys
    if new.channels:
        new_keys, new_at = scratch.new_frame, sample_source(track.current, new, clips, scratch.new_frame)
    fading, curve = weight < 1, slerp_curve(weight)
    if fading:
        old = tables[track.outgoing.clip]
        old_at = locate(track.outgoing, old, clips.times)
        if old.channels:
            old_keys, old_at = scratch.old_frame, sample_source(track.outgoing, old, clips, scratch.old_frame)
        for block in range(rig.blocks):
            store(in_old, block * LANES, load(keys, old.animated + block * LANES))
        for k in range(len(rig.fast) if track.snapped else 0):
            if track.snapped >> np.uint64(min(k, 63)) & np.uint64(1):
                in_old[rig.fast[k]] = 0

    for block in range(rig.blocks):
        lanes = block * LANES
        for line in range(LANES):  # the next row's matrices, which would otherwise stall its stores
            prefetch(out, soon + (lanes + line) * 16)
        trs = sample(new_keys, new_at, block)
        if fading:
            in_new = load(keys, new.animated + lanes)
            outgoing = sample(old_keys, old_at, block)
            trs = cross_fade(outgoing, trs, load(in_old, lanes), in_new, weight, curve)
        if top or len(rig.sheared):
            trs = _over_those_below(normalised(trs), track, number, weight, clips, scratch, block)
        if number == top:
            compose(trs, scratch.local, block * LOCAL_BLOCK)


@helper
def _over_those_below(
    trs: Any, track: Any, number: int, fade: float, clips: Clips, scratch: _Scratch, block: int
) -> Any:
    """Blend one block of a track's pose into `scratch.below`, by the track's weight, mask and fade."""
    lanes = block * LANES
    in_new = load(clips.keys, clips.tables[track.current.clip].animated + lanes)
    in_old = load(scratch.in_old, lanes) if fade < 1 else in_new
    driven = in_old + in_new
    if number:
        weight = (in_old + (in_new - in_old) * fade) * load(clips.keys, track.mask + lanes) * track.weight
        below = load_pose(scratch.below, block * POSE_BLOCK)
        trs = normalised(blend(below, trs, weight, slerp_curve(weight), 1.0))
        driven = weight + load(scratch.driven, lanes)
    store_pose(scratch.below, block * POSE_BLOCK, trs)
    store(scratch.driven, lanes, driven)
    return trs
